"""The recorded releases, and today's build as if it were one."""

from pathlib import Path

import pytest
from record import record

from tests.python.conftest import device  # noqa: F401

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
assert RELEASES


@pytest.fixture(scope="session", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="session")
def today(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases") / "today"
    record(folder)
    return folder
