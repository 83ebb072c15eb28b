"""Times one library in a process of its own, so that no other's threads compete with it."""

import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from . import datasets
from .libraries import HEDGEROW, LIBRARIES, Library
from .workloads import WORKLOADS, Workload

ROOT = Path(__file__).resolve().parents[1]
LATENCY_REPEATS = 301
WARM_UP_ROWS = 2000


@dataclass
class Result:
    """Times are medians, in seconds. A result with `faults` does not count."""

    library: str
    workload: str
    version: str = ""
    fit: float | None = None
    predict: float | None = None
    objective: float | None = None
    accuracy: float | None = None
    n_support: int | None = None
    n_steps: int | None = None
    fit_runs: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


@dataclass
class Job:
    library: str
    workloads: list[str]
    device: str
    repeats: int
    folder: Path
    """Holds the prepared data sets, and takes the results."""

    @property
    def results_file(self) -> Path:
        return self.folder / f"{self.library}.jsonl"


def timed_environment() -> dict[str, str]:
    """The caller's, less what holds OpenBLAS to slower code, with this checkout's package."""
    environment = dict(os.environ)
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        environment.pop(name, None)
    paths = (ROOT, ROOT / "python", environment.get("PYTHONPATH"))
    environment["PYTHONPATH"] = os.pathsep.join(str(path) for path in paths if path)
    return environment


def _time(work: Callable[[], Any], repeats: int) -> tuple[list[float], Any]:
    seconds, outcome = [], None
    for _ in range(repeats):
        outcome = None  # Freeing the last model is no part of the next fit.
        start = time.perf_counter()
        outcome = work()
        seconds.append(time.perf_counter() - start)
    return seconds, outcome


def _measure(library: Library, workload: Workload, job: Job) -> Result:
    x, y, test_x, test_y = datasets.load(workload.dataset, job.folder)
    repeats = LATENCY_REPEATS if workload.latency else job.repeats

    # Loads code, starts threads and fills memory pools. A single run is worth only a sample.
    step = 1 if repeats > 1 else max(1, len(y) // WARM_UP_ROWS)
    library.make(workload, job.device).fit(x[::step], y[::step]).predict(test_x[::step])

    fits, model = _time(lambda: library.make(workload, job.device).fit(x, y), repeats)
    rows = test_x[:1] if workload.latency else test_x
    predictions, labels = _time(lambda: model.predict(rows), repeats)
    if workload.latency:
        labels = model.predict(test_x)

    result = Result(library.name, workload.name, fit=median(fits), predict=median(predictions))
    result.version = library.version
    result.fit_runs = [] if workload.latency else fits
    result.accuracy = float(np.mean(np.asarray(labels) == test_y))
    if library is HEDGEROW:  # No peer reports its objective.
        result.objective = float(model.objective_.sum())
        result.n_support, result.n_steps = len(model.support_), int(model.n_iter_.sum())
    result.faults = workload.faults(result.objective, result.accuracy)
    return result


def _work(job: Job) -> None:
    library = LIBRARIES[job.library]
    for name in job.workloads:
        try:
            result = _measure(library, WORKLOADS[name], job)
            summary = f"fit {result.fit:.4g} s, predict {result.predict:.4g} s"
        except Exception as error:  # The other workloads are still worth their time.
            result = Result(job.library, name, faults=[f"{type(error).__name__}: {error}"])
            summary = "failed"
        print("; ".join([f"{library.title}, {name}: {summary}", *result.faults]), flush=True)
        with job.results_file.open("a") as file:
            print(json.dumps(asdict(result)), file=file)


def run(job: Job) -> list[Result]:
    """A result for each workload of the job, even if its process dies. It talks on stderr."""
    job.results_file.touch()
    command = [sys.executable, "-m", __name__]
    child = subprocess.run(
        command, input=pickle.dumps(vars(job)), stdout=sys.stderr, env=timed_environment()
    )
    results = [Result(**json.loads(line)) for line in job.results_file.read_text().splitlines()]
    fault = f"its process ended with status {child.returncode}"
    lost = [Result(job.library, name, faults=[fault]) for name in job.workloads[len(results) :]]
    return results + lost


if __name__ == "__main__":
    _work(Job(**pickle.load(sys.stdin.buffer)))
