"""Frames with text, dates and gaps, against pipelines of pandas and scikit-learn."""

import datetime
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from houses import TOWNS, Encoder, houses, regression
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model, svm
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import hedgerow

TABLE, PRICE = houses()
FRESH = houses(40, seed=1)[0]
REGRESSORS = ["SVR", "LinearSVR", "RandomForestRegressor", "BoostRegressor"]

# Features are floats, and both solvers stop at 1e-6 in units of the target's spread.
CLOSE = 1e-4 * PRICE.std()


def in_polars(table):
    columns = table.astype(object).where(table.notna(), None).to_dict("list")
    return pl.DataFrame(columns)


def warnings_of(call, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*arguments)
    return [str(warning.message) for warning in caught]


@pytest.mark.filterwarnings("ignore:.*that the model lacks")
@pytest.mark.parametrize("scale", ["auto", "minmax"])
def test_svr_equals_a_pipeline_that_also_scales_the_target(device, scale):
    fresh = FRESH.copy()
    fresh.loc[0, "town"], fresh.loc[1, "rooms"] = "Rome", None  # Neither was met in training.
    got = hedgerow.SVR(scale=scale, tol=1e-6, device=device).fit(TABLE, PRICE).predict(fresh)
    oracle = regression(svm.SVR(tol=1e-6), scale.replace("auto", "standard")).fit(TABLE, PRICE)
    as_gap = fresh.replace("Rome", None)
    assert_allclose(got, oracle.predict(as_gap), atol=CLOSE)


def test_logistic_regression_equals_a_pipeline(device):
    dear = np.where(PRICE > 500, "dear", "cheap")
    got = hedgerow.LogisticRegression(tol=1e-10, device=device).fit(TABLE, dear)
    oracle = make_pipeline(Encoder(), linear_model.LogisticRegression(tol=1e-10, max_iter=1000))
    want = oracle.fit(TABLE, dear).predict_proba(FRESH)
    assert_allclose(got.predict_proba(FRESH), want, atol=1e-4)  # About the root of `tol`.
    weights = dict(zip(got.encoded_names_, got.coef_[0], strict=True))
    assert max(TOWNS, key=lambda town: weights[f"town={town}"]) == "Oslo"


def test_a_search_fits_the_transform_inside_each_fold(device):
    table, price = TABLE.copy(), PRICE.copy()
    table.loc[1, "area"], price[2] = 1e5, 1e4  # Either would shift the folds that test on it.
    folds = KFold(3)
    search = hedgerow.GridSearchCV(hedgerow.SVR(tol=1e-6, device=device), {"C": [1, 4]}, cv=folds)
    results = search.fit(table, price).cv_results_
    assert search.batched_
    for i, C in enumerate([1, 4]):
        want = cross_val_score(regression(svm.SVR(C=C, tol=1e-6)), table, price, cv=folds)
        assert_allclose([results[f"split{k}_test_score"][i] for k in range(3)], want, atol=1e-4)


def test_the_default_gammas_follow_the_scaled_features(device):
    search = hedgerow.GridSearchCV(hedgerow.SVC(device=device), cv=2).fit(TABLE, PRICE > 500)
    features = Encoder().fit_transform(TABLE)
    gammas = sorted({params["gamma"] for params in search.cv_results_["params"]})
    want = 4.0 ** np.arange(-2, 3) / (features.shape[1] * features.var())
    assert_allclose(gammas, want, rtol=5e-3)  # They are rounded to three digits.


def test_trees_see_elapsed_days_and_calendar_parts(device):
    def forest():
        return hedgerow.RandomForestRegressor(10, random_state=0, device=device)

    sold = TABLE.sold + pd.to_timedelta(TABLE.rooms * 3, "h")
    days = (sold - sold.min()) / pd.Timedelta(days=1)
    parts = np.column_stack(
        [days, sold.dt.month, sold.dt.day, sold.dt.day_of_week + 1, sold.dt.hour]
    )
    got = forest().fit(sold.to_frame("sold"), PRICE)
    assert got.fingerprint_ == forest().fit(parts, PRICE).fingerprint_
    assert got.feature_importances_ == pytest.approx([1])


def test_a_weight_counts_as_that_many_rows_in_the_scaling(device):
    counts = np.arange(len(TABLE)) % 3
    repeated = TABLE.index.repeat(counts)
    model = hedgerow.SVR(gamma=0.1, tol=1e-6, device=device)
    got = model.fit(TABLE, PRICE, sample_weight=counts).predict(FRESH)
    oracle = regression(svm.SVR(gamma=0.1, tol=1e-6)).fit(TABLE.loc[repeated], PRICE[repeated])
    assert_allclose(got, oracle.predict(FRESH), atol=CLOSE)


