"""Owns an hr_model, and shows its arrays to NumPy."""

import os
from ctypes import c_int64, c_void_p
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._context import Context, ShowProgress, current
from ._library import DTYPES, Array, c_text, lib

FilePath = str | os.PathLike[str]


def _uncapped() -> Context:
    """This thread's context, without the `max_memory` of the estimator that used it last."""
    context = current()
    context.configure(((b"max_memory", b"auto"),))
    return context


def _to_write(path: FilePath) -> bytes:
    Path(path).resolve().parent.stat()  # As in `Model.load`; it also refuses a zero character.
    return os.fsencode(path)


class _Owner:
    """Frees a handle once nothing refers to it, the NumPy views of its arrays included."""

    def __init__(self, free: Any) -> None:
        self.handle = c_void_p()
        self.release = partial(free, self.handle)

    # Runs no Python code, in which a Ctrl-C could be raised only to be ignored.
    __del__ = property(attrgetter("release"))


class _View:
    """Describes an hr_array to NumPy, which then keeps this, and so the owner, alive."""

    def __init__(self, array: Array, owner: _Owner) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(array.shape[: array.n_dims]),
            "typestr": DTYPES[array.dtype].str,
            "data": (array.values, True),
        }


def _view(arrays: c_void_p, name: str, owner: _Owner) -> NDArray[Any]:
    found = lib.hr_arrays_find(arrays, name.encode())
    if not found:
        raise AttributeError(f"the model has no array {name!r}")
    array = found.contents
    if array.n_values == 0:
        return np.empty(array.shape[: array.n_dims], DTYPES[array.dtype])
    return np.asarray(_View(array, owner))


def _texts(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode(errors="surrogateescape").split("\0")[:-1]


class Results:
    """Receives, at `handle`, a set of arrays that the library makes."""

    def __init__(self) -> None:
        self._owner = _Owner(lib.hr_arrays_free)
        self.handle = self._owner.handle

    def has(self, name: str) -> bool:
        return bool(lib.hr_arrays_find(self.handle, name.encode()))

    def array(self, name: str) -> NDArray[Any]:
        return _view(self.handle, name, self._owner)

    def texts(self, name: str) -> list[str]:
        return _texts(self.array(name))


class Model:
    """A trained model. It never changes, so threads and copies of an estimator may share it."""

    def __init__(self, owner: _Owner) -> None:
        self._owner = owner
        self._kept: dict[object, NDArray[Any]] = {}
        self._spelt_options: dict[str, bytes] = {}  # As last asked for: "1" may mean "true".
        self.handle = owner.handle

    @staticmethod
    def train(
        context: Context, options: c_void_p, data: c_void_p, show: ShowProgress | None
    ) -> "Model":
        owner = _Owner(lib.hr_model_free)
        context.run(lib.hr_train, options, data, owner.handle, show=show)
        return Model(owner)

    @staticmethod
    def receiver() -> "Model":
        """A model that is of no use until the library has put one at its `handle`."""
        return Model(_Owner(lib.hr_model_free))

    @staticmethod
    def load(path: FilePath) -> "Model":
        Path(path).stat()  # For the subclass of OSError that Python code expects.
        owner = _Owner(lib.hr_model_free)
        _uncapped().call(lib.hr_model_load, os.fsencode(path), owner.handle)
        return Model(owner)

    @staticmethod
    def from_bytes(file: bytes) -> "Model":
        """Stored pickles call this by name, so it must keep its name and its module."""
        owner = _Owner(lib.hr_model_free)
        _uncapped().call(lib.hr_model_load_buffer, file, len(file), owner.handle)
        return Model(owner)

    def save(self, path: FilePath) -> None:
        _uncapped().call(lib.hr_model_save, self.handle, _to_write(path))

    def export(self, path: FilePath, format: str) -> None:
        _uncapped().call(lib.hr_model_export, self.handle, c_text(format), _to_write(path))

    def to_bytes(self) -> bytes:
        context, size = _uncapped(), c_int64()
        context.call(lib.hr_model_save_buffer, self.handle, None, size)
        file = np.empty(size.value, np.uint8)
        context.call(lib.hr_model_save_buffer, self.handle, file.ctypes.data, size)
        return file.tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_bytes, (self.to_bytes(),)

    @property
    def learner(self) -> str:
        return str(lib.hr_model_learner(self.handle).decode())

    @property
    def n_cols(self) -> int:
        return int(lib.hr_model_n_cols(self.handle))

    @property
    def n_outputs(self) -> int:
        return int(lib.hr_model_n_outputs(self.handle))

    @property
    def n_trees(self) -> int:
        return int(lib.hr_model_n_trees(self.handle))

    @property
    def table_columns(self) -> list[str]:
        """The names of the columns if it was trained on a table, and otherwise none."""
        return self.texts("transform/column_names") if self.has("transform/table/kinds") else []

    @property
    def n_features(self) -> int:
        """The columns that the learner sees, after one-hot coding."""
        name = "transform/features/column"
        return len(self.array(name)) if self.has(name) else self.n_cols

    @property
    def n_decisions(self) -> int:
        return int(lib.hr_model_n_decisions(self.handle))

    @property
    def n_probabilities(self) -> int:
        return int(lib.hr_model_n_probabilities(self.handle))

    def option(self, name: str) -> str:
        return str(lib.hr_options_get(lib.hr_model_options(self.handle), name.encode()).decode())

    def with_options(self, options: dict[str, bytes]) -> "Model":
        """This model if it already predicts with these options, else a copy that does."""
        if options == self._spelt_options:
            return self
        model = self
        if any(value.decode() != self.option(name) for name, value in options.items()):
            model = Model.from_bytes(self.to_bytes())
            for name, value in options.items():
                _uncapped().call(lib.hr_model_set_option, model.handle, name.encode(), value)
        model._spelt_options = options
        return model

    def has(self, name: str) -> bool:
        return bool(lib.hr_arrays_find(lib.hr_model_arrays(self.handle), name.encode()))

    def array(self, name: str, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """A read-only view; or, if `dtype` is not the model's, a copy that is made only once."""
        if (name, dtype) not in self._kept:
            array = np.asarray(_view(lib.hr_model_arrays(self.handle), name, self._owner), dtype)
            array.flags.writeable = False
            self._kept[name, dtype] = array
        return self._kept[name, dtype].view()

    def derived(self, name: str) -> NDArray[Any]:
        """A read-only array that the library works out on the first request."""
        if name not in self._kept:
            results = Results()
            _uncapped().run(lib.hr_model_derive, self.handle, name.encode(), results.handle)
            self._kept[name] = results.array(name)
        return self._kept[name].view()

    def score(self, context: Context, data: c_void_p, name: str) -> float:
        """One of the numbers of hr_model_evaluate."""
        scores = Results()
        context.run(lib.hr_model_evaluate, self.handle, data, scores.handle)
        return float(scores.array(name))

    def texts(self, name: str) -> list[str]:
        return _texts(self.array(name))
