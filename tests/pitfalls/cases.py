"""Small problems, and the words in which the tests of pitfalls are written."""

import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from interfaces import Refusal

LEARNERS = ("svm", "linear", "forest", "boost")
MARGINS, TREES = LEARNERS[:2], LEARNERS[2:]

only = pytest.mark.only


@contextmanager
def refused(*causes):
    """Expects an error whose message matches each of the patterns."""
    with pytest.raises(Refusal) as caught:
        yield
    assert all(re.search(cause, str(caught.value)) for cause in causes), caught.value


@contextmanager
def refused_or_not(cause):
    """For work that may either pass the checks that follow it, or fail for this cause."""
    try:
        yield
    except Refusal as refusal:
        if not re.search(cause, str(refusal)):
            raise


def warned(via, *causes):
    return any(all(re.search(cause, text) for cause in causes) for text in via.warnings)


def write(name, lines):
    """Writes a file whose lines are separated by " / "."""
    Path(name).write_text(lines.replace(" / ", "\n"), encoding="utf-8", newline="")
    return Path(name)


def column(values, dtype=float):
    return np.array(values, dtype)[:, None]


def blobs(n_rows=30, n_cols=3, n_classes=2, spread=1.0, seed=0):
    """Classes that take turns, each around a corner. Eighths are exact in any type and in text."""
    y = np.arange(n_rows) % n_classes
    noise = np.random.default_rng(seed).normal(0, spread, (n_rows, n_cols))
    return np.round(8 * (noise + 4 * np.eye(n_classes, n_cols)[y])) / 8, y
