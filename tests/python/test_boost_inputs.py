"""What boosting makes of awkward columns, and of constraints on them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from boost_problems import curves, friedman, queries
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

EXACT = {"early_stopping": False, "max_iter": 40}


def test_an_absent_entry_is_a_zero_in_every_layout(booster):
    X, y, groups = queries(40)
    X = np.where(X < 0.6, 0, X * [1, -1, 1, -1])
    X[::11, 0] = np.nan
    with_zeros = sparse.csr_array(np.ones_like(X))
    with_zeros.data[:] = X.ravel()
    dense = booster().fit(X, y, groups=groups)
    layouts = (sparse.csr_array(X), with_zeros, sparse.csc_array(X), np.asfortranarray(X, "f4"))
    for rows in layouts:
        assert booster().fit(rows, y, groups=groups).fingerprint_ == dense.fingerprint_
        assert_array_equal(dense.predict(rows), dense.predict(X))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.filterwarnings("ignore:.*gives the target away")
def test_categories_go_by_name_and_an_unseen_one_is_missing(regressor, frame):
    values = {"red": 1.0, "blue": 5.0, "teal": 2.0, None: 9.0}
    X = pd.DataFrame({"colour": pd.Categorical([*values] * 50, ["teal", "red", "blue"])})
    model = regressor(**EXACT).fit(X, [*values.values()] * 50)
    with pytest.warns(UserWarning, match="that the model lacks"):
        predicted = model.predict(frame({"colour": ["green", "blue", None, "teal"]}))
    assert_allclose(predicted, [9, 5, 9, 2], atol=0.01)
    assert predicted[0] == predicted[2]


@pytest.mark.parametrize("background", ["zeros", "varied"])
def test_binning_keeps_a_rare_value(regressor, background):
    rng = np.random.default_rng(0)
    y = (np.arange(10_000) % 2000 == 7).astype(float)
    X = np.column_stack([y, rng.random(10_000) * (background == "varied")])
    assert_allclose(regressor(**EXACT).fit(X, y).predict(X), y, atol=0.1)


@pytest.mark.parametrize("n_rows", [1, 2, 6])
def test_a_few_rows_give_a_model(regressor, n_rows):
    X = np.arange(float(n_rows))[:, None]
    predicted = regressor().fit(X, X[:, 0]).predict(X)
    assert ((predicted >= -1e-6) & (predicted <= n_rows - 1 + 1e-6)).all()


def test_a_constant_target_or_one_class_is_always_predicted(regressor, classifier):
    X = friedman(50)[0]
    assert_allclose(regressor().fit(X, np.full(50, 7.5)).predict(X), 7.5)
    model = classifier().fit(X, [7] * 50)
    assert (model.predict(X[:1]).tolist(), model.predict_proba(X[:1]).tolist()) == ([7], [[1]])


def test_a_row_of_weight_zero_has_no_say(regressor):
    X, y = friedman(400)
    weights = np.arange(400) % 4
    expected = regressor().fit(X, y, weights).predict(X)
    assert_array_equal(regressor().fit(X, np.where(weights, y, 1e9), weights).predict(X), expected)


def interaction(model, rows, a, b):
    """The largest second difference in columns a and b, which is 0 if their effects just add."""
    moved = rows.copy()
    moved[:, a] = rows[::-1, a]
    grid = np.linspace(0, 1, 5)
    change = curves(model.predict, moved, b, grid) - curves(model.predict, rows, b, grid)
    return np.ptp(change, axis=1).max()


@pytest.mark.parametrize(
    ("groups", "allowed"),
    [
        ([[0, 1], [1, 2]], {(0, 1), (1, 2)}),
        ([{2, 3}], {(2, 3)}),
        (None, {(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)}),
    ],
    ids=str,
)
def test_only_the_columns_of_one_group_interact(regressor, groups, allowed):
    X = np.random.default_rng(0).random((1000, 4))
    model = regressor(interaction_cst=groups, **EXACT).fit(X, X.prod(axis=1))
    pairs = [(a, b) for b in range(4) for a in range(b)]
    assert {pair for pair in pairs if interaction(model, X[:100], *pair) > 1e-9} == allowed
    assert model.feature_importances_.min() > 0.1


@pytest.mark.parametrize("groups", [[["a", "b"]], [["a"], ["b", "day"]]])
def test_the_parts_of_a_date_are_one_column_to_interaction_cst(regressor, groups):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(3000, size=1000), "D")
    X = pd.DataFrame({"a": rng.random(1000), "day": days, "b": rng.random(1000)})
    late_weekend = 1.0 * ((days.day_of_week > 4) & (days.month > 6))
    model = regressor(interaction_cst=groups)
    assert model.fit(X, late_weekend).score(X, late_weekend) > 0.99  # Added up, parts reach 0.6.
    model.fit(X, late_weekend * X.a)
    low, high = (model.predict(X.assign(a=a, b=0.5)) for a in (0.1, 0.9))
    assert np.ptp(high - low) < 1e-9


def test_constraints_may_name_their_columns(regressor):
    X, y = friedman(300)
    frame = pd.DataFrame(X, columns=list("abcdef"))
    by_name = regressor(monotonic_cst={"c": -1, "a": 1}, interaction_cst=[["b", "a"], ("d", 4)])
    by_number = regressor(monotonic_cst=[1, 0, -1, 0, 0, 0], interaction_cst=[[0, 1], [3, 4]])
    assert by_name.fit(frame, y).fingerprint_ == by_number.fit(X, y).fingerprint_
    with pytest.raises(ValueError, match="not a frame"):
        by_name.fit(X, y)
    with pytest.raises(ValueError, match="'c', which X does not have"):
        by_name.fit(frame.drop(columns="c"), y)
    with pytest.raises(ValueError, match=r"monotonic_cst.*categor"):
        by_name.fit(frame.assign(a=np.where(y > 14, "high", "low")), y)
