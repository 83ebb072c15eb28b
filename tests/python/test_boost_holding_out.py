"""What boosting does with held-out rows: stopping, intervals and calibration; and its limits."""

import numpy as np
import pandas as pd
import pytest
from boost_problems import california, friedman, mse, odds, queries
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss

pytestmark = pytest.mark.filterwarnings("error")


def test_the_fit_keeps_the_best_round_of_eval_set(classifier):
    (X, y, _), (Z, labels, _) = odds(1000, 3), odds(600, 3, seed=1)
    weights = 1.0 + np.arange(600) % 3
    model = classifier(calibrate=False, n_iter_no_change=7).fit(X, y, eval_set=(Z, labels, weights))
    curve = model.learning_curve_
    assert (model.stop_reason_, model.n_members_) == ("converged", 1)
    assert model.n_iter_ == curve.argmin()
    # The last 7 rounds follow one that was the best so far, and gain under a thousandth on it.
    assert curve[:-8].min() > curve[-8]
    assert curve.min() > 0.999 * curve[-8]
    assert model.apply(Z).shape == (600, 3 * model.n_iter_)
    priors = np.tile(np.bincount(y) / len(y), (600, 1))
    for loss, shares in ((curve[0], priors), (curve.min(), model.predict_proba(Z))):
        # Losses are summed in fixed point.
        assert loss == pytest.approx(log_loss(labels, shares, sample_weight=weights), rel=1e-4)


def test_eval_set_is_matched_to_the_training_rows_by_names(classifier):
    """It lacks the first category and the first class, so its own codes would all be wrong."""
    colour = np.tile(["blue", "green", "red"], 100)
    y = np.tile(np.array(["2001", "2002", "2003"], "datetime64[Y]"), 100)
    X = pd.DataFrame({"colour": colour, "empty": np.where(np.arange(300) < 3, "x", None)})
    rest = (colour != "blue") & (np.arange(300) > 2)
    held_out = X[rest].assign(empty=np.nan)
    with pytest.warns(UserWarning, match="gives the target away"):
        model = classifier().fit(X, y, eval_set=[(held_out, y[rest])])
    assert model.learning_curve_.min() < 0.05
    assert_array_equal(model.predict(X), y)


def test_a_rankers_eval_set_has_queries_of_its_own(ranker):
    (X, y, groups), (Z, truth, test_groups) = queries(60), queries(30, seed=1)
    model = ranker().fit(X, y, groups=groups, eval_set=(Z, truth, None, test_groups.astype(str)))
    assert model.n_iter_ == model.learning_curve_.argmin() > 1
    with pytest.raises(ValueError, match=r"(?s)eval_set.*(groups|queries)"):
        model.fit(X, y, groups=groups, eval_set=(Z, truth))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X, y: X,
        lambda X, y: [(X, y), (X, y)],
        lambda X, y: (X, y[1:]),
        lambda X, y: (X, y + 7),
        lambda X, y: (X, y, -np.ones(len(y))),
        lambda X, y: (X.iloc[:, 1:], y),
        lambda X, y: (X.iloc[:, ::-1], y),
        lambda X, y: (X.assign(a="text"), y),
    ],
    ids=["bare", "two", "short", "classes", "weights", "narrow", "reordered", "text"],
)
def test_a_mistake_in_eval_set_is_blamed_on_it(classifier, iris, spoil):
    X, y = pd.DataFrame(iris[0], columns=list("abcd")), iris[1]
    with pytest.raises(ValueError, match="eval_set"):
        classifier().fit(X, y, eval_set=spoil(X, y))


def test_repeated_customers_do_not_leak(regressor):
    """A customer's rows are alike, and its target says nothing about any other customer."""
    rng = np.random.default_rng(0)
    customer = rng.permutation(np.repeat(np.arange(200), 10))
    X, y = rng.random((200, 4))[customer], rng.normal(size=200)[customer]
    strangers = rng.random((2000, 4))
    leaky = regressor(early_stopping=True, max_iter=5000).fit(X, y + 0.1 * rng.normal(size=2000))
    grouped = regressor().fit(X, y, groups=[f"customer {c}" for c in customer])
    assert leaky.learning_curve_.min() < 0.5 * leaky.learning_curve_[0]
    assert grouped.learning_curve_.min() > 0.9 * grouped.learning_curve_[0]
    assert grouped.predict(strangers).var() < 0.1 < leaky.predict(strangers).var()


