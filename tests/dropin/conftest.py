"""Runs a command line with our tool or with the original, each test in a directory of its own."""

import subprocess
from pathlib import Path

import pytest

from tests.cli.conftest import Command, gpus, hedgerow, write  # noqa: F401
from tests.exchange.conftest import peer_folder, problem  # noqa: F401
from tests.support.environment import PATIENCE, PROGRAM


class Tools:
    """The programs of one folder. A command line is one string of words."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, line, *words, feed=None):
        name, *flags = line.split()
        argv = [self.folder / name, *flags, *words]
        return subprocess.run(argv, input=feed, capture_output=True, text=True, timeout=PATIENCE)

    def ok(self, line, *words, **options):
        """Standard output of a command that succeeds."""
        result = self.run(line, *words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, line, *words, status=1, **options):
        """Standard error of a command that fails and changes no file."""
        before = Command.files()
        result = self.run(line, *words, **options)
        assert result.returncode == status, result.stderr
        assert Command.files() == before
        return result.stderr

    def predict(self, line):
        """What a predictor prints, and then what it writes."""
        return self.ok(line, "out") + Path("out").read_text()


@pytest.fixture
def ours(hedgerow, monkeypatch):  # noqa: F811
    monkeypatch.setenv("HEDGEROW_DEVICE", hedgerow.device)
    return Tools(PROGRAM.with_name("drop-in"))


@pytest.fixture(scope="session")
def theirs():
    return Tools(peer_folder())
