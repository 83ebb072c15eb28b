"""Explanations, against what predictions for edited rows give."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer

import hedgerow

SMALL = {"BoostClassifier": {"budget": 0.3}, "BoostRegressor": {"budget": 0.3}}
SMALL |= {f"RandomForest{task}": {"n_estimators": 5} for task in ("Classifier", "Regressor")}
COLUMNS = ["area", "town, county", "sold", "noise", "flat"]


@pytest.fixture
def new(device):
    def make(name, **more):
        seeded = {"random_state": 0} if name in SMALL else {}
        return getattr(hedgerow, name)(device=device, **SMALL.get(name, {}), **seeded, **more)

    return make


def table(n=240, n_towns=4):
    """A frame with a column of each kind, and a price that goes by the first three."""
    random = np.random.default_rng(0)
    town = random.integers(n_towns, size=n)
    sold = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=n), "D")
    area = random.integers(200, 2000, size=n) / 10
    price = 3 * area + 40 * (town % 4) + 90 * (sold.day_of_week > 4) + random.normal(size=n)
    area[::17] = np.nan
    cells = [area, np.char.add("t", town.astype(str)), sold, random.normal(size=n), np.ones(n)]
    return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True))), np.asarray(price)


def target_for(name, price, n_classes=3):
    if "Regressor" in name or name.endswith("SVR"):
        return price
    return np.asarray(pd.qcut(price, n_classes, list("cab")[:n_classes]), dtype=str)


def response(model, X, kind):
    method = {"probability": "predict_proba", "decision": "decision_function"}.get(kind, "predict")
    values = getattr(model, method)(X).reshape(X.shape[0], -1)
    return values[:, 1:] if kind == "probability" and values.shape[1] == 2 else values


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", SMALL)
def test_shap_values_of_a_table_add_up_by_column(new, name, n_classes):
    X, price = table()
    model = new(name).fit(X, target_for(name, price, n_classes))
    values = model.shap_values(X[COLUMNS[::-1]].assign(extra=1))
    several = "Classifier" in name and n_classes > 2
    assert values.shape == (len(X), *[3] * several, len(COLUMNS) + 1)
    values = values.reshape(len(X), -1, len(COLUMNS) + 1)
    kind = {"BoostClassifier": "decision", "RandomForestClassifier": "probability"}.get(name)
    np.testing.assert_allclose(values.sum(axis=2), response(model, X, kind), rtol=0, atol=1e-10)
    assert not values[:, :, COLUMNS.index("flat")].any()

    weights = np.arange(len(X)) % 3
    found = model.explain(X, sample_weight=weights, methods=["shap"])
    assert (found.columns, found.n_rows) == (COLUMNS, np.count_nonzero(weights))
    sizes = np.average(abs(values[:, :, :-1]), axis=0, weights=weights)
    np.testing.assert_allclose(found.shap.mean_abs, sizes, rtol=1e-12)
    np.testing.assert_array_equal(found.shap.base, values[0, :, -1])
    classes = ["a", "b", "c"] if several else ["c"]
    assert found.shap.outputs == (classes if kind else ["prediction"])


def test_the_parts_of_a_date_are_one_player(new):
    """Alone, a column gets all that a prediction differs from the base value by."""
    X, price = table()
    model = new("RandomForestRegressor").fit(X[["sold"]], price)
    values = model.shap_values(X)
    np.testing.assert_allclose(values[:, 0], model.predict(X) - values[:, 1], atol=1e-10)


def test_several_targets(new):
    X, price = table()
    y = np.c_[price > 400, np.digitize(price, [300, 500])]
    model = new("RandomForestClassifier").fit(X, y)
    first, second = model.predict_proba(X)
    want = np.c_[first[:, 1], second]
    np.testing.assert_allclose(model.shap_values(X).sum(axis=2), want, atol=1e-12)
    found = model.explain(X, y, columns=["flat"])
    assert found.shap.outputs == found.dependence["flat"].outputs == ["1:1", "2:0", "2:1", "2:2"]
    np.testing.assert_allclose(found.dependence["flat"].values, [want.mean(axis=0)])
    assert found.permutation.score == pytest.approx(np.mean(model.predict(X) == y))


# With 400 towns, one-hot rows are sparse.
@pytest.mark.parametrize(
    ("name", "n_towns", "kind"),
    [
        ("BoostRegressor", 4, "prediction"),
        ("RandomForestClassifier", 4, "probability"),
        ("SVR", 4, "prediction"),
        ("SVC", 4, "decision"),
        ("LogisticRegression", 400, "probability"),
    ],
)
def test_dependence_is_the_mean_over_edited_rows(new, name, n_towns, kind):
    X, price = table(max(240, 6 * n_towns), n_towns)
    model = new(name).fit(X, target_for(name, price))
    X, weights = X[:90], 1 + np.arange(90) % 3
    found = model.explain(X[COLUMNS[::-1]], sample_weight=weights, columns="all", grid_resolution=4)
    assert found.permutation is None
    assert list(found.dependence) == COLUMNS
    for column, curve in found.dependence.items():
        read = {"number": float, "category": str, "date": pd.Timestamp}[curve.kind]
        assert (curve.response, len(curve.labels)) == (kind, 1 if column == "flat" else 4)
        for label, got in zip(curve.labels, curve.values, strict=True):
            if label == "(other)":
                label = "never seen"
            answers = response(model, X.assign(**{column: read(label)}), kind)
            np.testing.assert_allclose(got, np.average(answers, 0, weights), rtol=1e-6, atol=1e-9)


def test_the_grid_is_quantiles_in_which_a_common_value_counts_once(new):
    X = np.c_[np.arange(100), np.r_[np.zeros(94), np.arange(1, 7)], np.full(100, np.nan)]
    model = new("RandomForestRegressor").fit(X, X[:, 0])
    curves = model.explain(X, methods="dependence", grid_resolution=4).dependence
    assert [c.grid.tolist() for c in curves.values()] == [[12, 37, 62, 87], [0, 1, 3, 5], []]
    X = np.float32([[0.1], [2.7]])
    found = new("LinearSVR").fit(X, [0, 1]).explain(X, columns="x0")
    assert (found.dependence["x0"].labels, found.weights.features) == (["0.1", "2.7"], ["x0"])


@pytest.mark.parametrize("name", ["BoostRegressor", "SVR"])
def test_a_shuffle_of_two_rows_swaps_a_whole_column_or_nothing(new, name):
    X, price = table()
    model = new(name).fit(X, price)
    X, price = X[1:3], price[1:3]
    found = model.explain(X, price, [1, 3], scoring="mae", n_repeats=12).permutation
    score = np.average(abs(model.predict(X) - price), weights=[1, 3])
    assert (found.metric, found.score) == ("mae", pytest.approx(score))
    is_swap = found.importances[0] != 0
    assert 0 < is_swap.sum() < 12
    for column, got in zip(COLUMNS, found.importances, strict=True):
        swapped = model.predict(X.assign(**{column: X[column].to_numpy()[::-1]}))
        worse = np.average(abs(swapped - price), weights=[1, 3]) - score
        np.testing.assert_allclose(got, is_swap * worse, atol=1e-4)  # Kernel values are floats.
    np.testing.assert_allclose(found.mean, found.importances.mean(axis=1))
    np.testing.assert_allclose(found.std, found.importances.std(axis=1))


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        ("LinearSVC", "auto", "accuracy"),
        ("LinearSVC", "roc_auc", "roc_auc"),
        ("RandomForestClassifier", "roc_auc", "roc_auc"),
        ("LogisticRegression", "log_loss", "neg_log_loss"),
        ("LinearSVR", "auto", "neg_root_mean_squared_error"),
    ],
)
def test_permutation_importance_is_scikit_learns_within_the_noise(new, name, ours, theirs):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 3)) * (random.random((300, 3)) < 0.7)
    y = target_for(name, X @ [2, 1, 0] + random.normal(size=300), 2)
    model = new(name).fit(X, y)
    found = model.explain(X, y, methods="permutation", scoring=ours, n_repeats=20).permutation
    assert found.score == pytest.approx(abs(get_scorer(theirs)(model, X, y)))
    want = permutation_importance(model, X, y, scoring=theirs, n_repeats=20, random_state=0)
    noise = np.hypot(found.std, want.importances_std) / 20**0.5
    assert np.all(abs(found.mean - want.importances_mean) <= 4 * noise)
    assert found.mean[0] > 10 * noise[0]
    again = model.explain(sparse.csr_array(X), y, scoring=ours, n_repeats=20).permutation
    np.testing.assert_allclose(again.importances, found.importances, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "more", "n_classes", "outputs"),
    [
        ("LinearSVR", {}, 1, ["prediction"]),
        ("SVR", {"kernel": "linear"}, 1, ["prediction"]),
        ("LogisticRegression", {}, 3, ["a", "b", "c"]),
        ("SVC", {"kernel": "linear"}, 2, ["c"]),
        ("SVC", {"kernel": "linear", "decision_function_shape": "ovo"}, 3, None),
    ],
)
def test_weights_give_the_decisions_from_raw_cells(new, name, more, n_classes, outputs):
    X, price = table()
    model = new(name, **more).fit(X, target_for(name, price, n_classes))
    found = model.explain(X, methods="weights").weights
    assert found.outputs == (outputs or ["a vs b", "a vs c", "b vs c"])
    X = X.dropna()
    sold = X["sold"].dt
    cells = dict(X) | {"sold.month": sold.month, "sold.day": sold.day}
    cells |= {"sold": (X["sold"] - pd.Timestamp(0)).dt.days, "sold.weekday": sold.day_of_week + 1}
    raw = []
    for feature, column in zip(found.features, found.columns, strict=True):
        part, _, level = feature.partition("=")
        assert part.startswith(COLUMNS[column])
        raw.append(cells[part].astype(str) == level if level else cells[part])
    got = np.array(raw, float).T @ found.values.T + found.intercepts
    want = response(model, X, "decision" if n_classes > 1 else "prediction")
    np.testing.assert_allclose(got, want, atol=1e-4 * abs(want).max())  # Features are floats.
    spread = table()[0]["noise"].std(ddof=0)
    at = found.features.index("noise")
    np.testing.assert_allclose(found.scaled[:, at], found.values[:, at] * spread, rtol=1e-6)


def test_the_sample_follows_the_seed_and_not_the_budget(new):
    X, price = table(1000)
    model = new("RandomForestRegressor", max_depth=5).fit(X, price)
    first, other = (model.explain(X, price, max_rows=300, random_state=s) for s in (0, 1))
    assert first.n_rows == 300
    assert first.permutation.score != other.permutation.score
    assert list(first.dependence) == [COLUMNS[c] for c in np.argsort(-first.permutation.mean)]
    if model.device == "cpu":
        model.set_params(max_memory="500K", n_jobs=1)
    tight = model.explain(X, price, max_rows=300)
    np.testing.assert_array_equal(tight.permutation.importances, first.permutation.importances)
    np.testing.assert_array_equal(tight.shap.mean_abs, first.shap.mean_abs)
    assert model.explain(X, max_rows="all", methods="shap").n_rows == 1000


def test_a_rankers_queries_are_sampled_whole(ranker):
    X = np.random.default_rng(0).normal(size=(400, 8))
    y, queries = np.digitize(X[:, 3], [0, 1]), np.arange(400) % 40
    model = ranker().fit(X, y, groups=queries)
    found = model.explain(X, y, groups=queries, max_rows=95)
    assert (found.n_rows, found.permutation.metric) == (100, "ndcg")
    assert (next(iter(found.dependence)), len(found.dependence)) == ("x3", 6)
    with pytest.raises(ValueError, match="query"):
        model.explain(X, y, methods="permutation")


def test_a_one_class_model_is_scored_only_against_signs(new):
    X = np.random.default_rng(0).normal(size=(80, 2))
    model = new("OneClassSVM").fit(X)
    assert model.explain(X, np.arange(80)).permutation is None
    found = model.explain(X, model.predict(X), columns=[-1])
    assert found.permutation.score == 1
    assert found.dependence["x1"].outputs == ["normal"]


@pytest.mark.parametrize("labels", [["a", "b", "z"], [7, 3, 5], [2**60, 2**61, 5]])
def test_rows_of_an_unseen_class_are_not_scored(new, iris, labels):
    X, y = iris[0], np.array(labels)[iris[1]]
    model = new("LinearSVC").fit(X[:100], y[:100])
    with pytest.warns(UserWarning, match="class that the model lacks"):
        assert model.explain(X[50:], y[50:]).permutation.score == 1


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"methods": "shap"}, NotImplementedError, "forests and boosted trees"),
        ({"methods": "weights"}, NotImplementedError, "linear kernel"),
        ({"methods": ["lime"]}, ValueError, "unknown method 'lime'"),
        ({"methods": []}, ValueError, "unknown method"),
        ({"scoring": "log_loss"}, NotImplementedError, "needs probabilities"),
        ({"scoring": "rmse"}, ValueError, "the task is to classify"),
        ({"scoring": "f1,accuracy"}, ValueError, "one metric"),
        ({"scoring": "roc_auc", "max_rows": 1}, ValueError, "roc_auc is not defined"),
        ({"scoring": "f1", "y": None}, ValueError, "has no"),
        ({"columns": ["age"]}, ValueError, "has 'age', but the model has .'x0'"),
        ({"columns": [4]}, ValueError, "columns has 4"),
        ({"n_repeats": 0}, ValueError, "n_repeats"),
    ],
)
def test_mistakes_are_named(svc, iris, settings, error, message):
    X, y = iris
    with pytest.raises(error, match=message):
        svc().fit(X, y).explain(X, **{"y": y} | settings)


def test_a_bad_value_is_named_by_its_row_in_the_whole(svc, iris):
    X, y = iris
    model = svc().fit(X, y)
    X[100:, 2] = np.nan
    with pytest.raises(ValueError, match="row 100, column 2"):
        model.explain(X, y, max_rows=30)
    with pytest.raises(NotImplementedError, match="precomputed"):
        svc(kernel="precomputed").fit(np.eye(4), y[48:52]).explain(np.eye(4))
