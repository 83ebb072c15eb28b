"""From a value for each pair of classes to classes and their probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model import Model
from .answers import Answers, best_of
from .graph import Value

_LEAST_SWEEPS = 100


def class_order(model: Model) -> NDArray[Any]:
    """The order that settles ties."""
    if model.has("transform/class_order"):
        return model.array("transform/class_order")
    return np.arange(len(model.texts("transform/class_names")))


def _duels(k: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """For a class and another, their pair, and the sign that turns its value in the first's favour.

    The sign is 0 for a class and itself.
    """
    pairs, classes = np.zeros((k, k), np.int64), np.arange(k)
    pairs[np.triu_indices(k, 1)] = np.arange(k * (k - 1) // 2)
    return pairs + pairs.T, np.sign(classes - classes[:, None])


def vote(values: Value, model: Model, places: NDArray[Any]) -> Answers:
    """Of three classes or more. A pair's value of 0 is a vote for the class of the later place."""
    pairs, signs = _duels(len(places))
    favour = values.take(pairs) * signs
    wins = (favour > 0).cast() + favour.equals(0).cast() * (places[:, None] > places)
    votes, margin = wins.sum(2, keepdims=False), favour.sum(2, keepdims=False)
    scores = votes + margin / ((margin.then("Abs") + 1) * 3)
    winner = best_of(scores if model.option("break_ties") == "true" else votes, class_order(model))
    by_class = model.option("decision_function_shape") == "ovr"
    return Answers(winner, decisions=scores if by_class else values)


def couple(chances: Value, order: NDArray[Any]) -> Value:
    """The probabilities p that minimise p' M p, by the library's steps and its rule for stopping.

    `chances` are those of each pair's earlier class.
    """
    k = len(order)
    pairs, signs = _duels(k)
    won = chances.take(pairs) * signs + (signs < 0)
    lost = won.then("Transpose", perm=[0, 2, 1])
    diagonal = (lost * lost).sum(2)
    matrix = diagonal * np.eye(k) - won * lost

    def sweep(_: Value, p: Value) -> tuple[Value, Value]:
        m, squares = p.graph.borrow(matrix), p.graph.borrow(diagonal)
        slopes = (m * p.widened()).sum(2, keepdims=False)
        loss = (slopes * p).sum()
        moves = ((slopes - loss).then("Abs").then("ReduceMax", axes=[1]) >= 0.005 / k).cast()
        for t in order:
            slope = (m.take(t) * p).sum()
            step = (loss - slope) / squares.take(t) * moves
            loss = (loss + step * (step * squares.take(t) + slope * 2)) / ((step + 1) * (step + 1))
            p = (p + step * (np.arange(k) == t)) / (step + 1)
        return p, moves.then("ReduceSum", keepdims=0) > 0

    uniform = chances.take([0] * k) * 0 + 1 / k
    return chances.graph.repeat(max(_LEAST_SWEEPS, k), uniform, sweep)
