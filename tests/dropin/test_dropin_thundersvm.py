"""thundersvm-train and thundersvm-predict. No package has the originals, so LIBSVM's programs and
scikit-learn check the numbers."""

import re

import numpy as np
import pytest
from dropin_text import FOUR, NUMBERS, SIGNS, TWO, assert_alike, numbers, only, read
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC, SVR

LOG_LINE = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} INFO \[default\] "


def logged(text, name):
    (value,) = re.fullmatch(f"{LOG_LINE}{name} = (.*)\n", text).groups()
    return float(value)


@pytest.mark.parametrize(
    ("flags", "labels"),
    [("-s 0", FOUR), ("-s 1", TWO), ("-s 2", TWO), ("-s 3", NUMBERS), ("-s 4", NUMBERS)],
)
def test_models_and_predictions_are_libsvms(ours, theirs, problem, flags, labels):
    problem(labels)
    log = ours.ok(f"thundersvm-train -e 1e-6 -g 1/4 -u 0 -o 1 -m 512 {flags} train.svm")
    assert log == only(log, LOG_LINE)
    theirs.ok(f"svm-train -e 1e-6 -g 0.25 {flags} train.svm theirs")
    assert_alike(read("train.svm.model"), read("theirs"), 1e-3)  # Both stop at a gap of 1e-6.

    log = ours.ok("thundersvm-predict -o -1 test.svm train.svm.model got")
    score = numbers(theirs.ok("svm-predict test.svm train.svm.model wanted"))[0]
    assert read("got") == "".join(f"{value:g}\n" for value in numbers(read("wanted")))
    if flags == "-s 2":
        assert not log
    elif labels == NUMBERS:
        assert logged(log, "Mean Squared Error") == pytest.approx(score, 1e-5)
    else:
        assert logged(log, "Accuracy") == pytest.approx(score / 100, 1e-5)


def test_minus_one_may_come_first_and_gamma_may_be_zero(ours, problem):
    problem(SIGNS)
    assert not ours.ok("thundersvm-train -q -g 0 train.svm model")
    assert only(read("model"), "gamma", "label") == "gamma 0\nlabel -1 1\n"


def test_a_model_with_probabilities_always_writes_them(ours, theirs, problem):
    problem(FOUR)
    ours.ok("thundersvm-train -b 1 train.svm model")
    ours.ok("thundersvm-predict -b 0 test.svm model got")
    theirs.ok("svm-predict -b 1 test.svm model wanted")
    assert_alike(read("got"), read("wanted").replace("\n", " \n"), 2e-5)  # Six digits.


def blocks(n_rows, n_folds):
    return np.minimum(np.arange(n_rows) // (n_rows // n_folds), n_folds - 1)


def test_folds_are_blocks_of_each_class(ours, problem):
    problem(TWO)
    x, y = load_svmlight_file("train.svm")
    fold = np.empty(len(y))
    for label in set(y):
        fold[y == label] = blocks(np.sum(y == label), 4)
    predicted = cross_val_predict(SVC(gamma=1, tol=1e-6), x.toarray(), y, cv=PredefinedSplit(fold))
    said = ours.ok("thundersvm-train -v 4 -g 1 -e 1e-6 train.svm")
    assert said == f"Cross Accuracy = {np.mean(predicted == y):g}\n"


def test_folds_of_a_regression_are_blocks_of_rows(ours, problem):
    problem(NUMBERS)
    x, y = load_svmlight_file("train.svm")
    folds = PredefinedSplit(blocks(len(y), 4))
    predicted = cross_val_predict(SVR(gamma=1, tol=1e-6), x.toarray(), y, cv=folds)
    said = ours.ok("thundersvm-train -s 3 -v 4 -g 1 -e 1e-6 train.svm")
    assert_alike(said, f"Cross Mean Squared Error = {np.mean((predicted - y) ** 2):g}\n", 1e-4)


def test_an_infeasible_nu_is_said_on_standard_output(ours, problem):
    problem(FOUR)
    result = ours.run("thundersvm-train -s 1 -n 1 train.svm")
    assert (result.returncode, result.stdout) == (1, "specified nu is infeasible\n")


def test_the_flags_for_hardware_take_effect(ours, write):
    write("train.svm", " / ".join(f"{i % 2} 1:{i}" for i in range(50_000)))
    assert "cuda:99" in ours.fails("thundersvm-train -u 99 train.svm")
    assert "max_memory" in ours.fails("thundersvm-train -m 1 train.svm")
