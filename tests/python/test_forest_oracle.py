"""Where the rows determine a tree, hedgerow grows the one that scikit-learn grows.

Without a bootstrap and with every column drawn, chance only breaks ties. The oracle's trees, each
of another seed, show where it did: they must part the training rows alike, and a new row counts
only if they all give it the same answer.
"""

import numpy as np
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal

import hedgerow

N_ROWS, N_COLS, N_ORACLE_TREES = 240, 4, 16

# Gains are floats, and class weights are held in 2**30ths of the total: 2e-7 of a row's here.
TOLERANCE = 1e-5

CLASSIFIER, REGRESSOR = "RandomForestClassifier", "RandomForestRegressor"
CRITERIA = [
    *((CLASSIFIER, criterion) for criterion in ("gini", "entropy", "log_loss")),
    *((REGRESSOR, criterion) for criterion in ("squared_error", "absolute_error", "poisson")),
]


class Case:
    """Noisy positive targets, or their classes, with weights that make equal scores unlikely.

    The weights sum exactly, since rounding makes scikit-learn split nodes that are pure.
    """

    def __init__(self, name, n_outputs=1, n_classes=3, missing=0.0):
        rng = np.random.default_rng(0)
        X = rng.normal(size=(3 * N_ROWS, N_COLS)).astype(np.float32)
        signal = np.sin(X[:N_ROWS] @ rng.normal(size=(N_COLS, n_outputs))) + X[:N_ROWS, :1] / 2
        y = np.exp(0.5 * signal + rng.normal(scale=0.2, size=signal.shape))
        if name == CLASSIFIER:
            y = 10 * (y.argsort(axis=0).argsort(axis=0) ** 2 * n_classes // N_ROWS**2) - 3
        X[rng.random(X.shape) < missing] = np.nan
        self.name, self.X, self.new_X = name, X[:N_ROWS], X[N_ROWS:]
        self.y = y[:, 0] if n_outputs == 1 else y
        self.weights = rng.integers(2**12, 3 * 2**14, N_ROWS) / 2**14

    def fit(self, package, **parameters):
        kind = getattr(package, self.name)
        model = kind(bootstrap=False, max_features=None, random_state=0, **parameters)
        return model.fit(self.X, self.y, self.weights)


def answers(model, X):
    values = model.predict_proba(X) if hasattr(model, "predict_proba") else model.predict(X)
    return np.hstack(values) if isinstance(values, list) else values.reshape(len(X), -1)


def partition(leaves):
    """For each row, the first row that shares its leaf."""
    _, first, leaf = np.unique(leaves, return_index=True, return_inverse=True)
    return first[leaf]


@pytest.fixture
def assert_same_tree(device):
    def check(case, **parameters):
        ours = case.fit(hedgerow, n_estimators=1, device=device, **parameters)
        oracle = case.fit(sklearn.ensemble, n_estimators=N_ORACLE_TREES, **parameters)
        (expected,) = np.unique([partition(tree) for tree in oracle.apply(case.X).T], axis=0)
        assert len(set(expected)) > 3
        assert_array_equal(partition(ours.apply(case.X)[:, 0]), expected)

        by_tree = [answers(tree, case.new_X) for tree in oracle.estimators_]
        determined = np.ptp(by_tree, axis=0).max(axis=1) < 1e-12
        assert determined.mean() > 0.3
        X = np.vstack([case.X, case.new_X[determined]])
        assert_allclose(answers(ours, X), answers(oracle, X), atol=TOLERANCE)
        return ours, oracle

    return check


@pytest.mark.parametrize(("name", "criterion"), CRITERIA)
@pytest.mark.parametrize("n_outputs", [1, 3])
def test_criteria_and_importances(assert_same_tree, name, criterion, n_outputs):
    case = Case(name, n_outputs)
    ours, oracle = assert_same_tree(case, criterion=criterion, max_depth=3, min_samples_leaf=8)
    assert_allclose(ours.feature_importances_, oracle.feature_importances_, atol=TOLERANCE)
    assert_allclose(ours.predict(case.X), oracle.predict(case.X), atol=TOLERANCE, strict=True)


@pytest.mark.parametrize("name", [CLASSIFIER, REGRESSOR])
def test_a_full_tree_parts_the_training_rows_alike(assert_same_tree, name):
    case = Case(name)
    case.new_X = case.X  # Columns tie in tiny nodes, where scikit-learn's rounding picks one.
    assert_same_tree(case)


@pytest.mark.parametrize("name", [CLASSIFIER, REGRESSOR])
@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 4},
        {"min_samples_split": 25},
        {"min_samples_split": 0.13},
        {"min_samples_leaf": 7},
        {"min_samples_leaf": 0.043},
        {"min_weight_fraction_leaf": 0.05},
        {"max_leaf_nodes": 13, "max_depth": 4},
    ],
    ids=str,
)
def test_limits(assert_same_tree, name, limit):
    assert_same_tree(Case(name), **limit)


