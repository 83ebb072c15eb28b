"""Each side predicts the same from the other's models.

The peers are Debian's programs and, for what their releases lack, PyPI's libraries.
"""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from liblinear import liblinearutil
from libsvm import svmutil
from numpy.testing import assert_allclose, assert_array_equal

from tests.exchange.conftest import peer_folder

FOUR = (7, -3, 100, 40)
SVM_TYPES = ["c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"]
KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed"]
SVM_CASES = [
    (s, t, [FOUR, (2, 5), FOUR, (-1, 1)][(s + t) % 4] if s < 2 else None, b)
    for s in range(5)
    for t in range(5)
    for b in ([0] if s == 2 else [0, 1])  # One-class marks have a test of their own.
]
OBJECTIVES = {
    0: "--loss logistic",
    1: "--loss squared-hinge",
    2: "--loss squared-hinge",
    3: "--loss hinge",
    4: "--multi-class crammer-singer",
    5: "--loss squared-hinge --penalty l1",
    6: "--loss logistic --penalty l1",
    7: "--loss logistic",
    11: "--loss squared-epsilon-insensitive",
    12: "--loss squared-epsilon-insensitive",
    13: "--loss epsilon-insensitive",
}
LINEAR_CASES = [
    *[(s, FOUR, 2) for s in range(8)],
    *[(s, (-1, 1) if s % 3 == 0 else (2, 5), -1) for s in range(8)],
    *[(s, None, bias) for s in (11, 12, 13) for bias in (-1, 2)],
]
LOGISTIC = (0, 6, 7)
IN_DOUBLE = 1e-9  # Both sides sum a hundred terms of ordinary size, in different orders.
PRINTED = 1e-6  # The programs print six digits of a probability.


def peer(line):
    name, *words = line.split()
    subprocess.run([peer_folder() / name, *words], check=True, capture_output=True)


def assert_same_predictions(hedgerow, ours, program, theirs, probabilities=False):
    peer(f"{program} test.svm {theirs} out")
    predicted = np.array(hedgerow.ok(f"predict {ours} test.svm").split(), dtype=float)
    assert len(set(predicted)) > 1
    assert_allclose(predicted, np.loadtxt("out"), rtol=0, atol=IN_DOUBLE)
    if probabilities:
        peer(f"{program} -b 1 test.svm {theirs} out")
        labels = [int(word) for word in Path("out").read_text().splitlines()[0].split()[1:]]
        expected = np.loadtxt("out", skiprows=1)[:, 1:][:, np.argsort(labels)]
        table = np.loadtxt(hedgerow.ok(f"predict {ours} test.svm --proba").splitlines())
        assert_array_equal(table[0], sorted(labels))
        assert_allclose(table[1:], expected, rtol=0, atol=PRINTED)


def words_of(path):
    """A model's text, whichever way its numbers are spelt."""

    def read(word):
        try:
            return float(word)
        except ValueError:
            return word

    lines = Path(path).read_text().replace(":", " ").splitlines()
    return [[read(word) for word in line.split()] for line in lines]


def header_line(path, key):
    return next(line[1:] for line in words_of(path) if line[0] == key)


@pytest.mark.parametrize(("s", "t", "labels", "b"), SVM_CASES, ids=str)
class TestLibsvm:
    @pytest.fixture(autouse=True)
    def _problem(self, problem, t, labels):
        problem(labels, precomputed=t == 4)

    def test_we_read_theirs(self, hedgerow, s, t, labels, b):
        peer(f"svm-train -s {s} -t {t} -b {b} -g 0.1234567 -r 0.5 -d 2 train.svm theirs")
        assert_same_predictions(hedgerow, "theirs", "svm-predict", "theirs", b and labels)
        hedgerow.ok("export theirs --format libsvm -o copy")
        assert words_of("copy") == words_of("theirs")

    def test_they_read_ours(self, hedgerow, s, t, labels, b):
        flags = f"--type {SVM_TYPES[s]} --kernel {KERNELS[t]} --precision double"
        flags += " --probability" * b + " --class-order libsvm" * (t % 2)
        report = hedgerow.json(f"train svm train.svm -o ours.hr --coef0 0.5 --degree 2 {flags}")
        hedgerow.ok("export ours.hr --format libsvm -o ours")
        assert_same_predictions(hedgerow, "ours.hr", "svm-predict", "ours", b and labels)
        if b and s > 2:
            scale = svmutil.svm_load_model("ours").get_svr_probability()
            assert scale == report["noise_scale"]


