"""Generates data sets on all cores. They do not depend on the number of cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from scipy import sparse

N_CORES = len(os.sched_getaffinity(0))
_BLOCK_ROWS = 4096

Arrays = tuple[Any, Any, Any, Any]
"""The training rows and their targets, then the test rows and theirs."""


def _by_blocks(n_rows: int, make: Callable[[Generator, slice], Any]) -> list[Any]:
    def block(first: int) -> Any:
        return make(default_rng([1, 1 + first]), slice(first, min(first + _BLOCK_ROWS, n_rows)))

    with ThreadPoolExecutor(N_CORES) as pool:
        return list(pool.map(block, range(0, n_rows, _BLOCK_ROWS)))


def friedman(n_rows: int, n_test_rows: int = 200_000) -> Arrays:
    def draw(seed: int, n: int) -> tuple[Any, Any]:
        rng = default_rng(seed)
        x = rng.random((n, 28), np.float32)
        a, b, c, d, e = x[:, :5].T.astype(np.float64)
        y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
        return x, y + rng.standard_normal(n)

    return *draw(0, n_rows), *draw(1, n_test_rows)


def step(n_rows: int, n_test_rows: int = 50_000) -> Arrays:
    """A unit step in the first of five columns, under noise of 0.1."""
    rng = default_rng(0)
    x = rng.random((n_rows + n_test_rows, 5), np.float32)
    y = (x[:, 0] > 0.5) + 0.1 * rng.standard_normal(len(x))
    return x[:n_rows], y[:n_rows], x[n_rows:], y[n_rows:]


def embed(n_classes: int, n_rows: int = 300_000) -> Arrays:
    rng = default_rng(0)
    centres = 0.1 * rng.standard_normal((n_classes, 768), np.float32)
    y = np.concatenate([rng.permutation(n) % n_classes for n in (n_rows, n_rows // 30)])
    x = np.empty((len(y), 768), np.float32)

    def fill(rng: Generator, rows: slice) -> None:
        block = rng.standard_normal(dtype=np.float32, out=x[rows])
        block += centres[y[rows]]
        block /= np.linalg.norm(block, axis=1, keepdims=True)

    _by_blocks(len(y), fill)
    return x[:n_rows], y[:n_rows], x[n_rows:], y[n_rows:]


def text(n_rows: int) -> Arrays:
    n_cols, n_words = 1_000_000, 123  # About 100 of so many words are distinct.
    rng = default_rng(0)
    columns = rng.permutation(n_cols).astype(np.int32)
    shares = np.cumsum(1 / np.arange(1, n_cols + 1))
    shares /= shares[-1]

    def draw(rng: Generator, rows: slice) -> Any:
        n = rows.stop - rows.start
        starts = np.cumsum([0, *rng.poisson(n_words, n)], dtype=np.int32)
        words = columns[shares.searchsorted(rng.random(starts[-1]))]
        block = sparse.csr_matrix((np.ones(len(words), np.float32), words, starts), (n, n_cols))
        block.sum_duplicates()
        block.data = 1 - rng.random(block.nnz, np.float32)
        norms = np.sqrt(np.add.reduceat(block.data**2, block.indptr[:-1]))
        block.data /= np.repeat(norms, np.diff(block.indptr))
        return block

    x = sparse.vstack(_by_blocks(n_rows + min(n_rows, 100_000), draw), "csr")
    scores = x @ rng.standard_normal(n_cols, np.float32) + 0.25 * rng.standard_normal(x.shape[0])
    y = np.where(scores > np.median(scores), 1, -1)
    return x[:n_rows], y[:n_rows], x[n_rows:], y[n_rows:]
