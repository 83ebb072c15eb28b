"""Turns the text and category columns of a data frame into numbers, with a dictionary for each."""

import sys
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


def _code_pandas(frame: Any) -> tuple[Any, Categories]:
    coded, categories = frame, {}
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU" and _holds_text(column := frame.iloc[:, position]):
            codes, distinct = column.factorize()
            coded = frame.copy(deep=False) if coded is frame else coded
            coded.isetitem(position, np.where(codes < 0, np.nan, codes))
            categories[position] = [_name(category) for category in distinct.tolist()]
    return coded, categories


def _code_polars(frame: Any) -> tuple[Any, Categories]:
    polars, categories = sys.modules["polars"], {}
    for position, dtype in enumerate(frame.dtypes):
        if dtype in (polars.String, polars.Categorical, polars.Enum):
            text = frame.to_series(position).cast(polars.String)
            distinct = text.drop_nulls().unique(maintain_order=True)
            codes = text.cast(polars.Enum(distinct)).to_physical()
            frame = frame.with_columns(codes.cast(polars.Float64))
            categories[position] = distinct.to_list()
    return frame, categories


def code_categories(frame: Any) -> tuple[Any, Categories]:
    """A pandas or Polars frame with codes for such columns, and NaN or null where one is missing.

    Codes follow the order of first appearance, so the same cells give the same ones in any dtype.
    """
    return _code_pandas(frame) if hasattr(frame, "iloc") else _code_polars(frame)