def test_groups_may_be_any_hashable_labels(regressor):
    X, y = friedman(300)
    numbers = np.arange(300) // 3
    spellings = [
        numbers.tolist(),
        pd.Series(numbers.astype(str), dtype="category"),
        [("shop", n) for n in numbers],
        [n if n % 2 else str(n) for n in numbers],
        numbers.astype("datetime64[D]"),
    ]
    expected = regressor().fit(X, y, groups=numbers).fingerprint_
    assert {regressor().fit(X, y, groups=g).fingerprint_ for g in spellings} == {expected}
    for bad in (numbers[1:], X, 3, [None] * 300, np.where(numbers == 5, np.nan, numbers)):
        with pytest.raises(ValueError, match="groups"):
            regressor().fit(X, y, groups=bad)


def test_without_early_stopping_there_are_just_max_iter_rounds(regressor):
    X, y = friedman(300)
    model = regressor(early_stopping=False, max_iter=17).fit(X, y)
    assert (model.n_iter_, model.n_members_, model.stop_reason_) == (17, 1, "max_iter")
    assert (model.apply(X).shape, model.learning_curve_.size) == ((300, 17), 0)
    with pytest.raises(NotImplementedError, match="held"):
        model.predict_interval(X)


@pytest.mark.parametrize(("limit", "value"), [("max_iter", 3), ("time_limit", 1e-9)])
def test_a_limit_leaves_a_usable_model_and_is_named(regressor, limit, value):
    X, y = friedman(1000)
    with pytest.warns(ConvergenceWarning, match=f"{limit} .* (1 round|[23] rounds),"):
        model = regressor(**{limit: value}).fit(X, y)
    assert model.stop_reason_ == limit
    assert 1 <= model.n_iter_ <= 3
    assert model.score(X, y) > 0.05
    assert np.isfinite(model.predict_interval(X)).all()


def test_a_limit_on_memory_leaves_a_usable_model_and_is_named(regressor):
    """The cap rises until there is room to start, which leaves too little for all the trees."""
    X, y = friedman(300)
    model = regressor(early_stopping=False, max_iter=10**7, device="cpu")
    with pytest.raises(MemoryError, match="bytes"):
        model.set_params(max_memory=1000).fit(X, y)

    def fit_under_the_least_cap():
        for cap in np.geomspace(1e4, 1e9, 130):
            try:
                return model.set_params(max_memory=int(cap)).fit(X, y)
            except MemoryError:
                continue
        return None

    with pytest.warns(ConvergenceWarning, match="max_memory"):
        fit_under_the_least_cap()
    assert model.stop_reason_ == "max_memory"
    assert model.set_params(max_memory="auto").score(X, y) > 0.05


def test_a_warm_start_keeps_its_trees_and_boosts_on(regressor):
    (X, y), (Z, truth) = friedman(1000), friedman(2000, seed=1)
    with pytest.warns(ConvergenceWarning):
        model = regressor(max_iter=3, warm_start=True).fit(X, y)
    leaves, curve = model.apply(Z), model.learning_curve_
    model.set_params(max_iter="auto").fit(X, y)
    assert_array_equal(model.apply(Z)[:, : leaves.shape[1]], leaves)
    assert model.learning_curve_[0] == pytest.approx(curve[-1], rel=1e-4)  # The same folds.
    assert model.n_iter_ == 3 + model.learning_curve_.argmin()
    assert mse(model.predict(Z), truth) < 1.1 * mse(regressor().fit(X, y).predict(Z), truth)
    with pytest.raises(ValueError, match="columns"):
        model.fit(X[:, :3], y)
    with pytest.raises(ValueError, match="loss"):
        model.set_params(loss="poisson").fit(X, y.clip(0))


