"""Trains on so many copies of a sparse block that 32 bits cannot count the entries."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import sparse

from . import datasets, primal
from .libraries import HEDGEROW
from .measure import Job, Result, time_runs
from .synthetic import N_CORES
from .workload import Workload, faults, like


def tiled(block: Any, n_copies: int) -> Any:
    """The block's rows over and over, with 64-bit indices."""
    values = np.empty((n_copies, block.nnz), np.float32)
    columns = np.empty((n_copies, block.nnz), np.int64)
    starts = np.zeros(n_copies * block.shape[0] + 1, np.int64)
    ends = starts[1:].reshape(n_copies, -1)

    def fill(copy: int) -> None:
        values[copy], columns[copy], ends[copy] = block.data, block.indices, block.indptr[1:]
        ends[copy] += copy * block.nnz

    with ThreadPoolExecutor(N_CORES) as pool:
        list(pool.map(fill, range(n_copies)))
    # SciPy's constructor would scan the indices on one core, and narrow them if it could.
    x = sparse.csr_matrix((ends.size, block.shape[1]), dtype=np.float32)
    x.data, x.indices, x.indptr = values.ravel(), columns.ravel(), starts
    x.has_canonical_format = block.has_canonical_format
    return x


def measure(n_entries: int, workload: Workload, job: Job) -> Result:
    """m copies, of over `n_entries` in all, with C / m are the same problem as one with C."""
    block, labels, *_ = datasets.load(workload.dataset, job.cache)
    problem, n_copies = primal.problem_of(workload), n_entries // block.nnz + 1
    x, y = tiled(block, n_copies), np.tile(labels, n_copies)
    small = HEDGEROW.make(workload, job.device).fit(block, labels)
    large = HEDGEROW.make(workload, job.device, C=problem.C / n_copies)
    runs, _ = time_runs(lambda: large.fit(x, y), 1, job.budget)

    wanted, reached = (
        {"objective": primal.objective(problem, model, block, labels)} for model in (small, large)
    )
    # A copy that was left out would hardly move the weights, but it shows in the reported sum.
    reported = {"objective": float(np.sum(large.objective_))}
    wrong = faults(reached, like(wanted))
    wrong += [f"reported {fault}" for fault in faults(reported, like(wanted))]
    if large.stop_reason_ not in workload.endings:
        wrong.append(f"training ended by {large.stop_reason_}")
    figures = reached | {"n_entries": int(x.nnz), "n_passes": large.n_passes_}
    return Result(job.library, workload.name, HEDGEROW.version, runs[0], None, figures, runs, wrong)
