"""Forests take close, missing, sparse and categorical values for what they are."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.ensemble
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hedgerow
from hedgerow import RandomForestClassifier, RandomForestRegressor

NAN = np.nan

TEXT_COLUMNS = {
    "pandas-object": lambda cells: pd.Series(cells, dtype=object),
    "pandas-string": lambda cells: pd.Series(cells, dtype="string"),
    "pandas-inferred": pd.Series,
    "pandas-category": lambda cells: pd.Categorical(cells, ["unused", *{*cells} - {None}]),
    "polars-inferred": pl.Series,
    "polars-categorical": lambda cells: pl.Series(cells, dtype=pl.Categorical),
    "polars-enum": lambda cells: pl.Series(cells, dtype=pl.Enum(["unused", *{*cells} - {None}])),
}


def frame_of(kind, cells, **numbers):
    package = pd if kind.startswith("pandas") else pl
    return package.DataFrame({"colour": TEXT_COLUMNS[kind](list(cells)), **numbers})


@pytest.fixture(params=TEXT_COLUMNS)
def frame(request):
    """Makes a frame whose first column holds text in each dtype in turn."""
    return partial(frame_of, request.param)


@pytest.fixture
def exact(forest):
    """Makes forests whose every tree has all the rows."""
    return partial(forest, bootstrap=False)


def column(values, dtype=np.float64):
    return np.array(values, dtype)[:, None]


@pytest.mark.parametrize(
    "pair", [(1.0000001, 1.0000002), (3e38, 3.4e38), (-3.4e38, 3.4e38), (0, 1e-45)], ids=str
)
def test_neighbouring_floats_are_parted(exact, pair):
    X = column(pair, np.float32)
    model = exact().fit(X, [0, 1])
    for same in (model, pickle.loads(pickle.dumps(model))):
        assert same.predict(X).tolist() == same.predict(X.astype(float)).tolist() == [0, 1]


@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e39])
def test_what_no_float_holds_is_refused(forest, value):
    bad, model = [[0, 1], [2, value]], forest().fit([[0, 1], [2, 3]], [0, 1])
    for refuse in (lambda X: forest().fit(X, [0, 1]), model.predict):
        with pytest.raises(ValueError, match=r"row 1.*column 1"):
            refuse(bad)


def test_being_missing_is_a_signal(exact):
    X = column([1, 2, NAN, NAN])
    for given in (X, sparse.csr_array(X), pd.DataFrame(X).astype("Int64")):
        assert exact(n_estimators=50).fit(given, [0, 0, 1, 1]).predict(X).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("density", [0.5, 0.01])
def test_an_absent_entry_is_zero(forest, density):
    rng = np.random.default_rng(0)
    X = rng.choice([-1, 1, 2, NAN], (60, 400)) * 1.0
    X[rng.random(X.shape) > density] = 0
    y = rng.integers(3, size=60)
    stored_zeros = sparse.csr_array(np.ones_like(X))
    stored_zeros.data = X.ravel()
    expected = forest().fit(X, y)
    for given in (sparse.csr_array(X), sparse.csc_matrix(X), stored_zeros, np.asfortranarray(X)):
        assert forest().fit(given, y).fingerprint_ == expected.fingerprint_
        assert_array_equal(expected.apply(given), expected.apply(X))


def test_wide_sparse_rows_are_never_made_dense(exact):
    X = sparse.csr_array(([1.0, 1.0], [0, 1_999_999_999], [0, 1, 2]), (2, 2_000_000_000))
    assert exact(max_memory="16M").fit(X, [1, -1]).predict(X).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.arange(6), [0, 1, 1, 0, 1, 0]),
        (np.arange(10_000) % 2000 == 7, np.arange(10_000) % 2000 == 7),
        (np.arange(100), np.arange(100) % 2),
        (np.arange(3000), np.arange(3000) % 2),
    ],
    ids=["few-rows", "rare-value", "alternating", "thousands-deep"],
)
def test_no_bin_or_depth_cap_keeps_a_forest_from_fitting_exactly(exact, x, y):
    assert_array_equal(exact(n_estimators=2).fit(column(x), y).predict(column(x)), y)


def test_one_split_finds_any_set_of_categories(frame, device):
    cells = list("abcdef") * 2
    y = [cell in "adf" for cell in cells]
    model = RandomForestClassifier(1, max_depth=1, bootstrap=False, device=device)
    assert model.fit(frame(cells), y).predict(frame(cells)).tolist() == y


@pytest.mark.filterwarnings("ignore:.*that the model lacks")
def test_categories_are_matched_by_name_and_an_unseen_one_is_missing(frame, device, tmp_path):
    model = RandomForestRegressor(1, bootstrap=False, device=device)
    model.fit(frame(["red", "blue", None]), [1, 2, 3]).save(tmp_path / "model.hr")
    for same in (model, hedgerow.load(tmp_path / "model.hr")):
        assert same.predict(frame(["green", "blue", None, "red"])).tolist() == [3, 2, 3, 1]
        for cell, expected in (("red", 1), ("amber", 3), (None, 3)):
            assert same.predict(frame([cell])).tolist() == [expected]


@pytest.mark.parametrize("n_rows", [100, 5000], ids=["copied", "borrowed"])
def test_every_dtype_of_text_gives_one_model_and_stays_as_it_was(frame, device, n_rows):
    rng = np.random.default_rng(0)
    cells = rng.choice(np.array(["é", "z", "", "猫", "A", None]), n_rows)
    numbers = {"size": rng.random(n_rows), "flag": rng.random(n_rows) < 0.5}
    y = (cells == "z") + numbers["size"]
    given, model = frame(cells, **numbers), RandomForestRegressor(2, random_state=0, device=device)
    expected = model.fit(frame_of("pandas-object", cells, **numbers), y).fingerprint_
    assert model.fit(given, y).fingerprint_ == expected
    assert model.feature_names_in_.tolist() == ["colour", "size", "flag"]
    assert model.score(given, y) > 0.99
    assert given.equals(frame(cells, **numbers))


def test_a_warm_start_takes_the_same_categories_in_any_order(frame, device):
    model = RandomForestRegressor(1, bootstrap=False, warm_start=True, device=device)
    model.fit(frame("ab"), [0, 2]).set_params(n_estimators=2).fit(frame("ba"), [4, 0])
    assert_allclose(model.predict(frame("ab")), [0, 3])
    with pytest.warns(UserWarning, match="lacks, such as 'c'"):
        model.set_params(n_estimators=3).fit(frame("ac"), [0, 1])


def test_a_warm_start_may_lack_categories(frame, device):
    model = RandomForestRegressor(1, bootstrap=False, warm_start=True, device=device)
    model.fit(frame("abc"), [0, 2, 4]).set_params(n_estimators=2)
    model.fit(frame(["c", "b", None]), [40, 20, 10])
    assert_allclose(model.predict(frame("abc")), [5, 11, 22])  # To the new tree "a" is missing.
    model.set_params(n_estimators=3).fit(frame([None, None]), [2, 2])
    assert_allclose(pickle.loads(pickle.dumps(model)).predict(frame("abc")), [4, 8, 46 / 3])


@pytest.mark.parametrize("class_weight", [None, [{0: 1, 1: 5}, {0: 2, 1: 1}]])
def test_one_weight_may_stand_for_all(device, class_weight):
    X, y = np.random.default_rng(0).integers(2, size=(2, 40, 2))
    model = RandomForestClassifier(3, max_samples=0.5, class_weight=class_weight)
    expected = model.set_params(device=device, random_state=0).fit(X, y, [2.0] * 40).fingerprint_
    assert model.fit(X, y, 2.0).fingerprint_ == expected != model.fit(X, y).fingerprint_
    with pytest.raises(ValueError, match="weight"):
        model.fit(X, y, -1)


@pytest.mark.parametrize("package", [pd, pl])
def test_outputs_may_mix_integers_and_booleans(device, package):
    X, y = [[0], [1], [2], [3]], {"count": [7, 7, 5, 5], "flag": [True, False, True, False]}
    model = RandomForestClassifier(1, bootstrap=False, device=device).fit(X, package.DataFrame(y))
    assert model.predict(X).tolist() == [[7, 1], [7, 0], [5, 1], [5, 0]]


def test_numbers_may_be_categories(device):
    codes, model = [10, 20, 30] * 2, RandomForestRegressor(1, max_depth=1, bootstrap=False)
    model.set_params(device=device).fit(pd.DataFrame({"zip": pd.Categorical(codes)}), [0, 1, 0] * 2)
    with_a_gap = pd.DataFrame({"zip": [20, NAN, 30]}).astype("category")
    assert model.predict(with_a_gap).tolist() == [1, 0, 0]


def test_a_column_keeps_its_kind(frame):
    text = frame("ab")
    numbers = type(text)({"colour": [0, 1]})
    with pytest.raises(ValueError, match="held categories"):
        RandomForestClassifier(1).fit(text, [0, 1]).predict(numbers)
    with pytest.raises(ValueError, match="held numbers"):
        RandomForestClassifier(1).fit(numbers, [0, 1]).predict(text)


def test_a_column_of_text_and_numbers_is_refused():
    with pytest.raises(ValueError, match="'size' mixes text with 3"):
        RandomForestClassifier(1).fit(pd.DataFrame({"size": ["big", 3]}), [0, 1])


@pytest.mark.parametrize(
    ("n_values", "effect", "least_lead"), [(200, 0, -0.03), (10**6, 0, -0.03), (100, 1, 0.05)]
)
@pytest.mark.filterwarnings("ignore:column .z. looks like an identifier")
def test_many_categories_help_if_they_matter_and_do_no_harm_if_not(n_values, effect, least_lead):
    """The peer gets the categories as arbitrary codes. The margins allow for 20 trees' noise."""
    rng = np.random.default_rng(0)
    X, codes = rng.normal(size=(4000, 3)), rng.integers(n_values, size=4000)
    y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(0, 0.5, 4000)
    y += effect * rng.normal(size=n_values)[codes]
    coded = pd.DataFrame(X, columns=list("abc")).assign(z=codes)
    ours, theirs = (
        module.RandomForestRegressor(20, random_state=0)
        .fit(rows[:2000], y[:2000])
        .score(rows[2000:], y[2000:])
        for module, rows in ((hedgerow, coded.astype({"z": str})), (sklearn.ensemble, coded))
    )
    assert ours - theirs > least_lead


def test_categories_are_ordered_by_the_output_that_they_decide():
    rng = np.random.default_rng(0)
    codes = rng.integers(12, size=600)
    X = pd.DataFrame({"z": codes.astype(str)})
    y = np.column_stack([rng.normal(0, 0.01, 600), codes % 2])
    model = hedgerow.RandomForestRegressor(1, max_depth=1, bootstrap=False).fit(X, y)
    assert_allclose(model.predict(X)[:, 1], codes % 2, atol=1e-6)
