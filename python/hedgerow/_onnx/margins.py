"""Kernel SVMs and linear models, as matrix products in double.

ONNX's own SVM operators work in float, and have neither hedgerow's ties nor its probabilities.
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._model import Model
from .answers import Answers, best_of, soften_one, task_of
from .graph import Value, check_size, side_by_side
from .votes import class_order, couple, vote

_LEAST_PROBABILITY = 1e-7


def _of_one_value(value: Value, model: Model) -> Answers:
    if task_of(model) == "regress":
        if not model.has("transform/target/scale"):
            return Answers(value)
        scale, shift = (model.array(f"transform/target/{name}") for name in ("scale", "shift"))
        return Answers(value * scale + shift)
    if task_of(model) == "detect":
        return Answers((value > 0).cast() * 2 - 1, decisions=value)
    by_order = model.learner == "svm" or model.has("transform/class_order")
    second_wins_ties = by_order and class_order(model)[1] == 1
    return Answers((value >= 0 if second_wins_ties else value > 0).cast(), decisions=value)


def _n_classes(model: Model) -> int:
    n = len(class_order(model)) if task_of(model) == "classify" else 0
    if n == 1:
        raise NotImplementedError("the model has one class, and so nothing for ONNX to compute")
    return n


def linear(x: Value, model: Model) -> Answers:
    k, scheme = _n_classes(model), model.texts("learner/multi_class")[0]
    scores = x @ model.array("learner/coef") + model.array("learner/intercept")
    if k <= 2:
        probabilities = soften_one(scores) if model.n_probabilities else None
        return _of_one_value(scores, model)._replace(probabilities=probabilities)
    if scheme == "ovo":
        return vote(scores, model, np.arange(k))
    answers = Answers(best_of(scores, class_order(model)), decisions=scores)
    if not model.n_probabilities:
        return answers
    if scheme == "ovr":  # The logarithms of the sigmoids, so that all may be tiny.
        scores = scores.at_most(0) - ((0 - scores.then("Abs")).then("Exp") + 1).then("Log")
    return answers._replace(probabilities=scores.then("Softmax", axis=1))


def _vectors(model: Model) -> NDArray[np.float64]:
    shape = model.array("learner/dual_coef").shape[1], model.n_features
    check_size(8 * shape[0] * shape[1])
    if model.has("learner/vectors"):
        return model.array("learner/vectors").astype(np.float64)
    parts = (model.array(f"learner/vectors/{name}") for name in ("values", "indices", "row_starts"))
    return np.asarray(sparse.csr_array(tuple(parts), shape).toarray(), np.float64)


def _chi2_products(x: Value, vectors: NDArray[np.float64]) -> Value:
    """The sums of a b / (a + b), a column at a time, so that memory does not follow the width."""
    columns = x.graph.constant(vectors.T)

    def add(column: Value, sums: Value) -> tuple[Value, Value]:
        a = sums.graph.borrow(x).then("Gather", column, axis=1).widened()
        b = sums.graph.borrow(columns).then("Gather", column)
        return sums + a * b / (a + b).at_least(np.finfo(np.float64).tiny), sums.graph.constant(True)

    return x.graph.repeat(vectors.shape[1], x.take([0]) * np.zeros(len(vectors)), add)


def _kernel_values(x: Value, model: Model) -> Value:
    kernel, gamma = model.texts("learner/kernel")[0], model.array("learner/gamma")
    if kernel == "precomputed":
        return x.take(model.array("learner/kernel_columns"))
    vectors = _vectors(model)
    if kernel == "normalized-chi2":
        return _chi2_products(x, vectors)
    if kernel in ("chi2", "exp-chi2"):
        products = _chi2_products(x, vectors)
        distances: Value = (x.sum() + vectors.sum(axis=1) - products * 4).at_least(0)
        return 1 - distances / 2 if kernel == "chi2" else (distances * -gamma).then("Exp")
    if kernel == "rbf":  # With the origin among the vectors, little cancels.
        centre = vectors.sum(axis=0) / max(1, len(vectors))
        x, vectors = x - centre, vectors - centre
        squares: Value = (x * x).sum() + (vectors**2).sum(axis=1) - x @ (2 * vectors.T)
        return squares.at_least(0).then("Mul", -gamma).then("Exp")
    products = x.then("MatMul", vectors.T)
    if kernel == "linear":
        return products
    affine = products * gamma + model.array("learner/coef0")
    return affine ** model.array("learner/degree") if kernel == "poly" else affine.then("Tanh")


def _pair_values(kernel: Value, model: Model, k: int) -> Value:
    coef: NDArray[Any] = model.array("learner/dual_coef").T
    if k <= 2:
        return kernel @ coef + model.array("learner/intercept")
    classes = pairwise(accumulate(model.array("learner/n_support").tolist(), initial=0))
    sums = side_by_side([kernel.then("Slice", [a], [b], [1]) @ coef[a:b] for a, b in classes])
    i, j = np.triu_indices(k, 1)
    both = sums.take(i * (k - 1) + j - 1) + sums.take(j * (k - 1) + i)
    return both + model.array("learner/intercept")


def _svm_probabilities(values: Value, model: Model, k: int) -> Value:
    if task_of(model) == "detect":
        marks = model.array("calibration/marks")
        normal = ((values >= marks).cast().sum() / len(marks)).at_least(0.001).at_most(0.999)
        return side_by_side([1 - normal, normal])
    a, b = model.array("calibration/a"), model.array("calibration/b")
    chances = 1 / ((values * (a if k > 2 else -a) + b).then("Exp") + 1)
    chances = chances.at_least(_LEAST_PROBABILITY).at_most(1 - _LEAST_PROBABILITY)
    return couple(chances, class_order(model)) if k > 2 else side_by_side([chances, 1 - chances])


def svm(x: Value, model: Model) -> Answers:
    k = _n_classes(model)
    values = _pair_values(_kernel_values(x, model), model, k)
    if k <= 2:
        answers = _of_one_value(values, model)
    else:
        answers = vote(values, model, class_order(model).argsort())
    if not model.n_probabilities:
        return answers
    return answers._replace(probabilities=_svm_probabilities(values, model, k))
