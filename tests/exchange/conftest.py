"""The command's fixtures, and small problems as text."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.cli.conftest import gpus, hedgerow, write  # noqa: F401


def peer_folder():
    """Of Debian's libsvm-tools and liblinear-tools, even if our links come first on the PATH."""
    return Path(shutil.which("svm-grid")).parent


def as_text(x, y, serials=False):
    lines = []
    for number, (row, label) in enumerate(zip(x, y, strict=True), 1):
        entries = [f"{c}:{v:.17g}" for c, v in enumerate(row, 1) if v or serials]
        lines.append(" ".join([f"{label:.17g}", *[f"0:{number}"] * serials, *entries]) + "\n")
    return "".join(lines)


@pytest.fixture
def problem(hedgerow):  # noqa: F811
    """Writes train.svm and test.svm. `labels` first occur in that order; None is a regression.

    Classes overlap enough for tied votes. Values are multiples of 1/16, which floats and LIBSVM's
    eight digits both hold. Test rows have a column that training lacks, and the last is empty.
    `shift` moves the others off the origin.
    """

    def write_problem(labels, precomputed=False, shift=0):
        random = np.random.default_rng(len(labels or ()))
        x = np.round(16 * random.normal(size=(400, 6)) * (random.random((400, 6)) < 0.8)) / 16
        x[:120, -1] = x[-1] = 0
        if labels:
            scores = x[:, : len(labels)] + random.normal(size=(400, len(labels)))
            y = np.array(labels)[scores.argmax(axis=1)]
            y[: len(labels)] = labels
        else:
            y = x[:, 0] - x[:, 1] + 1 + np.round(random.normal(size=400), 1) / 4
        x[:-1, 0] += shift
        if precomputed:
            x = x @ x[:120].T
        Path("train.svm").write_text(as_text(x[:120], y[:120], precomputed))
        Path("test.svm").write_text(as_text(x[120:], y[120:], precomputed))

    return write_problem
