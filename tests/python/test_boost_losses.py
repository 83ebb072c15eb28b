"""Each loss of boosting, against scikit-learn's boosters and against closed forms."""

import signal

import numpy as np
import pytest
from boost_problems import friedman, mse, odds, queries, squared_loss
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import expit, huber, softmax
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

PEER = {"max_leaf_nodes": 8, "max_iter": 100, "early_stopping": True, "random_state": 0}
# Each tree draws some of the rows, so a fit hovers about its minimum: with small steps, closely.
SETTLED = {"budget": 1.5, "early_stopping": False, "max_iter": 700}


def skewed(n_rows, loss, seed=0):
    """Targets that suit `loss`, about a mean that is the exponential of a smooth function."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 4))
    mean = np.exp(2 * X[:, 0] * X[:, 1] + X[:, 2])
    if loss == "poisson":
        return X, rng.poisson(mean).astype(float)
    if loss == "tweedie":
        return X, rng.gamma(2 * rng.poisson(mean**0.5), mean**0.5 / 2)
    return X, rng.gamma(4, mean / 4)


@pytest.mark.parametrize(
    ("loss", "peer_loss", "metric"),
    [
        ("squared_error", "squared_error", metrics.mean_squared_error),
        ("absolute_error", "absolute_error", metrics.mean_absolute_error),
        ("quantile", "quantile", lambda y, p: metrics.mean_pinball_loss(y, p, alpha=0.9)),
        ("poisson", "poisson", metrics.mean_poisson_deviance),
        ("gamma", "gamma", metrics.mean_gamma_deviance),
        ("tweedie", "poisson", lambda y, p: metrics.mean_tweedie_deviance(y, p, power=1.5)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_regression_loss_is_as_low_as_scikit_learns(regressor, loss, peer_loss, metric):
    (X, y), (Z, truth) = skewed(2000, loss), skewed(10_000, loss, seed=1)
    ours = regressor(loss=loss, quantile=0.9 if loss == "quantile" else 0.5, budget=1).fit(X, y)
    theirs = HistGradientBoostingRegressor(loss=peer_loss, quantile=0.9, **PEER).fit(X, y)
    assert metric(truth, ours.predict(Z)) < 1.03 * metric(truth, theirs.predict(Z))  # Seeds: 2%.
    if loss == "quantile":
        assert np.mean(truth <= ours.predict(Z)) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_log_loss_is_as_low_as_scikit_learns(classifier, n_classes):
    (X, y, _), (Z, truth, _) = odds(2000, n_classes), odds(10_000, n_classes, seed=1)
    ours, theirs = classifier(budget=1).fit(X, y), HistGradientBoostingClassifier(**PEER).fit(X, y)
    limit = 1.02 * metrics.log_loss(truth, theirs.predict_proba(Z))
    assert metrics.log_loss(truth, ours.predict_proba(Z)) < limit
    assert_array_equal(ours.predict(Z), ours.predict_proba(Z).argmax(axis=1))
    if n_classes > 2:
        raw = ours.set_params(calibrate=False).predict_proba(Z)
        assert_allclose(raw, softmax(ours.decision_function(Z), axis=1), rtol=1e-9)


def test_robust_losses_shrug_off_outliers(regressor):
    (X, y), (Z, truth) = friedman(2000), friedman(2000, seed=1, noise=0)
    y[::25] += 500
    peer = HistGradientBoostingRegressor(loss="absolute_error", **PEER).fit(X, y)
    limit = 1.5 * mse(peer.predict(Z), truth)
    for loss in ("huber", "adaptive_huber", "absolute_error"):
        assert mse(regressor(loss=loss).fit(X, y).predict(Z), truth) < limit, loss


@pytest.mark.parametrize("outlier", [1e9, 1e30])
@pytest.mark.parametrize("loss", ["absolute_error", "quantile", "huber", "adaptive_huber"])
def test_huge_outliers_do_not_end_a_robust_fit_early(regressor, loss, outlier):
    """The outliers may cost a little accuracy; stopping early costs several times the error."""
    (X, y), (Z, truth) = friedman(2000), friedman(2000, seed=1, noise=0)
    limit = 1.5 * mse(regressor(loss=loss, budget=1).fit(X, y).predict(Z), truth)
    y[::100] = outlier
    assert mse(regressor(loss=loss, budget=1).fit(X, y).predict(Z), truth) < limit


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "value", "user", "other"),
    [
        ("quantile", 0.9, "quantile", "squared_error"),
        ("quantile", 0.9, "adaptive_huber", "absolute_error"),
        ("delta", 2, "huber", "adaptive_huber"),
        ("power", 1.2, "tweedie", "poisson"),
    ],
)
def test_a_parameter_that_the_loss_does_not_use_warns(regressor, name, value, user, other):
    X, y = skewed(100, "gamma")
    model = regressor(loss=user, **{name: value}).fit(X, y)
    with pytest.warns(UserWarning, match=f"{name} is {value}, but the loss {other} does not"):
        model.set_params(loss=other).fit(X, y)


def best_constant(loss, y, weights):
    if loss in ("absolute_error", "quantile"):
        level = 0.8 if loss == "quantile" else 0.5
        return np.quantile(y, level, weights=weights, method="inverted_cdf")
    if loss == "huber":
        return minimize_scalar(lambda c: weights @ huber(0.5, y - c)).x
    return np.average(y, weights=weights)


@pytest.mark.parametrize(
    "loss", ["squared_error", "absolute_error", "quantile", "huber", "poisson", "gamma", "tweedie"]
)
def test_each_side_of_one_cut_comes_to_its_weighted_minimum(regressor, loss):
    rng = np.random.default_rng(0)
    side = np.arange(4000) % 2
    y = rng.gamma(2, 1 + 2 * side)
    weights = np.where(y > 4, 3.0, 1.0)
    own = {"quantile": {"quantile": 0.8}, "huber": {"delta": 0.5}}.get(loss, {})
    model = regressor(loss=loss, **own, **SETTLED)
    expected = [best_constant(loss, y[side == s], weights[side == s]) for s in (0, 1)]
    # Neighbouring targets, between which a quantile is not unique, are under 1% apart.
    assert_allclose(model.fit(side[:, None], y, weights).predict([[0], [1]]), expected, rtol=0.01)


@pytest.mark.parametrize(
    ("class_weight", "factor"),
    [(None, 1), ({"b": 2}, 2), ("balanced", 3), ([{"b": 4}, {"a": 2}], 2)],
    ids=str,
)
def test_class_weights_multiply_the_odds(classifier, class_weight, factor):
    X, y = np.repeat([[0], [1]], 4000, axis=0), np.repeat([*"abab"], [3600, 400, 2400, 1600])
    several = isinstance(class_weight, list)
    model = classifier(class_weight=class_weight, **SETTLED).fit(X, np.c_[y, y] if several else y)
    shares = model.predict_proba([[0], [1]])
    a, b = np.transpose(shares[0] if several else shares)
    assert_allclose(b / a, factor * np.array([400 / 3600, 1600 / 2400]), rtol=0.01)


@pytest.mark.parametrize(
    ("loss", "bad"), [("poisson", -1), ("tweedie", -1), ("gamma", 0), ("squared_error", np.inf)]
)
def test_a_target_outside_a_losss_domain_is_named(regressor, loss, bad):
    with pytest.raises(ValueError, match="row 2"):
        regressor(loss=loss).fit(np.eye(4), [1, 2, bad, 3])


def test_a_ranker_orders_queries_as_well_as_a_regression_on_their_grades(ranker):
    (X, y, groups), (Z, truth, test_groups) = queries(150), queries(200, seed=1)

    def ndcg(scores):
        return metrics.ndcg_score(truth.reshape(200, -1), scores.reshape(200, -1))

    # ListNet sees only differences within a query.
    model = ranker().fit(X, y + 3 * (groups % 5), groups=groups)
    peer = HistGradientBoostingRegressor(**PEER).fit(X, y)
    assert ndcg(model.predict(Z)) > ndcg(peer.predict(Z)) - 0.005 > 0.97
    assert model.score(Z, truth, groups=test_groups) == pytest.approx(ndcg(model.predict(Z)))


def test_listnet_comes_to_the_differences_in_relevance(ranker):
    """Its minimum is where softmax(score) = softmax(y). A query's rows need not be adjacent."""
    y, groups = np.repeat([0.0, 1.0, 3.0], 100), np.tile(np.arange(100), 3)
    model = ranker(early_stopping=False, max_iter=60).fit(y[:, None], y, groups=groups)
    assert_allclose(np.diff(model.predict([[0], [1], [3]])), [1, 2], atol=0.01)


