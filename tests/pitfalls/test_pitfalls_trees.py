"""Trees lose nothing to thresholds, gaps, layouts, codes, bins or budgets."""

import numpy as np
import pandas as pd
import pytest
from cases import TREES, column, only, warned
from numpy.testing import assert_allclose
from scipy import sparse

from tests.support.environment import DEVICE

NAN = np.nan

trees = only(*TREES)


@trees
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def test_a_threshold_parts_neighbouring_floats(via, form):
    largest, least = np.finfo(np.float32).max, 1e-45
    pairs = [
        (1.0000001, 1.0000002),
        (3e38, 3.4e38),
        (np.nextafter(largest, 0), largest),
        (0, least),
    ]
    for pair in [*pairs, *np.negative(pairs), (-largest, largest)]:
        X = column(pair, np.float32)
        model = via.train(form(X), [0, 1])
        for same in (model, via.load(model.bytes)):
            assert same.predict(form(X)) == same.predict(X.astype(float)) == [0, 1], pair


@trees
def test_doubles_that_round_to_one_float_are_a_tie(via):
    X = column([1, 1.00000001])
    assert via.train(X, [0, 1]).proba(X).tolist() == [[0.5, 0.5]] * 2


@trees
def test_missing_values_go_with_either_side_or_alone(via):
    X = column([1, 2, NAN, NAN])
    for y in ([0, 0, 1, 1], [0, 1, 1, 1], [1, 0, 1, 1]):
        for rows in (X, sparse.csr_array(X), pd.DataFrame({"a": X[:, 0], "b": 1.0})):
            assert via.train(rows, y).predict(rows) == y


@trees
@pytest.mark.parametrize("sign", [1, -1])
def test_a_missing_value_that_training_never_met_follows_most_rows(via, sign):
    X = column([1] * 20 + [2] * 10)
    got, common, rare = via.train(sign * X, X[:, 0]).scores(sign * column([NAN, 1, 2])).tolist()
    assert got == common != rare


@pytest.mark.parametrize("density", [0.5, 0.01])
def test_an_absent_entry_is_zero_and_not_missing(via, density):
    rng = np.random.default_rng(0)
    X = rng.choice([-1.0, 1, 2, NAN if via.learner in TREES else 3], (60, 100))
    X[rng.random(X.shape) > density] = 0
    X[0, -1], y = 1, (X == 0).sum(axis=1) % 2  # Text is as wide as its last entry.
    with_zeros = sparse.csr_array(np.ones_like(X))
    with_zeros.data = X.ravel()
    options = {} if via.learner in TREES else {"tol": 1e-9}
    dense = via.train(X, y, **options)
    for rows in (sparse.csr_array(X), with_zeros):
        model = via.train(rows, y, **options)
        if via.learner in TREES:
            assert model.learned == dense.learned
        for got in (model.scores(X), model.scores(rows), dense.scores(rows)):
            assert_allclose(got, dense.scores(X), atol=0 if via.learner in TREES else 1e-4)


def colours(cells, order=None):
    return pd.DataFrame({"colour": pd.Categorical(cells, order), "size": 1.0})


@pytest.mark.parametrize("gaps", [[], [None]], ids=["no gaps", "gaps"])
def test_categories_go_by_name_and_an_unseen_one_is_missing(via, gaps):
    cells = ["red", "blue", "teal", *gaps]
    model = via.train(colours(cells * 9), [1.5, 5, 3, 9][: len(cells)] * 9, task="regress")
    red, blue, teal, gap = model.predict(colours(["red", "blue", "teal", None]))
    assert red < teal < blue
    for same in (model, via.load(model.bytes)):
        for order in (["green", "blue"], ["blue", "unused", "green"], ["amber", "green", "blue"]):
            assert same.predict(colours(["green", "blue"], order)) == [gap, blue]
    assert warned(via, "colour", "green")


@trees
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.arange(6), [0, 1, 1, 0, 1, 0]),
        (np.arange(10_000) % 2000 == 7, np.arange(10_000) % 2000 == 7),
        (np.arange(100), np.arange(100) % 2),
    ],
    ids=["few rows", "rare value", "alternating"],
)
def test_no_bin_or_depth_cap_loses_a_signal(via, x, y):
    """Boosting takes a value that it meets once for noise, so it meets each several times."""
    n_times = 20 if via.learner == "boost" and len(x) <= 100 else 1
    X, y = column(x), np.array(y, int)
    assert via.train(np.tile(X, (n_times, 1)), np.tile(y, n_times)).predict(X) == y.tolist()


def noisy(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 3))
    return X, 4 * X[:, 0] * X[:, 1] + rng.normal(size=n_rows)


@only("boost")
def test_held_out_loss_does_not_collapse_as_the_budget_grows(via):
    (X, y), (Z, truth) = noisy(1000, 0), noisy(3000, 1)
    losses = []
    for budget in (0.5, 1, 2, 3) if via.name == "c" else (0.5, 2):
        model = via.train(X, y, task="regress", budget=budget)
        assert model.text("report/stop_reason") == ["converged"]
        losses.append(np.mean((model.predict(Z) - truth) ** 2))
    assert not via.warnings
    assert max(losses[1:]) < 1.03 * losses[0] < 0.75 * truth.var(), losses  # Noise is 0.56 of it.


LIMITS = {
    "svm": [{"max_iter": 2}, {"time_limit": 1e-9}],
    "linear": [{"max_iter": 1}, {"time_limit": 1e-9}],
    "forest": [{"time_limit": 1e-9, "n_estimators": 5000}],
    "boost": [{"max_iter": 2}, {"time_limit": 1e-9}, {"max_memory": "2M", "budget": 3}],
}


def test_a_limit_warns_is_recorded_and_leaves_a_usable_model(via):
    X, y = noisy(1000, 0)
    for options in LIMITS[via.learner]:
        limit = next(iter(options))
        if limit == "max_memory" and DEVICE != "cpu":
            continue  # A GPU's first round needs more.
        model = via.load(via.train(X, y, task="regress", **options).bytes)
        assert model.text("report/stop_reason") == [limit]
        assert warned(via, limit.replace("_", "[_ -]"))
        assert np.isfinite(model.predict(X)).all()
