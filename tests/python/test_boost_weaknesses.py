"""Ten ways in which boosting by a budget is known to go wrong, none of which ours may show."""

import numpy as np
import pandas as pd
import pytest
from boost_problems import curves, friedman, mse, odds, step
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import log_loss

pytestmark = pytest.mark.filterwarnings("error")


def test_a_higher_budget_is_not_worse(regressor):
    X, y = step(5000)
    Z, truth = step(20_000, seed=1, noise=0)
    losses = [0.1**2 + mse(regressor(budget=b).fit(X, y).predict(Z), truth) for b in (0.5, 1, 2)]
    assert all(np.array(losses[1:]) < 1.01 * np.array(losses[:-1])), losses
    # A cut that misses the step by half of one of 255 bins adds 0.002.
    assert max(losses) < 0.1**2 + 0.0025


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "poisson", "log_loss"])
def test_monotone_constraints_hold_on_every_curve(regressor, classifier, loss):
    """Column 0 acts through a sine and column 2 through a parabola, so the data pulls both ways."""
    X, y = friedman(1500)
    X[::9, 1] = np.nan
    signs = [1, 0, -1, 0, 0, 0]
    if loss == "log_loss":
        model = classifier(monotonic_cst=signs).fit(X, y > 14)
        predict = model.decision_function
    else:
        predict = regressor(loss=loss, monotonic_cst=signs).fit(X, y.clip(0)).predict
    for column in (0, 2):
        rises = signs[column] * np.diff(curves(predict, X[:200], column, np.linspace(0, 1, 40)))
        assert rises.min() >= 0
        assert rises.max() > 0


@pytest.mark.parametrize("otherwise", ["varied", "constant"])
def test_missingness_itself_is_learned(regressor, otherwise):
    rng = np.random.default_rng(0)
    X = rng.random((4000, 3))
    if otherwise == "constant":
        X[:, 0] = 1
    y = (rng.random(4000) < 0.3).astype(float)
    X[y == 1, 0] = np.nan
    assert mse(regressor().fit(X[:2000], y[:2000]).predict(X[2000:]), y[2000:]) < 1e-4


@pytest.mark.parametrize("n_categories", [0, 200])
def test_pure_noise_is_not_fitted(regressor, n_categories):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.random((10_000, 5))), rng.normal(size=10_000)
    if n_categories:
        X[0] = rng.integers(n_categories, size=len(X)).astype(str)
    predicted = regressor().fit(X[:5000], y[:5000]).predict(X[5000:])
    assert mse(predicted, 0) < 0.003  # Of a variance of 1. The mean alone costs 0.0002.


def test_neither_the_order_of_rows_nor_free_memory_matters(regressor):
    X, y = friedman(2500)
    Z, truth = friedman(3000, seed=1, noise=0)
    model = regressor().fit(X, y)
    assert regressor(max_memory="256M").fit(X, y).fingerprint_ == model.fingerprint_

    # Every fifth row is from the same fifth of the targets, which defeats folds by position.
    periodic = np.argsort(y).reshape(5, -1).T.ravel()
    error = mse(regressor().fit(X[periodic], y[periodic]).predict(Z), truth)
    assert error < 1.25 * mse(model.predict(Z), truth)  # As far as seeds differ.


@pytest.mark.parametrize("loss", ["absolute_error", "quantile", "huber", "adaptive_huber"])
def test_robust_losses_work_at_any_scale(regressor, loss):
    X, y = friedman(1500)
    Z, truth = friedman(1500, seed=1, noise=0)
    for scale in (1e-4, 1e6):  # At the second, every error is far beyond Huber's delta.
        predicted = regressor(loss=loss).fit(X, scale * y).predict(Z) / scale
        assert mse(predicted, truth) < 0.1 * truth.var(), scale


def test_log_odds_stay_bounded_on_separable_classes(classifier):
    """A bare Newton step on a class this rare would be 1 / p = 200."""
    X = np.arange(2000.0)[:, None] // 10
    model = classifier(early_stopping=False, max_iter=1).fit(X, X[:, 0] == 199)
    assert 0 < np.ptp(model.decision_function(X)) < 10
    assert (
        abs(model.set_params(max_iter=300).fit(X, X[:, 0] == 199).decision_function(X)).max() < 100
    )


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_are_not_overconfident_even_before_calibration(classifier, n_classes):
    X, y, _ = odds(3000, n_classes)
    Z, labels, truth = odds(10_000, n_classes, seed=1)
    model = classifier(calibrate=False).fit(X, y)
    shares = model.predict_proba(Z)
    confidence, hits = shares.max(axis=1), truth[np.arange(len(Z)), shares.argmax(axis=1)]
    assert confidence.mean() - hits.mean() < 0.02  # Doubled log-odds would be 0.1 over.
    assert log_loss(labels, shares) < log_loss(labels, truth) + 0.02 * n_classes
    if n_classes == 2:
        assert_allclose(shares[:, 1], expit(model.decision_function(Z)), rtol=1e-9)


def test_a_large_budget_is_not_cut_short_at_a_thousand_trees(regressor):
    """A step of 10^-2.5 needs 1,460 rounds to come within 1% of a jump."""
    X = (np.arange(200.0) % 2)[:, None]
    y = X[:, 0] + 0.01 * np.random.default_rng(0).normal(size=200)
    model = regressor(budget=2.5).fit(X, y)
    assert model.stop_reason_ == "converged"
    assert_allclose(model.predict([[0], [1]]), [0, 1], atol=0.005)


def test_many_categories_are_not_split_by_their_codes(regressor):
    """60 common levels hold the signal, scattered among 3,000 rare ones that have none."""
    rng = np.random.default_rng(0)
    common = rng.choice(3000, 60, replace=False)
    effects = np.zeros(3000)
    effects[common] = rng.choice([-1.0, 1.0], 60)
    levels = np.where(
        rng.random(12_000) < 0.6, rng.choice(common, 12_000), rng.integers(3000, size=12_000)
    )
    y = effects[levels] + 0.3 * rng.normal(size=len(levels))
    for names in (np.arange(3000), rng.permutation(3000)):
        X = pd.DataFrame({"level": names[levels].astype(str)})
        assert X[:8000]["level"].nunique() > 1500
        model = regressor().fit(X[:8000], y[:8000])
        assert mse(model.predict(X[8000:]), effects[levels[8000:]]) < 0.02  # Of a variance of 0.6.
        # Any order of the codes would need a split for about every common level.
        stump = regressor(early_stopping=False, max_iter=1).fit(X[:8000], y[:8000])
        assert np.corrcoef(stump.predict(X[8000:]), effects[levels[8000:]])[0, 1] > 0.8


def test_large_noisy_data_is_not_overfitted(regressor):
    X, y = friedman(30_000, n_cols=12)
    Z, labels = friedman(20_000, seed=1, n_cols=12)
    model = regressor().fit(X, y)
    rmse = mse(model.predict(Z), labels) ** 0.5
    assert rmse < 1.147  # The noise alone gives 1.
    assert mse(model.predict(X), y) ** 0.5 > 0.85
    peer = HistGradientBoostingRegressor(learning_rate=10**-0.5, max_iter=300, random_state=0)
    assert rmse < mse(peer.fit(X, y).predict(Z), labels) ** 0.5
