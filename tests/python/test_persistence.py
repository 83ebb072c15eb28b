"""A model is the same after pickle, a file, or a trip through the command."""

import copy
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import NotFittedError

import hedgerow


def by_pickle(model, _):
    return pickle.loads(pickle.dumps(model))


def by_deepcopy(model, _):
    return copy.deepcopy(model)


def by_joblib(model, path):
    joblib.dump(model, path)
    return joblib.load(path, mmap_mode="r")


def by_file(model, path):
    model.save(path)
    return hedgerow.load(path).set_params(device=model.device)


def by_thundersvms_file(model, path):
    model.save_to_file(str(path))
    loaded = hedgerow.SVC(device=model.device)
    loaded.load_from_file(str(path))
    return loaded


def by_thundersvms_string(model, _):
    loaded = hedgerow.SVC(device=model.device)
    loaded.load_from_string(model.save_to_string())
    return loaded


@pytest.mark.parametrize(
    "trip", [by_pickle, by_deepcopy, by_joblib, by_file, by_thundersvms_file, by_thundersvms_string]
)
@pytest.mark.parametrize(
    "layout",
    [np.float32, sparse.csr_array, lambda X: pd.DataFrame(X, columns=["a", "b c", "é", ""])],
    ids=["dense", "sparse", "frame"],
)
def test_a_round_trip_changes_nothing(svc, iris, trip, layout, tmp_path):
    X, y = layout(iris[0]), iris[1]
    weights = {0: 1, 1: 2, 2: 0.5}
    model = svc(kernel="poly", degree=2, C=0.3, class_weight=weights, random_state=7).fit(X, y)
    model.set_params(decision_function_shape="ovo")
    back = trip(model, tmp_path / "model")
    assert back.get_params() == model.get_params()
    assert_array_equal(back.decision_function(X), model.decision_function(X))
    for name in ("classes_", "support_", "n_iter_", "shape_fit_", "feature_names_in_"):
        assert_array_equal(getattr(back, name, None), getattr(model, name, None))
    assert_array_equal(clone(back).fit(X, y).intercept_, model.intercept_)


def test_a_default_model_loads_as_its_class_with_default_parameters(name, iris, tmp_path):
    kind = getattr(hedgerow, name)
    kind(n_jobs=1, cache_size=50).fit(*iris).save(tmp_path / "m.hr")
    loaded = hedgerow.load(tmp_path / "m.hr")
    assert (type(loaded), loaded.get_params()) == (kind, kind().get_params())


@pytest.mark.parametrize("trip", [by_pickle, by_file])
def test_every_estimator_keeps_its_answers(make, iris, trip, tmp_path):
    model = make(kernel="exp-chi2", probability=True, layout="csr").fit(*iris)
    back = trip(model, tmp_path / "model")
    assert back.get_params() == model.get_params()
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            got, expected = (getattr(m, method)(iris[0]) for m in (back, model))
            assert_array_equal(got, expected, strict=True)
    assert getattr(back, "noise_scale_", None) == getattr(model, "noise_scale_", None)


def test_an_estimator_refuses_the_model_of_another(iris):
    with pytest.raises(ValueError, match=r"NuSVC does not train.*hedgerow\.load"):
        hedgerow.NuSVC().load_from_string(hedgerow.SVC().fit(*iris).save_to_string())


def test_shallow_copies_do_not_share_prediction_parameters(svc):
    X, y = np.arange(8.0)[:, None], np.arange(8) // 2
    model = svc().fit(X, y)
    other = copy.copy(model).set_params(decision_function_shape="ovo")
    assert other.decision_function(X).shape == (8, 6)
    assert model.decision_function(X).shape == (8, 4)


def test_the_command_and_the_package_read_each_others_files(svc, device, python, iris, tmp_path):
    X, y = iris[0], iris[1] * 10 - 5
    text, ours, theirs = tmp_path / "iris.svm", tmp_path / "python.hr", tmp_path / "command.hr"
    dump_svmlight_file(X, y, str(text), zero_based=False)
    model = svc(C=2).fit(X, y)
    model.save(ours)
    printed = python("-m", "hedgerow", "predict", ours, text).stdout
    assert printed.split() == [str(label) for label in model.predict(X)]

    python("-m", "hedgerow", "train", "svm", text, "-o", theirs, "--C", 2, "--device", device)
    loaded = hedgerow.load(theirs)
    assert loaded.C == 2
    assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    # Sparse and dense kernels round differently, and each solve stops within 1e-3.
    assert_allclose(loaded.decision_function(X), model.decision_function(X), atol=5e-3)


def test_failures_have_pythons_usual_types(svc, iris, tmp_path):
    with pytest.raises(NotFittedError):
        svc().save(tmp_path / "m.hr")
    with pytest.raises(FileNotFoundError, match="absent"):
        hedgerow.load(tmp_path / "absent.hr")
    model = svc().fit(*iris)
    with pytest.raises(FileNotFoundError, match="absent"):
        model.save(tmp_path / "absent" / "m.hr")
    with pytest.raises(ValueError, match="null"):
        model.save(f"{tmp_path}/m\0.hr")
    (tmp_path / "cut.hr").write_bytes(model.save_to_string()[:-1])
    with pytest.raises(ValueError, match=r"cut\.hr"):
        hedgerow.load(tmp_path / "cut.hr")
