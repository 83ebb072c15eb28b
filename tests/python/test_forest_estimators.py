"""Forests have scikit-learn's parameters and fitted attributes, and survive being stored."""

import inspect
import pickle
import re

import numpy as np
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import accuracy_score, mean_absolute_error, r2_score
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import hedgerow
from hedgerow import DeviceError, RandomForestClassifier, RandomForestRegressor
from hedgerow._options import option_table

# The attributes of scikit-learn's that hold its own tree objects, or their draws.
ABSENT = {"estimator_", "estimators_", "estimators_samples_"}


def two_outputs(y):
    return np.column_stack([y, 5 * (np.arange(len(y)) % 2)])


@pytest.mark.filterwarnings("ignore")
def test_no_check_fails_that_scikit_learns_own_class_passes(forest, forest_name):
    def failures(estimator):
        results = check_estimator(estimator, on_fail=None, on_skip=None)
        return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}

    failed = failures(forest())
    excused = failures(getattr(sklearn.ensemble, forest_name)(2)) if failed else {}
    assert {check: error for check, error in failed.items() if check not in excused} == {}


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_column_names_are_checked_as_in_scikit_learn(forest, forest_name):
    check_dataframe_column_names_consistency(forest_name, forest())


def test_the_parameters_are_scikit_learns_and_the_librarys(forest_name):
    kind = getattr(hedgerow, forest_name)
    ours, theirs = kind().get_params(), getattr(sklearn.ensemble, forest_name)().get_params()
    assert (theirs | {"n_jobs": -1}).items() <= ours.items()
    assert sorted(re.findall(r"^(\w+) : ", inspect.getdoc(kind), re.M)) == sorted(ours)
    options = {o.alias or o.name for o in (*option_table("forest"), *option_table("context"))}
    assert options - ours.keys() <= {"task", "splitter", "class_weight"}


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_fitted_attributes_and_answers_have_scikit_learns_form(
    forest, forest_name, iris, n_outputs
):
    X, y = iris[0], iris[1] if n_outputs == 1 else two_outputs(iris[1]) > 0
    ours = forest(n_estimators=30, bootstrap=True, oob_score=True).fit(X, y)
    theirs = getattr(sklearn.ensemble, forest_name)(30, bootstrap=True, oob_score=True)
    theirs.set_params(random_state=0).fit(X, y)
    for name in {a for a in dir(theirs) if a[0] != "_" and a[-1] == "_"} - ABSENT:
        got, expected = np.asarray(getattr(ours, name)), np.asarray(getattr(theirs, name))
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype), name
        if got.dtype.kind != "f":
            assert_array_equal(got, expected)
    for name in ("predict", "predict_proba", "apply"):
        assert hasattr(ours, name) == hasattr(theirs, name)
        if hasattr(theirs, name):
            got, expected = getattr(ours, name)(X), getattr(theirs, name)(X)
            assert type(got) is type(expected)
            assert (np.shape(got), got[0].dtype) == (np.shape(expected), expected[0].dtype), name


def test_outputs_have_classes_of_their_own(device):
    X, y = [[0], [1], [2]], [["b", "x"], ["a", "b"], ["c", "x"]]
    model = RandomForestClassifier(2, bootstrap=False, device=device).fit(X, y)
    assert [classes.tolist() for classes in model.classes_] == [["a", "b", "c"], ["b", "x"]]
    assert (model.n_classes_, model.predict(X).tolist()) == ([3, 2], y)
    assert [p.tolist() for p in model.predict_proba(X[:1])] == [[[0, 1, 0]], [[0, 1]]]
    with np.errstate(divide="ignore"):
        assert model.predict_log_proba(X[:1])[1].tolist() == [[-np.inf, 0]]


def test_one_class_is_always_predicted(device):
    model = RandomForestClassifier(2, device=device).fit([[1], [2]], [7, 7])
    assert (model.predict([[3]]).tolist(), model.predict_proba([[3]]).tolist()) == ([7], [[1]])
    assert model.feature_importances_.tolist() == [0]


