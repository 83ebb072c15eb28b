"""Forests and boosted trees, as a TreeEnsembleRegressor and what follows it."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model import Model
from .answers import Answers, best_of, class_starts, soften_one, task_of
from .columns import categories_of
from .graph import ML, Value, check_size, side_by_side, tensor

_MODES = np.array([b"LEAF", b"BRANCH_LEQ", b"BRANCH_EQ"], object)
_LEAF, _NOT_ABOVE, _EQUAL = range(3)
_LEAST_NODE_BYTES = 26

Fields = dict[str, NDArray[Any]]


def _of_tree(model: Model, name: str, tree: int, start: int) -> NDArray[Any]:
    first, end = model.array("learner/starts")[tree : tree + 2, start]
    return model.array(f"learner/{name}")[first:end]


def _ranges(firsts: NDArray[Any], counts: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """So many numbers from each first, one range after another; and whose each of them is."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - counts.cumsum() + counts)[owners]


def _nodes(model: Model, tree: int, links: NDArray[Any], categorical: list[int]) -> Fields:
    """Nodes keep their numbers. A set is a chain of tests, whose further nodes come last."""
    splits, sets = _of_tree(model, "splits", tree, 0), _of_tree(model, "sets", tree, 2)
    columns, missing_side = np.divmod(splits[:, 1].view(np.uint32), 2)
    is_set = np.isin(columns, categorical)
    n_tests = np.ones(len(splits), np.int64)
    n_tests[is_set] = sets[splits[is_set, 0]].clip(min=1)
    split, step = _ranges(np.zeros_like(n_tests), n_tests)
    ids = np.where(
        step == 0, np.flatnonzero(links >= 0)[split], len(links) + (step > 0).cumsum() - 1
    )
    in_set, left, side = is_set[split], 2 * split + 1, missing_side[split]

    values = splits[split, 0].view(np.float32).astype(np.float64)
    position = splits[split, 0][in_set]
    members = sets.take(position + 1 + step[in_set], mode="clip")
    values[in_set] = np.where(sets[position] > 0, -members, 1)
    otherwise = np.where(step + 1 < n_tests[split], np.roll(ids, -1), left + side)
    tests = {
        "modes": np.where(in_set, _EQUAL, _NOT_ABOVE),
        "featureids": columns[split],
        "values": values,
        "truenodeids": np.where(in_set, left + 1 - side, left),
        "falsenodeids": np.where(in_set, otherwise, left + 1),
        "missing_value_tracks_true": ~in_set & (side == 0),
    }
    n_nodes = len(links) + len(split) - len(splits)
    nodes: Fields = {"treeids": np.full(n_nodes, tree), "nodeids": np.arange(n_nodes)}
    for name, field in tests.items():
        nodes[name] = np.zeros(n_nodes, np.float64 if name == "values" else np.int64)
        nodes[name][ids] = field
    return nodes


def _leaves(model: Model, tree: int, links: NDArray[Any], width: int) -> Fields:
    """What each leaf adds to each of the `width` sums."""
    leaves = np.flatnonzero(links < 0)
    payloads, values = -1 - links[leaves], _of_tree(model, "values", tree, 1)
    if model.learner == "boost":
        ids, weights = np.full(len(leaves), tree % width), values
    elif task_of(model) != "classify":
        leaves, ids, weights = leaves.repeat(width), np.tile(range(width), len(leaves)), values
    else:
        classes, pure = _of_tree(model, "classes", tree, 1), payloads < width
        counts = np.diff(np.flatnonzero(classes < 0), prepend=-1)
        leaves = np.append(leaves[pure], leaves[~pure].repeat(counts))
        ids = np.append(payloads[pure], np.maximum(classes, -1 - classes))
        weights = np.append(np.ones(pure.sum()), values)
    order = leaves.argsort(kind="stable")
    return {
        "treeids": np.full(len(leaves), tree),
        "nodeids": leaves[order],
        "ids": ids[order],
        "weights": weights[order],
    }


def _sums(x: Value, model: Model, width: int) -> Value:
    """The operator rounds them to floats.

    Codes are negated. onnxruntime merges tests for small positive numbers whose subtrees it takes
    to be equal, and in that it overlooks which class a leaf is of.
    """
    check_size(2 * len(model.array("learner/splits")) * _LEAST_NODE_BYTES)
    categorical, parts = list(categories_of(model)), defaultdict(list)
    if categorical:
        x = x * np.where(np.isin(range(model.n_features), categorical), -1, 1)
    for tree, root in enumerate(model.array("learner/roots")):
        links = np.append(root, _of_tree(model, "splits", tree, 0)[:, 2:])
        for name, field in _nodes(model, tree, links, categorical).items():
            parts[f"nodes_{name}"].append(field)
        for name, field in _leaves(model, tree, links, width).items():
            parts[f"target_{name}"].append(field)
    fields = {name: np.concatenate(part) for name, part in parts.items()}
    fields["nodes_modes"] = _MODES[fields["nodes_modes"]]
    reals = {
        f"{name}_as_tensor": tensor(fields.pop(name)) for name in ("nodes_values", "target_weights")
    }
    lists = {name: field.tolist() for name, field in fields.items()}
    return x.then("TreeEnsembleRegressor", domain=ML, n_targets=width, **reals, **lists).cast()


def forest(x: Value, model: Model) -> Answers:
    means = _sums(x, model, model.n_probabilities or model.n_outputs) / model.n_trees
    if task_of(model) != "classify":
        return Answers(means)
    classes = [best_of(means, range(*ends)) for ends in pairwise(class_starts(model))]
    return Answers(side_by_side(classes), means)


def boost(x: Value, model: Model) -> Answers:
    base = model.array("learner/base")
    scores = _sums(x, model, len(base)) / model.array("learner/n_members") + base
    if task_of(model) != "classify":
        is_exponential = model.texts("learner/loss")[0] in ("poisson", "gamma", "tweedie")
        return Answers(scores.then("Exp") if is_exponential else scores)
    calibrates = model.has("calibration/temperatures") and model.option("calibrate") == "true"
    classes, probabilities, first_score = [], [], 0
    for output, (first, end) in enumerate(pairwise(class_starts(model))):
        n_scores = end - first if end - first > 2 else 1
        own = scores.take(range(first_score, first_score + n_scores))
        first_score += n_scores
        tempered = own / model.array("calibration/temperatures")[output] if calibrates else own
        if end - first == 2:
            classes.append((own > 0).cast() + first)
            probabilities.append(soften_one(tempered))
        else:
            classes.append(best_of(own, range(n_scores)) + first)
            probabilities.append(tempered.then("Softmax", axis=1))
    decisions = scores if model.n_outputs == 1 else None
    return Answers(side_by_side(classes), side_by_side(probabilities), decisions)
