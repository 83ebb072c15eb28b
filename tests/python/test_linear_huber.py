"""The Huberized hinge and its search among penalties, against SciPy's optimiser."""

from itertools import combinations

import numpy as np
import pytest
from linear_problems import RTOL, TOL, classes, huber_hinge, penalties, row_weights, scores
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse

from hedgerow import HuberSVC, LinearSVC

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def minimise(X, signs, costs, width=0.5):
    """The w that lowers |w|^2 / 2 + sum(cost * loss), and that least value."""

    def objective(w):
        margins = signs * (X @ w)
        slopes = -np.clip((1 + width - margins) / (2 * width), 0, 1)
        return w @ w / 2 + costs @ huber_hinge(margins, width), w + (costs * slopes * signs) @ X

    tight = {"ftol": 1e-15, "gtol": 1e-10}
    found = optimize.minimize(objective, 0 * X[0], jac=True, method="L-BFGS-B", options=tight)
    return found.x, found.fun


def pairs_of(y):
    """Each pair's rows, and their signs. Its earlier class is positive, unless it is alone."""
    labels = np.unique(y)
    for first, second in combinations(labels, 2):
        rows = (y == first) | (y == second)
        yield rows, np.where(y[rows] == (first if len(labels) > 2 else second), 1, -1)


def fit_pair(X, y_signs, alpha):
    """A function that scores rows, and the least objective, on standardised columns."""
    mean, deviation = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    w, least = minimise((X - mean) / deviation, y_signs, np.full(len(X), 0.5 / alpha / len(X)))
    return lambda rows: (rows - mean) / deviation @ w, least


@pytest.mark.parametrize("solver", ["newton", "bb", "accelerated"])
@pytest.mark.parametrize("width", [0.1, 0.5, 2])
def test_every_solver_reaches_scipys_objective(device, width, solver):
    X, y = classes(2)
    signs, weights = 2 * y - 1, row_weights(len(y))
    model = LinearSVC(loss="huber_hinge", huber_width=width, C=0.2, tol=TOL, solver=solver)
    model.set_params(device=device).fit(X, y, weights)
    losses = huber_hinge(signs * scores(model, X).ravel(), width)
    reached = penalties(model, scaling=1) + 0.2 * weights @ losses
    _, least = minimise(np.c_[X, np.ones(len(X))], signs, 0.2 * weights, width)
    assert_allclose([reached, model.objective_], least, rtol=RTOL)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_classes", "n_rows"), [(2, 200), (3, 2400), (7, 400)])
def test_each_pair_is_standardised_and_has_its_own_penalty(device, n_classes, n_rows, form):
    """With 2,400 rows every pair has more than 1,024."""
    X, y = classes(n_classes, n_rows)
    X = np.c_[X * [1, 10, 0.1, 100, 1, 1] + [0, 0, 0, 0, 50, 0], np.full(n_rows, 3)]
    model = HuberSVC(alphas=[1, 0.03, 1e-3], tol=1e-9, device=device).fit(form(X), y)
    votes = np.zeros((n_rows, n_classes))
    by_pair = model.set_params(decision_function_shape="ovo").decision_function(X)
    by_pair = by_pair.reshape(n_rows, -1)
    for pair, (rows, signs) in enumerate(pairs_of(y)):
        score, least = fit_pair(X[rows], signs, model.alpha_[pair])
        assert model.objective_[pair] == pytest.approx(least, rel=RTOL)
        # The error of a score goes as the root of the objective's.
        assert_allclose(by_pair[:, pair], score(X), atol=RTOL**0.5)
        winners = np.where(by_pair[:, pair] > 0, y[rows][signs > 0][0], y[rows][signs < 0][0])
        votes[np.arange(n_rows), winners] += 1
    assert_array_equal(model.predict(X), votes.argmax(axis=1))


def test_the_least_error_wins_and_ties_take_their_geometric_mean(device):
    """A class's rows are dealt to the folds three at a time. With each row three times over,
    every fold is then the whole set, whatever the seed."""
    X, y = classes(3, 150)
    X[:, 1] += 3 * X[:, 0]
    alphas = np.array([1e-4, 10, 1e-3, 0.1, 1e-5])
    model = HuberSVC(alphas=alphas, tol=1e-10, device=device).fit(X.repeat(3, 0), y.repeat(3))
    errors = np.array(
        [
            [np.mean(signs * fit_pair(X[rows], signs, a)[0](X[rows]) < 0) for a in alphas]
            for rows, signs in pairs_of(y)
        ]
    )
    best = errors == errors.min(axis=1, keepdims=True)
    assert 1 < best.sum(axis=1).max() < len(alphas)
    assert_array_equal(model.alphas_, alphas)
    assert_allclose(model.cv_errors_, errors.T, atol=1e-12)
    assert_allclose(model.alpha_, [np.exp(np.log(alphas[tied]).mean()) for tied in best])


def test_errors_are_those_of_held_out_rows_and_follow_the_seed(device):
    """Wide noise can be learned by heart, but not predicted."""
    X, y = np.random.default_rng(0).normal(size=(90, 150)), np.arange(90) % 2
    first, again, other = (
        HuberSVC(alphas=[0.1, 0.01], random_state=seed, device=device).fit(X, y)
        for seed in (1, 1, 2)
    )
    assert first.score(X, y) == 1
    assert first.cv_errors_.min() > 0.5 - 4 * 0.5 / 90**0.5  # Four standard errors.
    assert_array_equal(first.cv_errors_, again.cv_errors_)
    assert (first.cv_errors_ != other.cv_errors_).any()


def test_the_default_search(device):
    model = HuberSVC(device=device).fit(*classes(3))
    assert_allclose(model.alphas_, np.logspace(-15, -10, 50, base=2))
    assert (model.alpha_.shape, model.cv_errors_.shape) == ((3,), (50, 3))
    assert not hasattr(model.set_params(alphas=None).fit(*classes(3)), "alpha_")


def test_a_class_of_one_row_can_be_searched(device):
    X, y = np.arange(6.0)[:, None], [0, 0, 0, 0, 0, 1]
    model = HuberSVC(alphas=[0.1, 0.01], fit_intercept=True, device=device).fit(X, y)
    assert np.isfinite(model.cv_errors_).all()
    assert model.coef_[0, 0] > 0
