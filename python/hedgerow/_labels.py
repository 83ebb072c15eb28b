"""Carries targets of any dtype through a library that knows only doubles and text."""

import re
from ctypes import c_void_p
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d

from ._context import Context, current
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
        # With counts NumPy sorts, which for a few classes is many times faster than its hashing.
        return np.unique(y, return_counts=True)[0] if y.dtype.kind in "iu" else np.unique(y)
    labels = y.ravel().tolist()
    for position, label in enumerate(labels):
        if not isinstance(label, str):
            raise ValueError(
                f"Unknown label type: y has dtype object, so its labels must be strings, "
                f"but row {position * len(y) // y.size} is {label!r}"
            )
    return np.array(sorted(set(labels)), dtype=object)


def known_values(values: Any, name: str) -> Any:
    """`y`, `sample_weight` or `groups` on the host. Unlike `X`, they can have no masked cell."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        row = np.argwhere(np.atleast_1d(values.mask))[0, 0]
        raise ValueError(f"{name} is masked in row {row}; leave such rows out, or fill them in")
    return to_host(values)


def as_target(y: Any, several_outputs: bool) -> NDArray[Any]:
    """`y` as a vector on the host or, if `several_outputs` may and do come, a column for each."""
    y = known_values(y, "y")
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biufU":
        return y
    if sparse.issparse(y):
        raise ValueError("a sparse y is not supported; convert it with y.toarray()")
    if several_outputs and (table := np.asarray(y)).ndim == 2 and table.shape[1] > 1:
        if table.dtype.kind == "O" and hasattr(y, "iloc"):  # pandas mixes bool and int as objects.
            table = np.column_stack([np.asarray(column) for _, column in y.items()])
        return np.asarray(check_array(table, dtype=None, input_name="y"))
    return np.asarray(column_or_1d(y, warn=True))


def set_target(context: Context, data: c_void_p, values: NDArray[Any], dtype: int) -> None:
    """`values` are packed, with the shape that `as_target` gives."""
    n_outputs = values.shape[1] if values.ndim == 2 else 1
    context.call(lib.hr_data_set_target, data, values.ctypes.data, dtype, len(values), n_outputs)


class Labels:
    """The target of a classifier. The library puts its classes in the same order as NumPy."""

    def __init__(self, y: NDArray[Any], like: "Labels | None" = None) -> None:
        """The labels of held-out rows are spelt `like` those of the training rows."""
        self.y = y
        self._all = classes = _distinct(y)
        self.classes = classes if y.ndim == 1 else [_distinct(output) for output in y.T]
        fractions = y.dtype.kind == "f" and np.any(classes > np.floor(classes))
        if fractions or (2 * len(classes) > len(y) and y.dtype.kind in "fiuOU"):
            check_classification_targets(y)  # Too slow for every fit; here it has something to say.

        self._names: list[str] | None = None
        if like and like._names is not None:
            self._names = [like.key(label) for label in classes]
        elif _are_text(classes):
            self._names = classes.tolist()
        elif not _are_doubles(classes):
            digits = len(str(len(classes)))
            self._names = [f"#{rank:0{digits}}" for rank in range(len(classes))]

    def key(self, label: Any) -> str:
        """What the library calls `label`, which need not be one of the classes."""
        if self._names is None:
            return repr(float(label)) if isinstance(label, Real | np.bool_) else str(label)
        found = np.flatnonzero(self._all == label)
        return self._names[found[0]] if len(found) else str(label)

    def classes_in(self, model: Model) -> Any:
        """The classes of a model that was trained on these labels, and perhaps on other ranks'."""
        if not current().has_own_rows:
            return self.classes
        found = classes_of(model)
        united = found if self.y.ndim == 1 else np.concatenate(found)
        holds_all = np.array_equal(united.astype(self._all.dtype), united)
        dtype = self._all.dtype if holds_all else united.dtype
        return found.astype(dtype) if self.y.ndim == 1 else [part.astype(dtype) for part in found]

    def attach(self, context: Context, data: c_void_p) -> None:
        if context.has_own_rows and not fit_in_a_file(self._all):
            raise ValueError('with rows="own", labels must be text or numbers below 2**53')
        values: NDArray[Any]
        if self._names is None:
            values = packed(self.y, np.float64)
            dtype = DTYPE_CODES[values.dtype]
        else:
            names = c_texts(self._names)
            values = np.frombuffer(bytes(names), np.uintp).take(self._all.searchsorted(self.y))
            dtype = STRING
        set_target(context, data, values, dtype)


class Numbers:
    """The target of a regressor or a ranker."""

    def __init__(self, y: NDArray[Any]) -> None:
        if y.dtype.kind not in "biuf":
            y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        self.y = packed(y, np.float64)

    def key(self, label: Any) -> str:
        return str(label)

    def attach(self, context: Context, data: c_void_p) -> None:
        set_target(context, data, self.y, DTYPE_CODES[self.y.dtype])


def classes_of(model: Model) -> Any:
    """The classes of a model from a file, which keeps no dtype: integers, or else strings.

    Several outputs give a list of arrays.
    """
    if model.has("transform/class_values"):
        classes: NDArray[Any] = model.array("transform/class_values").astype(np.int64)
    else:
        classes = np.array(model.texts("transform/class_names"))
    if model.n_outputs == 1:
        return classes
    return np.split(classes, model.array("transform/class_starts")[1:-1])


def weights_by_label(model: Model, text: str) -> dict[Any, float]:
    """The mapping that one of the model's options spells as "cat:2,dog:1"."""
    weights = {}
    for quoted, weight in re.findall(r"((?:\\.|[^:\\])*):([^,]*),?", text, re.DOTALL):
        label = re.sub(r"\\(.)", r"\1", quoted, flags=re.DOTALL)
        weights[float(label) if model.has("transform/class_values") else label] = float(weight)
    return weights
