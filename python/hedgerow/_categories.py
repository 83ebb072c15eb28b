"""Turns the text and category columns of a data frame into numbers, with a dictionary for each."""

import sys
from collections.abc import Container
from typing import Any

import numpy as np

Categories = dict[int, list[str]]
"""By a column's position, what its values 0, 1 ... stand for."""


def _name(category: object) -> str:
    """1.0 is 1, since one missing cell makes pandas read a column of integers as floats."""
    whole = isinstance(category, float) and category.is_integer()
    return str(category).removesuffix(".0") if whole else str(category)


def _holds_text(column: Any) -> bool:
    kind = sys.modules["pandas"].api.types.infer_dtype(column)
    if kind in ("mixed", "mixed-integer") and any(isinstance(cell, str) for cell in column):
        other = next(cell for cell in column.dropna() if not isinstance(cell, str))
        raise ValueError(
            f"the column {column.name!r} mixes text with {other!r}; make it all text or all numbers"
        )
    return kind in ("string", "categorical")


def _code_pandas(frame: Any, known: Container[int]) -> tuple[Any, Categories]:
    coded, categories = frame, {}
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "OU" and position not in known:
            continue
        column = frame.iloc[:, position]
        if _holds_text(column) or (position in known and column.isna().all()):
            codes, distinct = column.factorize()  # A missing cell is -1, and so gets the NaN.
            names = [_name(category) for category in distinct.tolist()]
            categories[position] = sorted(names)
            rank = {name: code for code, name in enumerate(categories[position])}
            coded = frame.copy(deep=False) if coded is frame else coded
            coded.isetitem(position, np.array([*map(rank.get, names), np.nan])[codes])
    return coded, categories


def _code_polars(frame: Any, known: Container[int]) -> tuple[Any, Categories]:
    polars, categories = sys.modules["polars"], {}
    for position, column in enumerate(frame.get_columns()):
        holds_text = column.dtype in (polars.String, polars.Categorical, polars.Enum)
        if holds_text or (position in known and column.null_count() == len(column)):
            text = column.cast(polars.String)
            distinct = text.drop_nulls().unique().sort()
            codes = text.cast(polars.Enum(distinct)).to_physical()
            frame = frame.with_columns(codes.cast(polars.Float64))
            categories[position] = distinct.to_list()
    return frame, categories


def code_categories(frame: Any, known: Container[int]) -> tuple[Any, Categories]:
    """A pandas or Polars frame with codes for such columns, and NaN or null where one is missing.

    Codes follow the order of the names, so they depend on neither the dtype nor the order of rows.
    The `known` columns were categorical in training, and still are if all their cells are missing.
    """
    return (_code_pandas if hasattr(frame, "iloc") else _code_polars)(frame, known)
