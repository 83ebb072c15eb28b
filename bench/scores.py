"""Scores predictions against the truth."""

from typing import Any

import numpy as np

from .workload import Figures


def comparable(predicted: Any) -> Any:
    """Of two classes' probabilities some libraries give both, and some only the second's."""
    return predicted[:, 1] if predicted.shape[1:] == (2,) else predicted


def of_values(predicted: Any, truth: Any) -> Figures:
    return {"rmse": float(np.sqrt(np.mean((predicted - truth) ** 2)))}


def of_labels(predicted: Any, truth: Any) -> Figures:
    return {"accuracy": float(np.mean(predicted == truth))}


def of_probabilities(shares: Any, classes: Any, truth: Any) -> Figures:
    """As in scikit-learn's log loss, no probability counts as less than its type's epsilon."""
    if shares.ndim == 1:
        shares = np.column_stack([1 - shares, shares])
    of_truth = np.sum(shares, axis=1, where=truth[:, None] == classes, dtype=np.float64)
    log_loss = -np.mean(np.log(np.maximum(of_truth, np.finfo(shares.dtype).eps)))
    return of_labels(classes[shares.argmax(axis=1)], truth) | {"log_loss": float(log_loss)}


def difference(predicted: Any, reference: Any) -> Figures:
    """The largest of any row's, as a share of the largest prediction."""
    apart = np.abs(comparable(predicted) - comparable(reference))
    return {"difference": float(apart.max() / np.abs(reference).max())}
