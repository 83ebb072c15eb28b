"""The linear estimators keep scikit-learn's conventions, can be stored, and survive bad input."""

import inspect
import pickle
import re

import numpy as np
import pytest
import sklearn.linear_model
import sklearn.svm
from linear_problems import classes, row_weights, scores
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import hedgerow
from hedgerow import HuberSVC, LinearSVC, LinearSVR, LogisticRegression

THEIRS = [sklearn.svm.LinearSVC, sklearn.svm.LinearSVR, sklearn.linear_model.LogisticRegression]


@pytest.fixture
def problem():
    """Rows away from the origin, so that a one-class model has something to learn."""
    X, y = classes(3)
    return abs(X), y


def values(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(linear, linear_name):
    """Without an intercept, HuberSVC would be excused from the checks of its score."""
    own = {"fit_intercept": True} if linear_name == "HuberSVC" else {}
    results = check_estimator(linear(**own), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    check_dataframe_column_names_consistency(linear_name, linear())


def test_every_parameter_is_documented(linear):
    described = re.findall(r"^(\w+) : ", type(linear()).__doc__, re.MULTILINE)
    assert sorted(described) == sorted(linear().get_params())


@pytest.mark.parametrize("theirs", THEIRS)
def test_scikit_learns_parameters_and_attributes(device, problem, theirs):
    ours = getattr(getattr(hedgerow, theirs.__module__.split(".")[1]), theirs.__name__)
    assert ours is getattr(hedgerow.linear, theirs.__name__)
    defaults = theirs().get_params()
    differing = {name for name, value in defaults.items() if getattr(ours(), name) != value}
    assert differing <= {"max_iter", "solver", "n_jobs", "penalty", "l1_ratio", "multi_class"}
    first = next(iter(inspect.signature(theirs).parameters.values()))
    assert first.kind is next(iter(inspect.signature(ours).parameters.values())).kind

    X, y = problem
    for labels, fit_intercept in ((y, True), (y > 0, True), (y, False)):
        given = defaults | {"fit_intercept": fit_intercept, "max_iter": 100_000}
        model, oracle = ours(**given, device=device).fit(X, labels), theirs(**given).fit(X, labels)
        for name in (name for name in vars(oracle) if name[0] != "_" and name[-1] == "_"):
            assert np.shape(getattr(model, name)) == np.shape(getattr(oracle, name)), name
        assert_allclose(values(model, X), scores(model, X).squeeze(), atol=1e-12)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({}, {"penalty": "l2"}),
        ({"l1_ratio": None}, {"penalty": "l2"}),
        ({"l1_ratio": 1}, {"penalty": "l1"}),
        ({"l1_ratio": 0.3}, {"penalty": "elasticnet", "l1_ratio": 0.3}),
        ({"C": np.inf}, {"penalty": None}),
        ({"solver": "saga", "dual": True, "warm_start": True}, {}),
        ({"solver": "liblinear"}, {"multi_class": "ovr", "penalize_intercept": True}),
    ],
    ids=str,
)
def test_the_spellings_of_logistic_regression(device, problem, given, meant):
    one, other = (LogisticRegression(device=device, **p).fit(*problem) for p in (given, meant))
    assert one.fit(*problem).fingerprint_ == other.fingerprint_


def test_a_hyphen_does_for_an_underscore(device, problem):
    hyphens = LinearSVC(loss="squared-hinge", multi_class="crammer-singer", device=device)
    usual = LinearSVC(multi_class="crammer_singer", device=device)
    assert hyphens.fit(*problem).fingerprint_ == usual.fit(*problem).fingerprint_


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LinearSVC(C=0), "C.*0"),
        (LinearSVC(C=np.inf), "C.*inf"),
        (LinearSVC(loss="logistic"), "squared_hinge.*'logistic'"),
        (LinearSVR(loss="hinge"), "epsilon_insensitive.*'hinge'"),
        (LinearSVC(multi_class="multinomial"), "needs the loss logistic"),
        (LinearSVC(loss="hinge", solver="accelerated"), "smooth loss"),
        (LinearSVC(penalty="l1", solver="bb"), "penalty l2"),
        (LinearSVC(solver="lbfgs"), "solver.*lbfgs"),
        (LogisticRegression(l1_ratio=2), "l1_ratio.*2"),
        (LogisticRegression(penalty="elasticnet", l1_ratio=None), "l1_ratio"),
        (HuberSVC(alphas=[]), "alphas"),
        (HuberSVC(alphas=[0.1, -1]), "alphas.*-1"),
        (hedgerow.LinearOneClassSVM(nu=0), "nu.*0"),
    ],
    ids=str,
)
def test_impossible_parameters_are_named(problem, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*problem)


