"""The workloads of gradient boosting, the answers that count as right, and the times to beat."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from . import boosters, floors
from .aside import ASIDE
from .datasets import Dataset
from .workload import Bounds, Figures, Race, Recipe, Workload

N_SEEDS = 3
BUDGETS = (0.5, 1, 2)
COVERAGE = 0.9
# XGBoost keeps leaves in float, and adds thousands of them in float.
SAME_PREDICTIONS = Bounds(0, 1e-3)
_REGRESSIONS = {"california", "abalone", "friedman-1M", "friedman-5M", "step-5k"} | {
    name for name, table in ASIDE.items() if not table.classes
}


def _report(model: Any, data: Dataset) -> Figures:
    return {
        "n_rounds": int(model.n_iter_),
        "stop_reason": model.stop_reason_,
        "fingerprint": int(model.fingerprint_, 16),
    } | floors.boost(model, data)


def _coverage(model: Any, data: Dataset) -> Figures:
    low, high = model.predict_interval(data.test_x, coverage=COVERAGE).T
    return {"coverage": float(np.mean((low <= data.test_y) & (data.test_y <= high)))}


def _boost(name: str, dataset: str, **more: Any) -> Workload:
    """A fit that meets the limit on rounds is judged by its loss, like any other."""
    estimator = "BoostRegressor" if dataset in _REGRESSIONS else "BoostClassifier"
    defaults: dict[str, Any] = {"parameters": {}, "right": {}, "inspectors": (_report,)}
    return Workload(name, dataset, estimator, endings=("converged", "max_iter"), **defaults | more)


def _timed(
    dataset: str, loss: float, seconds: float | None, long: bool = False, **recipes: Recipe
) -> Workload:
    more = {"loss_must": loss, "fit_must": seconds, "long": long, "recipes": recipes}
    return _boost(f"boost-{dataset.removesuffix('-5M')}", dataset, **more)


def _xgboost(n_rounds: int, depth: int) -> Recipe:
    return partial(boosters.xgboost, n_rounds, depth)


def _predicting(dataset: str, long: bool = True) -> Workload:
    """Without calibration, which XGBoost would not apply."""
    return _boost(
        f"predict-{dataset.removesuffix('-1M')}",
        dataset,
        parameters={} if dataset in _REGRESSIONS else {"calibrate": False},
        right={"difference": SAME_PREDICTIONS},
        recipes={"xgboost": boosters.xgboost_copy},
        fit_once=True,
        copied=True,
        long=long,
    )


def _scored(name: str, dataset: str, **more: Any) -> Workload:
    return _boost(name, dataset, fit_once=True, budget=0, long=True, **more)


def _budgets(dataset: str) -> Iterator[Workload]:
    names = tuple(f"budget-{dataset.removesuffix('-5k')}/{budget}" for budget in BUDGETS)
    for n_lower, (name, budget) in enumerate(zip(names, BUDGETS, strict=True)):
        more = {"n_seeds": N_SEEDS, "no_worse_than": names[:n_lower]}
        yield _scored(name, dataset, parameters={"budget": budget}, **more)


_TABULAR = [
    _timed(name, loss, None, perpetual=boosters.perpetual, xgboost=_xgboost(300, 6))
    for name, loss in (("california", 44_000), ("adult", 0.279))
]
_COVTYPE_BIN = _timed(
    "covtype-bin",
    0.064,
    4,
    long=True,
    perpetual=boosters.perpetual,
    xgboost=_xgboost(1000, 12),
    lightgbm=boosters.chasing_lightgbm,
)
_PREDICTING = [
    _predicting("covtype-bin"),
    _predicting("covtype"),
    _predicting("letter", long=False),
    _predicting("friedman-1M"),
]
_LADDERS = ("adult", "california", "abalone", "ijcnn1", "letter", "covtype-bin", "step-5k")
_ASIDE_PEERS = {"catboost": boosters.catboost, "lightgbm": boosters.tuned_lightgbm}

TABLES = {
    "boost": [
        *_TABULAR,
        _COVTYPE_BIN,
        _timed("covtype", 0.10, 10, long=True, xgboost=_xgboost(300, 8)),
        _timed("letter", 0.13, 1.5, xgboost=_xgboost(300, 8)),
        _timed("friedman-5M", 1.025, 3, long=True, xgboost=_xgboost(300, 8)),
    ],
    "boost-predict": _PREDICTING,
    "budgets": [
        *(workload for dataset in _LADDERS for workload in _budgets(dataset)),
        _scored(
            "intervals",
            "california",
            right={"coverage": Bounds(0.88, 0.92)},
            inspectors=(_report, _coverage),
        ),
    ],
    "aside": [_scored(f"aside-{name}", name, recipes=_ASIDE_PEERS) for name in ASIDE],
}

RACES = [
    Race(_COVTYPE_BIN.name, "perpetual", (_COVTYPE_BIN.name,), "fit", 15, "cuda", margin=0),
    Race(
        "boost",
        "perpetual",
        tuple(w.name for w in (*_TABULAR, _COVTYPE_BIN)),
        "fit",
        4,
        margin=0.01,
    ),
    Race(_COVTYPE_BIN.name, "lightgbm", (_COVTYPE_BIN.name,), "fit", 0.7),
    *(
        Race("boost-predict", "xgboost", tuple(w.name for w in _PREDICTING), "predict", 1.5, device)
        for device in ("cpu", "cuda")
    ),
]
