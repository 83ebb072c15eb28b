"""Writes the trees of a boosted model of hedgerow's as a model of LightGBM's, with raw scores.

docs/model-file.md gives the arrays that are read. Both libraries link a leaf as -1 - its number.
"""

from itertools import accumulate
from typing import Any

import numpy as np

from .xgboost_model import Arrays

_CATEGORICAL, _DEFAULT_LEFT, _MISSING_IS_NAN = 1, 2, 8  # The bits of "decision_type".


def _lines(fields: dict[str, Any]) -> str:
    return "".join(
        f"{name}={' '.join(map(str, np.atleast_1d(values).tolist()))}\n"
        for name, values in fields.items()
    )


def _bitset(members: Any) -> list[int]:
    bits = np.zeros((members.max(initial=0) // 32 + 1) * 32, bool)
    bits[members] = True
    return list(np.packbits(bits, bitorder="little").view("<u4").tolist())


def _tree(arrays: Arrays, number: int) -> str:
    """LightGBM sends the members of a set left, and gaps with the other categories."""
    splits, values, sets = (
        arrays[f"learner/{name}"][slice(*arrays["learner/starts"][number : number + 2, i])]
        for i, name in enumerate(("splits", "values", "sets"))
    )
    columns, gaps_go_right = np.divmod(splits[:, 1], 2)
    is_set = np.isin(columns, arrays.get("transform/categorical", np.zeros((0, 2)))[:, 0])
    bitsets = [_bitset(sets[at + 1 : at + 1 + sets[at]]) for at in splits[is_set, 0]]
    swaps = is_set & (gaps_go_right == 0)
    base = arrays["learner/base"][number] if number < len(arrays["learner/base"]) else 0
    fields = {
        "Tree": number,
        "num_leaves": len(values),
        "num_cat": len(bitsets),
        "split_feature": columns,
        "threshold": np.where(is_set, is_set.cumsum() - 1, splits[:, 0].view(np.float32)),
        "decision_type": _MISSING_IS_NAN
        + np.where(is_set, _CATEGORICAL, _DEFAULT_LEFT * (1 - gaps_go_right)),
        "left_child": np.where(swaps, splits[:, 3], splits[:, 2]),
        "right_child": np.where(swaps, splits[:, 2], splits[:, 3]),
        "leaf_value": values / arrays["learner/n_members"] + base,
        "cat_boundaries": list(accumulate(map(len, bitsets), initial=0)),
        "cat_threshold": [word for bitset in bitsets for word in bitset],
    }
    return _lines(fields)


def text(arrays: Arrays) -> str:
    n_cols, n_scores = int(arrays["transform/n_cols"]), len(arrays["learner/base"])
    header = {
        "version": "v4",
        "num_class": n_scores,
        "num_tree_per_iteration": n_scores,
        "label_index": 0,
        "max_feature_idx": n_cols - 1,
        "feature_names": [f"x{column}" for column in range(n_cols)],
        "feature_infos": ["none"] * n_cols,
    }
    trees = (_tree(arrays, number) for number in range(len(arrays["learner/roots"])))
    return "\n".join([f"tree\n{_lines(header)}", *trees, "end of trees\n"])