def test_pairs_have_no_probabilities():
    assert not hasattr(LogisticRegression(multi_class="ovo"), "predict_proba")


def test_a_grid_search(device, problem):
    ours, theirs = (
        GridSearchCV(model, {"C": [0.01, 10]}, cv=2, scoring="neg_log_loss").fit(*problem)
        for model in (LogisticRegression(tol=1e-8, device=device), THEIRS[2](tol=1e-8))
    )
    assert ours.best_score_ == pytest.approx(theirs.best_score_, rel=1e-3)  # The root of `tol`.


def test_a_pickle_and_a_file_predict_and_refit_alike(linear, device, problem, tmp_path):
    X, y = problem
    model = linear().fit(X, y)
    model.save(tmp_path / "model.hr")
    for copy in (pickle.loads(pickle.dumps(model)), hedgerow.load(tmp_path / "model.hr")):
        assert type(copy) is type(model)
        assert_array_equal(values(copy.set_params(device=device), X), values(model, X))
        for name in ("coef_", "intercept_", "objective_", "gap_", "n_iter_", "n_passes_"):
            assert_array_equal(getattr(copy, name), getattr(model, name))
        assert copy.fit(X, y).fingerprint_ == model.fingerprint_


def test_a_weight_of_zero_removes_its_row(linear, problem):
    X, y = problem
    weights = row_weights(len(y)) * (np.arange(len(y)) < 100)
    X[100:] *= 100
    with_them = linear(tol=1e-8).fit(X, y, weights)
    without = linear(tol=1e-8).fit(X[:100], y[:100], weights[:100])
    assert_allclose(with_them.objective_, without.objective_, rtol=2e-8)


def test_a_class_without_weight_keeps_its_column(device, problem):
    X, y = problem
    shares = LogisticRegression(device=device).fit(X, y, y != 1).predict_proba(X)
    assert_allclose(shares.sum(axis=1), 1)
    assert shares[:, 1].max() < 0.01


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_named(linear, problem, bad, form):
    X, y = problem
    model = linear().fit(X, y)
    X[7, 2] = bad
    for refuse in (lambda rows: linear().fit(rows, y), model.predict):
        with pytest.raises(ValueError, match=r"row 7.*column 2"):
            refuse(form(X))


def test_overflow_is_an_error(device):
    with pytest.raises(ValueError, match="scale the data"):
        LinearSVC(device=device).fit([[1e300], [-1e300], [1e299]], [0, 1, 1])


@pytest.mark.parametrize("limit", [{"max_iter": 1}, {"time_limit": 1e-9}], ids=str)
def test_a_limit_warns_and_leaves_a_usable_model(linear, problem, limit):
    with pytest.warns(ConvergenceWarning, match=next(iter(limit))):
        model = linear(tol=1e-12, **limit).fit(*problem)
    assert model.stop_reason_ in limit
    assert np.isfinite(values(model, problem[0])).all()


def test_untidy_arrays_give_the_same_objective(linear, problem):
    X, y = problem
    unsorted = sparse.csr_array(X[:, ::-1])
    unsorted = sparse.csr_array(
        (unsorted.data, X.shape[1] - 1 - np.int64(unsorted.indices), np.int64(unsorted.indptr))
    )
    expected = linear(tol=1e-8).fit(X, y).objective_
    for rows in (np.asfortranarray(X), X.repeat(2, axis=0)[::2], unsorted):
        assert_allclose(linear(tol=1e-8).fit(rows, y).objective_, expected, rtol=2e-8)
