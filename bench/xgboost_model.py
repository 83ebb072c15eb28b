"""Writes the trees of a boosted model of hedgerow's as a model of XGBoost's.

docs/model-file.md gives the arrays that are read. XGBoost's format is Universal Binary JSON.
"""

import struct
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .workload import Figures

Arrays = dict[str, NDArray[Any]]

_NO_PARENT = 2**31 - 1
_MARKERS = {"float32": b"d", "int32": b"l", "int64": b"L", "uint8": b"U"}


def read(path: Path) -> Arrays:
    return dict(import_module("safetensors.numpy").load_file(path))


def sizes(arrays: Arrays) -> Figures:
    return {"n_trees": len(arrays["learner/roots"]), "n_splits": len(arrays["learner/splits"])}


def _tree(arrays: Arrays, number: int) -> dict[str, Any]:
    """Nodes keep their numbers. The first tree of each score takes on that score's base."""
    (first, first_value, _), (end, _, _) = arrays["learner/starts"][number : number + 2]
    splits, base = arrays["learner/splits"][first:end], arrays["learner/base"]
    links = np.append(arrays["learner/roots"][number], splits[:, 2:])
    inner, n_nodes = links >= 0, len(links)

    def of_splits(values: Any, at_leaves: int, dtype: type) -> NDArray[Any]:
        spread: NDArray[Any] = np.full(n_nodes, at_leaves, dtype)
        spread[inner] = values
        return spread

    # XGBoost sends a value left if it is below the threshold, and hedgerow if it is not above.
    with np.errstate(over="ignore"):  # The largest float parts missing values from the rest.
        above = np.nextafter(splits[:, 0].view(np.float32), np.float32(np.inf))
    conditions = of_splits(above, 0, np.float32)
    leaves = arrays["learner/values"][first_value - 1 - links[~inner]] / arrays["learner/n_members"]
    conditions[~inner] = leaves + (base[number] if number < len(base) else 0)
    unused = np.zeros(n_nodes, np.float32)
    return {
        "id": number,
        "tree_param": {
            "num_nodes": str(n_nodes),
            "num_feature": str(arrays["transform/n_cols"]),
            "size_leaf_vector": "1",
        },
        "parents": np.append(_NO_PARENT, np.flatnonzero(inner).repeat(2)).astype(np.int32),
        "left_children": of_splits(2 * links[inner] + 1, -1, np.int32),
        "right_children": of_splits(2 * links[inner] + 2, -1, np.int32),
        "split_indices": of_splits(splits[:, 1] // 2, 0, np.int32),
        "default_left": of_splits(1 - splits[:, 1] % 2, 0, np.uint8),
        "split_conditions": conditions,
        "sum_hessian": arrays["learner/covers"][2 * first + number :][:n_nodes],
        **dict.fromkeys(("base_weights", "loss_changes"), unused),
    }


def convert(arrays: Arrays) -> dict[str, Any]:
    """Of a model with one output, without categories, and of squared error or log loss."""
    if "transform/categorical" in arrays:
        raise ValueError("a model with categorical columns cannot be written as XGBoost's")
    n_trees, n_scores = len(arrays["learner/roots"]), len(arrays["learner/base"])
    n_classes = str(n_scores if n_scores > 1 else 0)
    objective: dict[str, Any]
    if n_scores > 1:
        objective = {"name": "multi:softprob", "softmax_multiclass_param": {"num_class": n_classes}}
    else:
        name = "binary:logistic" if "transform/class_names" in arrays else "reg:squarederror"
        objective = {"name": name, "reg_loss_param": {}}
    trees = {
        "gbtree_model_param": {"num_trees": str(n_trees), "num_parallel_tree": "1"},
        "iteration_indptr": list(range(0, n_trees + 1, n_scores)),
        "tree_info": [number % n_scores for number in range(n_trees)],
        "trees": [_tree(arrays, number) for number in range(n_trees)],
    }
    shape = {
        "base_score": "0.5" if objective["name"] == "binary:logistic" else "0",  # A score of 0.
        "num_class": n_classes,
        "num_feature": str(arrays["transform/n_cols"]),
    }
    learner = {
        "attributes": {},
        "gradient_booster": {"name": "gbtree", "model": trees},
        "learner_model_param": shape,
        "objective": objective,
    }
    return {"learner": learner, "version": [3, 0, 0]}


def _integer(value: int) -> bytes:
    return b"L" + struct.pack(">q", value)


def _text(text: str) -> bytes:
    return _integer(len(text)) + text.encode("ascii")


def encode(value: Any) -> bytes:
    if isinstance(value, dict):
        return b"{%b}" % b"".join(_text(key) + encode(item) for key, item in value.items())
    if isinstance(value, list):
        return b"[%b]" % b"".join(map(encode, value))
    if isinstance(value, np.ndarray):
        items = value.astype(value.dtype.newbyteorder(">")).tobytes()
        return b"[$%b#%b%b" % (_MARKERS[value.dtype.name], _integer(len(value)), items)
    return b"S" + _text(value) if isinstance(value, str) else _integer(value)
