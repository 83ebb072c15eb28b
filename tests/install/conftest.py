"""The two ways to install: a staged `cmake --install`, and the Debian packages."""

import os
import subprocess

import pytest

from tests.support.environment import BUILD


def run(*command, **env):
    """In a folder outside the checkout, and with nothing that points to the build."""
    own = {k: v for k, v in os.environ.items() if not k.startswith("HEDGEROW_")}
    return subprocess.check_output(command, env=own | env, text=True, cwd="/")


@pytest.fixture(scope="session")
def output_of():
    return run


@pytest.fixture(scope="session")
def has_module():
    """Whether the build has the module "cuda" or "mpi"."""
    return lambda name: (BUILD / f"libhedgerow_{name}.so").exists()


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """An installation for one folder that lies in another, so no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("staged")
    meant, destdir = folder / "meant", folder / "destdir"
    run("cmake", "--install", BUILD, "--prefix", meant, DESTDIR=destdir)
    assert not meant.exists()
    return destdir / meant.relative_to("/")


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """The files of `make deb`, by the packages' names."""
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return {path.name.split("_")[0]: path for path in folder.glob("*.deb")}


@pytest.fixture(scope="session")
def unpacked(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    run("dpkg-deb", "--extract", packages["hedgerow"], folder)
    return folder / "usr"


@pytest.fixture(scope="session", params=["staged", "unpacked"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def library(prefix):
    (path,) = prefix.rglob("libhedgerow.so")
    return path
