"""Boosters are scikit-learn estimators, are the same on any device, and survive being stored."""

import inspect
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from boost_problems import friedman, odds, queries, squared_loss
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import hedgerow
from hedgerow._options import option_table

# A row and its repeat may fall into different folds, which one row of weight 2 cannot.
EXCUSED = {f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(booster):
    results = check_estimator(booster(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert {check: error for check, error in failed.items() if check not in EXCUSED} == {}
    check_dataframe_column_names_consistency(booster.func.__name__, booster())


def test_the_parameters_are_the_librarys_options_with_their_defaults():
    taken = {}
    for name in hedgerow.boost.__all__:
        kind = getattr(hedgerow, name)
        parameters = kind().get_params()
        assert sorted(re.findall(r"^(\w+) : ", inspect.getdoc(kind), re.M)) == sorted(parameters)
        taken |= parameters
    for option in option_table("boost"):
        if option.name not in ("task", "custom_loss", "eval_set", "warm_start", "checkpoint"):
            name = option.name if option.name in taken else option.alias
            assert taken[name] == option.parse(option.default), name


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("budget", 0),
        ("budget", 5),
        ("loss", "log_loss"),
        ("loss", "listnet"),
        ("loss", "custom"),
        ("loss", "cubic"),
        ("quantile", 1),
        ("delta", 0),
        ("power", 2),
        ("max_iter", 0),
        ("n_iter_no_change", 0),
        ("early_stopping", "often"),
        ("warm_start", "yes"),
        ("monotonic_cst", [1, 0]),
        ("monotonic_cst", [2, 0, 0, 0]),
        ("interaction_cst", [0, 1]),
        ("interaction_cst", [[0, 4]]),
        ("interaction_cst", [[-1]]),
        ("interaction_cst", [[0.5]]),
        ("interaction_cst", "pairs"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named_at_fit(regressor, iris, name, value):
    model = regressor(**{name: value})
    with pytest.raises(ValueError, match=name):
        model.fit(*iris)
    with pytest.raises(NotFittedError):
        model.predict_interval(iris[0])


def mixed_table(n_queries):
    X, y, groups = queries(n_queries)
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame.loc[::7, "a"] = np.nan
    return frame.assign(b=(20 * frame["b"]).astype(int).astype(str)), y, groups


def test_the_seed_alone_decides_the_trees(booster):
    X, y, groups = mixed_table(60)

    def fingerprint(**parameters):
        return booster(**parameters).fit(X, y, 1 + groups % 3, groups).fingerprint_

    expected = fingerprint()
    assert {fingerprint(device="cpu", n_jobs=n) for n in (1, 7)} == {expected}
    assert fingerprint(random_state=1) != expected


@pytest.mark.parametrize("loss", ["squared_error", "quantile", "adaptive_huber", "tweedie"])
def test_threads_that_share_many_rows_grow_the_same_trees(regressor, loss):
    X, y = friedman(40_000)
    places = ({}, {"device": "cpu", "n_jobs": 1}, {"device": "cpu", "n_jobs": 7})
    models = (regressor(loss=loss, early_stopping=False, max_iter=4, **place) for place in places)
    assert len({model.fit(X, y.clip(0)).fingerprint_ for model in models}) == 1


def test_a_stored_booster_is_the_same_estimator(booster, tmp_path):
    X, y, groups = mixed_table(40)
    model = booster(interaction_cst=[[0, 1], [2]], n_iter_no_change=5, random_state=4)
    model.fit(X, y.astype(int), groups=groups).save(tmp_path / "model.hr")
    for copy in (hedgerow.load(tmp_path / "model.hr"), pickle.loads(pickle.dumps(model))):
        assert repr(copy.set_params(device=model.device)) == repr(model)
        for name in ("fingerprint_", "n_iter_", "stop_reason_", "learning_curve_"):
            assert_array_equal(getattr(copy, name), getattr(model, name))
        for name in ("predict", "predict_proba", "predict_interval", "apply"):
            if hasattr(model, name):
                assert_array_equal(getattr(copy, name)(X), getattr(model, name)(X), strict=True)
        assert copy.set_params(warm_start=True).fit(X, y, groups=groups).n_iter_ >= model.n_iter_


def test_a_file_keeps_the_trees_of_a_callable_loss_and_a_pickle_the_loss_too(regressor, tmp_path):
    X, y = friedman(200)
    model = regressor(loss=squared_loss).fit(X, y)
    model.save(tmp_path / "model.hr")
    loaded = hedgerow.load(tmp_path / "model.hr")
    assert (loaded.loss, pickle.loads(pickle.dumps(model)).loss) == ("custom", squared_loss)
    assert_array_equal(loaded.predict(X), model.predict(X))


def test_each_output_is_learned_at_its_own_scale(regressor):
    X = np.random.default_rng(0).random((600, 2))
    Y = X * [1e-3, 1e3]
    assert_allclose(regressor().fit(X, Y).predict(X) / [1e-3, 1e3], X, atol=0.05)


def test_outputs_have_classes_of_their_own(classifier):
    X = np.tile(np.arange(6.0), 30)[:, None]
    Y = np.column_stack([np.array([*"bacbac"] * 30), np.where(X[:, 0] > 3, "x", "b")])
    model = classifier().fit(X, Y)
    assert [classes.tolist() for classes in model.classes_] == [["a", "b", "c"], ["b", "x"]]
    assert_array_equal(model.predict(X), Y)
    assert not hasattr(model, "decision_function")
    for shares, classes, labels in zip(model.predict_proba(X), model.classes_, Y.T, strict=True):
        assert_allclose(shares, classes == labels[:, None], atol=0.05)


def test_importances_are_shares_of_gain_cover_and_count(regressor):
    """Independent columns of two values, whose effects have variances of 9 to 1 to 0."""
    X = np.tile([[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5]], (2500, 1))
    model = regressor(early_stopping=False, max_iter=40).fit(X, X @ [3.0, 1, 0])
    assert_allclose(model.feature_importances_, [0.9, 0.1, 0], atol=0.01)
    assert_array_equal(model.importances(), model.feature_importances_)
    for kind in ("cover", "count"):
        shares = model.importances(kind)
        assert (shares.sum(), shares[2]) == (pytest.approx(1), 0)
        assert shares[1] > 0.2
    n_splits = sum(len(set(leaves)) - 1 for leaves in model.apply(X).T)
    counts = model.importances("count") * n_splits
    assert_allclose(counts, counts.round(), atol=1e-9)
    with pytest.raises(ValueError, match="'weight'"):
        model.importances("weight")


def test_calibrate_may_change_after_fit_and_is_saved(classifier, tmp_path):
    X, y, _ = odds(300, 2)
    model = classifier().fit(X, y)
    raw = classifier(calibrate=False).fit(X, y).predict_proba(X)
    assert not np.array_equal(model.predict_proba(X), raw)
    model.set_params(calibrate=False).save(tmp_path / "model.hr")
    assert_array_equal(hedgerow.load(tmp_path / "model.hr").predict_proba(X), raw)


@pytest.mark.filterwarnings("ignore:the rows are in too few groups")
def test_a_ranker_without_groups_warns_of_one_query(ranker):
    X, y, _ = queries(20)
    with pytest.warns(UserWarning, match="one query"):
        model = ranker().fit(X, y)
    assert np.corrcoef(model.predict(X), y)[0, 1] > 0.7
