"""What `hedgerow export` refuses or warns of, and imported models in each interface."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_svmlight_file

from hedgerow import SVC, LinearSVC, load

THREE = "1 1:1 / 2 2:1 / 3 1:2 2:2"


@pytest.mark.parametrize(
    ("rows", "training", "form", "cause"),
    [
        (THREE, "svm --kernel chi2", "libsvm", "LIBSVM has no kernel chi2"),
        (THREE, "svm", "liblinear", "this model's is svm; use the format libsvm"),
        (THREE, "forest", "libsvm", "this model's is forest"),
        (THREE, "linear --multi-class ovo", "liblinear", "no multi_class ovo"),
        (THREE, "linear --multi-class multinomial", "liblinear", "no multi_class multinomial"),
        (THREE, "linear", "liblinear:0", "no type '0' with this model's objective"),
        (THREE, "linear --loss hinge", "liblinear:4", "no type '4'"),
        (THREE, "linear", "liblinear:99", "no type '99'"),
        ("cat 1:1 / dog 2:1", "svm", "libsvm", "label 'cat'"),
        ("1 1:1 / 3000000000 2:1", "linear", "liblinear", "label '3000000000'"),
    ],
)
def test_a_refusal_has_its_cause_and_spares_the_old_file(
    hedgerow, write, rows, training, form, cause
):
    hedgerow.ok(f"train {training} {write('train.svm', rows)} -o model.hr")
    write("old", "precious")
    assert cause in hedgerow.fails(f"export model.hr --format {form} -o old")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-o out", "--format FORMAT is missing"),
        ("--format libsvm", "-o FILE is missing"),
        ("--format onnx -o out", "unknown format 'onnx'; the formats are: libsvm, liblinear"),
        ("--format libsvm:1 -o out", "unknown format 'libsvm:1'"),
        ("--format libsvm -o -", "/dev/stdout"),
        ("--format libsvm -o model.hr", "model.hr"),
    ],
)
def test_mistakes_on_the_command_line(hedgerow, write, flags, cause):
    hedgerow.ok(f"train svm {write('train.svm', THREE)} -o model.hr")
    assert cause in hedgerow.fails(f"export model.hr {flags}", status=2)


@pytest.mark.parametrize(
    ("rows", "training", "form", "warning"),
    [
        (THREE, "svm --break-ties", "libsvm", "no break_ties"),
        ("1 0:1 / 2 1:1", "linear", "liblinear", "add 1 to each index"),
    ],
)
def test_warnings(hedgerow, write, rows, training, form, warning):
    hedgerow.ok(f"train {training} {write('train.svm', rows)} -o model.hr")
    result = hedgerow.run(f"export model.hr --format {form} -o /dev/stdout")
    assert result.returncode == 0
    assert b"\nnr_class " in result.stdout
    assert warning in result.stderr


def test_indices_must_fit_32_bits(hedgerow):
    x = csr_array(([1.0, 1.0], [0, 2**31], [0, 1, 2]), shape=(2, 2**31 + 1))
    SVC().fit(x, [0, 1]).save("model.hr")
    assert "indices end at 2147483647" in hedgerow.fails("export model.hr --format libsvm -o out")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_dense_vectors_read_back_exactly(hedgerow, dtype):
    x = np.random.default_rng(0).normal(size=(30, 4)).astype(dtype).clip(0)
    fitted = SVC().fit(x, np.arange(30) % 3)
    fitted.save("model.hr")
    hedgerow.ok("export model.hr --format libsvm -o text")
    copy = load("text")
    assert_array_equal(copy.support_vectors_.toarray(), fitted.support_vectors_)
    assert_array_equal(copy.dual_coef_.toarray(), fitted.dual_coef_)
    assert_array_equal(copy.intercept_, fitted.intercept_)


@pytest.mark.parametrize(
    ("program", "library", "kind"), [("svm", "libsvm", SVC), ("liblinear", "liblinear", LinearSVC)]
)
def test_every_interface_takes_an_imported_model(hedgerow, problem, program, library, kind):
    problem((7, -3, 100))
    subprocess.run([f"{program}-train", "-q", "train.svm", "theirs"], check=True)
    subprocess.run([f"{program}-predict", "-q", "train.svm", "theirs", "out"], check=True)
    expected = np.array(Path("out").read_text().split(), dtype=float)
    x, y = load_svmlight_file("train.svm")

    report = hedgerow.json("info theirs")
    assert (report["imported_from"], report["classes"]) == (library, ["-3", "7", "100"])
    assert hedgerow.json("eval theirs train.svm")["accuracy"] == pytest.approx(
        np.mean(expected == y)
    )
    estimator = pickle.loads(pickle.dumps(load("theirs")))
    assert type(estimator) is kind
    assert_array_equal(estimator.predict(x.toarray()), expected)
    if kind is SVC:
        assert_array_equal(estimator.predict(np.pad(x.toarray(), [(0, 0), (0, 2)])), expected)


def test_an_export_to_standard_output_keeps_what_was_there(hedgerow, write):
    hedgerow.ok(f"train svm {write('train.svm', THREE)} -o model.hr")
    export = "export model.hr --format libsvm -o /dev/stdout"
    with Path(write("log", "earlier")).open("a") as log:
        assert hedgerow.run(export, stdout=log).returncode == 0
    assert Path("log").read_text() == "earlier\n" + hedgerow.ok(export)
