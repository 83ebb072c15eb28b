"""Fixtures for the tests of the Python package."""

import os
import subprocess
import sys
from functools import partial

import pytest
from sklearn.datasets import load_iris

import hedgerow
import hedgerow.ensemble
import hedgerow.linear
from tests.support.environment import DEVICE, PATIENCE, ROOT


def skip_without_a_gpu(what):
    if len(hedgerow.devices()) == 1:
        pytest.skip(f"{what} needs a GPU")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        skip_without_a_gpu(item.originalname)


@pytest.fixture(scope="session")
def device():
    if DEVICE != "cpu":
        skip_without_a_gpu(f"HEDGEROW_TEST_DEVICE={DEVICE}")
    return DEVICE


@pytest.fixture(scope="session")
def svc(device):
    """Makes an SVC on the back end under test."""
    return partial(hedgerow.SVC, device=device)


@pytest.fixture(scope="session", params=["SVC", "NuSVC", "OneClassSVM", "SVR", "NuSVR"])
def name(request):
    return request.param


@pytest.fixture
def make(name, device):
    """Makes each estimator in turn, on the back end under test."""
    return partial(getattr(hedgerow, name), device=device)


@pytest.fixture(scope="session", params=hedgerow.ensemble.__all__)
def forest_name(request):
    return request.param


@pytest.fixture
def forest(forest_name, device):
    """Makes a small forest of each kind in turn, on the back end under test."""
    return partial(getattr(hedgerow, forest_name), n_estimators=8, random_state=0, device=device)


@pytest.fixture(scope="session")
def regressor(device):
    """Makes a BoostRegressor on the back end under test, at a budget that takes few rounds."""
    return partial(hedgerow.BoostRegressor, budget=0.5, device=device)


@pytest.fixture(scope="session")
def classifier(device):
    return partial(hedgerow.BoostClassifier, budget=0.5, device=device)


@pytest.fixture(scope="session")
def ranker(device):
    return partial(hedgerow.BoostRanker, budget=0.5, device=device)


@pytest.fixture(params=["regressor", "classifier", "ranker"])
def booster(request):
    """Makes each kind of booster in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=hedgerow.linear.__all__)
def linear_name(request):
    return request.param


@pytest.fixture
def linear(linear_name, device):
    """Makes each linear model in turn, on the back end under test. A search is kept short."""
    own = {"alphas": (0.1, 0.01)} if linear_name == "HuberSVC" else {}
    return partial(getattr(hedgerow, linear_name), device=device, **own)


@pytest.fixture
def iris():
    return load_iris(return_X_y=True)


@pytest.fixture(scope="session")
def python():
    """Runs a fresh interpreter that imports the package from this checkout."""

    def run(*arguments, check=True, **environment):
        paths = filter(None, [str(ROOT / "python"), str(ROOT), os.environ.get("PYTHONPATH")])
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(paths), **environment},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run
