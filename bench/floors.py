"""The least time that a fit's own method could take, by the work that its model proves was done.

A floor is the longest of four times, as if they overlapped fully: for the copy to the GPU, and for
what bandwidth, arithmetic and latency allow. bench/README.md says where the ceilings come from.
"""

import math
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .datasets import Dataset
from .workload import Figures


class Work(NamedTuple):
    sent: float = 0
    """Bytes that go to a GPU."""
    streamed: float = 0
    """Bytes read from memory."""
    products: float = 0
    """Multiply-adds."""
    specials: float = 0
    """Exponentials and reciprocals."""
    visits: float = 0
    """Loads from an address that depends on the data."""
    steps: float = 0
    """Steps of an SVM's solver, of which each needs the last."""
    launches: float = 0
    """Kernels, likewise."""


# So much of each kind a second.
H100 = Work(55e9, 3120e9, 385e12, 3.7e12, 7.4e12, 1 / 0.09e-6, 1 / 0.55e-6)
TWO_CORES = Work(math.inf, 38e9, 63e9, 6.3e9, 6e9, math.inf, math.inf)
CACHE_BYTES = 32 << 20
"""Data up to this size need not come from memory twice."""


def floor(work: Work, device: str, name: str = "floor") -> Figures:
    rates = TWO_CORES if device == "cpu" else H100
    each = Work(*(amount / rate for amount, rate in zip(work, rates, strict=True)))
    seconds = {
        "copy": each.sent,
        "bandwidth": each.streamed,
        "arithmetic": max(each.products, each.specials, each.visits),
        "latency": each.steps + each.launches,
    }
    bound = max(seconds, key=seconds.__getitem__)
    return {name: seconds[bound], f"{name}_bound": bound}


def _bytes(x: Any) -> float:
    return float(8 * x.nnz if sparse.issparse(x) else 4 * x.size)


def _shared_columns(x: Any) -> float:
    """The mean number of columns in which neither of two rows is zero."""
    sample = x[:: max(1, x.shape[0] // 4096)]
    shares = np.asarray((sample != 0).sum(axis=0)) / sample.shape[0]
    return float(np.square(shares).sum())


def kernel_values(model: Any, y: Any) -> float:
    """The pairs of a support vector and another row of a problem that it supports."""
    if not hasattr(model, "classes_"):
        n_vectors = len(model.support_)
        return n_vectors * (len(y) - (n_vectors + 1) / 2)
    sizes, counts = np.unique(y, return_counts=True)[1], model.n_support_
    used = np.split(sparse.csr_matrix(model.dual_coef_).toarray() != 0, counts.cumsum()[:-1], 1)
    total = float(counts @ (sizes - (counts + 1) / 2))
    for a, b in combinations(range(len(sizes)), 2):
        of_a, of_b = int(used[a][b - 1].sum()), int(used[b][a].sum())
        total += of_a * sizes[b] + of_b * sizes[a] - of_a * of_b
    return total


def _kernel_work(model: Any, x: Any, n_values: float) -> Work:
    n_terms = n_values * _shared_columns(x)
    n_reciprocals = n_terms if model.kernel == "exp-chi2" else 0
    return Work(sent=_bytes(x), products=n_terms, specials=n_values + n_reciprocals)


def svm(model: Any, data: Dataset) -> Figures:
    fit = _kernel_work(model, data.train_x, kernel_values(model, data.train_y))
    predict = _kernel_work(model, data.test_x, data.test_x.shape[0] * len(model.support_))
    return floor(fit._replace(steps=float(np.max(model.n_iter_))), model.device_) | floor(
        predict, model.device_, "predict_floor"
    )


def linear(model: Any, data: Dataset) -> Figures:
    """A pass reads the rows once, and multiplies them by one vector at least."""
    x, n_passes = data.train_x, model.n_passes_
    if model.device_ == "cpu" and len(model.coef_) == 1:  # It may keep the Hessian as a matrix.
        n_passes = int(np.max(model.n_iter_))
    n_entries = x.nnz if sparse.issparse(x) else np.count_nonzero(x)
    work = Work(
        sent=_bytes(x),
        streamed=_bytes(x) * (n_passes if _bytes(x) > CACHE_BYTES else 1),
        products=n_passes * n_entries,
        launches=2 * n_passes,
    )
    return floor(work, model.device_)


def depths(model: Any) -> Any:
    """For each tree, the mean depth at which its training rows end."""
    covers = model._model.array("learner/covers")
    first_splits = model._model.array("learner/starts")[:-1, 0]
    roots = 2 * first_splits + np.arange(len(first_splits))
    return np.add.reduceat(covers, roots, dtype=np.float64) / covers[roots] - 1


def _walks(model: Any, x: Any, n_levels: float) -> Figures:
    return floor(Work(sent=_bytes(x), visits=len(x) * n_levels), model.device_, "predict_floor")


def forest(model: Any, data: Dataset) -> Figures:
    """A drawn row visits `max_features` columns at each node, and then moves to a child."""
    n_levels, x = float(depths(model).sum()), data.train_x
    n_columns = int(model._model.array("report/max_features"))
    n_moves = (1 - 1 / math.e) * len(x) * n_levels
    work = Work(sent=_bytes(x), streamed=_bytes(x), visits=n_moves * (n_columns + 1))
    return floor(work, model.device_) | _walks(model, data.test_x, n_levels)


def boost(model: Any, data: Dataset) -> Figures:
    """Each row walks down each tree, but a CPU predicts by masks and need only fetch the leaf.
    A round takes three kernels a level, and four more."""
    x, each = data.train_x, depths(model)
    n_launches = model.n_iter_ * (3 * each.mean() + 4)
    work = Work(sent=_bytes(x), visits=len(x) * each.sum(), launches=n_launches)
    n_levels = len(each) if model.device_ == "cpu" else each.sum()
    return floor(work, model.device_) | _walks(model, data.test_x, n_levels)