@pytest.mark.parametrize("t", range(5))
@pytest.mark.parametrize("maker", ["libsvm", "hedgerow"])
def test_one_class_marks(hedgerow, problem, maker, t):
    problem(None, precomputed=t == 4)
    if maker == "libsvm":
        rows = svmutil.svm_read_problem("train.svm")
        svmutil.svm_save_model("text", svmutil.svm_train(*rows, f"-q -s 2 -t {t} -b 1"))
    else:
        flags = f"--type one-class --kernel {KERNELS[t]} --probability --precision double"
        hedgerow.ok(f"train svm train.svm -o ours.hr {flags}")
        hedgerow.ok("export ours.hr --format libsvm -o text")
    rows = svmutil.svm_read_problem("test.svm")
    expected = np.array(svmutil.svm_predict(*rows, svmutil.svm_load_model("text"), "-q -b 1")[2])
    model = "text" if maker == "libsvm" else "ours.hr"
    lines = hedgerow.ok(f"predict {model} test.svm --proba").splitlines()
    assert len(np.unique(expected[:, 0])) > 5
    assert_allclose(np.loadtxt(lines[1:]), expected[:, ::-1], rtol=0, atol=IN_DOUBLE)


@pytest.mark.parametrize(("s", "labels", "bias"), LINEAR_CASES, ids=str)
class TestLiblinear:
    def test_we_read_theirs(self, hedgerow, problem, s, labels, bias):
        problem(labels)
        peer(f"liblinear-train -s {s} -B {bias} train.svm theirs")
        assert_same_predictions(hedgerow, "theirs", "liblinear-predict", "theirs", s in LOGISTIC)
        hedgerow.ok("export theirs --format liblinear -o copy")
        assert words_of("copy") == [pytest.approx(line, abs=1e-12) for line in words_of("theirs")]

    def test_they_read_ours(self, hedgerow, problem, s, labels, bias):
        problem(labels)
        flags = f"--intercept-scaling {bias}" if bias > 0 else "--no-fit-intercept"
        flags += " --class-order libsvm" * (s % 2)
        hedgerow.ok(f"train linear train.svm -o ours.hr {OBJECTIVES[s]} {flags}")
        hedgerow.ok(f"export ours.hr --format liblinear:{s} -o ours")
        assert_same_predictions(hedgerow, "ours.hr", "liblinear-predict", "ours", s in LOGISTIC)


@pytest.mark.parametrize("labels", [FOUR, (2, 5), (-1, 1)], ids=str)
@pytest.mark.parametrize("s", [0, 4, 5])
def test_an_export_has_the_weights_that_liblinear_finds(hedgerow, problem, s, labels):
    problem(labels)
    peer(f"liblinear-train -s {s} -B 2 -c 0.1 -e 1e-7 train.svm theirs")
    flags = "--C 0.1 --intercept-scaling 2 --tol 1e-9 --precision double --class-order libsvm"
    hedgerow.ok(f"train linear train.svm -o ours.hr {OBJECTIVES[s]} {flags}")
    hedgerow.ok("export ours.hr --format liblinear -o ours")
    # Weights are off by about the root of the objective's error.
    assert words_of("ours") == [pytest.approx(line, abs=1e-3) for line in words_of("theirs")]


