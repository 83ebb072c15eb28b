"""The workloads of random forests, the answers that count as right, and the times to beat."""

from dataclasses import replace
from typing import Any

from . import floors
from .datasets import Dataset
from .workload import Bounds, Figures, Mix, Race, Workload

N_SEEDS = 3
MARGIN = 0.003
"""How far accuracy may be below scikit-learn's; twice that on 5,000 test rows or fewer."""
RMSE_MARGIN = 0.01
TOGETHER = "cpu,cuda:0"
LONG_FIT = 5
"""Seconds after which a fit on the CPU, which the GPU's is set against, is not repeated."""


def _report(model: Any, _: Dataset) -> Figures:
    figures = {"fingerprint": int(model.fingerprint_, 16)}
    counts = [count for _, count in model.trees_per_worker_]
    return figures | ({"trees_per_worker": counts} if len(counts) > 1 else {})


def _forest(
    name: str, dataset: str, n_trees: int = 100, estimator: str = "Classifier", **more: Any
) -> Workload:
    parameters = {"n_estimators": n_trees, "random_state": 0, **more.pop("parameters", {})}
    right, more = more.pop("right", {}), {"n_seeds": N_SEEDS, **more}
    inspectors = (_report, floors.forest)
    return Workload(
        name, dataset, f"RandomForest{estimator}", parameters, right, inspectors, **more
    )


def _timed(dataset: str, least_accuracy: float, fit_must: float, **more: Any) -> Workload:
    right = {"accuracy": Bounds(least_accuracy, 1)}
    return _forest(f"forest-{dataset}", dataset, right=right, fit_must=fit_must, **more)


def _on(device: str, alone: Workload) -> Workload:
    """`alone` on other devices, which must grow the very same trees."""
    return replace(
        alone,
        name=f"{alone.name}/{device}",
        right={},
        settings={"device": device},
        fit_must=None,
        predict_must=None,
        same_as=alone.name,
        peers=False,
        long=True,
        needs_gpu=True,
        n_seeds=1,
        margin=None,
        scalable=False,
        budget=LONG_FIT if device == "cpu" else alone.budget,
    )


def _level(dataset: str, n_trees: int, margin: float, estimator: str = "Classifier") -> Workload:
    name = f"level-{dataset.removesuffix('-csr')}"
    more = {"margin": margin, "peers": ("sklearn",), "n_peer_seeds": N_SEEDS, "long": True}
    return _forest(name, dataset, n_trees, estimator, budget=0, **more)


def _skipping(level: Workload) -> Workload:
    """oneDAL hands sparse rows and missing values on to scikit-learn, so it runs without those."""
    return replace(
        level,
        name=f"{level.name}/skip",
        settings={"skip_constant": True},
        margin=None,
        peers=False if level.dataset in ("sector-csr", "adult") else ("onedal",),
    )


_COVTYPE = _timed("covtype", 0.9549 - MARGIN, 0.8, predict_must=0.025)
_CLASSES = [
    _COVTYPE,
    _timed("fashion", 0.8772 - MARGIN, 0.6),
    _timed("letter", 0.9628 - 2 * MARGIN, 0.08),
]
_FRIEDMAN = _forest(
    "forest-friedman",
    "friedman-1M",
    estimator="Regressor",
    parameters={"max_features": 1 / 3, "min_samples_leaf": 5},
    margin=RMSE_MARGIN,
    long=True,
    scalable=True,
)
_TIMED = [*_CLASSES, _FRIEDMAN]
_MANY = _forest(
    "forest-2000",
    "covtype",
    2000,
    right=_COVTYPE.right,
    n_seeds=1,
    peers=False,
    long=True,
    needs_gpu=True,
    budget=4 * LONG_FIT,
)

_LEVEL = [
    *(_level(name, 100, MARGIN) for name in ("covtype", "fashion")),
    *(_level(name, 30, MARGIN) for name in ("a9a", "ijcnn1", "w8a", "cod-rna", "connect-4")),
    _level("shuttle", 30, MARGIN),
    _level("adult", 30, MARGIN),
    _level("sector-csr", 30, 2 * MARGIN),
    _level("letter", 100, 2 * MARGIN),
    _level("thundersvm-test", 100, 1 / 75),  # One test row.
    _level("abalone", 100, RMSE_MARGIN, "Regressor"),
    _level("california", 30, RMSE_MARGIN, "Regressor"),
]

TABLES = {
    "forest-alone": _TIMED,
    "forest-mix": [_on(device, workload) for workload in _TIMED for device in ("cpu", TOGETHER)],
    "forest-queue": [_MANY, _on("cpu", _MANY), _on(TOGETHER, _MANY)],
    "level": _LEVEL,
    # A regressor draws every column, so there the option changes nothing.
    "skip-constant": [_skipping(w) for w in _LEVEL if w.estimator.endswith("Classifier")],
}

GROUPS = {"forest": ("forest-alone", "forest-mix", "forest-queue")}

RACES = [
    Race("forest", "sklearn", tuple(w.name for w in _CLASSES), "fit", 3),
    Race("forest", "sklearn", tuple(w.name for w in _CLASSES), "predict", 2),
    Race(_FRIEDMAN.name, "sklearn", (_FRIEDMAN.name,), "fit", 15, "cuda"),
]

MIXES = [
    Mix(f"{w.name}/{TOGETHER}", (w.name, f"{w.name}/cpu"), summed, must)
    for workloads, summed, must in ((_TIMED, False, 1 / 1.05), ([_MANY], True, 0.9))
    for w in workloads
]
