"""Decides whether a search can be one call of the library, and give what a loop of fits would."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.base import is_classifier

from ._estimator import Estimator
from ._examples import Target
from ._labels import Labels, Numbers, as_target
from ._options import run_settings
from ._tasks import Detector

Scores = NDArray[np.float64]


class NeedsLoop(Exception):
    """Its message says why a search cannot be a batch."""


class Metric(NamedTuple):
    """One of scikit-learn's scorers, in terms of a metric of the library's."""

    name: str
    to_score: Callable[[Scores], Scores] = np.positive
    method: str = "predict"
    """What the scorer calls, and an estimator may lack."""


Scorers = dict[str | None, Metric]
"""By name. None stands for the estimator's `score`."""

_OF_CLASSES: Scorers = {
    "accuracy": Metric("accuracy"),
    "balanced_accuracy": Metric("balanced_accuracy"),
    "neg_log_loss": Metric("log_loss", np.negative, "predict_proba"),
}
_OF_MORE_CLASSES = {"f1_macro": Metric("f1")}
_OF_TWO_CLASSES = {"roc_auc": Metric("roc_auc")}
# These take the label 1 for the positive class, and the library takes the second.
_OF_CLASS_ONE = {"f1": Metric("f1"), "average_precision": Metric("pr_auc")}
_OF_NUMBERS: Scorers = {
    "r2": Metric("r2"),
    "neg_root_mean_squared_error": Metric("rmse", np.negative),
    "neg_mean_squared_error": Metric("rmse", lambda rmse: -np.square(rmse)),
    "neg_mean_absolute_error": Metric("mae", np.negative),
}


def is_ranker(estimator: Any) -> bool:
    return isinstance(estimator, Estimator) and estimator._fixed_options.get("task") == "rank"


def target_for(estimator: Any, y: Any, fit_arguments: Mapping[str, Any]) -> Target:
    """`y` as the estimator's `fit` would take it."""
    kind = type(estimator)
    if not isinstance(estimator, Estimator) or not kind.__module__.startswith(f"{__package__}."):
        raise NeedsLoop(f"{kind.__name__} is not one of hedgerow's own estimators")
    if isinstance(estimator, Detector) or y is None:
        raise NeedsLoop("the estimator is given no target to learn")
    if sklearn.get_config()["enable_metadata_routing"]:
        raise NeedsLoop("metadata routing is enabled")
    if others := fit_arguments.keys() - {"groups", "sample_weight"}:
        raise NeedsLoop(f"`fit` is given {min(others)}")
    if np.isscalar(fit_arguments.get("sample_weight")):
        raise NeedsLoop("sample_weight is one number")
    y = as_target(y, estimator._takes_several_outputs)
    if y.ndim > 1:
        raise NeedsLoop("y has several outputs")
    return Labels(y) if is_classifier(estimator) else Numbers(y)


def check_candidates(candidates: list[Estimator]) -> None:
    """Refuses what Python does anew for each fit, and what a call of the library has only once."""
    for candidate in candidates:
        for name, value in candidate._parameters().items():
            if callable(value):
                raise NeedsLoop(f"{name} is a callable")
            if name == "class_weight" and isinstance(value, list):
                raise NeedsLoop("class_weight is a list")
        if candidate.time_limit is not None:
            raise NeedsLoop("the estimator has a time_limit of its own")
    if len({run_settings(vars(candidate)) for candidate in candidates}) > 1:
        raise NeedsLoop("candidates differ in device, n_jobs or max_memory")


def _known_scorers(estimator: Estimator, target: Target) -> Scorers:
    if is_ranker(estimator):
        return {None: Metric("ndcg")}
    if not isinstance(target, Labels):
        return {None: Metric("r2"), **_OF_NUMBERS}
    known: Scorers = {None: Metric("accuracy"), **_OF_CLASSES}
    if len(target.classes) != 2:
        return known | _OF_MORE_CLASSES
    return known | _OF_TWO_CLASSES | (_OF_CLASS_ONE if target.classes[1] == 1 else {})


def metrics_for(scoring: Any, candidates: list[Estimator], target: Target) -> dict[str, Metric]:
    """By the name that each has in `cv_results_`."""
    if isinstance(scoring, Mapping):
        scorers = dict(scoring)
    elif isinstance(scoring, Iterable) and not isinstance(scoring, str):
        scorers = {name: name for name in scoring}
    else:
        scorers = {"score": scoring}
    known = _known_scorers(candidates[0], target)
    for scorer in scorers.values():
        if callable(scorer):
            raise NeedsLoop("a scorer is a callable")
        if scorer not in known:
            raise NeedsLoop(f"the library has no metric {scorer!r} for this target")
        if not all(hasattr(candidate, known[scorer].method) for candidate in candidates):
            raise NeedsLoop(f"{scorer!r} needs {known[scorer].method}, which a candidate lacks")
    return {name: known[scorer] for name, scorer in scorers.items()}