def newton_steps(side, g, h):
    """Of a first tree on few rows, all of which it draws. The ridge is a fiftieth of their h."""
    return [-0.1 * g[side == s].sum() / (h[side == s].sum() + h.sum() / 50) for s in (0, 1)]


def test_listnet_starts_with_a_newton_step(ranker):
    side, groups = np.arange(60) % 2, np.arange(60) // 6
    y = side + np.random.default_rng(0).random(60)
    model = ranker(budget=1, early_stopping=False, max_iter=1).fit(side[:, None], y, groups=groups)
    g = 1 / 6 - softmax(y.reshape(10, 6), axis=1).ravel()
    assert_allclose(model.predict([[0], [1]]), newton_steps(side, g, np.full(60, 5 / 36)), 1e-4)


def test_adaptive_huber_starts_with_a_newton_step(regressor):
    side = np.arange(61) % 2
    y = 5 * side + np.random.default_rng(0).standard_t(3, 61)
    model = regressor(loss="adaptive_huber", budget=1, early_stopping=False, max_iter=1)
    error = np.median(y) - y
    delta = np.median(abs(error))
    steps = newton_steps(side, error.clip(-delta, delta), delta / np.maximum(abs(error), delta))
    assert_allclose(model.fit(side[:, None], y).predict([[0], [1]]) - np.median(y), steps, 1e-4)


