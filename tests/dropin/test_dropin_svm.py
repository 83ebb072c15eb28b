"""svm-train and svm-predict against LIBSVM's, in both directions."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from dropin_text import FOUR, NUMBERS, SIGNS, TWO, assert_alike, numbers, only, read, without
from libsvm import svmutil

# Two solvers stopped at a gap of 1e-6, with kernel values in float, agree to about this.
SOLVED = 1e-3
# One model read by two programs: they print six digits.
PRINTED = 2e-5

EXACT = "-e 1e-6"
KERNELS = ["-t 0", "-t 1 -d 2 -r 1", "-t 2", "-t 3 -g 0.02 -r -0.1", "-t 4"]
TYPES = [
    ("-s 0 -c 2", FOUR),
    ("-s 1 -n 0.65", FOUR[:3]),
    ("-s 2 -n 0.3", SIGNS),
    ("-s 3 -p 0.3", NUMBERS),
    ("-s 4 -n 0.43", NUMBERS),
]
PROGRESS = (r"[.*]*$", "optimization finished", "WARNING: using -h 0")


def header(model):
    return read(model).partition("SV\n")[0]


def assert_read_alike(ours, theirs, flags=""):
    for model in ("ours", "theirs"):
        line = f"svm-predict {flags} test.svm {model}"
        assert_alike(ours.predict(line), theirs.predict(line), PRINTED)


def assert_same_fit(ours, theirs, flags):
    said = ours.ok(f"svm-train {EXACT} {flags} train.svm ours")
    wanted = theirs.ok(f"svm-train {EXACT} {flags} train.svm theirs")
    assert_alike(without(said, *PROGRESS), without(wanted, *PROGRESS), SOLVED)
    assert_alike(read("ours"), read("theirs"), 10 * SOLVED)  # Coefficients settle last.
    assert_read_alike(ours, theirs)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("flags", "labels"), TYPES)
def test_every_type_and_kernel_gives_the_same_lines_and_model(
    ours, theirs, problem, flags, labels, kernel
):
    problem(labels, precomputed=kernel == "-t 4", shift=2)  # Or a linear one-class model is 0.
    assert_same_fit(ours, theirs, f"{flags} {kernel}")


@pytest.mark.parametrize(
    ("flags", "labels"),
    [
        ("", SIGNS),
        ("", TWO),
        ("-s 1", TWO),
        ("-g 0 -h 0 -m 1", TWO),
        ("-w5 3 -w2 0.5 -w5 2", TWO),
        ("-w-3 4 -w100 0.3", FOUR),
        ("-s 1 -w5 3", TWO),
        ("-t 1", SIGNS),
        ("-s 0 -n 7 -p -1 -d -1", SIGNS),
        ("-cost 4 -gamma 0.5", SIGNS),
    ],
)
def test_defaults_weights_and_label_orders(ours, theirs, problem, flags, labels):
    problem(labels)
    assert_same_fit(ours, theirs, flags)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("flags", "labels"), [*TYPES[:2], *TYPES[3:], ("-s 0", TWO)])
def test_probabilities_pass_both_ways(ours, theirs, problem, flags, labels, kernel):
    problem(labels, precomputed=kernel == "-t 4")
    ours.ok(f"svm-train -q -b 1 {EXACT} {flags} {kernel} train.svm ours")
    theirs.ok(f"svm-train -q -b 1 {EXACT} {flags} {kernel} train.svm theirs")
    assert_alike(without(header("ours"), "prob"), without(header("theirs"), "prob"), SOLVED)
    # Each side draws inner folds of its own, so the fitted constants agree only roughly.
    got, want = (numbers(only(header(model), "probA")) for model in ("ours", "theirs"))
    assert 0.5 < got.mean() / want.mean() < 2
    assert_read_alike(ours, theirs, "-b 1")
    assert_read_alike(ours, theirs, "-b 0")


@pytest.mark.parametrize("kernel", KERNELS)
def test_one_class_probabilities_pass_both_ways(ours, problem, kernel):
    """Debian's LIBSVM is older than these."""
    precomputed = kernel == "-t 4"
    problem(SIGNS, precomputed=precomputed)
    flags = f"-q -s 2 -n 0.3 -b 1 {EXACT} {kernel}"
    ours.ok(f"svm-train {flags} train.svm ours")
    y, x = svmutil.svm_read_problem("train.svm")
    fitted = svmutil.svm_train(svmutil.svm_problem(y, x, isKernel=precomputed), flags)
    svmutil.svm_save_model("theirs", fitted)
    assert_alike(header("ours"), header("theirs"), 0.1)
    y, x = svmutil.svm_read_problem("test.svm")
    for model in ("ours", "theirs"):
        labels, _, chances = svmutil.svm_predict(y, x, svmutil.svm_load_model(model), "-q -b 1")
        heading, rows = ours.predict(f"svm-predict -q -b 1 test.svm {model}").split("\n", 1)
        assert heading == "label normal outlier"
        np.testing.assert_allclose(numbers(rows), np.c_[labels, chances].ravel(), PRINTED)


