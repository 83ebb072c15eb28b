"""These tests use both the command and the package."""

from tests.cli.conftest import blobs, gpus, hedgerow  # noqa: F401
from tests.python.conftest import device  # noqa: F401
