"""Turns the text, category, date and duration columns of a frame into numbers."""

import sys
from collections.abc import Collection
from ctypes import c_void_p
from typing import Any, NamedTuple

import numpy as np

from ._context import Context
from ._library import c_texts, lib


class Table(NamedTuple):
    """What the numbers in a frame's columns stand for."""

    names: list[str]
    categories: dict[int, list[str]]
    """By a column's position, what its values 0, 1 ... are."""
    dates: list[int]
    """The columns that hold seconds since 1970."""

    def attach(self, context: Context, data: c_void_p) -> None:
        context.call(lib.hr_data_set_names, data, c_texts(self.names), len(self.names))
        context.call(lib.hr_data_set_table, data, None, 0)
        for column, names in self.categories.items():
            context.call(lib.hr_data_set_categories, data, column, c_texts(names), len(names))
        for column in self.dates:
            context.call(lib.hr_data_set_date, data, column)


def _name(category: object) -> str:
    """1.0 is 1, since one missing cell makes pandas read a column of integers as floats."""
    whole = isinstance(category, float) and category.is_integer()
    return str(category).removesuffix(".0") if whole else str(category)


def _kind(column: Any) -> str:
    kind: str = sys.modules["pandas"].api.types.infer_dtype(column)
    if kind in ("mixed", "mixed-integer") and any(isinstance(cell, str) for cell in column):
        other = next(cell for cell in column.dropna() if not isinstance(cell, str))
        text = next(cell for cell in column if isinstance(cell, str))
        raise ValueError(
            f"the column {column.name!r} mixes text with {other!r}; make it all text, like "
            f"{text!r}, or all numbers"
        )
    return kind


def _code_pandas_column(column: Any, position: int, table: Table) -> Any:
    pandas, kind = sys.modules["pandas"], _kind(column)
    if kind in ("string", "categorical"):
        codes, distinct = column.factorize()  # A missing cell is -1, and so gets the NaN.
        names = [_name(category) for category in distinct.tolist()]
        table.categories[position] = sorted(names)
        rank = {name: code for code, name in enumerate(table.categories[position])}
        return np.array([*map(rank.get, names), np.nan])[codes]
    if column.dtype.kind == "M" or kind in ("date", "datetime"):
        table.dates.append(position)
        moments = pandas.DatetimeIndex(pandas.to_datetime(column, utc=True)).tz_convert(None)
        return (moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    if kind in ("timedelta", "timedelta64"):
        return pandas.to_timedelta(column).dt.total_seconds()
    return np.full(len(column), np.nan) if column.isna().all() else column


def _code_pandas(frame: Any, table: Table) -> Any:
    coded = frame
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OUMm":
            coded = frame.copy(deep=False) if coded is frame else coded
            coded.isetitem(position, _code_pandas_column(frame.iloc[:, position], position, table))
    return coded


def _code_polars(frame: Any, table: Table) -> Any:
    polars = sys.modules["polars"]
    for position, column in enumerate(frame.get_columns()):
        if column.dtype in (polars.String, polars.Categorical, polars.Enum):
            text = column.cast(polars.String)
            distinct = text.drop_nulls().unique().sort()
            codes = text.cast(polars.Enum(distinct)).to_physical()
            frame = frame.with_columns(codes.cast(polars.Float64))
            table.categories[position] = distinct.to_list()
        elif column.dtype in (polars.Date, polars.Datetime):
            micro = column.dt.epoch("us")  # In two parts, so that whole seconds stay whole.
            frame = frame.with_columns(micro // 1_000_000 + micro % 1_000_000 / 1e6)
            table.dates.append(position)
        elif column.dtype == polars.Duration:
            frame = frame.with_columns(column.dt.total_microseconds() / 1e6)
    return frame


def _folded(name: object) -> str:
    return str(name).strip().lower()


def without_extras(frame: Any, needed: Collection[str]) -> Any:
    """Leaves out the columns that cannot be among `needed`, since they may hold anything."""
    wanted = set(map(_folded, needed))
    kept = [i for i, name in enumerate(frame.columns) if _folded(name) in wanted]
    if len(kept) in (0, len(frame.columns)):
        return frame
    return frame.iloc[:, kept] if hasattr(frame, "iloc") else frame[:, kept]


def code_table(frame: Any) -> tuple[Any, Table]:
    """The frame with numbers in such columns, and NaN or null where a cell is missing.

    Codes follow the order of the names, so they depend on neither the dtype nor the order of rows.
    """
    table = Table(list(map(str, frame.columns)), {}, [])
    return (_code_pandas if hasattr(frame, "iloc") else _code_polars)(frame, table), table