@pytest.mark.parametrize("folds", [2, 5, 7])
@pytest.mark.parametrize(
    ("flags", "labels"),
    [*TYPES, ("-g 2", SIGNS), ("-w5 4", TWO), ("-t 4", FOUR), ("-s 3 -b 1 -t 4", NUMBERS)],
)
def test_cross_validation_has_the_same_folds(ours, theirs, problem, flags, labels, folds):
    problem(labels, precomputed="-t 4" in flags)
    line = f"svm-train -q -v {folds} {EXACT} {flags} train.svm"
    assert_alike(ours.ok(line), theirs.ok(line), 1e-4)  # One row more or less is 1e-2.
    assert not list(Path().glob("*.model"))


@pytest.mark.parametrize("folds", [3, 8, 9, 50])
def test_cross_validation_with_rare_classes_or_more_folds_than_rows(ours, theirs, write, folds):
    write("train.svm", "3 1:1 / 3 1:2 / 1 1:5 / 3 1:3 / 1 1:6 / 9 1:20 / 1 1:7 / 3 1:4.2 / 1 1:4.5")
    line = f"svm-train -q -c 10 -v {folds} train.svm"
    got, want = ours.run(line), theirs.run(line)
    assert got.stdout == want.stdout
    assert ("leave-one-out" in got.stderr) == (folds > 9)


def test_cross_validation_by_probability_follows_the_larger_class(ours, theirs, write):
    """A weight moves the boundary, and the fitted probabilities move it back."""
    random = np.random.default_rng(0)
    write("train.svm", " / ".join(f"{int(i < 20)} 1:{random.normal()}" for i in range(200)))
    for flags, low, high in (("-b 0", 0, 50), ("-b 1", 88, 90)):
        for tools in (ours, theirs):
            (accuracy,) = numbers(tools.ok(f"svm-train -q -v 4 -w1 100 {flags} train.svm"))
            assert low <= accuracy <= high


@pytest.mark.parametrize("flags", ["", "-b 1", "-s 1 -t 1"])
def test_a_single_class_gives_a_model_that_names_it(ours, theirs, write, flags):
    write("train.svm", "4 1:1 / 4 2:3")
    write("test.svm", "4 1:2 / 5 1:1")
    assert ours.ok(f"svm-train {flags} train.svm ours") == theirs.ok(
        f"svm-train {flags} train.svm theirs"
    )
    assert read("ours") == read("theirs")
    assert_read_alike(ours, theirs, flags if "-b" in flags else "")
    assert ours.ok("svm-train -q -v 2 train.svm") == theirs.ok("svm-train -q -v 2 train.svm")


def test_fractions_of_class_labels_are_cut_off(ours, theirs, write):
    write("train.svm", "1.9 1:1 / -2.5 1:5 / 1 1:2 / -2 1:6.5")
    write("test.svm", "1 1:0 / -2.5 1:7")
    assert_same_fit(ours, theirs, "")


def test_training_data_may_count_from_zero(ours, theirs, problem):
    problem(FOUR)
    for path in map(Path, ("train.svm", "test.svm")):
        path.write_text(path.read_text().replace(" 1:", " 0:"))
    assert_same_fit(ours, theirs, "")


def test_index_zero_counts_in_distances_though_the_model_never_saw_it(ours, theirs, write, problem):
    problem(NUMBERS)
    write("test.svm", "1 0:2 1:1 / 2 1:1 / 3 0:-1 900:1")
    assert_same_fit(ours, theirs, "-s 3")


@pytest.mark.parametrize(("flags", "labels"), [TYPES[0], TYPES[3]])
def test_any_lines_of_a_precomputed_kernel_train(ours, theirs, problem, flags, labels):
    problem(labels, precomputed=True)
    Path("train.svm").write_text("".join(read("train.svm").splitlines(keepends=True)[::-2]))
    assert_same_fit(ours, theirs, f"-t 4 {flags}")
    line = f"svm-train -q -v 3 {EXACT} -t 4 {flags} train.svm"
    assert_alike(ours.ok(line), theirs.ok(line), 1e-4)


def test_svm_grid_runs_unchanged(ours, theirs, problem):
    problem(SIGNS)
    grid = [sys.executable, theirs.folder / "svm-grid", "-gnuplot", "null", *EXACT.split()]
    grid += ["-log2c", "-1,5,3", "-log2g", "0,-4,-2", "-svmtrain"]
    got, want = (
        subprocess.check_output([*grid, tools.folder / "svm-train", "train.svm"], text=True)
        for tools in (ours, theirs)
    )
    assert got.count("[local]") == 9
    assert got == want
