"""Where chance takes part, forests have the statistics of scikit-learn's. All seeds are fixed."""

import numpy as np
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification, make_friedman1

import hedgerow


@pytest.fixture
def both(device):
    """Fits hedgerow's class of that name, and scikit-learn's."""

    def fit(name, *data, **parameters):
        ours = getattr(hedgerow, name)(random_state=0, device=device, **parameters)
        theirs = getattr(sklearn.ensemble, name)(random_state=0, **parameters)
        return ours.fit(*data), theirs.fit(*data)

    return fit


def squared_error(model, X, y):
    return np.mean((model.predict(X) - y) ** 2)


def test_scores_and_importances(both, forest_name):
    if forest_name.endswith("Classifier"):
        X, y = make_classification(6000, 9, n_informative=5, n_classes=3, random_state=0)
    else:
        X, y = make_friedman1(6000, 9, noise=1, random_state=0)
    ours, theirs = both(forest_name, X[:600], y[:600], n_estimators=60)
    # Two seeds of scikit-learn's differ with deviations of up to 0.004 and 0.012 in these.
    assert ours.score(X[600:], y[600:]) == pytest.approx(theirs.score(X[600:], y[600:]), abs=0.015)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.025)


def test_a_heavy_tail_is_not_lumped_into_one_bin(both):
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(30_000, 2))
    y = X[:, 0] + rng.normal(scale=0.1, size=len(X))
    models = both("RandomForestRegressor", X[:15_000], y[:15_000], n_estimators=4)
    ours, theirs = (squared_error(model, X[15_000:], y[15_000:]) for model in models)
    assert ours < 1.3 * theirs  # 256 quantile bins make it 2.7 times as large.
    # A few rows beyond the largest of training decide that error, so the rest are held closer.
    tested = 15_000 + np.flatnonzero(X[15_000:, 0] < np.sort(X[:15_000, 0])[-10])
    ours, theirs = (squared_error(model, X[tested], y[tested]) for model in models)
    assert ours < 1.1 * theirs  # 256 quantile bins make it 5.6 times as large.


def test_stripes_finer_than_a_bin_are_found(both):
    rng = np.random.default_rng(0)
    X = rng.random((30_000, 1))
    y = (300 * X[:, 0]).astype(int) % 2
    models = both("RandomForestClassifier", X[:15_000], y[:15_000], n_estimators=3)
    ours, theirs = (1 - model.score(X[15_000:], y[15_000:]) for model in models)
    assert theirs < 0.02  # With 256 quantile bins it is 0.4.
    assert ours < theirs + 0.003


@pytest.mark.parametrize("max_samples", [None, 7, 0.5, 1.5])
@pytest.mark.parametrize("weights", [None, np.arange(20) / 4], ids=["even", "weighted"])
def test_a_bootstrap_draws_so_many_rows_by_their_weights(device, max_samples, weights):
    """Every row is a class, so a tree has a leaf for each row that it drew."""
    n_trees, X = 2000, np.arange(20.0)[:, None]
    chances = np.full(20, 1 / 20) if weights is None else weights / weights.sum()
    total = 20 if weights is None else weights.sum()
    n_draws = int(max_samples * total) if isinstance(max_samples, float) else max_samples or 20
    model = hedgerow.RandomForestClassifier(
        n_trees, max_samples=max_samples, random_state=0, device=device
    )
    drawn = model.fit(X, np.arange(20), weights).predict_proba(X).diagonal()
    assert_allclose(drawn, 1 - (1 - chances) ** n_draws, atol=4 * 0.5 / np.sqrt(n_trees))


@pytest.mark.parametrize("class_weight", [None, "balanced", "balanced_subsample", {1: 3}], ids=str)
def test_class_weights_with_a_bootstrap(both, class_weight):
    """No column varies, so a tree is a leaf that holds the shares of its draw."""
    X, y = np.zeros((100, 1)), np.arange(100) < 20
    ours, theirs = both("RandomForestClassifier", X, y, class_weight=class_weight)
    # A tree's share has a deviation of 0.05 at most, so two means of 100 differ by 0.007.
    assert_allclose(ours.predict_proba(X[:1]), theirs.predict_proba(X[:1]), atol=0.025)


@pytest.mark.parametrize(
    ("max_features", "n_drawn"),
    [("sqrt", 6), ("log2", 5), (0.29, 11), (1, 1), (1.0, 40), (None, 40)],
)
def test_a_node_draws_so_many_columns(device, max_features, n_drawn):
    """A stump splits on the one telling column whenever it draws it."""
    n_trees, X = 8000, np.random.default_rng(0).random((40, 40))
    model = hedgerow.RandomForestClassifier(
        n_trees, max_features=max_features, max_depth=1, random_state=0, device=device
    )
    share = model.fit(X, X[:, 0] > 0.5).feature_importances_[0]
    assert share == pytest.approx(n_drawn / 40, abs=0.5 / 40)


@pytest.mark.parametrize(("skip_constant", "expected"), [(False, 0.107), (True, 0.3)])
def test_constant_columns_count_unless_they_are_skipped(device, skip_constant, expected):
    """Of 10 columns that vary among 100, three draws meet 0.3 on average, or else go on to one."""
    n_trees, X = 4000, np.pad(np.random.default_rng(0).random((60, 10)), ((0, 0), (0, 90)))
    model = hedgerow.RandomForestClassifier(
        n_trees, max_features=3, max_depth=1, skip_constant=skip_constant, random_state=0
    )
    share = model.set_params(device=device).fit(X, X[:, 0] > 0.5).feature_importances_[0]
    assert share == pytest.approx(expected, abs=4 * 0.5 / np.sqrt(n_trees))


def test_extra_trees_cut_uniformly_between_the_extremes(device):
    n_trees, between = 2000, np.linspace(2, 10, 9)[:, None]
    model = hedgerow.ExtraTreesRegressor(n_trees, random_state=0, device=device)
    got = model.fit([[2], [10]], [0, 1]).predict(between)
    assert_allclose(got, np.linspace(0, 1, 9), atol=4 * 0.5 / np.sqrt(n_trees))


@pytest.mark.parametrize("direction", [1, -1])
def test_a_monotone_constraint_holds_against_the_data(forest, direction):
    rng = np.random.default_rng(0)
    X = rng.random((300, 2))
    y = direction * X[:, 0] + np.sin(12 * X[:, 0]) / 3 + X[:, 1] + rng.normal(0, 0.1, 300)
    model = forest(monotonic_cst=[direction, 0]).fit(X, y > np.median(y))
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 40)] * 2), axis=-1).reshape(-1, 2)
    values = model.predict_proba(grid)[:, 1] if hasattr(model, "classes_") else model.predict(grid)
    steps = direction * np.diff(values.reshape(40, 40), axis=1)
    assert steps.min() >= 0 < steps.max()
