"""Runs the LIBLINEAR that scikit-learn bundles, and picks the solver whose time counts."""

import time
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing import TimeoutError as ChildTimeoutError
from multiprocessing import get_context
from statistics import median
from typing import Any

from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from . import datasets, primal, scores
from .libraries import LIBLINEAR
from .measure import Job, Result, time_runs
from .workload import Workload

NEAR = 0.01
"""The share by which the objective of a solver that counts may exceed the best known."""

# LIBLINEAR's own defaults, which are far looser than scikit-learn's.
SOLVERS = {
    "dual": {"dual": True, "tol": 0.1, "max_iter": 300},
    "primal": {"dual": False, "tol": 0.01, "max_iter": 1000},
}


def _solvers(problem: primal.Problem) -> list[str]:
    if problem.loss == "hinge":
        return ["dual"]
    return ["primal"] if problem.penalty == "l1" else list(SOLVERS)


def _fit(problem: primal.Problem, solver: str, x: Any, y: Any) -> Any:
    """LogisticRegression would take only two classes, but LinearSVC can hand that loss on."""
    loss = "logistic_regression" if problem.loss == "logistic" else problem.loss
    model = LinearSVC(problem.penalty, loss, C=problem.C, fit_intercept=False, random_state=0)
    with config_context(skip_parameter_validation=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.set_params(**SOLVERS[solver]).fit(x, y)


def _try(workload: Workload, job: Job, solver: str) -> dict[str, Any]:
    x, y, test_x, test_y = datasets.load(workload.dataset, job.cache)
    problem = primal.problem_of(workload)
    runs, model = time_runs(partial(_fit, problem, solver, x, y), job.repeats, job.budget)
    figures = {"solver": solver, "objective": primal.objective(problem, model, x, y)}
    figures |= scores.of_labels(model.predict(test_x), test_y)
    return {"fit": median(runs), "fit_runs": runs, "figures": figures}


def measure(workload: Workload, job: Job) -> Result:
    """A result for each solver that applies and is not far the slower; `settle` takes one."""
    first, *others = _solvers(primal.problem_of(workload))
    datasets.load(workload.dataset, job.cache)
    result = Result(job.library, workload.name, f"in scikit-learn {LIBLINEAR.version}")
    started = time.perf_counter()
    result.solvers.append(_try(workload, job, first))
    allowed = 1.2 * (time.perf_counter() - started) + 2
    for solver in others:
        with get_context("fork").Pool(1) as pool, suppress(ChildTimeoutError):
            result.solvers.append(pool.apply_async(_try, (workload, job, solver)).get(allowed))
    return result


def settle(result: Result, known: list[float]) -> Result:
    """With the faster solver that came near the best objective; if none did, with the nearest."""
    each = [replace(result, **solver) for solver in result.solvers]
    nearest = min(each, key=lambda r: r.figures["objective"])
    best = min([nearest.figures["objective"], *known])
    if near := [r for r in each if r.figures["objective"] <= (1 + NEAR) * best]:
        return min(near, key=lambda r: r.fit or 0)
    remark = f"no solver came within {NEAR:.0%} of the best objective, so the time is too short"
    return replace(nearest, remark=remark)
