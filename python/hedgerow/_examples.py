"""Rows with all that is known about them, as a data set of the library."""

from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ._context import Context
from ._data import Features, column_names
from ._labels import known_values
from ._library import c_texts, lib, packed


class Target(Protocol):
    """What is to be learned."""

    y: NDArray[Any]

    def attach(self, context: Context, data: c_void_p) -> None: ...

    def key(self, label: Any) -> str:
        """What the library calls `label`."""


def _weights(sample_weight: Any) -> NDArray[np.float64]:
    weights = packed(known_values(sample_weight, "sample_weight"), np.float64)
    if weights.ndim != 1:
        raise ValueError(f"sample_weight needs one number a row, but has shape {weights.shape}")
    return weights


def _is_missing(label: object) -> bool:
    """None, or unequal to itself as NaN is. pandas' NA compares as NA."""
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def _group_numbers(groups: Any, is_part: bool) -> NDArray[np.int64]:
    """Integers stay as they are, like a file's `qid`. Other labels are numbered as they appear."""
    groups = known_values(groups, "groups")
    if hasattr(groups, "__array__"):
        groups = np.asarray(groups)
        if groups.ndim == 1 and groups.dtype.kind in "biu":
            return packed(groups, np.int64)
        groups = groups.tolist()
    numbers: dict[Any, int] = {}
    try:
        rows = [numbers.setdefault(label, len(numbers)) for label in groups]
    except TypeError as error:
        raise ValueError(f"groups needs one hashable label a row: {error}") from None
    for label, number in numbers.items():
        if _is_missing(label):
            raise ValueError(f"groups lacks a label: row {rows.index(number)} is {label!r}")
    if all(isinstance(label, int | np.integer) and abs(int(label)) < 2**63 for label in numbers):
        return packed(list(numbers), np.int64)[rows]
    if is_part:
        raise ValueError('with rows="own", groups must be integers that all ranks use alike')
    return packed(rows, np.int64)


class Examples(NamedTuple):
    """The arguments of `fit`."""

    X: Any
    target: Target | None
    sample_weight: Any = None
    groups: Any = None
    eval_set: "Examples | None" = None

    @contextmanager
    def lend(self, context: Context, features: Features) -> Iterator[c_void_p]:
        """`features` are those of `X`."""
        with features.lend(context) as data:
            if self.target:
                self.target.attach(context, data)
            if self.sample_weight is not None:
                weights = _weights(self.sample_weight)
                context.call(lib.hr_data_set_weights, data, weights.ctypes.data, len(weights))
            if self.groups is not None:
                groups = _group_numbers(self.groups, context.has_own_rows)
                context.call(lib.hr_data_set_groups, data, groups.ctypes.data, len(groups))
            if (names := column_names(self.X)) and not features.table:
                context.call(lib.hr_data_set_names, data, c_texts(names), len(names))
            yield data


@contextmanager
def blaming_eval_set() -> Iterator[None]:
    """Tells a mistake in `eval_set` from the same one in the training rows."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"eval_set: {error}") from None
