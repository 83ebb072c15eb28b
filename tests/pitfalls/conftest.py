"""Runs a test that takes `via` for each learner and interface, or those that `only` names."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from cases import LEARNERS
from via_command import Command
from via_estimators import Estimators
from via_library import Library

import hedgerow
from tests.support.environment import DEVICE

INTERFACES = {kind.name: kind for kind in (Library, Command, Estimators)}


def pytest_generate_tests(metafunc):
    if "via" in metafunc.fixturenames:
        named = {name for mark in metafunc.definition.iter_markers("only") for name in mark.args}
        assert named <= {*LEARNERS, *INTERFACES}
        learners, interfaces = ([n for n in a if n in named] or a for a in (LEARNERS, INTERFACES))
        cells = [(learner, interface) for learner in learners for interface in interfaces]
        metafunc.parametrize("via", cells, ids="-".join, indirect=True)


@pytest.fixture(scope="session")
def n_gpus():
    return len(hedgerow.devices()) - 1


@pytest.fixture
def via(request, n_gpus, tmp_path, monkeypatch):
    """An interface to a learner, on the back end under test, in a folder of its own."""
    learner, interface = request.param
    needs_gpu = DEVICE != "cpu" or request.node.get_closest_marker("gpu")
    if needs_gpu and not n_gpus:
        pytest.skip("needs a GPU")
    if DEVICE != "cpu" and interface == "command" and not request.node.get_closest_marker("gpu"):
        pytest.skip("each process would start the GPU anew, to make the calls that 'c' makes")
    monkeypatch.chdir(tmp_path)
    return INTERFACES[interface](learner)


@pytest.fixture(scope="session")
def gpuless_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(os.putenv, "CUDA_VISIBLE_DEVICES", "").result()
        yield pool


@pytest.fixture
def without_gpu(via, n_gpus, request):
    """Calls a function with `via` or its like, in a process that has no GPU."""
    if not n_gpus:
        return lambda function, *arguments: function(via, *arguments)
    pool = request.getfixturevalue("gpuless_process")

    def call(function, *arguments):
        pool.submit(os.chdir, Path.cwd()).result()
        return pool.submit(function, via, *arguments).result()

    return call
