"""Seeded problems for the tests of boosting, and ways to look at a fitted model."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1

from tests.support.environment import real_data


def friedman(n_rows, seed=0, noise=1.0, n_cols=6):
    return make_friedman1(n_rows, n_features=n_cols, noise=noise, random_state=seed)


def step(n_rows, seed=0, noise=0.1):
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 5))
    return X, (X[:, 0] > 0.5) + noise * rng.normal(size=n_rows)


def odds(n_rows, n_classes, seed=0):
    """Rows, labels that are drawn from a softmax of them, and its probabilities."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (n_rows, n_classes + 1))
    shares = np.exp(2 * X[:, :n_classes])
    shares /= shares.sum(axis=1, keepdims=True)
    return X, (shares.cumsum(axis=1) < rng.random((n_rows, 1))).sum(axis=1), shares


def queries(n_queries, seed=0, size=12):
    """Rows, grades from 0 to 3 that columns 0 and 1 decide within a query, and the queries."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_queries * size, 4))
    merit = (2 * X[:, 0] + X[:, 1] + 0.1 * rng.normal(size=len(X))).reshape(n_queries, size)
    grades = merit.argsort(axis=1).argsort(axis=1) * 4 // size
    return X, grades.ravel().astype(float), np.repeat(np.arange(n_queries), size)


def california(part):
    frame = pd.read_csv(real_data(f"california.{part}.csv.xz"))
    return frame, frame.pop("median_house_value").to_numpy()


def mse(predicted, truth):
    return np.mean((predicted - truth) ** 2)


def curves(predict, rows, column, grid):
    """For each row, its answers as one column goes through `grid`."""
    probes = np.repeat(rows, len(grid), axis=0)
    probes[:, column] = np.tile(grid, len(rows))
    return predict(probes).reshape(len(rows), len(grid))


def squared_loss(y, score):
    return (score - y) ** 2 / 2, score - y, 1.0
