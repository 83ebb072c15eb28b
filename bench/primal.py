"""Recomputes the objective of a linear classifier from its weights, in double."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from .synthetic import N_CORES
from .workload import Workload

_BLOCK_ROWS = 8192

_LOSSES: dict[str, Callable[[Any], Any]] = {
    "hinge": lambda margins: np.maximum(1 - margins, 0),
    "squared_hinge": lambda margins: np.maximum(1 - margins, 0) ** 2,
    "logistic": lambda margins: np.logaddexp(0, -margins),
}


class Problem(NamedTuple):
    """Lower penalty(w) + C sum(loss), for each class against the rest, without an intercept."""

    C: float
    loss: str
    penalty: str


def problem_of(workload: Workload) -> Problem:
    given = workload.parameters
    loss = "logistic" if workload.estimator == "LogisticRegression" else given["loss"]
    return Problem(given["C"], loss, given["penalty"])


def objective(problem: Problem, model: Any, x: Any, y: Any) -> float:
    """Summed over classes."""
    C, loss, penalty = problem
    weights = np.ascontiguousarray(model.coef_.T, np.float64)
    positive = model.classes_[-weights.shape[1] :]  # Of two classes, the second.

    def block_loss(first: int) -> float:
        rows = slice(first, first + _BLOCK_ROWS)
        scores = x[rows] @ weights
        return float(_LOSSES[loss](np.where(y[rows, None] == positive, scores, -scores)).sum())

    with ThreadPoolExecutor(N_CORES) as pool:
        total = sum(pool.map(block_loss, range(0, len(y), _BLOCK_ROWS)))
    return float(C * total + (np.abs(weights) if penalty == "l1" else weights**2 / 2).sum())
