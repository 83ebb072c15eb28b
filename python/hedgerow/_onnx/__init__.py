"""Restates a model as an ONNX graph. Only this package needs `onnx`.

docs/model-file.md gives the arrays that are read, and the formulas that are restated.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._library import lib
from .._model import Model
from . import columns, margins, trees
from .answers import Answers, task_of
from .columns import ROWS
from .graph import Graph, Value

_LEARNERS = {
    "svm": margins.svm,
    "linear": margins.linear,
    "forest": trees.forest,
    "boost": trees.boost,
}


def _labels(classes: NDArray[Any]) -> NDArray[Any]:
    if classes.dtype.kind in "OTU":
        return np.array(classes.tolist(), object)
    return classes.astype({"b": bool, "f": np.float64}.get(classes.dtype.kind, np.int64))


def _add_output(name: str, value: Value, dtype: DTypeLike, width: int) -> None:
    """Shaped as the estimator's result is."""
    if width > 1 or name == "probabilities":
        value.graph.output(name, value, dtype, [ROWS, width])
    else:
        value.graph.output(name, value.then("Squeeze", [1]), dtype, [ROWS])


def convert(model: Model, classes: NDArray[Any] | None, dtype: DTypeLike) -> Any:
    """`classes` are what a classifier's indices stand for."""
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
    names = columns.input_names(model, Answers._fields)
    graph = Graph(reserved=names)
    answers = _LEARNERS[model.learner](columns.features(graph, model, names, dtype), model)

    prediction = answers.prediction
    kind: DTypeLike = np.float64
    if classes is not None:
        labels = _labels(classes)
        prediction, kind = graph.node("Gather", labels, prediction.cast(np.int64)), labels.dtype
    elif task_of(model) == "detect":
        prediction, kind = prediction.cast(np.int64), np.int64
    _add_output("prediction", prediction, kind, model.n_outputs)
    if answers.probabilities:
        _add_output("probabilities", answers.probabilities, np.float64, model.n_probabilities)
    if answers.decisions:
        _add_output("decisions", answers.decisions, np.float64, model.n_decisions)
    return graph.model(model.learner, lib.hr_version().decode())
