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


def test_a_bad_line_in_the_last_part_is_named(ranks, rows):
    with Path("rows.svm").open("a") as file:
        file.write("3 1:oops\n")
    message = ranks.fails(3, "train boost rows.svm -o model.hr")
    assert f"rank 2: rows.svm, line {len(rows.y) + 1}" in message


def test_a_rank_without_its_file(ranks, rows):
    rows.libsvm("part-0.svm")
    assert "rank 1: cannot open part-1.svm" in ranks.fails(2, "train boost part-{rank}.svm -o m.hr")


@pytest.mark.usefixtures("rows")
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train forest part-{rank}.svm -o model.hr", "forest needs all rows on every rank"),
        ("train boost - -o model.hr", "standard input reaches only one rank"),
        ("train boost /dev/null -o model.hr", "only a regular file"),
        ("train boost x-{rank}.npy --labels y.npy -o model.hr", "labels needs {rank}"),
        ("cv forest rows.svm --checkpoint trees", "checkpoint is for a single fit"),
    ],
)
def test_what_ranks_cannot_do_is_refused(ranks, line, cause):
    assert cause in ranks.fails(2, line)


def test_more_ranks_than_rows(ranks):
    Path("two.svm").write_text("0 1:1\n1 1:2\n")
    assert "share of two.svm is empty" in ranks.fails(3, "train linear two.svm -o m.hr")


def test_files_with_other_columns(ranks):
    Path("0.csv").write_text("a,b,y\n1,2,0\n3,4,1\n")
    Path("1.csv").write_text("b,a,y\n1,2,0\n3,4,1\n")
    assert "in the same order" in ranks.fails(2, "train boost {rank}.csv --target y -o model.hr")


def test_a_query_whose_rows_are_apart(ranks, rows):
    rows.libsvm("queries.svm", queries=[i % 7 for i in range(len(rows.y))])
    message = ranks.fails(2, "train boost queries.svm --task rank -o model.hr")
    assert "a query has rows on several ranks" in message


def test_files_of_one_name_and_length_that_differ(ranks):
    for rank in (0, 1):
        Path(f"machine-{rank}").mkdir()
        Path(f"machine-{rank}/rows.svm").write_text(f"{rank} 1:1\n{1 - rank} 1:2\n" * 9)
    result = ranks.run_in(["machine-0", "machine-1"], "train linear rows.svm -o model.hr")
    assert "rows.svm is not the same file on every rank" in result.stderr
