"""Spells constraints that name columns as the library's options, which number them."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any


def _position(parameter: str, name: object, names: list[str]) -> int:
    if not names:
        raise ValueError(
            f"{parameter} names the column {name!r}, but X is not a frame with named columns"
        )
    if not isinstance(name, str) or name not in names:
        raise ValueError(f"{parameter} names the column {name!r}, which X does not have")
    return names.index(name)


def spell_monotonic(constraint: Any, names: list[str]) -> Any:
    """A dict by name as a sign for each column; anything else as it is."""
    if not isinstance(constraint, Mapping):
        return constraint
    signs = [0] * len(names)
    for name, sign in constraint.items():
        signs[_position("monotonic_cst", name, names)] = sign
    return signs if constraint else None


def _spell_group(group: Any, names: list[str]) -> str:
    if isinstance(group, str) or not isinstance(group, Iterable):
        raise ValueError(f"interaction_cst is a list of lists of columns, but holds {group!r}")
    columns = (
        int(column) if isinstance(column, Integral) else _position("interaction_cst", column, names)
        for column in group
    )
    return ",".join(map(str, sorted(columns)))


def spell_interactions(constraint: Any, names: list[str]) -> Any:
    """Lists of numbers or names as "0,1;2,3"; anything else as it is."""
    if isinstance(constraint, str) or not isinstance(constraint, Iterable):
        return constraint
    return ";".join(_spell_group(group, names) for group in constraint)


def parse_interactions(text: str) -> list[list[int]] | None:
    if text == "none":
        return None
    return [[int(column) for column in group.split(",")] for group in text.split(";")]