def test_a_warm_start_may_learn_other_rows(regressor):
    (X, y), (Z, truth) = friedman(300), friedman(2000, seed=1)
    model = regressor(warm_start=True).fit(X, y)
    before, n_iter = mse(model.predict(Z), truth), model.n_iter_
    model.fit(*friedman(3000, seed=2))
    assert model.n_iter_ > n_iter
    assert mse(model.predict(Z), truth) < 0.7 * before


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("monotonic_cst", [0, 0, 0, 1, 0, 0], [1, 0, 0, 1, 0, 0]),
        ("interaction_cst", [[0, 1], [2, 3]], [[0], [1]]),
    ],
)
def test_a_warm_start_may_keep_or_drop_a_constraint_but_not_change_it(
    regressor, name, first, second
):
    X, y = friedman(300)
    model = regressor(warm_start=True, **{name: first}).fit(X, y).fit(X, y)
    with pytest.raises(ValueError, match=f"{name} differs"):
        model.set_params(**{name: second}).fit(X, y)
    model.set_params(**{name: None}).fit(X, y)
    with pytest.raises(ValueError, match=f"{name} differs"):
        model.set_params(**{name: first}).fit(X, y)


def test_a_warm_start_warns_of_holding_out_rows_that_were_learned(regressor):
    X, y = friedman(300)
    model = regressor(warm_start=True, early_stopping=False).fit(X, y).fit(X, y)
    model.set_params(early_stopping=True).fit(X, y, eval_set=friedman(300, seed=1))
    with pytest.warns(UserWarning, match="held no training rows out.*eval_set"):
        model.fit(X, y)


def covered(bounds, truth):
    return np.mean((bounds[..., 0] <= truth) & (truth <= bounds[..., 1]), axis=0)


def test_intervals_cover_californias_test_rows(regressor):
    (X, y), (Z, truth) = california("train"), california("test")
    model = regressor().fit(X, y)
    assert 0.88 <= covered(model.predict_interval(Z), truth) <= 0.92
    assert model.score(Z, truth) > 0.82


def test_intervals_are_nested_and_as_wide_as_each_outputs_noise(regressor):
    rng = np.random.default_rng(0)
    X = rng.random((12_000, 2))
    Y = 5 * X + [1, 3] * rng.normal(size=X.shape)
    model = regressor().fit(X[:4000], Y[:4000])
    narrow, wide = (model.predict_interval(X[4000:], coverage) for coverage in (0.5, 0.9))
    assert wide.shape == (8000, 2, 2)
    assert (np.diff([wide[..., 0], narrow[..., 0], narrow[..., 1], wide[..., 1]], axis=0) > 0).all()
    # Three standard errors of a share among 4,000 held-out rows and 8,000 new ones.
    assert_allclose(covered(narrow, Y[4000:]), 0.5, atol=0.03)
    assert_allclose(covered(wide, Y[4000:]), 0.9, atol=0.02)
    assert_allclose(np.diff(wide).mean(axis=0).ravel(), 2 * 1.645 * np.array([1, 3]), rtol=0.08)
    for coverage in (0, 1, 90, np.nan):
        with pytest.raises(ValueError, match="coverage"):
            model.predict_interval(X, coverage)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_calibration_mends_a_model_that_stopped_too_soon(classifier, n_classes):
    (X, y, _), (Z, labels, _) = odds(4000, n_classes), odds(10_000, n_classes, seed=1)
    with pytest.warns(ConvergenceWarning):
        model = classifier(budget=1, max_iter=8).fit(X, y)
    calibrated, raw = model.predict_proba(Z), model.set_params(calibrate=False).predict_proba(Z)
    assert_array_equal(calibrated.argmax(axis=1), raw.argmax(axis=1))
    assert log_loss(labels, calibrated) < log_loss(labels, raw) - 0.01
    best = minimize_scalar(
        lambda sharpness: log_loss(labels, softmax(sharpness * np.log(raw), axis=1)),
        bounds=(0.1, 10),
    )
    # One parameter from 4,000 held-out rows costs about 1 / 8,000.
    assert log_loss(labels, calibrated) == pytest.approx(best.fun, abs=0.002)
