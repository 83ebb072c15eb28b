"""Files written by NumPy and scikit-learn are read as those libraries read them."""

import bz2
import gzip
import lzma
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from hedgerow._built import built_file

N_ROWS, N_COLS = 12, 5
LABELS = np.arange(N_ROWS) % 2


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    program = built_file("hedgerow")
    monkeypatch.setenv("HEDGEROW_BUILD", str(program.parent))
    monkeypatch.chdir(tmp_path)


def train(*arguments, feed=None):
    """A model's arrays. With even classes and a tiny C, every row is a support vector."""
    flags = ["-o", "model.hr", "--C", "1e-6", "--device", "cpu"]
    subprocess.run(
        [built_file("hedgerow"), "train", "svm", *arguments, *flags], input=feed, check=True
    )
    return load_file("model.hr")


def rows_of(model):
    if "learner/vectors" in model:
        vectors = model["learner/vectors"]
    else:
        parts = [model[f"learner/vectors/{name}"] for name in ("values", "indices", "row_starts")]
        vectors = sparse.csr_array(tuple(parts)).toarray()
    return vectors[np.argsort(model["learner/support"])]


def random_rows(dtype):
    random = np.random.default_rng(0)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        low, high = max(limits.min, -(2**40)), min(limits.max, 2**40)
        return random.integers(low, high, (N_ROWS, N_COLS), endpoint=True).astype(dtype)
    values = random.normal(size=(N_ROWS, N_COLS))
    return values > 0 if dtype.kind == "b" else values.astype(dtype)


@pytest.mark.parametrize(
    "code", ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
)
@pytest.mark.parametrize(
    ("endian", "order", "version"), [("<", "C", 1), (">", "F", 2), (">", "C", 3)]
)
def test_npy_values_are_exact_in_the_narrowest_float(tmp_path, code, endian, order, version):
    x = np.asarray(random_rows(np.dtype(endian + code)), order=order)
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, x, version=(version, 0))
    np.save("y.npy", LABELS)
    rows = rows_of(train("x.npy", "--labels", "y.npy"))
    np.testing.assert_array_equal(rows, x)
    assert rows.dtype == np.result_type(x.dtype, np.float32)


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (np.array(["chat", "été"]), "chat\0été\0"),
        (np.array([b"cat", b"ox"]), "cat\0ox\0"),
        (np.array([-3, 40], ">i2"), "-3\00040\0"),
        (np.array([False, True]), "0\0001\0"),
    ],
)
def test_npy_labels_name_the_classes(classes, names):
    np.save("x.npy", random_rows(np.dtype("f4")))
    np.save("y.npy", classes[LABELS, np.newaxis])
    assert train("x.npy", "--labels", "y.npy")["transform/class_names"].tobytes().decode() == names


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_text_equals_scikit_learn_by_every_route(tmp_path, zero_based):
    x = random_rows(np.dtype("f8")) * 10.0 ** np.arange(-8, 2, 2)
    x[x < 0] = 0
    dump_svmlight_file(x, LABELS, "a.svm", zero_based=zero_based, comment="a:b", query_id=LABELS)
    want = load_svmlight_file("a.svm")[0].toarray()
    text = (tmp_path / "a.svm").read_bytes()

    np.testing.assert_array_equal(rows_of(train("a.svm")), want)
    np.testing.assert_array_equal(rows_of(train("-", feed=text)), want)
    for name, codec in {"a.gz": gzip, "a.xz": lzma, "a.bz2": bz2}.items():
        (tmp_path / name).write_bytes(codec.compress(text))
        np.testing.assert_array_equal(rows_of(train(name)), want)
