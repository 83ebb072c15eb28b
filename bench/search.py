"""The workloads of a grid search, whose scores must be those of separate fits."""

import time
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, ParameterGrid, StratifiedKFold

from . import datasets, floors
from .libraries import HEDGEROW, SKLEARN
from .measure import WARM_UP_ROWS, Job, Result, time_runs
from .svm import TOL
from .workload import Bounds, Figures, Race, Workload

N_FOLDS = 5

Grid = dict[str, list[float]]


def _our_scores(workload: Workload, job: Job) -> Path:
    return (job.kept or job.cache) / f"{workload.name}.npy"


def _scores(search: Any) -> Any:
    """Candidates by folds."""
    return np.column_stack([search.cv_results_[f"split{k}_test_score"] for k in range(N_FOLDS)])


def _figures(search: Any, reference: Any) -> Figures:
    difference = float(np.abs(_scores(search) - reference).max())
    return {"accuracy": float(search.best_score_), "difference": difference}


def separate_fits(make: Any, grid: Grid, x: Any, y: Any) -> tuple[float, Any]:
    """The seconds and the scores of a loop, which is not charged for copying out the folds."""
    seconds, scores = 0.0, []
    for train, test in StratifiedKFold(N_FOLDS).split(x, y):
        fitted, scored = (x[train], y[train]), (x[test], y[test])
        start = time.perf_counter()
        scores.append([make(**point).fit(*fitted).score(*scored) for point in ParameterGrid(grid)])
        seconds += time.perf_counter() - start
    return seconds, np.transpose(scores)


def _floor(make: Any, grid: Grid, x: Any, y: Any) -> Figures:
    """That of one fit: the first fold's with the largest C and gamma."""
    train, test = next(StratifiedKFold(N_FOLDS).split(x, y))
    model = make(**{name: max(values) for name, values in grid.items()}).fit(x[train], y[train])
    figures = floors.svm(model, datasets.Dataset(x[train], y[train], x[test], y[test]))
    return {name: figures[name] for name in ("floor", "floor_bound")}


def measure(grid: Grid, workload: Workload, job: Job) -> Result:
    x, y, *_ = datasets.load(workload.dataset, job.cache)
    make = partial(HEDGEROW.make, workload, job.device)

    def search(step: int = 1) -> Any:
        batch = import_module("hedgerow").GridSearchCV(make(), grid, cv=N_FOLDS, refit=False)
        return batch.fit(x[::step], y[::step])

    search(max(1, len(y) // WARM_UP_ROWS))
    runs, found = time_runs(search, job.repeats, job.budget)
    np.save(_our_scores(workload, job), _scores(found))
    make().fit(x, y).predict(x[:WARM_UP_ROWS])  # The loop starts as warm as the batch.
    loop_seconds, reference = separate_fits(make, grid, x, y)

    result = Result(job.library, workload.name, HEDGEROW.version, median(runs), fit_runs=runs)
    result.figures = _figures(found, reference) | {"loop_seconds": loop_seconds}
    result.figures |= _floor(make, grid, x, y)
    if not found.batched_:
        result.faults.append(f"the search was no batch: {found.loop_reason_}")
    return result


def measure_sklearn(grid: Grid, workload: Workload, job: Job) -> Result:
    x, y, *_ = datasets.load(workload.dataset, job.cache)
    ours = np.load(_our_scores(workload, job))
    estimator = SKLEARN.make(workload, job.device)
    search = GridSearchCV(estimator, grid, cv=N_FOLDS, refit=False, n_jobs=-1)
    runs, found = time_runs(lambda: search.fit(x, y), job.repeats, job.budget)
    figures = _figures(found, ours)
    return Result(job.library, workload.name, SKLEARN.version, median(runs), None, figures, runs)


def _grid(dataset: str, gammas: list[float], fit_must: float, **more: Any) -> Workload:
    grid = {"C": [0.25, 1, 4, 16, 64], "gamma": gammas}
    return Workload(
        f"search-{dataset}",
        dataset,
        "SVC",
        {"kernel": "rbf", "tol": TOL},
        {"difference": Bounds(0, 0.002)},
        fit_must=fit_must,
        procedures={
            HEDGEROW.name: partial(measure, grid),
            SKLEARN.name: partial(measure_sklearn, grid),
        },
        **more,
    )


TABLES = {
    "search": [
        _grid("a9a", [0.01, 0.03, 0.1, 0.3], 2, loop_must=3, peers=False, long=True),
        _grid("letter", [0.5, 1, 2, 4], 1.0, peers=(SKLEARN.name,)),
    ]
}

RACES = [Race("search-letter", SKLEARN.name, ("search-letter",), "fit", 15)]
