"""The benchmarks refuse wrong answers, and their ratios are the right way up."""

import json
import lzma
import os
import subprocess
import sys

import pytest

from bench.measure import ROOT, Result
from bench.process import ProcessResult
from bench.report import Report
from bench.workloads import WORKLOADS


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
    assert len(WORKLOADS["a9a"].faults(objective, accuracy)) == n_faults


def test_a_run_checks_its_answers_and_writes_json(tmp_path):
    done = bench("small", "--json", tmp_path / "results.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Predict one row" in done.stdout
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [(r["library"], r["faults"]) for r in results] == [("hedgerow", []), ("sklearn", [])]


def test_a_wrong_answer_fails_the_run(tmp_path):
    for part in ("train", "test"):
        (tmp_path / f"a9a.{part}.svm.xz").write_bytes(lzma.compress(b"1 1:1\n-1 2:1\n"))
    done = bench("a9a", "process", "--peers=none", "--repeats=1", HEDGEROW_DATA=str(tmp_path))
    assert done.returncode == 1
    assert "WRONG: hedgerow, a9a: objective" in done.stdout
    assert "WRONG: process: objective" in done.stdout


def test_missing_data_is_named(tmp_path):
    done = bench("w8a", HEDGEROW_DATA=str(tmp_path))
    assert done.returncode == 1
    assert "w8a.train.svm.xz was not found" in done.stderr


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