def test_numbers_alone_are_scaled_only_on_request(device):
    numbers, dear = TABLE[["area", "rooms"]].fillna(0), PRICE > 500
    scaled = (numbers - numbers.mean()) / numbers.std(ddof=0)
    for scale, seen in ("auto", numbers), ("standard", scaled):
        want = svm.SVC(tol=1e-6).fit(seen, dear).decision_function(seen)
        for X in numbers, numbers.to_numpy():
            model = hedgerow.SVC(scale=scale, tol=1e-6, device=device).fit(X, dear)
            assert_allclose(model.decision_function(X), want, atol=1e-3)  # Kernels in float.


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_model_takes_either_library_and_any_order_of_columns(device, tmp_path, name):
    model = getattr(hedgerow, name)(random_state=0, device=device)
    want = model.fit(TABLE, PRICE).predict(FRESH)
    model.fit(in_polars(TABLE), PRICE).save(tmp_path / "model.hr")
    shuffled = FRESH.iloc[:, ::-1].rename(columns=str.upper).astype({"TOWN": "category"})
    shuffled["notes"] = [[]] * len(FRESH)
    for kept in pickle.loads(pickle.dumps(model)), hedgerow.load(tmp_path / "model.hr"):
        for frame in shuffled, in_polars(FRESH):
            assert_array_equal(kept.set_params(device=device).predict(frame), want)


def test_a_missing_column_or_one_of_another_kind_is_named(device):
    model = hedgerow.SVR(device=device).fit(TABLE, PRICE)
    with pytest.raises(ValueError, match="needs the column 'area'"):
        model.predict(FRESH.drop(columns="area"))
    with pytest.raises(ValueError, match=r"'sold' .* holds categories, but held dates"):
        model.predict(FRESH.astype({"sold": str}))


def test_a_duration_is_seconds_in_any_unit(device):
    hours = [datetime.timedelta(hours=int(n)) for n in TABLE.rooms]
    model = hedgerow.SVR(scale="standard", device=device)
    seconds = pd.DataFrame({"wait": 3600.0 * TABLE.rooms})
    want = model.fit(seconds, PRICE).predict(seconds)
    frames = [pl.DataFrame({"wait": hours}).cast(pl.Duration(unit)) for unit in ("ms", "ns")]
    for frame in pd.DataFrame({"wait": hours}), *frames:
        assert_array_equal(model.predict(frame), want)


@pytest.mark.filterwarnings("ignore:.*gives the target away")
def test_one_hot_coding_keeps_the_commonest_255_levels(device):
    counts = np.r_[np.full(255, 6), np.full(45, 5), np.ones(200, dtype=int)]
    codes = np.repeat(np.arange(500), counts)
    table = pd.DataFrame({"shop": [f"s{code:03}" for code in codes]})
    y = np.where(codes < 255, codes % 7, 20.5)
    model = hedgerow.LinearSVR(C=100, loss="squared_epsilon_insensitive", device=device)
    names = model.fit(table, y).encoded_names_
    assert list(names) == [*(f"shop=s{code:03}" for code in range(255)), "shop=(other)"]
    got = model.predict(pd.DataFrame({"shop": ["s003", "s299", "s499", "unheard of"]}))
    assert_allclose(got, [3, 20.5, 20.5, 20.5], atol=0.2)  # The penalty shrinks them a little.


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("Köln", "KÖLN"), ("New York", "New\xa0York"), ("Lima", "Lima."), ("Oslo", "\uff2fslo")],
)
def test_two_spellings_of_a_category_get_a_warning(device, usual, odd):
    model = hedgerow.LinearSVR(device=device)
    clean, both = (pd.DataFrame({"town": [usual, other, "", "Bonn"]}) for other in ("Rome", odd))
    (in_training,) = warnings_of(model.fit, both, [1, 2, 3, 4])
    assert warnings_of(model.predict, both) == []
    assert warnings_of(model.fit, clean, [1, 2, 3, 4]) == []
    (unknown,) = warnings_of(model.predict, clean.replace("Rome", "Paris"))
    assert "that the model lacks, such as 'Paris'" in unknown
    (in_prediction,) = warnings_of(model.predict, both)
    for message in in_training, in_prediction:
        assert message.startswith("in column 'town', ")
        assert f"'{usual}'" in message