def test_a_callable_loss_learns_as_the_built_in_one_does(regressor, classifier):
    def logistic(y, score):
        p = expit(score)
        return np.logaddexp(0, score) - y * score, p - y, p * (1 - p)

    (X, y), (Z, truth) = friedman(1500), friedman(3000, seed=1)
    own, built_in = (regressor(loss=loss).fit(X, y) for loss in (squared_loss, "auto"))
    assert mse(own.predict(Z), truth) == pytest.approx(mse(built_in.predict(Z), truth), rel=0.1)

    labels = np.array(["high", "low"])
    own, built_in = (
        metrics.log_loss(
            labels[1 * (truth < 14)], model.fit(X, labels[1 * (y < 14)]).predict_proba(Z)
        )
        for model in (classifier(loss=logistic), classifier())
    )
    assert own == pytest.approx(built_in, rel=0.1)


@pytest.mark.parametrize(("unit", "factor"), [(2.0**40, 1), (2.0**-40, 1), (1, 2.0**-200)])
def test_a_callable_loss_learns_alike_at_any_scale(regressor, unit, factor):
    def scaled(y, score):
        return [factor * part for part in squared_loss(y, score)]

    X, y = friedman(600)
    expected = regressor(loss=squared_loss).fit(X, y).predict(X)
    assert_allclose(regressor(loss=scaled).fit(X, unit * y).predict(X) / unit, expected, rtol=1e-6)


def log_cosh(y, score):
    slope = np.tanh(score - y)
    return np.logaddexp(score - y, y - score), slope, 1 - slope**2


