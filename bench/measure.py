"""Times one library in a process of its own, so that no other's threads compete with it."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from . import datasets, scores, xgboost_model
from .libraries import HEDGEROW, LIBRARIES
from .peak import watch_memory
from .workload import Figures, Trial, Workload

ROOT = Path(__file__).resolve().parents[1]
LATENCY_REPEATS = 301
WARM_UP_ROWS = 1000


@dataclass
class Result:
    """Times are medians, in seconds. A result with `faults` does not count."""

    library: str
    workload: str
    version: str = ""
    fit: float | None = None
    predict: float | None = None
    figures: Figures = field(default_factory=dict)
    fit_runs: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    with_peers_trees: Figures = field(default_factory=dict)
    """hedgerow's score with as few trees as the peers were given, if they were."""
    refusal: str = ""
    """Why it does not fit in memory, where that is no fault."""
    solvers: list[dict[str, Any]] = field(default_factory=list)
    """`fit`, `fit_runs` and `figures` of each solver of a peer's, of which one counts."""
    remark: str = ""


@dataclass
class Job:
    library: str
    device: str
    cache: Path
    repeats: int = 1
    budget: float = float("inf")
    """Seconds of fitting, or of predicting, after which it is not repeated."""
    timeout: int = 0
    """Seconds after which a workload is given up, or 0."""
    peer_trees: int = 0
    """The trees that a peer grows of a workload that is scalable, or 0 for all."""
    kept: Path | None = None
    """The folder in which hedgerow leaves its models for peers' recipes, if not `cache`."""


def timed_environment() -> dict[str, str]:
    """The caller's, less what holds OpenBLAS to slower code, with this checkout's package."""
    environment = dict(os.environ)
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        environment.pop(name, None)
    paths = (ROOT, ROOT / "python", environment.get("PYTHONPATH"))
    environment["PYTHONPATH"] = os.pathsep.join(str(path) for path in paths if path)
    return environment


def time_runs(work: Callable[[], Any], repeats: int, budget: float) -> tuple[list[float], Any]:
    """The first run fills memory pools, and counts only if it is the only one."""
    seconds: list[float] = []
    outcome = None
    while len(seconds) < repeats + (repeats > 1) and sum(seconds) <= budget:
        outcome = None  # Freeing the last model is no part of the next fit.
        start = time.perf_counter()
        outcome = work()
        seconds.append(time.perf_counter() - start)
    return seconds[1:] or seconds, outcome


def _score(workload: Workload, model: Any, predicted: Any, truth: Any) -> Figures:
    predicted = np.asarray(predicted)
    if workload.method == "predict_proba":
        return scores.of_probabilities(predicted, np.asarray(model.classes_), truth)
    return (scores.of_labels if workload.classifies else scores.of_values)(predicted, truth)


def _trial(workload: Workload, job: Job) -> Trial:
    data = LIBRARIES[job.library].prepare(datasets.load(workload.dataset, job.cache))
    files = ((job.kept or job.cache) / f"{workload.name}.{kind}" for kind in ("hr", "npy"))
    return Trial(data, workload.classifies, job.device, *files)


def _leave_for_peers(workload: Workload, trial: Trial, model: Any, predicted: Any) -> Figures:
    model.save(trial.our_model)
    np.save(trial.our_answers, predicted)
    return xgboost_model.sizes(xgboost_model.read(trial.our_model)) if workload.copied else {}


