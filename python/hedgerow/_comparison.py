"""Every learner on the same folds, as one call of the library."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv

from . import _context
from ._data import as_table_or_features
from ._examples import Examples
from ._gpu import to_host
from ._labels import Labels, Numbers, as_target
from ._library import c_text, lib
from ._load import estimator_for
from ._model import Model, Results
from ._options import run_settings
from ._search import new_search, splits_of


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It prints as a table."""

    table: dict[str, NDArray[Any]]
    """Columns, as `pandas.DataFrame` takes them, with the best learner in the first row."""
    scores: dict[str, NDArray[np.float64]]
    """For each metric: the table's rows by splits."""
    task: str
    """Either "classify" or "regress"."""
    best_learner: str
    """Never the baseline."""
    best_estimator: Any
    """That learner, fitted; None without `refit`."""

    def __repr__(self) -> str:
        columns = [[name, *map(_cell, values)] for name, values in self.table.items()]
        aligned = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        return "\n".join(map("  ".join, zip(*aligned, strict=True)))


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return "-" if np.isnan(value) else f"{value:.{0 if abs(value) >= 1e4 else 5}f}"


def _summarise(results: Results, best_estimator: Any) -> Comparison:
    order = np.argsort(results.array("rank"), kind="stable")
    learners, metrics = results.texts("learners"), results.texts("metrics")
    table: dict[str, Any] = {"learner": learners}
    for index, metric in enumerate(metrics):
        table[metric] = results.array("mean")[:, index]
        table[f"std_{metric}"] = results.array("std")[:, index]
    table |= {name: results.array(name) for name in ("fit_seconds", "model_bytes", "n_rows")}
    table["state"] = results.texts("state")
    return Comparison(
        table={name: np.asarray(column)[order] for name, column in table.items()},
        scores=dict(zip(metrics, np.moveaxis(results.array("scores")[order], 2, 0), strict=True)),
        task=results.texts("task")[0],
        best_learner=learners[int(results.array("best"))],
        best_estimator=best_estimator,
    )


def compare(
    X: Any,
    y: Any,
    *,
    task: str = "auto",
    scoring: str | Sequence[str] = "auto",
    cv: Any = 5,
    sample_weight: Any = None,
    groups: Any = None,
    refit: bool = True,
    time_limit: float | None = None,
    random_state: int | None = None,
    verbose: bool = False,
    device: str = "auto",
    n_jobs: int | None = -1,
    max_memory: int | str = "auto",
) -> Comparison:
    """Cross-validates every learner with its defaults, beside a baseline that looks at no column.

    `X`, `y`, `sample_weight` and the last four parameters are as for an estimator.

    Parameters
    ----------
    task : {"auto", "classify", "regress"}, default="auto"
        "auto" takes text, or up to 50 whole numbers, for classes.
    scoring : str or list of str, default="auto"
        The library's metrics, such as "roc_auc" or "mae". The first decides; "auto" is accuracy or
        RMSE. Errors are not negated.
    cv : int, splitter or iterable of splits, default=5
        A number gives shuffled folds: of whole `groups` if there are any, else stratified for
        classes.
    refit : bool, default=True
        Whether to train the best learner on all rows, or on as many as time allows.
    time_limit : float, default=None
        Seconds for the whole call. A learner that is too slow trains on a sample, and its state is
        "sampled". Without a limit, so does a kernel SVM above 50,000 rows.
    random_state : int, default=None
        Seeds the folds, the samples and the learners. None is 0.
    """
    y = as_target(y, several_outputs=True)
    are_labels = task == "classify" or (task == "auto" and y.dtype.kind not in "iuf")
    examples = Examples(X, Labels(y) if are_labels else Numbers(y), sample_weight, groups)
    metrics = scoring if isinstance(scoring, str) else ",".join(scoring)
    settings: dict[str, Any] = {"scoring": metrics, "random_state": random_state}
    splits = []
    if isinstance(cv, Integral):
        settings["folds"] = cv
    else:
        splits = splits_of(check_cv(cv), X, y, to_host(groups))

    context, results, best = _context.current(), Results(), Model.receiver()
    running = {"device": device, "n_jobs": n_jobs, "max_memory": max_memory}
    context.configure(run_settings(running | {"time_limit": time_limit}))
    with (
        new_search(context, settings, splits) as search,
        examples.lend(context, as_table_or_features(X, "compare")) as data,
        _context.progress_bar("comparing") if verbose else nullcontext() as show,
    ):
        outputs = (results.handle, best.handle if refit else None)
        context.run(lib.hr_compare, search, c_text(task), data, *outputs, show=show)
    if not refit:
        return _summarise(results, None)
    estimator = estimator_for(best).set_params(**running)
    estimator.device_ = context.device
    if is_classifier(estimator):
        estimator.classes_ = Labels(y).classes  # A model keeps no dtype.
    return _summarise(results, estimator)
