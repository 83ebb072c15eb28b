"""Times exact SHAP values, beside XGBoost's on the same trees: python3 -m bench.shap."""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.datasets import make_friedman1

import hedgerow

from . import xgboost_model

N_COLUMNS = 20
TOLERANCE = 1e-3
"""XGBoost adds in float32. The target's spread is 5."""

MODELS: dict[str, Callable[..., Any]] = {
    "boost": hedgerow.BoostRegressor,
    "forest, depth 12": partial(hedgerow.RandomForestRegressor, 20, max_depth=12, random_state=0),
    "forest, full depth": partial(hedgerow.RandomForestRegressor, 20, random_state=0),
}


def _timed(call: Callable[[Any], Any], X: Any, repeats: int) -> tuple[float, Any]:
    call(X[:1])  # Starts the threads or the GPU.
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        values = call(X)
        seconds.append(time.perf_counter() - start)
    return median(seconds), values


def _arrays(model: Any) -> xgboost_model.Arrays:
    """A forest is a boosted model of one round, with a member for each tree."""
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        model.save(path := Path(folder) / "model.hr")
        arrays = xgboost_model.read(path)
    n_trees = np.array(len(arrays["learner/roots"]))
    return {"learner/base": np.zeros(1), "learner/n_members": n_trees} | arrays


def _xgboost(arrays: xgboost_model.Arrays, device: str, threads: int) -> Callable[[Any], Any]:
    xgboost = import_module("xgboost")
    file = bytearray(xgboost_model.encode(xgboost_model.convert(arrays)))
    booster = xgboost.Booster(model_file=file)
    booster.set_param({"device": device, "nthread": threads})
    return lambda X: booster.predict(xgboost.DMatrix(X), pred_contribs=True)


def race(name: str, n_train: int, n_rows: int, device: str, threads: int, repeats: int) -> bool:
    """Prints a row, and says whether the values add up and, if it is installed, are XGBoost's."""
    X, y = make_friedman1(n_train + n_rows, N_COLUMNS, noise=1.0, random_state=0)
    X, new = np.split(X.astype(np.float32), [n_train])
    model = MODELS[name](device=device, n_jobs=threads).fit(X, y[:n_train])
    seconds, values = _timed(model.shap_values, new, repeats)
    error = np.abs(values.sum(axis=1) - model.predict(new)).max()
    arrays, peer, apart = _arrays(model), "not installed | | ", 0.0
    if find_spec("xgboost"):
        peer_seconds, theirs = _timed(_xgboost(arrays, device, threads), new, repeats)
        apart = np.abs(values - theirs).max()
        peer = f"{peer_seconds:.3g} | {peer_seconds / seconds:.1f} | {apart:.0e}"
    n_trees, n_splits = xgboost_model.sizes(arrays).values()
    print(f"| {name} | {n_trees:,} | {n_splits:,} | {seconds:.3g} | {error:.0e} | {peer} |")
    return bool(error < 1e-9 and apart < TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.shap", description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu or cuda (default: cpu)")
    parser.add_argument("--threads", type=int, default=-1, help="of both (default: all)")
    parser.add_argument("--train", type=int, default=20_000, help="rows (default: 20000)")
    parser.add_argument("--rows", type=int, default=64, help="to explain (default: 64)")
    parser.add_argument("--repeats", type=int, default=3, help="runs to a median (default: 3)")
    a = parser.parse_args()
    print("| Model | Trees | Splits | Seconds | Error of the sum | XGBoost | Ratio | Difference |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    right = [race(name, a.train, a.rows, a.device, a.threads, a.repeats) for name in MODELS]
    return int(not all(right))


if __name__ == "__main__":
    sys.exit(main())