@pytest.mark.parametrize(
    ("theirs", "ours", "labels"),
    [
        ("-s 21", "--loss one-class", None),
        ("-s 2 -B 1 -R", "--no-penalize-intercept", FOUR),
        ("-s 11 -B 1 -R", "--loss squared-epsilon-insensitive --no-penalize-intercept", None),
        ("-s 0 -B 1", "--multi-class multinomial --standardize", (2, 5)),
        ("-s 3 -B 0", "--loss huber-hinge --penalty elasticnet --standardize", FOUR),
    ],
)
def test_later_releases_of_liblinear(hedgerow, problem, theirs, ours, labels):
    problem(labels)
    rows = svmutil.svm_read_problem("train.svm")
    liblinearutil.save_model("theirs", liblinearutil.train(*rows, f"-q {theirs}"))
    hedgerow.ok(f"train linear train.svm -o ours.hr {ours}")
    hedgerow.ok("export ours.hr --format liblinear -o ours")
    for model, text in [("theirs", "theirs"), ("ours.hr", "ours")]:
        rows = svmutil.svm_read_problem("test.svm")
        expected, _, scores = liblinearutil.predict(*rows, liblinearutil.load_model(text), "-q")
        predicted = np.array(hedgerow.ok(f"predict {model} test.svm").split(), dtype=float)
        assert_allclose(predicted, expected, rtol=0, atol=IN_DOUBLE)
        if labels != (2, 5):
            order = np.argsort(header_line(text, "label")) if labels else [0]
            decisions = hedgerow.decisions(model, "test.svm")
            assert_allclose(decisions, np.array(scores)[:, order], rtol=0, atol=IN_DOUBLE)


@pytest.mark.parametrize("labels", [FOUR, (-1, 1), (1, -1), (5, 2), (0, 1)], ids=str)
@pytest.mark.parametrize(("learner", "form"), [("svm", "libsvm"), ("linear", "liblinear")])
def test_class_orders(hedgerow, problem, labels, learner, form):
    problem(labels)
    peer("svm-train train.svm theirs")
    for order, expected in [("first-seen", labels), ("libsvm", header_line("theirs", "label"))]:
        hedgerow.ok(f"train {learner} train.svm -o ours.hr --class-order {order}")
        hedgerow.ok(f"export ours.hr --format {form} -o ours")
        assert header_line("ours", "label") == list(expected)


@pytest.mark.parametrize(
    ("training", "form", "program"),
    [
        ("svm-train -b 1", "libsvm", "svm-predict"),
        ("liblinear-train -s 0", "liblinear", "liblinear-predict"),
    ],
)
def test_a_model_of_a_single_class(hedgerow, problem, training, form, program):
    problem((-4,))
    peer(f"{training} train.svm theirs")
    hedgerow.ok(f"export theirs --format {form} -o copy")
    assert words_of("copy") == words_of("theirs")
    peer(f"{program} -b 1 test.svm copy out")
    assert Path("out").read_text().splitlines()[1:] == ["-4 1"] * 280
    assert hedgerow.ok("predict theirs test.svm").split() == ["-4"] * 280
    assert hedgerow.ok("predict theirs test.svm --proba").split() == ["-4"] + ["1"] * 280


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("t", [0, 2])
def test_index_zero_is_a_column_like_any_other(hedgerow, write, first, t):
    write("train.svm", f"1 {first}:1 3:2 / 2 2:1 / 4 {first}:-1 2:3 / 0 3:-1")
    write("test.svm", "0 0:1 1:1 / 0 0:2 2:1 9:1 / 0 3:1 / 0 0:1")
    peer(f"svm-train -s 3 -t {t} train.svm theirs")
    assert_same_predictions(hedgerow, "theirs", "svm-predict", "theirs")
    write("test.svm", "0 1:1 / 0 2:1 3:1")
    assert_same_predictions(hedgerow, "theirs", "svm-predict", "theirs")
