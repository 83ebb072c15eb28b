"""Forests are held to scikit-learn's score and to one fingerprint; their ratios are right."""

from dataclasses import replace

import pandas as pd
import pytest

from bench import measure
from bench.__main__ import _expand
from bench.datasets import Dataset, one_hot
from bench.measure import Job, Result
from bench.report import Report
from bench.workloads import MIXES, WORKLOADS


def judged(*results):
    report = Report("cuda", [], [], None)
    for result in results:
        report.add(result)
    return report


def ours(name, seconds, **figures):
    return Result("hedgerow", name, "", seconds, 1, {"fingerprint": 2**63 + 1, **figures})


def target(report, first):
    (line,) = (line for line in report.markdown().split("\n") if line.startswith(f"| {first}"))
    return [cell.strip() for cell in line.split("|")[2:-1]]


@pytest.mark.parametrize(
    ("name", "figure", "value", "failed"),
    [
        ("level-a9a", "accuracy", 0.497, False),
        ("level-a9a", "accuracy", 0.496, True),
        ("level-abalone", "rmse", 0.504, False),
        ("level-abalone", "rmse", 0.506, True),
    ],
)
def test_a_score_is_held_to_scikit_learns(name, figure, value, failed):
    alone = judged(ours(name, 1, **{figure: value}))
    assert "Scores not checked" in alone.markdown()
    alone.add(Result("sklearn", name, "", 1, 1, {figure: 0.5}))
    assert alone.failed == failed
    assert "Scores not checked" not in alone.markdown()


def test_a_fingerprint_that_differs_in_one_bit_is_wrong():
    report = judged(ours("forest-letter", 1), ours("forest-letter/cpu", 1, fingerprint=2**63))
    assert "fingerprint 8000000000000000 is not 8000000000000001" in report.markdown()


@pytest.mark.parametrize(
    ("name", "seconds", "counts", "row"),
    [
        ("forest-letter", 1.04, [0, 100], ["96.2%", "95.2%", "yes"]),
        ("forest-letter", 1.06, [9, 91], ["94.3%", "95.2%", "no"]),
        ("forest-2000", 0.8, [400, 1600], ["100.0%", "90.0%", "yes"]),
        ("forest-2000", 1, [400, 1600], ["80.0%", "90.0%", "no"]),
        ("forest-2000", 0.8, [0, 2000], ["100.0%, with a worker idle", "90.0%", "no"]),
    ],
)
def test_a_mix_is_set_against_its_workers_alone(name, seconds, counts, row):
    together = ours(f"{name}/cpu,cuda:0", seconds, trees_per_worker=counts)
    assert target(judged(ours(name, 1), ours(f"{name}/cpu", 4), together), "Rate of") == row


def test_one_name_gives_every_workload_that_a_target_needs_and_the_device_can_run():
    on_gpu, on_cpu = (_expand(["forest"], device) for device in ("cuda", "cpu"))
    assert set(on_gpu) == {name for mix in MIXES for name in (mix.together, *mix.alone)}
    assert on_cpu == ["forest-covtype", "forest-fashion", "forest-letter", "forest-friedman"]


def test_a_peer_gets_the_test_rows_in_the_columns_of_training():
    train, test = (pd.DataFrame({"x": [5, 6], "word": words}) for words in (["a", "b"], ["b", "c"]))
    coded = one_hot(Dataset(train, None, test, None))
    assert coded.train_x.tolist() == [[5, 1, 0], [6, 0, 1]]
    assert coded.test_x.tolist() == [[5, 0, 1], [6, 0, 0]]


def test_a_peer_with_fewer_trees_is_scaled_and_met_with_as_few(tmp_path):
    toy = replace(WORKLOADS["forest-friedman"], dataset="friedman-300-500")
    (mine,), (theirs,) = (
        measure.run(Job(library, "cpu", tmp_path, peer_trees=2), [toy])
        for library in ("hedgerow", "sklearn")
    )
    assert (mine.figures["n_trees"], theirs.figures["n_trees"]) == (100, 2)
    assert theirs.fit == pytest.approx(50 * theirs.fit_runs[0])
    assert mine.with_peers_trees["rmse"] > mine.figures["rmse"]
    theirs.figures["rmse"] = mine.figures["rmse"]
    report = judged(mine, theirs)
    assert report.failed
    assert "grew 2 trees, and its times are scaled to 100" in report.markdown()
