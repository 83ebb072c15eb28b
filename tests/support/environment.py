"""What the Python tests take from their surroundings."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEDGEROW_BUILD") or ROOT / "build").resolve()
PROGRAM = BUILD / "hedgerow"
DEVICE = os.environ.get("HEDGEROW_TEST_DEVICE", "cpu")
PATIENCE = 120  # Seconds after which work counts as hung.


def real_data(name):
    """The path of a file among the real data sets. Without those the test is skipped."""
    if not os.environ.get("HEDGEROW_DATA"):
        pytest.skip("HEDGEROW_DATA is not set")
    return Path(os.environ["HEDGEROW_DATA"]) / name
