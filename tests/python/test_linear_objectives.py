"""Linear models reach the least objective, as LIBLINEAR, LIBSVM and scikit-learn find it."""

import lzma
import warnings

import numpy as np
import pytest
import sklearn.linear_model
import sklearn.svm
from linear_problems import (
    RTOL,
    TOL,
    classes,
    crammer_singer_objective,
    liblinear_objectives,
    log_losses,
    numbers,
    penalties,
    row_weights,
    scores,
)
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import load_iris, load_svmlight_file, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier

import hedgerow
from tests.support.environment import real_data

pytestmark = pytest.mark.filterwarnings(
    "error::sklearn.exceptions.ConvergenceWarning",
    "ignore:.*penalty",  # scikit-learn is changing how it spells this.
)

TIGHT = {"tol": 1e-8, "max_iter": 1_000_000, "random_state": 0}
THEIRS = {
    "LinearSVC": sklearn.svm.LinearSVC,
    "LinearSVR": sklearn.svm.LinearSVR,
    "LogisticRegression": sklearn.linear_model.LogisticRegression,
}
# By LIBLINEAR's -s: the class, its parameters, and the solvers that apply besides "newton".
TYPES = {
    "0,7": ("LogisticRegression", {"penalty": "l2"}, ["accelerated"]),
    "1,2": ("LinearSVC", {}, ["bb", "accelerated"]),
    "3": ("LinearSVC", {"loss": "hinge"}, ["bb"]),
    "5": ("LinearSVC", {"penalty": "l1"}, ["accelerated"]),
    "6": ("LogisticRegression", {"penalty": "l1"}, ["accelerated"]),
    "11,12": (
        "LinearSVR",
        {"loss": "squared_epsilon_insensitive", "epsilon": 0.3},
        ["bb", "accelerated"],
    ),
    "13": ("LinearSVR", {"epsilon": 0.3}, ["bb"]),
}
FORMS = {
    "float64": np.asarray,
    "float32": np.float32,
    "csr64": sparse.csr_array,
    "csr32": lambda X: sparse.csr_array(np.float32(X)),
}


def assert_matches_liblinear(number, ours, form=np.asarray, weighted=False, **shared):
    """LinearSVC gets three classes; scikit-learn's logistic LIBLINEAR takes only two."""
    name, parameters, _ = TYPES[number]
    X, y = numbers() if name == "LinearSVR" else classes(3 if name == "LinearSVC" else 2)
    weights = row_weights(len(y)) if weighted else np.ones(len(y))
    shared |= parameters | {"C": 0.2}
    if weighted and name != "LinearSVR":
        shared["class_weight"] = {0: 0.5, 1: 3}
    if name == "LogisticRegression":
        shared["solver"] = "liblinear"
        ours = ours | ({"penalize_intercept": True} if "solver" in ours else {})
    oracle = THEIRS[name](**shared | TIGHT).fit(X, y, weights)
    tol = RTOL if ours.get("solver") == "bb" else TOL  # Its `tol` is a gradient, and not a gap.
    model = getattr(hedgerow, name)(tol=tol, **shared | ours).fit(form(X), y, weights)
    reached = liblinear_objectives(model, X, y, weights)
    assert_allclose(reached, liblinear_objectives(oracle, X, y, weights), rtol=RTOL)
    assert_allclose(model.objective_, reached, rtol=RTOL)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("number", "solver"), [(n, s) for n, (*_, more) in TYPES.items() for s in ["newton", *more]]
)
def test_every_solver_reaches_liblinears_objective(device, number, solver, weighted):
    assert_matches_liblinear(number, {"device": device, "solver": solver}, weighted=weighted)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("number", TYPES)
def test_any_form_of_rows_with_a_scaled_intercept(device, number, form):
    assert_matches_liblinear(number, {"device": device}, FORMS[form], intercept_scaling=4)


@pytest.mark.parametrize("number", TYPES)
def test_without_an_intercept(device, number):
    assert_matches_liblinear(number, {"device": device}, fit_intercept=False)


@pytest.mark.parametrize("layout", ["dense", "csr", "ellpack-r", "ertilp", "sertilp"])
def test_any_layout(device, layout):
    assert_matches_liblinear("1,2", {"device": device, "layout": layout}, sparse.csr_array)


@pytest.mark.parametrize("form", ["float64", "csr32"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_crammer_singer(device, n_classes, form):
    X, y = classes(n_classes)
    shared = {"multi_class": "crammer_singer", "C": 0.2, "class_weight": {1: 3}}
    weights = np.where(y == 1, 3, 1)
    oracle = sklearn.svm.LinearSVC(**shared, **TIGHT).fit(X, y)
    model = hedgerow.LinearSVC(**shared, tol=TOL, device=device).fit(FORMS[form](X), y)
    reached, least = (crammer_singer_objective(m, X, y, weights) for m in (model, oracle))
    assert_allclose([reached, *model.objective_], least, rtol=RTOL)


@pytest.mark.parametrize("solver", ["newton", "accelerated"])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("penalty", "l1_ratio"), [("l2", 0), ("l1", 1), ("elasticnet", 0.3), (None, 0)]
)
def test_multinomial(device, penalty, l1_ratio, n_classes, solver):
    X, y = classes(n_classes)
    C, weights = 0.2 if penalty else 1, row_weights(len(y))
    shared = {"penalty": penalty, "l1_ratio": l1_ratio, "C": C, "class_weight": {1: 2}}
    oracle = THEIRS["LogisticRegression"](solver="saga" if l1_ratio else "lbfgs", **shared, **TIGHT)
    model = hedgerow.LogisticRegression(solver=solver, tol=TOL, device=device, **shared)
    reached, least = (
        C * (weights * np.where(y == 1, 2, 1)) @ log_losses(m.fit(X, y, weights), X, y)
        + bool(penalty) * penalties(m, l1_ratio).sum()
        for m in (model, oracle)
    )
    assert_allclose([reached, *model.objective_], least, rtol=RTOL)
    # The error of a weight goes as the root of the objective's.
    assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=RTOL**0.5)