def test_leaves_are_numbered_breadth_first(device):
    X, y = np.arange(4.0)[:, None], [0, 1, 10, 100]
    model = RandomForestRegressor(1, bootstrap=False, device=device).fit(X, y)
    assert model.apply(X).tolist() == [[5], [6], [4], [2]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("n_estimators", 2.5),
        ("criterion", "poisson"),
        ("criterion", "purity"),
        ("max_depth", 0),
        ("max_features", 0),
        ("max_features", 1.5),
        ("max_features", "cube"),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0.0),
        ("min_weight_fraction_leaf", 0.6),
        ("max_leaf_nodes", 1),
        ("ccp_alpha", -1),
        ("max_samples", 0),
        ("monotonic_cst", [1, 0]),
        ("monotonic_cst", [2, 0, 0, 0]),
        ("monotonic_cst", [[1, 0, 0, 0]]),
        ("class_weight", "even"),
        ("class_weight", {0: -1}),
        ("class_weight", [{0: 1}, {0: 1}]),
        ("bootstrap", "often"),
        ("oob_score", "accuracy"),
        ("warm_start", "yes"),
        ("bfs_threshold", 0),
        ("device", "cpu,tpu"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named_at_fit(iris, name, value):
    model = RandomForestClassifier(**{name: value})
    with pytest.raises(ValueError, match=name):
        model.fit(iris[0], iris[1] // 2)
    with pytest.raises(NotFittedError):
        model.apply(iris[0])


@pytest.mark.parametrize("name", ["oob_score", "max_samples"])
def test_what_needs_a_bootstrap_says_so(forest, iris, name):
    with pytest.raises(ValueError, match=f"{name} needs bootstrap"):
        forest(bootstrap=False, **{name: 1}).fit(*iris)


def test_the_seed_alone_decides_the_trees(forest, iris):
    def fingerprint(**parameters):
        return forest(**parameters).fit(*iris).fingerprint_

    same = [{"device": "cpu", "n_jobs": 1}, {"device": "all", "n_jobs": 7}, {"bfs_threshold": 5}]
    assert {fingerprint(**parameters) for parameters in same} == {fingerprint()}
    assert fingerprint(random_state=1) != fingerprint()
    assert fingerprint(random_state=None) != fingerprint(random_state=None)
    first, second = (fingerprint(random_state=np.random.RandomState(3)) for _ in range(2))
    assert first == second


def test_the_fit_says_who_grew_the_trees(forest, iris):
    model = forest(device="cpu").fit(*iris)
    assert (model.device_, model.trees_per_worker_) == ("cpu", [("cpu", 8)])
    with pytest.raises(DeviceError, match="cuda:9"):
        forest(device="cpu,cuda:9").fit(*iris)


def test_a_time_limit_leaves_a_smaller_forest(iris, device):
    with pytest.warns(ConvergenceWarning, match="time_limit"):
        model = RandomForestClassifier(100_000, time_limit=1e-9, device=device).fit(*iris)
    assert model.stop_reason_ == "time_limit"
    assert 0 < model.n_estimators_ == model.apply(iris[0]).shape[1] < 100_000


@pytest.mark.parametrize("random_state", [5, None])
def test_a_warm_start_adds_the_trees_of_a_larger_fit(forest, iris, random_state):
    model = forest(n_estimators=3, warm_start=True, random_state=random_state).fit(*iris)
    leaves = model.apply(iris[0])
    model.set_params(n_estimators=8).fit(*iris)
    assert_array_equal(model.apply(iris[0])[:, :3], leaves)
    if random_state:
        assert model.fingerprint_ == forest(random_state=random_state).fit(*iris).fingerprint_
    with pytest.warns(UserWarning, match="none is added"):
        model.fit(*iris)
    with pytest.raises(ValueError, match="already has 8 trees"):
        model.set_params(n_estimators=7).fit(*iris)
    with pytest.raises(ValueError, match="number of columns"):
        model.set_params(n_estimators=9).fit(iris[0][:, :2], iris[1])
    assert model.set_params(warm_start=False, n_estimators=2).fit(*iris).n_estimators_ == 2


def test_a_warm_start_may_learn_other_rows(device):
    model = RandomForestRegressor(1, warm_start=True, device=device).fit([[0], [1]], [8, 8])
    assert model.set_params(n_estimators=4).fit([[0]], [0]).predict([[0]]).tolist() == [2]


def test_out_of_bag_values_are_those_of_the_trees_that_lack_the_row(device):
    """Targets are distinct, so a full tree has drawn a row if it predicts that very target."""
    rng = np.random.default_rng(0)
    X, y = rng.random((50, 3)), rng.permutation(50).astype(float)
    model = RandomForestRegressor(warm_start=True, random_state=0, device=device)
    sums = [n * model.set_params(n_estimators=n).fit(X, y).predict(X) for n in range(1, 6)]
    by_tree = np.diff(sums, axis=0, prepend=0)
    expected = np.ma.masked_array(by_tree, np.isclose(by_tree, y)).mean(axis=0).filled(np.nan)
    scored = ~np.isnan(expected)

    model.set_params(warm_start=False, oob_score=True)
    with pytest.warns(UserWarning, match=f"{50 - scored.sum()} of 50 rows"):
        model.fit(X, y)
    assert_allclose(model.oob_prediction_, expected, atol=1e-9)
    assert model.oob_score_ == pytest.approx(r2_score(y[scored], expected[scored]))


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_the_out_of_bag_score_by_default_and_by_a_metric(forest, iris, n_outputs):
    X, y = iris[0], iris[1] if n_outputs == 1 else two_outputs(iris[1]).clip(0, 1)
    model = forest(n_estimators=40, bootstrap=True, oob_score=True).fit(X, y)
    if is_classifier(model):
        predicted = model.oob_decision_function_.argmax(axis=1)
        assert model.oob_score_ == pytest.approx(accuracy_score(y.ravel(), predicted.ravel()))
    else:
        predicted = model.oob_prediction_
        assert model.oob_score_ == pytest.approx(r2_score(y, predicted))
    model.set_params(oob_score=mean_absolute_error).fit(X, y)
    assert model.oob_score_ == pytest.approx(np.abs(y - predicted).mean())
    model.set_params(oob_score=False).fit(X, y)
    for name in ("oob_score_", "oob_prediction_", "oob_decision_function_"):
        assert not hasattr(model, name)


def test_a_metric_that_fails_leaves_the_estimator_as_it_was(forest, iris):
    model = forest(n_estimators=40, bootstrap=True).fit(*iris)
    expected = model.predict(iris[0])
    with pytest.raises(ZeroDivisionError):
        model.set_params(oob_score=lambda *_: 1 / 0).fit(iris[0], iris[1] % 2)
    assert_array_equal(model.predict(iris[0]), expected)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_a_stored_forest_is_the_same_estimator(forest, iris, tmp_path, n_outputs):
    X, y = iris[0], iris[1] if n_outputs == 1 else two_outputs(iris[1])
    parameters = {"max_features": 1.0, "min_samples_leaf": 2, "max_samples": 0.5, "random_state": 4}
    model = forest(n_estimators=20, bootstrap=True, oob_score=True, **parameters).fit(X, y)
    model.save(tmp_path / "model.hr")
    for copy in (hedgerow.load(tmp_path / "model.hr"), pickle.loads(pickle.dumps(model))):
        assert repr(copy.set_params(device=model.device)) == repr(model)
        assert (copy.fingerprint_, copy.oob_score_) == (model.fingerprint_, model.oob_score_)
        assert_array_equal(copy.predict(X), model.predict(X), strict=True)
        assert_array_equal(copy.feature_importances_, model.feature_importances_)
        larger = copy.set_params(n_estimators=25, warm_start=True).fit(X, y)
        assert larger.fingerprint_ == clone(larger).fit(X, y).fingerprint_


def test_another_estimators_cap_does_not_limit_storing_or_importances(iris):
    model = RandomForestClassifier(2).fit(*iris)
    with pytest.raises(MemoryError, match="bytes"):
        RandomForestClassifier(max_memory=16).fit(*iris)
    assert pickle.loads(pickle.dumps(model)).feature_importances_.sum() == pytest.approx(1)


def test_a_selector_finds_the_telling_column(forest):
    X = np.random.default_rng(0).random((200, 5))
    assert SelectFromModel(forest()).fit(X, X[:, 3] > 0.5).get_support(True).tolist() == [3]
