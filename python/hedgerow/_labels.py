"""Carries class labels of any dtype through a library that knows only doubles and text."""

from ctypes import c_void_p
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from ._context import Context
from ._gpu import to_host
from ._library import DTYPE_CODES, STRING, c_texts, lib, packed
from ._model import Model

_LABEL_LIMIT = 2**53


def _are_doubles(classes: NDArray[Any]) -> bool:
    if classes.dtype.kind in "iu":
        return all(abs(int(end)) < _LABEL_LIMIT for end in (*classes[:1], *classes[-1:]))
    return classes.dtype.kind in "bf"


def _are_text(classes: NDArray[Any]) -> bool:
    return classes.dtype.kind in "OTU" and not any("\0" in label for label in classes.tolist())


def fit_in_a_file(classes: NDArray[Any]) -> bool:
    """Whether the library holds these labels themselves, and not stand-ins for them."""
    return _are_doubles(classes) or _are_text(classes)


def _distinct(y: NDArray[Any]) -> NDArray[Any]:
    if y.dtype.kind != "O":
        return np.unique(y)
    labels = y.tolist()
    for row, label in enumerate(labels):
        if not isinstance(label, str):
            raise ValueError(
                f"Unknown label type: y has dtype object, so its labels must be strings, "
                f"but row {row} is {label!r}"
            )
    return np.array(sorted(set(labels)), dtype=object)


class Labels:
    """The target of a classifier. The library puts its classes in the same order as NumPy."""

    def __init__(self, y: Any) -> None:
        y = to_host(y)
        if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biufU"):
            y = column_or_1d(y, warn=True)
        self._y: NDArray[Any] = y
        self.classes = classes = _distinct(y)
        fractions = y.dtype.kind == "f" and np.any(classes > np.floor(classes))
        if fractions or (2 * len(classes) > len(y) and y.dtype.kind in "fiuOU"):
            check_classification_targets(y)  # Too slow for every fit; here it has something to say.

        self._names: list[str] | None = None
        if _are_text(classes):
            self._names = classes.tolist()
        elif not _are_doubles(classes):
            digits = len(str(len(classes)))
            self._names = [f"#{rank:0{digits}}" for rank in range(len(classes))]

    def key(self, label: Any) -> str:
        """What the library calls `label`, which need not be one of the classes."""
        if self._names is None:
            return repr(float(label)) if isinstance(label, Real | np.bool_) else str(label)
        found = np.flatnonzero(self.classes == label)
        return self._names[found[0]] if len(found) else str(label)

    def attach(self, context: Context, data: c_void_p) -> None:
        values: NDArray[Any]
        if self._names is None:
            values = packed(self._y, np.float64)
            dtype = DTYPE_CODES[values.dtype]
        else:
            names = c_texts(self._names)
            values = np.frombuffer(bytes(names), np.uintp)[np.searchsorted(self.classes, self._y)]
            dtype = STRING
        context.call(lib.hr_data_set_target, data, values.ctypes.data, dtype, len(values), 1)


def classes_of(model: Model) -> NDArray[Any]:
    """The classes of a model from a file, which keeps no dtype: integers, or else strings."""
    if not model.has("transform/class_values"):
        return np.array(model.texts("transform/class_names"))
    return model.array("transform/class_values").astype(np.int64)
