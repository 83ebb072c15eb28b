"""However one rank fails, all end with its message."""

from pathlib import Path

import pytest

SCRIPT = """
import hedgerow, numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
X, y = np.arange(40.0)[:, None], np.arange(40) % 2
try:
    with hedgerow.mpi(world):
        if world.rank == 1:
            raise KeyError("no such column")
        hedgerow.SVC(device="cpu").fit(X, y)
except Exception as error:
    ending = f"{type(error).__name__}: {error}"
with hedgerow.mpi(world):
    hedgerow.SVC(device="cpu").fit(X, y)
endings = world.gather(ending)
if world.rank == 0:
    print(*endings, sep="\\n")
"""


@pytest.fixture
def rows(ranks):
    Path("rows.svm").write_text("".join(f"{i % 2} 1:{i}\n" for i in range(40)))


@pytest.mark.usefixtures("rows")
def test_a_model_that_rank_0_cannot_save(ranks):
    assert "nowhere" in ranks.fails(3, "train linear rows.svm -o nowhere/model.hr")


@pytest.mark.usefixtures("rows")
def test_a_mistake_on_every_rank_is_told_once(ranks):
    assert "hedgerow: C must" in ranks.fails(2, "train svm rows.svm -o model.hr --C -1")


@pytest.mark.usefixtures("rows")
def test_a_missing_module_is_named(ranks, monkeypatch):
    monkeypatch.setenv("HEDGEROW_MPI_MODULE", "absent.so")
    message = ranks.fails(0, "train svm rows.svm -o model.hr --mpi")
    assert "the MPI module absent.so is missing" in message


def test_an_exception_in_python_ends_the_block_on_every_rank(ranks):
    assert ranks.python(2, SCRIPT).splitlines() == [
        "RankError: rank 1: 'no such column'",
        "KeyError: 'no such column'",
    ]
