"""A fit that was killed goes on from its checkpoint, to the same model."""

import os
import signal
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("rows")

FOREST = "forest rows.svm --n-estimators 40 --oob-score"
BOOST = "boost rows.csv --target kind --budget 0.5"
CHECKPOINT = Path("trees")


def model_of(ranks, n_ranks, line):
    ranks.trained(n_ranks, line)
    return Path("model.hr").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "forest rows.svm --n-estimators 8000 --threads 1",
        "boost rows.svm --no-early-stopping --max-iter 2500 --budget 2 --threads 1",
    ],
)
def test_a_kill(ranks, line):
    process = ranks.start(0, f"train {line} -o killed.hr --checkpoint trees")
    while not (CHECKPOINT.exists() and CHECKPOINT.stat().st_size > 30000):
        assert process.poll() is None
        time.sleep(0.001)
    process.kill()
    assert ranks.finish(process).returncode == -signal.SIGKILL
    assert model_of(ranks, 0, f"{line} --checkpoint trees") == model_of(ranks, 0, line)


@pytest.mark.parametrize(
    "line",
    [
        FOREST,
        f"{FOREST} --max-leaf-nodes 9",
        BOOST,
        "boost rows.csv --target amount --loss quantile --budget 0.4",
    ],
)
def test_a_file_that_ends_anywhere(ranks, line):
    want = model_of(ranks, 0, line)
    line += " --checkpoint trees"
    assert model_of(ranks, 0, line) == want
    size = CHECKPOINT.stat().st_size
    for n_ranks, length in [(0, size), (0, size - 1), (2, size // 2), (0, 40), (0, 0)]:
        os.truncate(CHECKPOINT, length)
        assert model_of(ranks, n_ranks, line) == want


def test_a_spoilt_entry_is_grown_again(ranks):
    want = model_of(ranks, 0, f"{BOOST} --checkpoint trees")
    spoilt = bytearray(CHECKPOINT.read_bytes())
    spoilt[len(spoilt) // 2] ^= 1
    CHECKPOINT.write_bytes(spoilt)
    assert model_of(ranks, 0, f"{BOOST} --checkpoint trees") == want


@pytest.mark.parametrize("line", [FOREST, BOOST])
def test_the_trees_of_all_ranks_are_not_grown_again(ranks, line):
    """With no time, a fit that started afresh would keep one round or one tree."""
    want = model_of(ranks, 3, f"{line} --checkpoint trees")
    assert model_of(ranks, 3, f"{line} --checkpoint trees --time-limit 1e-9") == want
    assert model_of(ranks, 3, f"{line} --time-limit 1e-9") != want


def test_another_fit_s_checkpoint_is_refused(ranks, rows):
    ranks.trained(0, f"{FOREST} --checkpoint trees")
    kept = CHECKPOINT.read_bytes()
    line = f"train {FOREST} -o other.hr --checkpoint trees"
    assert "other options" in ranks.fails(0, f"{line} --seed 1")
    rows.X[400, 2] += 1
    rows.libsvm("rows.svm")
    assert "other data" in ranks.fails(0, line)
    assert CHECKPOINT.read_bytes() == kept


def test_another_file_is_left_alone(ranks):
    kept = Path("rows.csv").read_bytes()
    assert "not a checkpoint" in ranks.fails(0, f"train {FOREST} -o m.hr --checkpoint rows.csv")
    assert Path("rows.csv").read_bytes() == kept
