"""Recomputes a kernel SVM's optimality gap in double, from nothing but its public attributes.

C-SVC and epsilon-SVR both minimise b'Kb / 2 - t'b + epsilon |b|_1 over coefficients b that sum to
0, each within its bounds. The gap is the largest slope of a coefficient that can fall, less the
smallest of one that can rise. Minus the intercept counts as both, which checks it too.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .synthetic import N_CORES

N_PAIRS = 4
N_ROWS = 1024  # Over all the pairs. Each row is set against every support vector of its pair.
_BLOCK = 4096

Reals = NDArray[np.float64]


def _dense_rbf_sums(gamma: float, rows: Any, vectors: Any, coef: Reals) -> Reals:
    rows, sums = rows.astype(np.float64), np.zeros(len(rows))
    for first in range(0, len(coef), _BLOCK):
        block = vectors[first : first + _BLOCK].astype(np.float64)
        distances = (rows**2).sum(1)[:, None] + (block**2).sum(1) - 2 * rows @ block.T
        sums += np.exp(-gamma * distances) @ coef[first : first + _BLOCK]
    return sums


def _sparse_sums(kernel: str, gamma: float, rows: Any, vectors: Any, coef: Reals) -> Reals:
    """Both distances are |x| + |z|, less a term for each column that x and z share."""
    power = {"rbf": 2, "exp-chi2": 1}[kernel]
    rows, vectors = sparse.csr_array(rows, dtype=np.float64), sparse.csc_array(vectors, dtype=float)
    sizes = vectors.power(power).sum(axis=1)

    def row_sum(i: int) -> float:
        span = slice(*rows.indptr[i : i + 2])
        values, shared = rows.data[span], vectors[:, rows.indices[span]]
        x, z = np.repeat(values, np.diff(shared.indptr)), shared.data
        shared.data = 2 * x * z if kernel == "rbf" else 4 * x * z / (x + z)
        distances = (values**power).sum() + sizes - shared @ np.ones(len(values))
        return float((np.exp(-gamma * distances) * coef).sum())

    with ThreadPoolExecutor(N_CORES) as pool:
        return np.array(list(pool.map(row_sum, range(rows.shape[0]))))


def _gap(
    model: Any, x: Any, rows: Any, targets: Any, coef: Reals, intercept: float, n: int
) -> float:
    """Of the problem on `rows`, at n of them: half with free coefficients, if so many are."""
    C, epsilon = model.C, getattr(model, "epsilon", None)
    low, high = np.full(len(rows), -C), np.full(len(rows), C)
    if epsilon is None:
        low, high, epsilon = low * (targets < 0), high * (targets > 0), 0.0
    if not (np.all((low <= coef) & (coef <= high)) and abs(coef.sum()) <= 1e-9 * abs(coef).sum()):
        return np.inf

    order = np.random.default_rng(0).permutation(len(rows))
    free = order[(coef[order] != 0) & (abs(coef[order]) < C)][: n // 2]
    sample = np.concatenate([free, order[~np.isin(order, free)]])[:n]
    arguments = (model.gamma_, x[rows[sample]], x[rows[coef != 0]], coef[coef != 0])
    if model.kernel == "rbf" and not sparse.issparse(x):
        sums = _dense_rbf_sums(*arguments)
    else:
        sums = _sparse_sums(model.kernel, *arguments)

    slopes, b = sums - targets[sample], coef[sample]
    falling = (slopes + np.where(b > 0, epsilon, -epsilon))[b > low[sample]]
    rising = (slopes + np.where(b < 0, -epsilon, epsilon))[b < high[sample]]
    return float(falling.max(initial=-intercept) - rising.min(initial=-intercept))


def recomputed_gap(model: Any, x: Any, y: NDArray[Any]) -> float:
    """The largest gap over a seeded sample of pairs and rows; infinite if `model` is infeasible."""
    table = model.dual_coef_.toarray() if sparse.issparse(model.dual_coef_) else model.dual_coef_

    def spread(row: int) -> Reals:
        coef = np.zeros(len(y))
        coef[model.support_] = table[row]
        return coef

    if not hasattr(model, "classes_"):
        return _gap(model, x, np.arange(len(y)), y, spread(0), model.intercept_[0], N_ROWS)

    pairs = list(combinations(range(len(model.classes_)), 2))
    chosen, gaps = np.random.default_rng(0).permutation(len(pairs))[:N_PAIRS], []
    for pair in chosen:
        i, j = pairs[pair]
        rows = np.flatnonzero(np.isin(y, model.classes_[[i, j]]))
        earlier = y[rows] == model.classes_[i]
        coef = np.where(earlier, spread(j - 1)[rows], spread(i)[rows])
        signs = np.where(earlier == (len(pairs) > 1), 1.0, -1.0)  # Two classes have them negated.
        intercept = model.intercept_[pair]
        gaps.append(_gap(model, x, rows, signs, coef, intercept, N_ROWS // len(chosen)))
    return float(np.max(gaps))
