"""Python opens, whole, the model files and the pickles of every release."""

import json
import pickle

import compat_pickles
import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import hedgerow
from tests.support import model_bytes


def arrays_in(path):
    """Each array's type, shape and bytes. Not by safetensors, which a GPU machine may lack."""
    arrays = model_bytes.arrays(path.read_bytes())
    return {k: (v.dtype, v.shape, v.tobytes()) for k, v in arrays.items() if k != "checksum"}


def test_a_model_that_is_loaded_and_saved_again_loses_nothing(release, tmp_path):
    paths = sorted(release.glob("models/*.hr"))
    assert paths
    for path in paths:
        estimator = hedgerow.load(path)
        estimator.save(tmp_path / "again.hr")
        assert arrays_in(path).items() <= arrays_in(tmp_path / "again.hr").items(), path.name


def test_a_pickle_comes_back_with_its_parameters_attributes_and_answers(release, device):
    paths = sorted(release.glob("pickles/*.pickle"))
    assert paths
    for path in paths:
        estimator = pickle.loads(path.read_bytes())
        assert type(estimator) is getattr(hedgerow, path.stem)
        assert estimator.device == "cpu"
        old = json.loads(path.with_suffix(".json").read_text())
        new = compat_pickles.state(estimator.set_params(device=device), release / "rows")
        assert {*old["parameters"]} - {"device='cpu'"} <= {*new["parameters"]}, path.name
        assert {*old["attributes"]} <= {*new["attributes"]}, path.name
        assert old["dtype"] == new["dtype"], path.name
        # test_models.c gives the reasons.
        tol = 1e-5 * abs(estimator.dual_coef_).sum() if hasattr(estimator, "kernel") else 1e-10
        for method, answers in old["answers"].items():
            got = new["answers"][method]
            np.testing.assert_allclose(got, answers, rtol=0, atol=tol, err_msg=path.name)


def test_an_old_forest_grows_on(release):
    X, y = load_svmlight_file(release / "rows" / "sparse.svm")
    forest = hedgerow.load(release / "models" / "forest-classes.hr")
    leaves = forest.apply(X)
    forest.set_params(device="cpu", warm_start=True, n_estimators=5, oob_score=False).fit(X, y)
    assert forest.n_estimators_ == 5
    np.testing.assert_array_equal(forest.apply(X)[:, :3], leaves)


@pytest.mark.filterwarnings("ignore:max_iter was reached")
def test_old_boosted_trees_boost_on(release):
    X, y = np.load(release / "rows" / "f32.npy"), np.loadtxt(release / "rows" / "amount.txt")
    booster = hedgerow.load(release / "models" / "boost-gamma.hr")
    leaves = booster.apply(X)
    later = booster.set_params(device="cpu", warm_start=True, max_iter=5).fit(X, y).apply(X)
    assert later.shape[1] > leaves.shape[1]
    np.testing.assert_array_equal(later[:, : leaves.shape[1]], leaves)
