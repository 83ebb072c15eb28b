"""liblinear-train and liblinear-predict against LIBLINEAR's, in both directions."""

from pathlib import Path

import numpy as np
import pytest
from dropin_text import FOUR, NUMBERS, SIGNS, TWO, assert_alike, numbers, only, read
from liblinear import liblinearutil

# Weights converge as the square root of the objective's error, which -e below puts near 1e-8.
SOLVED = 2e-3
# One model read by two programs: they print six digits.
PRINTED = 2e-5

EXACT = "-e 1e-8"
CLASSIFIERS = [0, 1, 2, 3, 4, 5, 6, 7]
LOGISTIC = [0, 6, 7]
CASES = [
    *((s, labels) for s in CLASSIFIERS for labels in (SIGNS, TWO, FOUR)),
    *((s, NUMBERS) for s in (11, 12, 13)),
]


def assert_read_alike(ours, theirs, flags=""):
    for model in ("ours", "theirs"):
        line = f"liblinear-predict {flags} test.svm {model}"
        assert_alike(ours.predict(line), theirs.predict(line), PRINTED)


def assert_same_fit(ours, theirs, flags):
    """Returns what each side said. At a small C, LIBLINEAR converges within its limit on passes."""
    said = ours.ok(f"liblinear-train {EXACT} -c 0.2 {flags} train.svm ours")
    wanted = theirs.ok(f"liblinear-train {EXACT} -c 0.2 {flags} train.svm theirs")
    assert_alike(read("ours"), read("theirs"), SOLVED)
    assert_read_alike(ours, theirs)
    return said, wanted


@pytest.mark.parametrize("bias", ["", "-B 2"])
@pytest.mark.parametrize(("s", "labels"), CASES)
def test_every_type_gives_the_same_lines_and_model(ours, theirs, problem, s, labels, bias):
    problem(labels)
    said, wanted = assert_same_fit(ours, theirs, f"-s {s} {bias}")
    if s not in (0, 2, 11):  # The lines of Newton's method differ in each release.
        # With a plain hinge, LIBLINEAR's nSV depends on which of many dual solutions it found.
        results = ("Objective value", "#nonzeros", *(["nSV"] if s not in (3, 4) else []))
        assert_alike(only(said, *results), only(wanted, *results), SOLVED)
    if s in (3, 4):
        got, want = (numbers(only(text, "nSV"))[0] for text in (said, wanted))
        assert got == pytest.approx(want, rel=0.1)
    if s in LOGISTIC:
        assert_read_alike(ours, theirs, "-b 1")
    else:
        line = "liblinear-predict -b 1 test.svm ours /dev/null"
        assert ours.fails(line) == theirs.fails(line)


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("", SIGNS),
        ("-w5 3 -w2 0.5", TWO),
        ("-s 0 -w-3 4 -w100 0.3", FOUR),
        ("-s 4 -w-3 4 -w100 0.3", FOUR),
        ("-s 4 -w5 3", TWO),
        ("-s 11 -p 0.7", NUMBERS),
    ],
)
def test_defaults_and_weights(ours, theirs, problem, flags, labels):
    problem(labels)
    assert_same_fit(ours, theirs, flags)


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("-s 21 -n 0.3", SIGNS),
        *((f"-s {s} -B 1 -R", FOUR) for s in (0, 2, 5, 6)),
        ("-s 11 -B 1 -R", NUMBERS),
    ],
)
def test_what_only_later_releases_have_passes_both_ways(ours, problem, flags, labels):
    problem(labels, shift=1)
    flags = f"-q {EXACT} -c 0.2 {flags}"
    ours.ok(f"liblinear-train {flags} train.svm ours")
    fitted = liblinearutil.train(*liblinearutil.svm_read_problem("train.svm"), flags)
    liblinearutil.save_model("theirs", fitted)
    assert_alike(read("ours"), read("theirs"), SOLVED)
    y, x = liblinearutil.svm_read_problem("test.svm")
    for model in ("ours", "theirs"):
        wanted, _, _ = liblinearutil.predict(y, x, liblinearutil.load_model(model), "-q")
        assert len(set(wanted)) > 1
        got = numbers(ours.predict(f"liblinear-predict -q test.svm {model}"))
        np.testing.assert_allclose(got, wanted, rtol=1e-12)


@pytest.mark.parametrize("folds", [3, 7])
@pytest.mark.parametrize(
    ("flags", "labels"),
    [("", SIGNS), ("-s 0 -B 1 -w7 3", FOUR), ("-s 4", FOUR), ("-s 11", NUMBERS)],
)
def test_cross_validation_has_the_same_folds(ours, theirs, problem, flags, labels, folds):
    problem(labels)
    line = f"liblinear-train -q -v {folds} {EXACT} {flags} train.svm"
    assert_alike(ours.ok(line), theirs.ok(line), 1e-4)  # One row more or less is 1e-2.
    assert not list(Path().glob("*.model"))


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("", SIGNS),
        ("-s 0 -v 3 -B 1", FOUR),
        ("-c 5000", TWO),
        ("-s 11 -p 0.8 -c 0.01", NUMBERS),
        ("-s 11 -p 0 -c 1", NUMBERS),
    ],
)
def test_the_search_for_c_tries_the_same_values_and_finds_the_same(
    ours, theirs, problem, flags, labels
):
    problem(labels)
    line = f"liblinear-train -C {EXACT} {flags} train.svm"
    got, want = ours.run(line), theirs.run(line)
    assert got.stderr == want.stderr
    assert_alike(only(got.stdout, "Doing", "Best"), only(want.stdout, "Doing", "Best"), 1e-4)
    # LIBLINEAR leaves off once its weights stop changing.
    tried = dict(line.rsplit("\t", 1) for line in only(got.stdout, "log2c").splitlines())
    for line in only(want.stdout, "log2c").splitlines():
        point, score = line.rsplit("\t", 1)
        assert_alike(tried[point], score, 1e-4)


@pytest.mark.parametrize("labels", [TWO, FOUR])
def test_cross_validation_settles_ties_by_each_folds_order_of_classes(
    ours, theirs, problem, labels
):
    problem(labels)
    with Path("train.svm").open("a") as file:
        file.write(f"{labels[0]}\n" * 30)  # Empty rows score 0 for every class.
    for folds in range(2, 8):
        line = f"liblinear-train -q -v {folds} {EXACT} train.svm"
        assert ours.ok(line) == theirs.ok(line)


def test_a_bias_of_zero_is_none(ours, problem):
    problem(TWO)
    ours.ok("liblinear-train -B 0 train.svm zero")
    ours.ok("liblinear-train train.svm none")
    assert read("zero") == read("none")


@pytest.mark.parametrize("flags", ["", "-s 0 -B 1"])
def test_a_single_class_gives_a_model_that_names_it(ours, theirs, write, flags):
    write("train.svm", "4 1:1 / 4 2:3")
    write("test.svm", "4 1:-2 / 5 1:1")
    ours.ok(f"liblinear-train {flags} train.svm ours")
    theirs.ok(f"liblinear-train {flags} train.svm theirs")
    assert read("ours").partition("\nw\n")[0] == read("theirs").partition("\nw\n")[0]
    assert_read_alike(ours, theirs)
    line = f"liblinear-train -q -C -v 2 {flags} train.svm"
    assert ours.ok(line) == theirs.ok(line)
