"""The benchmarks refuse wrong answers, and their ratios are the right way up."""

import json
import lzma
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from bench import measure
from bench.measure import ROOT, Job, Result
from bench.process import ProcessResult
from bench.report import Report
from bench.workload import faults
from bench.workloads import TABLES, WORKLOADS


def bench(*arguments, **environment):
    command = [sys.executable, "-m", "bench", *arguments]
    options = {"capture_output": True, "text": True, "timeout": 300}
    return subprocess.run(command, cwd=ROOT, env={**os.environ, **environment}, **options)


def cells(report, first):
    """The other cells of each row that starts so."""
    rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in report.markdown().split("\n")
    )
    return [row[1:] for row in rows if row and row[0].startswith(first)]


@pytest.mark.parametrize(
    ("objective", "accuracy", "n_faults"),
    [(-10725, 0.8499, 0), (-10724, 0.8509, 1), (-10725, 0.852, 1), (float("nan"), float("nan"), 2)],
)
def test_answers_are_held_to_the_tolerances(objective, accuracy, n_faults):
    assert (
        len(faults({"objective": objective, "accuracy": accuracy}, WORKLOADS["a9a"].right))
        == n_faults
    )


def test_a_run_checks_its_answers_and_writes_json(tmp_path):
    done = bench("small", "--json", tmp_path / "results.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Predict one row" in done.stdout
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [(r["library"], r["faults"]) for r in results] == [("hedgerow", []), ("sklearn", [])]


def test_wrong_answers_and_missing_data_fail_the_run_and_lose_no_other_workload(tmp_path):
    for part in ("train", "test"):
        (tmp_path / f"a9a.{part}.svm.xz").write_bytes(lzma.compress(b"1 1:1\n-1 2:1\n"))
    names = ("a9a", "w8a", "process")
    done = bench(*names, "--peers=none", "--repeats=1", HEDGEROW_DATA=str(tmp_path))
    assert done.returncode == 1
    assert "WRONG: hedgerow, a9a: objective" in done.stdout
    assert "w8a.train.svm.xz was not found" in done.stdout
    assert "WRONG: process: objective" in done.stdout


def stall(model, data):
    """Skips ahead to the alarm, if one is set."""
    if signal.alarm(0):
        signal.raise_signal(signal.SIGALRM)


def toy(name, dataset, **changes):
    return replace(WORKLOADS[name], dataset=dataset, **changes)


def test_the_long_workloads_run_at_a_small_size(tmp_path):
    capped = {"layout": "dense", "max_memory": "16M"}
    workloads = [
        toy("fashion/1G", "embed-3-300"),
        toy("embed-100", "embed-5-300"),
        toy("letter-proba", "embed-3-300"),
        toy("friedman-50k", "friedman-300-50"),
        toy("text-100k-chi2", "text-200"),
        toy("text-20k/sertilp", "text-200"),
        toy("text-20k/dense", "text-1k", settings=capped),
    ]
    *results, refused = measure.run(Job("hedgerow", "cpu", tmp_path), workloads)
    for workload, result in zip(workloads[:-1], results, strict=True):
        assert result.faults == []
        assert set(workload.right) - {"gpu_bytes"} <= set(result.figures)
        if "gap" in workload.right:
            assert faults(result.figures, {"gap": workload.right["gap"]}) == []
    assert results[-1].figures["layout"] == "sertilp"
    assert (refused.faults, refused.fit) == ([], None)
    assert "max_memory" in refused.refusal


def test_a_process_that_dies_loses_one_workload(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests" / "bench"), os.pathsep)
    workloads = [toy("a9a", "iris", inspectors=(stall,)), toy("w8a", "iris")]
    lost, kept = measure.run(Job("hedgerow", "cpu", tmp_path, timeout=200), workloads)
    assert lost.faults == ["given up after 200 s"]
    assert (kept.workload, kept.faults) == ("w8a", [])


@pytest.mark.parametrize(("repeats", "budget", "n_runs", "n_kept"), [(3, 9, 4, 3), (3, 0, 1, 1)])
def test_a_budget_cuts_the_repeats_short(repeats, budget, n_runs, n_kept):
    runs = []
    seconds, _ = measure.time_runs(lambda: runs.append(None), repeats, budget)
    assert (len(runs), len(seconds)) == (n_runs, n_kept)


def test_a_layout_must_give_the_answer_of_auto():
    report = Report("cpu", [], [], None)
    for layout, objective in (("auto", -1000), ("csr", -1000.05), ("ertilp", -1000.2)):
        report.add(Result("hedgerow", f"text-20k/{layout}", "", 1, 1, {"objective": objective}))
    report.add(Result("hedgerow", "text-20k/dense", refusal="too wide"))
    assert [len(result.faults) for result in report.results] == [0, 0, 1, 0]
    assert cells(report, "text-20k/dense")[0][-1] == "does not fit"


def test_each_name_means_one_thing():
    assert len(WORKLOADS) == sum(map(len, TABLES.values()))
    assert all(TABLES[name] == [WORKLOADS[name]] for name in TABLES.keys() & WORKLOADS.keys())


def test_speed_ups_leave_out_a_peers_wrong_answer():
    results = [Result("hedgerow", name, fit=1, predict=1) for name in ("a9a", "w8a", "letter")]
    results += [
        Result("onedal", "a9a", fit=2, predict=0.5),
        Result("onedal", "w8a", fit=8, predict=50),
        Result("onedal", "letter", fit=99, predict=99, faults=["accuracy"]),
    ]
    report = Report("cpu", [], results, None)
    assert not report.failed
    assert cells(report, "Speed-up of fit") == [["4, 2", "3, 1", "yes"]]
    assert cells(report, "Speed-up of predict") == [["5, 0.5", "3, 1", "no"]]


def test_gpu_times_are_set_against_their_musts():
    results = [Result("hedgerow", "fashion", fit=0.3, predict=0.04)]
    report = Report("cuda", ["cuml"], results, ProcessResult(train=0.5, empty_cuda=0.3))
    assert cells(report, "fashion")[0][-3:] == ["0.3", "0.2", "1.50"]
    assert cells(report, "Predict fashion") == [["0.04 s", "0.03 s", "no"]]
    assert cells(report, "The same, less") == [["0.2 s", "0.25 s", "yes"]]
    assert "Not installed: cuML" in report.markdown()
