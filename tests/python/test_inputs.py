"""Every layout of the same numbers gives the same model, and most need no copy."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from hedgerow import SVR, BoostClassifier, RandomForestClassifier
from tests.support.layouts import unsorted_csr

N_ROWS = 4200  # Enough that a frame is read by column.
NAMES = list("abcdef")


@pytest.fixture(scope="module")
def problem():
    """Small whole numbers, which every dtype holds exactly, in classes that are quick to part."""
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=N_ROWS)
    return (rng.integers(3, size=(N_ROWS, len(NAMES))) + 4.0 * np.eye(3, len(NAMES))[y]), y


def read_only(X):
    X.flags.writeable = False
    return X


def unaligned(X):
    records = np.zeros(len(X), [("flag", "u1"), ("x", "f8", X.shape[1])])
    records["x"] = X
    return records["x"]


def csr_with(index_dtype):
    def make(X):
        csr = sparse.csr_array(X)
        csr.indices, csr.indptr = csr.indices.astype(index_dtype), csr.indptr.astype(index_dtype)
        return csr

    return make


def csr_with_repeats(X):
    half = sparse.csr_array(X / 2)
    return sparse.csr_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr))


def polars_frame(X):
    return pytest.importorskip("polars").DataFrame(X, schema=NAMES, orient="row")


def pandas_frame(**dtypes):
    return lambda X: pd.DataFrame(X, columns=NAMES).astype(dtypes)


BORROWED = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "every other row": lambda X: X.repeat(2, axis=0)[::2],
    "negative strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "CSR, int32": csr_with(np.int32),
    "CSR, int64": csr_with(np.int64),
    "pandas": pandas_frame(),
    "pandas, two kinds of float": pandas_frame(b="float32"),
    "Polars": polars_frame,
}
CONVERTED = {
    "float16": lambda X: X.astype(np.float16),
    "uint8": lambda X: X.astype(np.uint8),
    "int64": lambda X: X.astype(np.int64),
    "big-endian": lambda X: X.astype(">f8"),
    "objects": lambda X: X.astype(object),
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "CSR, unsorted": unsorted_csr,
    "CSR, repeated entries": csr_with_repeats,
    "CSR of integers": lambda X: sparse.csr_matrix(X.astype(np.int8)),
    "CSC": sparse.csc_matrix,
    "COO": sparse.coo_array,
    "pandas, mixed": pandas_frame(a="int8", b="Int64", c="Float32", d="float16", e="uint16"),
    "pandas, objects": pandas_frame(a=object),
    "pandas, sparse": pandas_frame(**dict.fromkeys(NAMES, pd.SparseDtype(float, 0))),
}


def contents(X):
    arrays = [
        getattr(X, part) for part in ("data", "indices") if sparse.issparse(X) and hasattr(X, part)
    ]
    return [np.array(array).tolist() for array in arrays or [X]]


@pytest.mark.parametrize("name", [*BORROWED, *CONVERTED])
def test_a_layout_gives_the_tidy_result_and_is_left_unchanged(svc, problem, name):
    X, y = problem
    given = (BORROWED | CONVERTED)[name](X.copy())
    before = contents(given)
    got, expected = (svc(tol=1e-5).fit(x, y).decision_function(x) for x in (given, X))
    assert_allclose(got, expected, atol=1e-3)  # Sparse and dense kernels round differently.
    assert contents(given) == before


@pytest.mark.parametrize("name", BORROWED)
def test_python_makes_no_copy(svc, problem, name):
    X, y = problem
    model = svc().fit(BORROWED[name](X.copy()), y)
    given = BORROWED[name](np.tile(X, (10, 1)))
    tracemalloc.start()
    try:
        features = model._features_to_predict(given)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert features.shape == (10 * N_ROWS, len(NAMES))
    assert peak < 4 * 10 * N_ROWS  # Less than one column of float32.


def test_sparse_and_dense_mix_between_fit_and_predict(svc, problem):
    X, y = problem
    for train, test in ((X, sparse.csr_array(X)), (sparse.csr_array(X), X)):
        model = svc().fit(train, y)
        assert_allclose(model.decision_function(test), model.decision_function(train), atol=1e-4)


@pytest.mark.parametrize("frame", [pandas_frame(), polars_frame], ids=["pandas", "Polars"])
@pytest.mark.parametrize("n_rows", [100, N_ROWS])
def test_columns_in_another_order_are_refused(svc, problem, frame, n_rows):
    X, y = frame(problem[0][:n_rows]), problem[1][:n_rows]
    model = svc().fit(X, y)
    assert model.feature_names_in_.tolist() == NAMES
    with pytest.raises(ValueError, match="same order"):
        model.predict(X[NAMES[::-1]])
    with pytest.warns(UserWarning, match="feature names"):
        model.predict(problem[0])
    assert not hasattr(model.fit(*problem), "feature_names_in_")


@pytest.mark.parametrize("n_rows", [100, N_ROWS])
def test_a_gap_or_a_word_in_a_frame_is_refused(svc, problem, n_rows):
    X, y = pandas_frame(b="Float64", c=object)(problem[0][:n_rows]), problem[1][:n_rows]
    X.loc[7, "b"] = pd.NA
    with pytest.raises(ValueError, match=r"row 7.*NaN"):
        svc().fit(X.drop(columns="c"), y)
    X.loc[7, "c"] = "seven"
    with pytest.raises(ValueError, match="seven"):
        svc().fit(X.drop(columns="b"), y)


def test_a_malformed_sparse_matrix_is_refused(svc):
    X = sparse.csr_array(np.eye(4))
    X.indptr[-1] = 10**6
    with pytest.raises(ValueError, match="malformed"):
        svc().fit(X, [0, 0, 1, 1])
    X = sparse.csr_array(np.eye(4))
    X.indices[-1] = 9
    with pytest.raises(ValueError, match="9"):
        svc().fit(X, [0, 0, 1, 1])


@pytest.mark.parametrize("weights", [[0] * 4, [1, -1, 1, 1], [1, np.nan, 1, 1], [1] * 3, [], 2])
def test_bad_weights_are_refused(svc, weights):
    with pytest.raises(ValueError, match="weight"):
        svc().fit([[0], [1], [2], [3]], [0, 0, 1, 1], weights)


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_a_masked_cell_is_a_gap(svc, device, problem, dtype):
    X, y = (part[:300] for part in problem)
    mask = np.random.default_rng(1).random(X.shape) < 0.2
    masked, with_gaps = np.ma.masked_array(X.astype(dtype), mask), np.where(mask, np.nan, X)
    forest = RandomForestClassifier(5, random_state=0, device=device)
    fingerprint = forest.fit(with_gaps, y).fingerprint_
    assert forest.fit(masked, y).fingerprint_ == fingerprint
    assert_allclose(forest.predict_proba(masked), forest.predict_proba(with_gaps))
    with pytest.raises(ValueError, match="NaN"):
        svc().fit(masked, y)
    assert svc().fit(np.ma.masked_array(X, False), y).fingerprint_ == svc().fit(X, y).fingerprint_


@pytest.mark.parametrize("name", ["y", "sample_weight", "groups"])
def test_a_masked_answer_is_refused(name):
    X, given = np.eye(4), {"y": [0, 0, 1, 1]}
    given[name] = np.ma.masked_array([1, 2, 1, 2], [0, 0, 1, 0])
    with pytest.raises(ValueError, match=f"{name} is masked in row 2"):
        BoostClassifier().fit(X, **given)
    if name != "groups":
        with pytest.raises(ValueError, match=f"{name} is masked in row 2"):
            RandomForestClassifier(1, device="cpu").fit(X, [0, 0, 1, 1]).score(X, **given)


def test_pandas_is_not_taken_for_a_masked_array(svc):
    X = pd.DataFrame({"_mask": [1.0, 2, 3, 4]})
    assert svc().fit(X, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]
    with pytest.raises(ValueError, match="NaN"):
        SVR().fit(X, pd.array([0, 0, 1, None], dtype="Int64"))


def test_a_class_weight_that_is_no_number_is_named(svc):
    with pytest.raises(ValueError, match="class_weight needs a number"):
        svc(class_weight={0: "2"}).fit(np.eye(4), [0, 0, 1, 1])


def test_a_pyarrow_table_keeps_its_column_names(svc, iris):
    X, y = iris
    table = pytest.importorskip("pyarrow").table(dict(zip("abcd", X.T, strict=True)))
    model = svc().fit(table, y)
    assert list(model.feature_names_in_) == list("abcd")
    with pytest.raises(ValueError, match="order"):
        model.predict(table.select(list("dcba")))
