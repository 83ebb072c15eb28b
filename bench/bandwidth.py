"""Sets the time of a linear solver's pass over dense rows against that of reading them."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import Any

import numpy as np

from . import datasets
from .libraries import HEDGEROW
from .measure import Job, Result, time_runs
from .synthetic import N_CORES
from .workload import Figures, Workload

H100_BYTES_PER_SECOND = 3120e9
N_READS = 10
ITERATIONS = {"cpu": (2, 22), "cuda": (10, 310)}
"""Of the short fit and the long one. Their difference must dwarf the noise of copying the rows."""


def _read_on_cpu(x: Any) -> float:
    """By the largest value, since NumPy adds more slowly than memory is read."""
    parts = np.array_split(x.ravel(), N_CORES)
    with ThreadPoolExecutor(N_CORES) as pool:
        return min(time_runs(lambda: list(pool.map(np.max, parts)), N_READS, np.inf)[0])


def _read_on_gpu(x: Any) -> float:
    ceiling = float(x.nbytes / H100_BYTES_PER_SECOND)
    if not find_spec("cupy"):
        return ceiling
    there = import_module("cupy").asarray(x)

    def read() -> float:
        sums = [there.sum() for _ in range(N_READS)]
        return float(sums[-1])  # Waits for them all.

    return min(ceiling, min(time_runs(read, 3, np.inf)[0]) / N_READS)


def shares(mean_pass: float, read: float) -> Figures:
    """Every other pass is a gradient's. It is slowest if the rest take no longer than a read."""
    gradient_pass = max(mean_pass, 2 * mean_pass - read)
    return {"pass_share": read / mean_pass, "gradient_share": read / gradient_pass}


def measure(workload: Workload, job: Job) -> Result:
    """Whatever a fit does once is in both fits, and so not in their difference."""
    x, y, *_ = datasets.load(workload.dataset, job.cache)
    read = (_read_on_cpu if job.device == "cpu" else _read_on_gpu)(x)

    def fit(max_iter: int) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It is not meant to converge.
            return HEDGEROW.make(workload, job.device, max_iter=max_iter).fit(x, y)

    fit(1)
    (short_runs, short), (runs, long) = (
        time_runs(partial(fit, n), job.repeats, job.budget) for n in ITERATIONS[job.device]
    )
    n_passes, seconds = long.n_passes_ - short.n_passes_, median(runs) - median(short_runs)
    result = Result(job.library, workload.name, HEDGEROW.version, median(runs), fit_runs=runs)
    result.figures = {"n_passes": n_passes, "bandwidth": x.nbytes / read / 1e9}
    if n_passes > 0 and seconds > 0:
        result.figures |= {"pass_seconds": seconds / n_passes, **shares(seconds / n_passes, read)}
    else:
        result.faults.append(f"the longer fit took {n_passes} more passes and {seconds:.3g} s more")
    return result
