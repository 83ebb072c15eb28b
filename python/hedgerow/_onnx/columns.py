"""From a graph's inputs, which are the user's columns, to a learner's features."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._model import Model
from .graph import ML, Graph, Value, side_by_side

ROWS = "rows"

_DATE = 2  # hr_column_kind.
_VALUE, _GAP, _MONTH, _DAY, _WEEKDAY, _HOUR = range(6)  # As in "transform/features/part".
_NOT_ONE_HOT = -1


def categories_of(model: Model) -> dict[int, list[str]]:
    if not model.has("transform/categorical"):
        return {}
    names = iter(model.texts("transform/categories"))
    counts = model.array("transform/categorical").tolist()
    return {column: [next(names) for _ in range(n)] for column, n in counts}


def input_names(model: Model, outputs: Collection[str]) -> list[str]:
    """One for each column of a table or of data with categories; else just that of a matrix."""
    if not (model.table_columns or model.has("transform/categorical")):
        return ["X"]
    if not model.has("transform/column_names"):
        return [f"x{column}" for column in range(model.n_cols)]
    names = model.texts("transform/column_names")
    for column, name in enumerate(names):
        if not name or name in outputs or name in names[:column]:
            while not name or name in outputs or name in names:
                name += "_"
            names[column] = name
    return names


def _code(text: Value, names: list[str], is_pooled: bool) -> Value:
    codes = {"": np.nan} | {name: float(code) for code, name in enumerate(names)}
    return text.then(
        "LabelEncoder",
        domain=ML,
        keys_strings=list(codes),
        values_floats=list(codes.values()),
        default_float=float(len(names)) if is_pooled else np.nan,
    )


def _cells(graph: Graph, model: Model, names: list[str], dtype: DTypeLike) -> Value:
    """A matrix of numbers, codes, seconds and NaN."""
    categories = categories_of(model)
    if not (model.table_columns or categories):
        return graph.input(names[0], dtype, [ROWS, model.n_cols]).cast()
    pooled = model.array("transform/n_pooled") if model.has("transform/n_pooled") else ()
    n_pooled = dict(zip(categories, pooled, strict=False))
    columns = []
    for c, name in enumerate(names):
        if c in categories:
            cell = _code(graph.input(name, object, [ROWS]), categories[c], n_pooled.get(c, 0) > 0)
        else:
            is_date = model.table_columns and model.array("transform/table/kinds")[c] == _DATE
            cell = graph.input(name, np.float64 if is_date else dtype, [ROWS])
        columns.append(cell.cast().widened())
    return side_by_side(columns)


def _calendar(seconds: Value, part: int) -> Value:
    """Years are counted from a 1 March, so that a leap day comes last. NaN stays NaN."""
    hours = seconds.then("Floor") // 3600
    if part == _HOUR:
        return hours % 24
    if part == _WEEKDAY:
        return (hours // 24 + 3) % 7 + 1  # 1970 began on a Thursday.
    day = (hours // 24 - 11017) % 146097  # Of the 400 years from March 2000.
    year = (day - day // 1460 + day // 36524 - day // 146096) // 365
    day = day - (year * 365 + year // 4 - year // 100)
    month = (day * 5 + 2) // 153  # Five months in a row have 153 days.
    return (month + 2) % 12 + 1 if part == _MONTH else day - (month * 153 + 2) // 5 + 1


def _encode(cells: Value, model: Model) -> Value:
    """Features that follow one formula, and adjoin, share its nodes."""
    column, part, level, fill, shift, scale = (
        model.array(f"transform/features/{name}")
        for name in ("column", "part", "level", "fill", "shift", "scale")
    )

    def formula(feature: int) -> tuple[Any, Any]:
        return part[feature], level[feature] != _NOT_ONE_HOT

    features = []
    for (kind, is_one_hot), members in groupby(range(len(column)), formula):
        run = list(members)
        x = cells.take(column[run])
        if kind != _VALUE:
            x = x.then("IsNaN").cast() if kind == _GAP else _calendar(x, kind)
        if is_one_hot:
            features.append(x.equals(level[run]).cast())
        else:
            features.append((x.then("IsNaN").then("Where", fill[run], x) - shift[run]) / scale[run])
    return side_by_side(features)


def features(graph: Graph, model: Model, names: list[str], dtype: DTypeLike) -> Value:
    """Adds the inputs, and gives a matrix of doubles that are rounded as the library's are."""
    x = _cells(graph, model, names, dtype)
    if model.has("transform/features/column"):
        x = _encode(x, model)
    is_scaled = model.has("transform/scaling") and model.texts("transform/scaling") != ["none"]
    return x.rounded_to_float() if is_scaled or model.n_trees else x
