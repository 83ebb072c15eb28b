"""Lends a caller's features to the library, without a copy wherever their layout allows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array

from ._context import Context
from ._dlpack import LEGACY_STREAM
from ._gpu import HOST, Producer, producer_of
from ._library import DTYPE_CODES, Column, lib, packed
from ._tables import Table, code_table, without_extras

_FLOATS = (np.dtype("float32"), np.dtype("float64"))

# A frame takes as long to hand over a column as to copy about this many of its values.
_MIN_ROWS_TO_BORROW_COLUMNS = 4096


class Features(NamedTuple):
    """The arguments of one hr_data_from_* function, and what keeps their addresses valid."""

    shape: tuple[int, ...]
    function: Any
    arguments: tuple[Any, ...]
    owner: object
    producer: Producer = HOST
    """The library that results are returned in."""
    table: Table | None = None

    @contextmanager
    def lend(self, context: Context) -> Iterator[c_void_p]:
        data = c_void_p()
        try:
            context.call(self.function, *self.arguments, data)
            if context.has_own_rows:
                context.call(lib.hr_data_set_part, data)
            if self.table:
                self.table.attach(context, data)
            yield data
        finally:
            lib.hr_data_free(data)


def _float_for(dtype: object) -> np.dtype[Any]:
    """float32 where that holds every value of `dtype`, as for halves and bytes; else float64."""
    exact = isinstance(dtype, np.dtype) and np.can_cast(dtype, np.float32)
    return _FLOATS[0] if exact else _FLOATS[1]


def _addressable(array: NDArray[Any]) -> NDArray[Any]:
    """`array` as native floats with strides of whole elements, which alignment implies."""
    if array.dtype in _FLOATS and array.flags.aligned:
        return array
    return array.astype(_float_for(array.dtype))


def _dense(array: NDArray[Any]) -> Features:
    array = _addressable(array)
    strides = (stride // array.itemsize for stride in array.strides)
    arguments = (array.ctypes.data, DTYPE_CODES[array.dtype], *array.shape, *strides)
    return Features(array.shape, lib.hr_data_from_dense, arguments, array)


def _csr(matrix: Any) -> Features:
    # The library sees no lengths, so it cannot check these itself.
    n_entries = min(len(matrix.data), len(matrix.indices))
    if len(matrix.indptr) != matrix.shape[0] + 1 or matrix.indptr.max() > n_entries:
        raise ValueError(
            "X is a malformed sparse matrix: indptr does not fit its shape or its data"
        )
    if not matrix.has_canonical_format:  # To SciPy, repeated entries mean their sum.
        matrix = matrix.copy()
        matrix.sum_duplicates()
    index_dtype = np.result_type(matrix.indices, matrix.indptr, np.int32)
    values = packed(matrix.data, matrix.dtype)
    indices, starts = (packed(a, index_dtype) for a in (matrix.indices, matrix.indptr))
    arguments = (
        *(values.ctypes.data, DTYPE_CODES[values.dtype]),
        *(indices.ctypes.data, starts.ctypes.data, DTYPE_CODES[index_dtype]),
        *matrix.shape,
    )
    return Features(matrix.shape, lib.hr_data_from_csr, arguments, (values, indices, starts))


def _is_plain(array: NDArray[Any], n_dims: int) -> bool:
    return array.ndim == n_dims and array.size > 0 and array.dtype.kind in "biuf"


def is_frame(X: Any) -> bool:
    """Whether `X` is a pandas or a Polars data frame."""
    return hasattr(X, "columns") and (hasattr(X, "iloc") or hasattr(X, "get_columns"))


def _frame(X: Any) -> Features | None:
    """None unless the frame is dense, and its columns are plain numbers."""
    from_pandas = hasattr(X, "iloc")
    if from_pandas and hasattr(X, "sparse"):
        return None
    if len(X) < _MIN_ROWS_TO_BORROW_COLUMNS:
        array = X.to_numpy()
        return _dense(array) if _is_plain(array, 2) else None

    series = (column for _, column in X.items()) if from_pandas else X.get_columns()
    arrays = [np.asarray(column) for column in series]
    if not arrays or not all(_is_plain(array, 1) for array in arrays):
        return None
    arrays = [_addressable(array) for array in arrays]
    columns = (Column * len(arrays))()
    for i, a in enumerate(arrays):
        columns[i] = Column(a.ctypes.data, a.strides[0] // a.itemsize, DTYPE_CODES[a.dtype])
    return Features(X.shape, lib.hr_data_from_columns, (columns, *X.shape), arrays)


def _on_gpu(producer: Producer) -> Features:
    x = producer.borrow()
    if len(x.shape) != 2 or 0 in x.shape:
        raise ValueError(f"Expected a 2D array with rows and columns, got one of shape {x.shape}")
    arguments = (x.address, DTYPE_CODES[x.dtype], *x.shape, *x.strides, x.device_id, LEGACY_STREAM)
    return Features(x.shape, lib.hr_data_from_cuda, arguments, x, producer)


def as_features(X: Any, estimator: BaseEstimator | str) -> Features:
    """Takes whatever scikit-learn takes, and arrays on a GPU. A masked cell is a gap.

    The library checks the values.
    """
    if type(X) is np.ndarray and _is_plain(X, 2):
        return _dense(X)
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        X = np.where(X.mask, np.nan, X.data)
    if is_frame(X) and (features := _frame(X)):
        return features
    if (
        sparse.issparse(X)
        and X.format == "csr"
        and X.ndim == 2
        and 0 not in X.shape
        and X.dtype in _FLOATS
    ):
        return _csr(X)
    if producer := producer_of(X):
        return _on_gpu(producer)
    # The rest needs converting or refusing. This would take longer than predicting a row.
    X = check_array(
        X,
        accept_sparse="csr",
        dtype=[_float_for(getattr(X, "dtype", None)), *_FLOATS],
        ensure_all_finite=False,
        estimator=estimator,
        input_name="X",
    )
    return _csr(X) if sparse.issparse(X) else _dense(X)


def as_table_or_features(
    X: Any, estimator: BaseEstimator | str, needed: Collection[str] = ()
) -> Features:
    """As `as_features`, but a frame with a text, category or date column is a table.

    So is any frame for a model of a table, whose columns are `needed`.
    """
    if not is_frame(X):
        return as_features(X, estimator)
    coded, table = code_table(without_extras(X, needed))
    is_table = needed or table.categories or table.dates
    return as_features(coded, estimator)._replace(table=table if is_table else None)


def column_names(X: Any) -> list[str]:
    """A frame's column names. As in scikit-learn, only strings count as names."""
    columns = list(X.columns if is_frame(X) else getattr(X, "column_names", ()))  # PyArrow's.
    names = [name for name in columns if isinstance(name, str)]
    if 0 < len(names) < len(columns):
        raise TypeError(
            "Feature names are only supported if all input features have string names; "
            "convert them with X.columns = X.columns.astype(str)"
        )
    return names