def pseudo_huber(y, score):
    root = np.hypot(1, score - y)
    return root, (score - y) / root, root**-3


@pytest.mark.parametrize(("unit", "offset"), [(1, 100), (10, 0)])
@pytest.mark.parametrize("loss", [log_cosh, pseudo_huber])
def test_a_callable_loss_may_flatten_at_large_errors(regressor, loss, unit, offset):
    """With such a unit it is nearly the absolute error, and should do about as well."""
    (X, y), (Z, truth) = friedman(2000), friedman(2000, seed=1, noise=0)
    limit = 1.5 * mse(regressor(loss="absolute_error", budget=1).fit(X, y).predict(Z), truth)
    predicted = regressor(loss=loss, budget=1).fit(X, unit * y + offset).predict(Z)
    assert mse((predicted - offset) / unit, truth) < limit


def test_a_callable_loss_may_take_the_score_for_a_logarithm(regressor):
    """This loss is lower at the median target than at 0, but flat there."""

    def gamma(y, score):
        ratio = y * np.exp(-score)
        return ratio + score, 1 - ratio, ratio

    X, y = skewed(1000, "gamma")
    own, built_in = (regressor(loss=loss).fit(X, 1e4 * y).predict(X) for loss in (gamma, "gamma"))
    assert mse(own, np.log(built_in)) < 0.1 * own.var()


def test_a_callable_loss_is_weighted_by_the_library(regressor):
    """An expectile's loss. On targets of 0 and 1, weighing 3 and 1, its minimum is 9 / (9 + 3)."""

    def expectile(y, score):
        slope = np.where(y > score, 9.0, 1.0)
        return slope * (score - y) ** 2 / 2, slope * (score - y), slope

    y = np.arange(100.0) % 2
    model = regressor(loss=expectile, early_stopping=False, max_iter=40)
    assert model.fit(np.zeros((100, 1)), y, 3 - 2 * y).predict([[0]]) == pytest.approx(0.75, 1e-3)


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
@pytest.mark.parametrize("n_good_calls", [0, 25])
def test_what_a_callable_loss_raises_ends_the_fit(regressor, error, n_good_calls):
    X, y = friedman(300)
    calls = []

    def failing(y, score):
        calls.append(y)
        if len(calls) > n_good_calls:
            raise error("mine")
        return squared_loss(y, score)

    model = regressor().fit(X, y)
    before = model.fingerprint_
    with pytest.raises(error, match="mine"):
        model.set_params(loss=failing).fit(X, y)
    assert (len(calls), model.fingerprint_) == (n_good_calls + 1, before)
    assert model.set_params(loss="auto").fit(X, y).fingerprint_ == before


def test_a_signal_between_calls_of_the_loss_is_not_swallowed(regressor):
    """The timer counts CPU time, nearly all of which is spent in the library."""

    def interrupt(*_):
        raise KeyboardInterrupt

    X, y = friedman(5000)
    model = regressor(loss=squared_loss, early_stopping=False, max_iter=5000)
    before = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        for _ in range(3):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.03)
            with pytest.raises(KeyboardInterrupt):
                model.fit(X, y)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda y, s: (s - y, s * 0 + 1), "three arrays"),
        (lambda y, s: (0.0, s - y, 1.0), "a loss for each"),
        (lambda y, s: (s * s, s[:, None], 1.0), "a gradient for each"),
        (lambda y, s: (s * s, s * np.nan, 1.0), "gradient|finite"),
    ],
)
def test_a_callable_loss_that_answers_wrongly_is_told(regressor, loss, message):
    with pytest.raises(ValueError, match=message):
        regressor(loss=loss).fit(*friedman(100))


def test_a_callable_loss_needs_two_classes(classifier, iris):
    with pytest.raises((ValueError, NotImplementedError), match=r"(two|2) classes"):
        classifier(loss=squared_loss).fit(*iris)
