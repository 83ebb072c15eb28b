"""Labels of any dtype come back as they went in."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from sklearn.exceptions import DataConversionWarning

import hedgerow

X = np.array([[0.0], [0.1], [5.0], [5.1], [10.0], [10.1]])

PORTABLE = {
    "int8": np.array([40, -3, 7], np.int8),
    "uint64": np.array([2**53 - 1, 0, 7], np.uint64),
    "float32": np.array([2, -1, 1e6], np.float32),
    "bool": np.array([True, False, False]),
    "str": np.array(["dog", "Éclair", "a,b:c\\"]),
    "digits": np.array(["10", "9", "1.0"]),
    "blank": np.array(["", " ", "a\nb"]),
    "object": np.array(["猫", "dog", "🐕"], object),
}
PICKLE_ONLY = {
    "past 2**53": np.array([2**62 + 1, 2**62, -(2**62)]),
    "bytes": np.array([b"\xff", b"a", b"b"]),
    "dates": np.array(["2024-03-01", "1999-01-01", "2024-02-01"], "datetime64[D]"),
    "inner zero": np.array(["a\0b", "a\0a", "a"], object),
}
ALL = PORTABLE | PICKLE_ONLY


@pytest.mark.parametrize("name", ALL)
def test_labels_survive_fit_and_pickle(svc, name):
    y = ALL[name].repeat(2)
    model = svc(C=10).fit(X, y)
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert_array_equal(copy.classes_, np.unique(y), strict=True)
        assert_array_equal(copy.predict(X), y, strict=True)


@pytest.mark.parametrize("name", ALL)
def test_class_weights_find_their_labels(svc, name):
    y = ALL[name].repeat(2)
    for key in (y[0], y.tolist()[0]):
        model = svc(class_weight={key: 3}).fit(X, y)
        assert model.class_weight_.tolist() == [3 if c == key else 1 for c in model.classes_]


@pytest.mark.parametrize("name", PORTABLE)
def test_numbers_and_text_survive_the_file(svc, name, tmp_path):
    y = PORTABLE[name].repeat(2)
    svc(C=10).fit(X, y).save(tmp_path / "m.hr")
    assert hedgerow.load(tmp_path / "m.hr").predict(X).tolist() == y.tolist()


@pytest.mark.parametrize("name", PICKLE_ONLY)
def test_labels_that_the_file_would_lose_are_not_saved(svc, name, tmp_path):
    with pytest.raises(ValueError, match="pickle"):
        svc().fit(X, PICKLE_ONLY[name].repeat(2)).save(tmp_path / "m.hr")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("dtype", ["category", "string", object])
def test_a_series_of_labels(svc, dtype):
    y = pd.Series(list("ccaabb"), dtype=dtype)
    assert svc(C=10).fit(X, y).predict(X).tolist() == y.tolist()


def test_a_column_of_labels_warns_as_in_scikit_learn(svc):
    with pytest.warns(DataConversionWarning):
        assert svc().fit(X, np.array([[0, 0, 0, 1, 1, 1]]).T).classes_.tolist() == [0, 1]


@pytest.mark.skipif(sklearn.__version__.startswith("1.6."), reason="the warning came with 1.7")
def test_labels_that_look_like_a_regression_target_warn(svc):
    with pytest.warns(UserWarning, match="regression"):
        svc().fit(np.arange(30.0)[:, None], np.arange(30.0))


def test_a_weight_for_no_class_is_refused_as_in_scikit_learn(svc):
    with pytest.raises(ValueError, match="cow"):
        svc(class_weight={"cow": 2}).fit(X, ["cat", "dog"] * 3)
    # As happens in a fold that lacks a class.
    weights = {"cat": 2, "cow": 3, "dog": 4}
    assert svc(class_weight=weights).fit(X, ["cat", "dog"] * 3).class_weight_.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 1.7] * 3, "regression"),
        ([0, 1, 0, np.nan, 0, 1], "row 3"),
        (np.array(["a", "b", None] * 2), "row 2"),
        (pd.Series(["a", None, "b"] * 2), "row 1"),
        ([7] * 6, "7"),
        ([0, 1], "6"),
        ([], "6|0 sample"),
        (np.eye(6), "1d array"),
    ],
)
def test_unusable_labels_are_refused(svc, y, message):
    with pytest.raises(ValueError, match=message):
        svc().fit(X, y)