@pytest.mark.parametrize(("name", "criterion"), CRITERIA)
@pytest.mark.parametrize("n_outputs", [1, 2])
@pytest.mark.parametrize(
    "limit",
    [{"min_impurity_decrease": 0.003}, {"ccp_alpha": 0.003}, {"max_leaf_nodes": 11}],
    ids=str,
)
def test_limits_in_units_of_impurity(assert_same_tree, name, criterion, n_outputs, limit):
    assert_same_tree(Case(name, n_outputs), criterion=criterion, min_samples_leaf=5, **limit)


@pytest.mark.parametrize(("name", "criterion"), CRITERIA)
def test_without_weights(assert_same_tree, name, criterion):
    case = Case(name)
    case.weights = None
    assert_same_tree(case, criterion=criterion, max_depth=3, min_samples_leaf=20)


@pytest.mark.parametrize("name", [CLASSIFIER, REGRESSOR])
def test_rows_without_weight_are_left_out(device, name):
    case, fewer = Case(name), Case(name)
    case.weights[::3] = 0
    kept = case.weights > 0
    fewer.X, fewer.y, fewer.weights = case.X[kept], case.y[kept], case.weights[kept]
    ours = case.fit(hedgerow, n_estimators=1, max_depth=2, device=device)
    oracle = fewer.fit(sklearn.ensemble, n_estimators=1, max_depth=2)
    assert_allclose(answers(ours, case.new_X), answers(oracle, case.new_X), atol=TOLERANCE)


@pytest.mark.parametrize(
    ("n_outputs", "class_weight"),
    [
        (1, "balanced"),
        (1, "balanced_subsample"),
        (1, {-3: 0.25, 17: 4}),
        (2, "balanced"),
        (2, [{-3: 1, 7: 2, 17: 5}, {-3: 3, 7: 1, 17: 0.5}]),
    ],
    ids=str,
)
def test_class_weights(assert_same_tree, n_outputs, class_weight):
    assert_same_tree(Case(CLASSIFIER, n_outputs), class_weight=class_weight, min_samples_leaf=8)


@pytest.mark.parametrize(("name", "criterion"), CRITERIA)
@pytest.mark.parametrize("directions", [[1, 0, 0, 0], [1, -1, 0, 1]], ids=str)
def test_monotone_constraints(assert_same_tree, name, criterion, directions):
    case = Case(name, n_classes=2)
    assert_same_tree(case, criterion=criterion, monotonic_cst=directions, min_samples_leaf=10)


@pytest.mark.parametrize(("name", "criterion"), CRITERIA)
def test_missing_values(assert_same_tree, name, criterion):
    assert_same_tree(Case(name, missing=0.15), criterion=criterion, min_samples_leaf=8)


@pytest.mark.parametrize("name", [CLASSIFIER, REGRESSOR])
def test_missing_values_that_training_never_met(assert_same_tree, name):
    case = Case(name)
    case.new_X = Case(name, missing=0.3).new_X
    assert_same_tree(case, max_depth=3, min_samples_leaf=8)
