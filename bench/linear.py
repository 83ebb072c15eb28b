"""The workloads of linear models, the answers that count as right, and the times to beat."""

from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from . import bandwidth, datasets, floors, huge, liblinear, primal
from .datasets import Dataset
from .libraries import CUML, HEDGEROW, LIBLINEAR
from .measure import Job, Result, time_runs
from .workload import Figures, Race, Workload, like

LAYOUTS = ("csr", "ellpack-r", "ertilp", "sertilp")
SOLVERS: dict[str, dict[str, Any]] = {
    "newton": {"solver": "newton"},
    "bb": {"solver": "bb", "tol": 0.01},  # The largest projected gradient, and KMLib's default.
    "accelerated": {"solver": "accelerated"},
}
LONG_FIT = 2
"""Seconds after which a fit that has no target is not repeated."""


def _report(model: Any, data: Dataset) -> Figures:
    figures = {"gap": float(np.max(model.gap_)), "n_passes": model.n_passes_}
    return figures | floors.linear(model, data)


def _objective(problem: primal.Problem, model: Any, data: Dataset) -> Figures:
    return {"objective": primal.objective(problem, model, data.train_x, data.train_y)}


def _measure_cuml(workload: Workload, job: Job) -> Result:
    """As a peer with one solver, which is judged like LIBLINEAR's."""
    data = datasets.load(workload.dataset, job.cache)
    runs, model = time_runs(
        lambda: CUML.make(workload, job.device).fit(*data[:2]), job.repeats, job.budget
    )
    figures = _objective(primal.problem_of(workload), model, data)
    solver = {"fit": median(runs), "fit_runs": runs, "figures": figures}
    return Result(job.library, workload.name, CUML.version, solvers=[solver])


def _linear(
    name: str,
    dataset: str,
    C: float,
    objective: float | None = None,
    loss: str = "squared_hinge",
    penalty: str = "l2",
    **more: Any,
) -> Workload:
    """`objective` is the least, summed over classes. Without it, LIBLINEAR's in the same run."""
    parameters = {"C": C, "penalty": penalty, "fit_intercept": False, "multi_class": "ovr"}
    # cuML takes no sparse rows, and its logistic loss is not one against the rest.
    for_cuml = dataset in ("fashion", "covtype-bin") and loss != "logistic"
    return Workload(
        f"linear-{name}",
        dataset,
        "LogisticRegression" if loss == "logistic" else "LinearSVC",
        parameters if loss == "logistic" else parameters | {"loss": loss},
        like({"objective": objective}) if objective else {},
        (partial(_objective, primal.Problem(C, loss, penalty)), _report),
        peers=(LIBLINEAR.name, CUML.name) if for_cuml else (LIBLINEAR.name,),
        procedures={LIBLINEAR.name: liblinear.measure, CUML.name: _measure_cuml},
        loose_peers=True,
        **more,
    )


def _alone(workload: Workload, variant: str, **settings: Any) -> Workload:
    return replace(
        workload,
        name=f"{workload.name}/{variant}",
        settings=settings,
        fit_must=None,
        peers=False,
        budget=LONG_FIT,
        long=True,
    )


def _layouts(workload: Workload) -> list[Workload]:
    """Without a reference, the others must give the answer of the first."""
    first, *others = (_alone(workload, layout, layout=layout) for layout in LAYOUTS)
    return [first, *(w if w.right else replace(w, same_as=first.name) for w in others)]


def _huber(dataset: str, **more: Any) -> Workload:
    more |= {"peers": False, "fit_once": True, "long": True}
    return Workload(f"huber-{dataset}", dataset, "HuberSVC", {}, {}, (_report,), **more)


_SECTOR = _linear("sector", "sector-csr", 1, 7915.75, fit_must=0.3)
_A9A = _linear("a9a", "a9a-csr", 0.01, 138.911)  # At C = 1, bb needs over 20,000 steps.
_TEXT = _linear("text-100k", "text-100k", 1)
_FILES = [
    _linear("fashion", "fashion", 0.01, 657.502, fit_must=0.25),
    _linear("covtype-bin", "covtype-bin", 1, 323275.9, fit_must=0.06),
    _SECTOR,
]
_LARGE = _linear("text-2M", "text-2M", 1, long=True)
_LOSSES = [
    _linear("logistic", "fashion", 0.01, loss="logistic", long=True, settings={"tol": 1e-6}),
    _linear("hinge", "fashion", 0.01, loss="hinge", long=True),
    _linear("l1", "fashion", 0.01, penalty="l1", long=True),
    replace(
        _SECTOR,
        name="linear-bb",
        settings=SOLVERS["bb"],
        fit_must=None,
        long=True,
    ),
]
_PASS = Workload(
    "linear-pass",
    "embed-2",
    "LinearSVC",
    # So large a C keeps the solver from converging within the longer fit.
    {"C": 1000, "fit_intercept": False, "tol": 1e-12},
    {},
    settings={"solver": "accelerated", "precision": "float"},
    share_musts={"pass_share": 0.6, "gradient_share": 0.6},
    peers=False,
    procedures={HEDGEROW.name: bandwidth.measure},
)
_HUGE = replace(
    _TEXT,
    name="linear-huge",
    peers=False,
    procedures={HEDGEROW.name: partial(huge.measure, 2**31)},
    needs_gpu=True,
    only_by_name=True,
)

TABLES = {
    "linear": [*_FILES, _LARGE],
    "linear-losses": _LOSSES,
    "huber": [_huber("fashion", fit_must=30), _huber("letter")],
    "linear-layouts": [*_layouts(_SECTOR), *_layouts(_TEXT)],
    "linear-solvers": [
        _alone(w, name, **SOLVERS[name]) for w in (_A9A, _SECTOR) for name in SOLVERS
    ],
    _PASS.name: [_PASS],
    _HUGE.name: [_HUGE],
}

RACES = [
    Race("linear", LIBLINEAR.name, tuple(w.name for w in _FILES), "fit", 3),
    Race(_LARGE.name, LIBLINEAR.name, (_LARGE.name,), "fit", 20, "cuda"),
    *(Race(w.name, LIBLINEAR.name, (w.name,), "fit", 5, "cuda", margin=0) for w in _LOSSES),
]
