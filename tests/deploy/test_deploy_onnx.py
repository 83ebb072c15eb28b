"""onnxruntime gives from `to_onnx()` what the estimator gives."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

import hedgerow as hr

# The estimator's kernel values are floats, and so are the sums that ONNX's trees give.
KERNELS, TREES, DOUBLES = ({"rtol": tol, "atol": tol} for tol in (2e-4, 1e-6, 1e-11))


def column_for(column):
    if column.dtype.kind == "M":
        return ((column - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy()
    return column.to_numpy() if column.dtype.kind == "f" else column.fillna("").to_numpy(object)


def run(model, x, dtype=np.float32):
    graph = model.to_onnx(dtype)
    onnx.checker.check_model(graph, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    is_table = isinstance(x, pd.DataFrame)
    columns = [column_for(x[name]) for name in x] if is_table else [x]
    feed = {given.name: column for given, column in zip(graph.graph.input, columns, strict=True)}
    return dict(zip((o.name for o in graph.graph.output), session.run(None, feed), strict=True))


def is_near_tie(model, x):
    """A forest's shares may differ in their last bits only, which ONNX's floats lose."""
    if not isinstance(model, hr.RandomForestClassifier) or model.n_outputs_ > 1:
        return np.zeros(len(x), bool)
    *_, second, best = np.sort(model.predict_proba(x)).T
    return (second < best) & (best - second < 1e-7)


def assert_same(model, x, tolerance, dtype=np.float32):
    got, predicted = run(model, x, dtype), model.predict(x)
    assert got["prediction"].shape == predicted.shape
    if predicted.dtype.kind == "f":
        assert_allclose(got.pop("prediction"), predicted, **tolerance)
    else:
        clear = ~is_near_tie(model, x)
        assert clear.mean() > 0.5
        assert_array_equal(got.pop("prediction")[clear], predicted[clear])
    if hasattr(model, "predict_proba"):
        shares = model.predict_proba(x)
        shares = np.hstack(shares) if isinstance(shares, list) else shares
        assert_allclose(got.pop("probabilities"), shares, **tolerance)
    if hasattr(model, "decision_function"):
        assert_allclose(got.pop("decisions"), model.decision_function(x), **tolerance)
    assert not got


def target(y, n_classes):
    if not n_classes:
        return y
    ranks = y.argsort().argsort() * n_classes // len(y)
    return np.array(["ünï", "b", "a", "d"])[ranks]


MARGINS = [
    *(
        (hr.SVC(kernel=kernel, coef0=0.5), 3, KERNELS)
        for kernel in ("linear", "poly", "sigmoid", "chi2", "exp-chi2", "normalized-chi2")
    ),
    (hr.SVC(probability=True), 2, KERNELS),
    (hr.NuSVC(probability=True, class_order="first-seen"), 4, KERNELS),
    (hr.SVC(break_ties=True), 4, KERNELS),
    (hr.SVC(decision_function_shape="ovo"), 4, KERNELS),
    (hr.SVR(), 0, KERNELS),
    (hr.SVR(epsilon=100), 0, KERNELS),  # It has no support vectors.
    (hr.OneClassSVM(probability=True), 0, KERNELS),
    (hr.LinearSVC(), 2, DOUBLES),
    (hr.LinearSVC(multi_class="ovo"), 4, DOUBLES),
    (hr.LogisticRegression(), 2, DOUBLES),
    (hr.LogisticRegression(), 3, DOUBLES),
    (hr.LogisticRegression(multi_class="ovr"), 3, DOUBLES),
    (hr.LinearSVR(), 0, DOUBLES),
    (hr.LinearOneClassSVM(), 0, DOUBLES),
]


@pytest.mark.parametrize(("model", "n_classes", "tolerance"), MARGINS, ids=str)
def test_margins_of_a_matrix(matrix, model, n_classes, tolerance):
    x = np.nan_to_num(matrix[0]).clip(0)
    x[:, 2] += np.linspace(0, 0.1, len(x))  # So that no new row is a training row.
    model.fit(x[:150], target(matrix[1], n_classes)[:150])
    assert_same(model, x[150:], tolerance)
    assert run(model, x[:0])["prediction"].shape == (0,)


def test_sparse_vectors_a_precomputed_kernel_and_rows_far_from_the_origin(matrix):
    x, y = np.nan_to_num(matrix[0]).astype(np.float64), target(matrix[1], 3)
    assert_same(hr.SVC().fit(sparse.csr_array(x.clip(0)), y), x, KERNELS, np.float64)
    assert_same(hr.SVC(kernel="precomputed").fit(x @ x.T, y), x @ x.T, KERNELS, np.float64)
    assert_same(hr.SVC(gamma=0.5).fit(x + 1e8, y), x + 1e8, KERNELS, np.float64)


@pytest.mark.parametrize("order", ["sorted", "first-seen"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_ties_go_to_the_same_class(order, n_classes):
    x, y = np.eye(n_classes + 1, dtype=np.float32), np.arange(n_classes)[::-1]
    for model in (hr.SVC(kernel="linear"), hr.LinearSVC(fit_intercept=False)):
        model.set_params(class_order=order).fit(x[:-1], y)
        assert_array_equal(run(model, x)["prediction"], model.predict(x))


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [
        *((hr.RandomForestClassifier(n_estimators=6, min_samples_leaf=2), k) for k in (2, 4)),
        *((hr.BoostClassifier(max_iter=8), k) for k in (2, 3)),
        (hr.BoostClassifier(max_iter=8, calibrate=False), 3),
        (hr.ExtraTreesRegressor(n_estimators=3), 0),
        (hr.RandomForestRegressor(n_estimators=2, min_samples_split=1000), 0),  # Lone leaves.
        (hr.BoostRegressor(max_iter=8, loss="poisson"), 0),
    ],
    ids=str,
)
def test_trees_at_every_threshold(matrix, at_every_threshold, model, n_classes):
    model.set_params(random_state=0).fit(matrix[0], target(abs(matrix[1]), n_classes))
    x = at_every_threshold(model)
    assert_same(model, x, TREES)
    assert_same(model, x.astype(np.float64) * (1 + 1e-12), TREES, np.float64)


def test_several_outputs_and_ranking(matrix):
    x, y = matrix
    classes = np.c_[y > 1, np.digitize(y, [0, 2])]
    assert_same(hr.RandomForestClassifier(n_estimators=5).fit(x, classes), x, TREES)
    assert_same(hr.BoostClassifier(max_iter=5).fit(x, classes), x, TREES)
    assert_same(hr.RandomForestRegressor(n_estimators=5).fit(x, np.c_[y, -y]), x, TREES)
    assert_same(hr.BoostRegressor(max_iter=5).fit(x, np.c_[y, -y]), x, TREES)
    assert_same(
        hr.BoostRanker(max_iter=5).fit(x, classes[:, 1], groups=np.arange(300) // 10), x, TREES
    )


@pytest.mark.parametrize(
    ("model", "n_classes", "tolerance"),
    [
        (hr.SVC(probability=True), 3, KERNELS),
        (hr.SVR(scale="minmax"), 0, KERNELS),
        (hr.LogisticRegression(), 2, DOUBLES),
        (hr.LinearSVR(), 0, DOUBLES),
        (hr.RandomForestRegressor(n_estimators=10), 0, TREES),
        (hr.RandomForestClassifier(n_estimators=10, random_state=0), 3, TREES),
        (hr.BoostClassifier(max_iter=20), 3, TREES),
    ],
    ids=str,
)
def test_a_raw_table(table, model, n_classes, tolerance):
    old, price, new = table
    assert_same(model.fit(old, target(price, n_classes)), new, tolerance)


def test_calendar_parts_across_leap_days_and_centuries():
    days = pd.Series(pd.date_range("1899-12-20", "2100-03-10", freq="173h", unit="s"))
    rows = pd.DataFrame({"day": days})
    model = hr.LinearSVR().fit(rows[::20], np.random.default_rng(0).normal(size=len(rows[::20])))
    assert_same(model, rows, DOUBLES)


def test_a_scaled_matrix_and_columns_that_are_named_as_the_graphs_own_values(matrix, table):
    x, y = np.nan_to_num(matrix[0]), matrix[1]
    assert_same(hr.LinearSVR(scale="standard").fit(x * 100, y), x * 100, DOUBLES)
    rows = table[0].set_axis(["v0", "prediction", "v3", "prediction_"], axis=1)
    model = hr.BoostRegressor(max_iter=5).fit(rows, table[1])
    names = [given.name for given in model.to_onnx().graph.input]
    assert names == ["v0", "prediction__", "v3", "prediction_"]
    assert_same(model, rows, TREES)


def test_refusals(matrix, monkeypatch):
    with pytest.raises(NotFittedError):
        hr.SVC().to_onnx()
    model = hr.RandomForestRegressor(n_estimators=2).fit(*matrix)
    with pytest.raises(ValueError, match="float32 or float64, not int32"):
        model.to_onnx(np.int32)
    monkeypatch.setattr("hedgerow._onnx.graph._MOST_BYTES", 1000)
    with pytest.raises(NotImplementedError, match="at most 2 GiB"):
        model.to_onnx()