def test_liblinear_means_each_class_against_the_rest(device):
    X, y = classes(4)
    oracle = OneVsRestClassifier(THEIRS["LogisticRegression"](solver="liblinear", **TIGHT))
    model = hedgerow.LogisticRegression(solver="liblinear", tol=TOL, device=device).fit(X, y)
    assert_allclose(model.predict_proba(X), oracle.fit(X, y).predict_proba(X), atol=RTOL**0.5)


def test_balanced_class_weights_are_scikit_learns(device):
    X, y = classes(3)
    oracle = THEIRS["LogisticRegression"](class_weight="balanced", **TIGHT).fit(X, y)
    model = hedgerow.LogisticRegression(class_weight="balanced", tol=TOL, device=device).fit(X, y)
    assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=RTOL**0.5)


@pytest.mark.parametrize("form", ["float64", "csr32"])
@pytest.mark.parametrize("nu", [0.1, 0.613])
def test_one_class_is_libsvms_with_a_linear_kernel(device, nu, form):
    X, weights = abs(classes(2)[0]), row_weights(120)
    oracle = sklearn.svm.OneClassSVM(kernel="linear", nu=nu, tol=1e-8).fit(X, None, weights)
    model = hedgerow.LinearOneClassSVM(nu=nu, tol=TOL, device=device)
    model.fit(FORMS[form](X), None, weights)
    reached, least = (
        penalties(m)
        + nu * weights.sum() * m.intercept_
        + weights @ np.maximum(-scores(m, X), 0).ravel()
        for m in (model, oracle)
    )
    assert_allclose([reached, model.objective_], [least, least], rtol=RTOL)
    assert_allclose(model.score_samples(X), oracle.score_samples(X), rtol=RTOL**0.5, atol=1e-9)
    assert_allclose(model.offset_, oracle.offset_, rtol=RTOL**0.5)


@pytest.mark.parametrize(("loss", "solver"), [("squared_hinge", "auto"), ("hinge", "bb")])
def test_unscaled_shuttle_converges_or_warns(device, loss, solver):
    with lzma.open(real_data("shuttle.train.svm.xz")) as file:
        X, y = load_svmlight_file(file)
    X, y = X[:4000].toarray(), y[:4000]
    model = hedgerow.LinearSVC(loss=loss, solver=solver, tol=TOL, max_iter=200, device=device)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.fit(X, y)
    assert np.isfinite(model.coef_).all()
    if model.stop_reason_ != "converged":
        assert [warning.category for warning in caught] == [ConvergenceWarning]
        return
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Converged or not, it bounds the least objective.
        oracle = sklearn.svm.LinearSVC(loss=loss, tol=1e-8, max_iter=100).fit(X, y)
    reached, theirs = (liblinear_objectives(m, X, y, np.ones(len(y))) for m in (model, oracle))
    assert (reached <= theirs * (1 + RTOL)).all()


@pytest.mark.parametrize(
    ("name", "parameters", "dtype", "offset"),
    [
        ("LogisticRegression", {}, np.float32, 1e3),
        ("LogisticRegression", {"C": np.inf}, np.float64, 1e4),
        ("LinearSVC", {"standardize": True}, np.float32, 1e5),
        ("LinearSVC", {"standardize": True, "layout": "csr"}, np.float64, 1e7),
        ("LinearSVR", {"loss": "squared_epsilon_insensitive"}, np.float64, 1e5),
    ],
)
def test_a_free_intercept_takes_up_any_offset(device, name, parameters, dtype, offset):
    rng = np.random.default_rng(0)
    X = (rng.standard_normal((200, 4)) + offset).astype(dtype)
    centred = X.astype(np.float64) - offset
    y = np.digitize(centred[:, 0] + rng.standard_normal(200), [-0.5, 0.5])
    model = getattr(hedgerow, name)(penalize_intercept=False, device=device, **parameters)
    rows = sparse.csr_matrix(X) if "layout" in parameters else X
    assert_allclose(model.fit(rows, y).objective_, model.fit(centred, y).objective_, rtol=2e-4)


def test_one_class_on_unscaled_columns_leaves_out_nu_of_the_rows(device):
    X = load_wine().data
    model = hedgerow.LinearOneClassSVM(nu=0.3, device=device).fit(X)
    assert np.mean(model.predict(X) < 0) == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("C", [1e-10, 1e-45])
def test_a_tiny_c_gives_the_first_gradient_and_not_zeros(device, dtype, C):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((50, 3)).astype(dtype), rng.choice([-1, 1], 50)
    model = hedgerow.LinearSVC(C=C, device=device).fit(X, y)
    assert_allclose(model.coef_[0], 2 * C * (y @ X), rtol=1e-4)


def test_bb_learns_small_targets(device):
    X = np.random.default_rng(0).standard_normal((50, 3))
    model = hedgerow.LinearSVR(loss="squared_epsilon_insensitive", solver="bb", device=device)
    assert model.fit(X, 1e-6 * X[:, 0]).score(X, 1e-6 * X[:, 0]) > 0.99


def test_a_class_without_weight_loses_every_vote(device):
    X, y = load_iris(return_X_y=True)
    model = hedgerow.HuberSVC(alphas=[0.01], device=device).fit(X, y, y != 2)
    assert model.score(X[:100], y[:100]) == 1
    assert 2 not in model.predict(X)
