"""What the graph of any learner ends in."""

from typing import Any, NamedTuple

import numpy as np

from .._model import Model
from .graph import Value, side_by_side


class Answers(NamedTuple):
    """Matrices of doubles, as the library gives them: a classifier predicts a class's index."""

    prediction: Value
    probabilities: Value | None = None
    decisions: Value | None = None


def task_of(model: Model) -> str:
    return model.texts("transform/task")[0]


def class_starts(model: Model) -> list[int]:
    """Each output's first class, and the number of them all."""
    if model.n_outputs > 1:
        return list(model.array("transform/class_starts").tolist())
    return [0, len(model.texts("transform/class_names"))]


def best_of(scores: Value, classes: Any) -> Value:
    """Of these columns, the first with the highest score."""
    place = scores.take(classes).then("ArgMax", axis=1)
    return scores.graph.node("Gather", np.asarray(classes, np.float64), place)


def soften_one(score: Value) -> Value:
    """The probabilities of two classes, from the log-odds of the second."""
    return side_by_side([score * 0, score]).then("Softmax", axis=1)
