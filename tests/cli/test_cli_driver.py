"""A driver that is too old for the CUDA module is named, and the CPU carries on."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.environment import BUILD

MODULE = BUILD / "libhedgerow_cuda.so"
# The first thing that the CUDA runtime asks of a driver, and all that it asks of an old one.
OLD_DRIVER = "int cuDriverGetVersion(int *version) { *version = 11040; return 0; }"
BOTH_VERSIONS = r"driver is too old: it supports CUDA 11\.4, and this build needs CUDA 1[2-9]\.0"

pytestmark = pytest.mark.skipif(not MODULE.exists(), reason="the build has no CUDA module")


@pytest.fixture
def old_driver(tmp_path_factory):
    """The environment of a process that finds it."""
    folder = tmp_path_factory.mktemp("driver")
    compiler = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", folder / "libcuda.so.1"]
    subprocess.run(compiler, input=OLD_DRIVER, text=True, check=True)
    return {"LD_LIBRARY_PATH": f"{folder}:{os.environ.get('LD_LIBRARY_PATH', folder)}"}


def test_an_old_driver_gives_both_versions(hedgerow, old_driver):
    Path("rows.svm").write_text("1 1:1\n-1 1:-1\n")
    train = "train svm rows.svm -o model.hr --device"
    assert re.search(BOTH_VERSIONS, hedgerow.ok("devices", env=old_driver))
    assert re.search(BOTH_VERSIONS, hedgerow.fails(f"{train} cuda", env=old_driver))
    assert hedgerow.json(f"{train} auto", env=old_driver)["device"] == "cpu"