def _measure(workload: Workload, job: Job) -> Result:
    library, result = LIBRARIES[job.library], Result(job.library, workload.name)
    trial, recipe = _trial(workload, job), workload.recipes.get(library.name)
    x, y, test_x, test_y = trial.data
    make = recipe(trial) if recipe else partial(library.make, workload, job.device)
    budget = min(job.budget, workload.budget)
    fewer = {"n_estimators": job.peer_trees} if workload.scalable and job.peer_trees else {}
    timed = {} if library is HEDGEROW else fewer
    repeats = LATENCY_REPEATS if workload.latency else 1 if workload.memory else job.repeats
    method = workload.method

    def fit(rows: Any = x, targets: Any = y, **changes: Any) -> Any:
        return make(**timed | changes).fit(rows, targets)

    def score_with(**changes: Any) -> Figures:
        other = fit(**changes)
        return _score(workload, other, getattr(other, method)(test_x), test_y)

    if workload.memory:
        make()  # Loads the package.
        with watch_memory(job.device, result.figures):
            fits, model = time_runs(fit, repeats, budget)
    elif workload.fit_once:
        fits, model = time_runs(fit, 1, budget)
    else:
        step = max(1, len(y) // WARM_UP_ROWS)  # A sample loads code and starts threads.
        sample = x[::step].copy(), y[::step].copy()  # Perpetual takes no strides.
        getattr(fit(*sample), method)(test_x[:WARM_UP_ROWS])
        fits, model = time_runs(fit, repeats, budget)
    predict, rows = getattr(model, method), test_x[:1] if workload.latency else test_x
    predictions, predicted = time_runs(lambda: predict(rows), repeats, budget)

    result.version, result.fit, result.predict = library.version, median(fits), median(predictions)
    result.fit_runs = [] if workload.latency else fits
    by_seed = [_score(workload, model, predict(test_x) if workload.latency else predicted, test_y)]
    n_seeds = workload.n_seeds if library is HEDGEROW else workload.n_peer_seeds
    by_seed += [score_with(random_state=seed) for seed in range(1, n_seeds)]
    result.figures |= {name: fmean(score[name] for score in by_seed) for name in by_seed[0]}
    if n_trees := workload.parameters.get("n_estimators"):
        result.figures["n_trees"] = n_grown = timed.get("n_estimators", n_trees)
        result.fit *= n_trees / n_grown
        result.predict *= n_trees / n_grown
    if library is HEDGEROW:
        result.with_peers_trees = score_with(**fewer) if fewer else {}
        for inspect in workload.inspectors:
            result.figures |= inspect(model, trial.data)
        if model.stop_reason_ not in workload.endings:
            result.faults.append(f"training ended by {model.stop_reason_}")
        if workload.recipes:
            result.figures |= _leave_for_peers(workload, trial, model, predicted)
    elif workload.copied:
        result.fit, result.fit_runs = None, []
        result.figures |= scores.difference(predicted, np.load(trial.our_answers))
    elif recipe:
        result.figures |= getattr(model, "figures", {})
    return result


def _work(job: Job, workloads: list[Workload]) -> None:
    """Writes a line for each workload, for as long as this process is fit to measure the next."""
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Peers print.
    for index, workload in enumerate(workloads):
        if workload.memory and index > 0:
            return
        signal.alarm(job.timeout)
        try:
            result = workload.procedures.get(job.library, _measure)(workload, job)
        except Exception as error:
            result = Result(job.library, workload.name)
            if isinstance(error, MemoryError) and workload.may_not_fit:
                result.refusal = str(error)
            else:
                result.faults = [f"{type(error).__name__}: {error}"]
        signal.alarm(0)
        print(json.dumps(asdict(result)), file=results, flush=True)
        if result.fit is None and result.faults:  # A fault of the GPU outlives its call.
            return


def run(job: Job, workloads: list[Workload]) -> Iterator[Result]:
    """A result for each workload as soon as it exists, from as many processes as that takes."""
    command, pipe, left = [sys.executable, "-m", __name__], subprocess.PIPE, list(workloads)
    while left:
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=timed_environment()) as child:
            assert child.stdin
            assert child.stdout
            n_given = len(left)
            pickle.dump((vars(job), left), child.stdin)
            child.stdin.close()
            for line in child.stdout:
                left.pop(0)
                yield Result(**json.loads(line))
        if left and (child.returncode or len(left) == n_given):
            fault = f"its process ended with status {child.returncode}"
            if child.returncode == -signal.SIGALRM:
                fault = f"given up after {job.timeout} s"
            yield Result(job.library, left.pop(0).name, faults=[fault])


if __name__ == "__main__":
    settings, share = pickle.load(sys.stdin.buffer)
    _work(Job(**settings), share)
