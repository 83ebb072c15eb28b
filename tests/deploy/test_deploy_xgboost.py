"""XGBoost, and Treelite, predict from an exported model what hedgerow does."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars
import pytest
import treelite
import xgboost
from numpy.testing import assert_allclose, assert_array_equal

from hedgerow import (
    SVC,
    BoostClassifier,
    BoostRanker,
    BoostRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    load,
)

pytestmark = pytest.mark.usefixtures("hedgerow")  # For its folder.

FLOAT_SUMS = {"rtol": 2e-5, "atol": 2e-5}  # XGBoost adds some tens of leaves in float32.
TARGETS = {
    "value": lambda y: y,
    "values": lambda y: np.c_[y, -(y**2)],
    "positive": lambda y: np.exp(y / 4),
    "constant": lambda y: y * 0 + 3,
    "two": lambda y: y > 1,
    "three": lambda y: np.digitize(y, [0, 2]),
    "two and two": lambda y: np.c_[y > 1, y > 3],
    "two and three": lambda y: np.c_[y > 1, np.digitize(y, [0, 2])],
}


def exported(model, format="xgboost"):
    model.export("model.json", format)
    return xgboost.Booster({"nthread": 1}, model_file="model.json")


def expected(model, x):
    if not hasattr(model, "predict_proba"):
        return model.predict(x)
    shares = model.predict_proba(x)
    if not isinstance(shares, list):
        return shares[:, 1] if shares.shape[1] == 2 else shares
    return np.hstack([s[:, 1:] for s in shares] if isinstance(model, BoostClassifier) else shares)


def in_treelite(x):
    model = treelite.frontend.load_xgboost_model("model.json")
    return treelite.gtil.predict(model, x, nthread=1).squeeze()


@pytest.mark.parametrize(
    ("model", "target"),
    [
        *((RandomForestRegressor(n_estimators=5), t) for t in ("value", "values", "constant")),
        *((RandomForestClassifier(n_estimators=5), t) for t in ("two", "three", "two and three")),
        *((BoostRegressor(max_iter=8), t) for t in ("value", "values", "constant")),
        *(
            (BoostRegressor(max_iter=8, loss=s), "positive")
            for s in ("poisson", "gamma", "tweedie")
        ),
        *((BoostClassifier(max_iter=8), t) for t in ("two", "three", "two and two")),
        (BoostClassifier(max_iter=8, calibrate=False), "three"),
    ],
    ids=str,
)
def test_the_same_answers_at_every_threshold(matrix, at_every_threshold, model, target):
    model.set_params(random_state=0).fit(matrix[0], TARGETS[target](matrix[1]))
    x = at_every_threshold(model)
    assert_allclose(exported(model).inplace_predict(x), expected(model, x), **FLOAT_SUMS)
    assert_allclose(in_treelite(x), expected(model, x), **FLOAT_SUMS)


def test_a_ranker_gives_its_scores(matrix):
    x, y = matrix
    model = BoostRanker(max_iter=8).fit(x, np.digitize(y, [0, 2]), groups=np.arange(300) // 10)
    assert_allclose(exported(model).inplace_predict(x), model.predict(x), **FLOAT_SUMS)


def test_rows_reach_the_same_leaves_and_covers_give_the_mean(matrix, at_every_threshold):
    model = RandomForestRegressor(n_estimators=3, bootstrap=False, max_features=2).fit(*matrix)
    x, booster = at_every_threshold(model), exported(model)
    assert_array_equal(booster.predict(xgboost.DMatrix(x), pred_leaf=True), model.apply(x))
    bias = booster.predict(xgboost.DMatrix(x[:1]), pred_contribs=True)[0, -1]
    assert_allclose(bias, matrix[1].mean(), **FLOAT_SUMS)


def features_of(rows, booster, known):
    """What docs/deploy.md tells a user to make of a table. Categories are in another order."""
    sold, street = rows["sold"], rows["street"]
    origin = pd.Timestamp(float(booster.attr("origin_2")), unit="s")
    street = street.where(street.isna() | street.isin(known["street"]), "(other)")
    features = rows.assign(
        sold=(sold - origin) / pd.Timedelta(days=1),
        town=rows["town"].where(rows["town"].isin(known["town"])).astype("category"),
        street=street.astype("category"),
    )
    parts = {"month": sold.dt.month, "day": sold.dt.day, "weekday": sold.dt.day_of_week + 1}
    parts["hour"] = sold.dt.hour
    return features.assign(**{f"sold.{name}": part for name, part in parts.items()})


@pytest.mark.parametrize(
    "model", [RandomForestRegressor(n_estimators=5), BoostRegressor(max_iter=20)]
)
def test_a_table_by_the_names_of_its_categories_or_by_their_codes(table, model):
    old, price, new = table
    model.fit(old, price)
    with pytest.warns(UserWarning, match="give it the column 'sold' as days"):
        booster = exported(model)
    known = dict(booster.get_categories(export_to_arrow=True).to_arrow())
    known = {name: known[name].to_pylist() for name in ("town", "street")}
    assert known["town"] == sorted(old["town"].dropna().unique())
    assert known["street"][-1] == "(other)"
    features = features_of(new, booster, known)

    # Arrow's strings, since XGBoost counts the characters of pandas' where it should count bytes.
    frame = polars.from_pandas(features).with_columns(
        polars.col(name).cast(polars.String).cast(polars.Enum(names[::-1]))
        for name, names in known.items()
    )
    assert_allclose(booster.inplace_predict(frame), model.predict(new), **FLOAT_SUMS)

    for name, names in known.items():
        features[name] = features[name].astype(object).map({n: i for i, n in enumerate(names)})
    with pytest.warns(UserWarning, match="no dates"):
        booster = exported(model, "xgboost:codes")
    codes = features.to_numpy(np.float32)
    assert_allclose(booster.inplace_predict(codes), model.predict(new), **FLOAT_SUMS)
    assert_allclose(in_treelite(codes), model.predict(new), **FLOAT_SUMS)


def test_the_command_writes_a_classifier_that_takes_a_pandas_frame(hedgerow, table):
    rows = table[0][["area", "town"]].replace("Köln", "Cologne")
    rows = rows.rename(columns={"area": 'área "m\\2"'})
    rows.assign(band=np.where(table[1] > 4, '"high"', "low")).to_csv("rows.csv", index=False)
    hedgerow.ok("train boost rows.csv --target band --max-iter 10 -o model.hr")
    hedgerow.ok("export model.hr --format xgboost -o model.json")
    attributes = json.loads(Path("model.json").read_text())["learner"]["attributes"]
    assert [attributes["class_0"], attributes["class_1"]] == ['"high"', "low"]
    peer = xgboost.XGBClassifier(n_jobs=1)
    peer.load_model("model.json")
    reordered = pd.CategoricalDtype(rows["town"].dropna().unique())
    got = peer.predict_proba(rows.astype({"town": reordered}))
    assert_allclose(got, load("model.hr").predict_proba(rows), **FLOAT_SUMS)


@pytest.mark.parametrize(
    ("model", "target", "format", "error", "cause"),
    [
        (SVC(), "two", "xgboost", NotImplementedError, "forest or boost, and this model's is svm"),
        (BoostClassifier(max_iter=2), "two and three", "xgboost", NotImplementedError, "two each"),
        (BoostClassifier(max_iter=2), "two", "xgboost:ubj", ValueError, "variant of xgboost"),
        (BoostClassifier(max_iter=2), "two", "libsvm", NotImplementedError, "the format xgboost"),
    ],
)
def test_a_refusal_has_its_cause(matrix, model, target, format, error, cause):
    model.fit(np.nan_to_num(matrix[0]), TARGETS[target](matrix[1]))
    with pytest.raises(error, match=cause):
        model.export("model.json", format)
    assert not Path("model.json").exists()


def test_control_characters_in_a_name_leave_the_file_readable(table):
    name = "line\nfeed\ttab\bspace"
    rows = table[0][["area", "town"]].rename(columns={"area": name})
    booster = exported(BoostRegressor(max_iter=2).fit(rows, table[1]))
    assert booster.feature_names[0].startswith("line\nfeed\ttab")
    assert json.loads(Path("model.json").read_text())["learner"]["feature_names"][0] == name


def test_a_leaf_beyond_float32_is_refused():
    model = RandomForestRegressor(n_estimators=1).fit([[0], [1]], [1e60, 2e60])
    with pytest.raises(NotImplementedError, match="float32"):
        model.export("model.json", "xgboost")
