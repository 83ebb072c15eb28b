"""What `explain` gives, read from the library's results."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._model import Model, Results

Values = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Permutation:
    """How much worse the score is with a column shuffled."""

    metric: str
    score: float
    """On the rows as they are."""
    importances: Values
    """Of shape (n_columns, n_repeats)."""
    mean: Values
    std: Values


@dataclass(frozen=True, eq=False)
class Shap:
    """How far a column moves a row's response from the base value."""

    response: str
    outputs: list[str]
    base: Values
    mean_abs: Values
    """Of shape (n_outputs, n_columns)."""


@dataclass(frozen=True, eq=False)
class Weights:
    """A linear model's weights, in the units of the columns and the target."""

    outputs: list[str]
    features: list[str]
    """A column's name, with its category or calendar part."""
    columns: NDArray[np.int64]
    """The position of each feature's column."""
    values: Values
    """Of shape (n_outputs, n_features)."""
    scaled: Values
    """The same for the columns as the model scales them, which makes them comparable."""
    intercepts: Values


@dataclass(frozen=True, eq=False)
class Dependence:
    """The mean response if every row had one value in a column."""

    response: str
    outputs: list[str]
    kind: str
    """Of the column: "number", "category" or "date"."""
    grid: Values
    """Numbers, the model's codes of categories, or seconds since 1970."""
    labels: list[str]
    values: Values
    """Of shape (n_points, n_outputs)."""


def _permutation(results: Results) -> Permutation:
    return Permutation(
        results.texts("permutation/metric")[0],
        float(results.array("permutation/score")),
        *(results.array(f"permutation/{name}") for name in ("importances", "mean", "std")),
    )


def _shap(results: Results) -> Shap:
    return Shap(
        results.texts("shap/response")[0],
        results.texts("shap/outputs"),
        results.array("shap/base"),
        results.array("shap/mean_abs"),
    )


def _weights(results: Results, names: list[str]) -> Weights:
    features = results.texts("weights/features")
    return Weights(
        results.texts("weights/outputs"),
        names if features == results.texts("columns") else features,
        *(results.array(f"weights/{n}") for n in ("columns", "values", "scaled", "intercepts")),
    )


def _dependence(results: Results, names: list[str]) -> dict[str, Dependence]:
    columns, starts, grid, values = (
        results.array(f"dependence/{name}") for name in ("columns", "starts", "grid", "values")
    )
    (response,), outputs, kinds, labels = (
        results.texts(f"dependence/{name}") for name in ("response", "outputs", "kinds", "labels")
    )
    return {
        names[column]: Dependence(response, outputs, kind, grid[a:b], labels[a:b], values[a:b])
        for column, kind, (a, b) in zip(columns, kinds, pairwise(starts), strict=True)
    }


@dataclass(frozen=True, eq=False)
class Explanation:
    """What `explain` found. A method that did not run gives None, and arrays are read-only."""

    columns: list[str]
    """The model's columns: their names, or else "x0", "x1" and so on."""
    n_rows: int
    """In the sample."""
    permutation: Permutation | None
    shap: Shap | None
    weights: Weights | None
    dependence: dict[str, Dependence] | None
    """By the name of the column."""


def _names(model: Model) -> list[str]:
    """The library numbers columns without names as LIBSVM text does, and Python counts from 0."""
    if model.has("transform/column_names"):
        return model.texts("transform/column_names")
    return [f"x{position}" for position in range(model.n_cols)]


def read_explanation(model: Model, results: Results) -> Explanation:
    columns = _names(model)
    return Explanation(
        columns,
        int(results.array("n_rows")),
        _permutation(results) if results.has("permutation/score") else None,
        _shap(results) if results.has("shap/base") else None,
        _weights(results, columns) if results.has("weights/values") else None,
        _dependence(results, columns) if results.has("dependence/values") else None,
    )


def list_names(names: str | Sequence[str]) -> str:
    """As an option lists them. The last comma tells a name from the option's own words."""
    if isinstance(names, str):
        return names
    return "".join(name.replace("\\", "\\\\").replace(",", "\\,") + "," for name in names)


def list_columns(model: Model, columns: str | Sequence[Any]) -> str:
    """The same for a model's columns, which may also be given by position."""
    if isinstance(columns, str):
        return columns if columns in ("auto", "all") else list_columns(model, [columns])
    names = _names(model)
    if missing := [
        c for c in columns if c not in names and c not in range(-len(names), len(names))
    ]:
        raise ValueError(f"columns has {missing[0]!r}, but the model has {reprlib.repr(names)}")
    positions = [names.index(c) if isinstance(c, str) else c % len(names) for c in columns]
    if model.has("transform/column_names"):
        return list_names([names[position] for position in positions])
    return list_names([str(model.array("transform/index_base") + at) for at in positions])
