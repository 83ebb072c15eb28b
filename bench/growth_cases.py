"""The axes along which `bench.growth` enlarges a job, and what the job itself needs along each."""

import gzip
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

Options = dict[str, object]
LEARNERS = ("svm", "linear", "forest", "boost")

# How much more a job needs at size b than at size a.
LAWS: dict[str, Callable[[int, int], float]] = {
    "n": lambda a, b: b / a,
    "n log n": lambda a, b: b * math.log(b) / (a * math.log(a)),
    "n²": lambda a, b: (b / a) ** 2,
}

# These fix the amount of work that a learner would otherwise choose by the data.
STEADY: dict[str, Options] = {
    "svm": {"cache_size": 4},
    "linear": {"C": 1e-4},  # Or more columns make a harder problem, of more passes.
    "forest": {"n_estimators": 10},
    "boost": {"max_iter": 10, "early_stopping": "false"},
}


@dataclass(frozen=True)
class Case:
    axis: str
    usual: int
    write: Callable[[Path, Generator, int], tuple[Path, Options]]
    """Makes a file of a size in a folder, and gives it with the options that read it."""
    learners: tuple[str, ...] = LEARNERS
    laws: dict[str, str] = field(default_factory=dict)
    """The steps, such as "svm fit", whose time is not linear. Memory always is."""
    option: str | None = None
    """An option of the learner that takes the size."""
    task: str = "classify"


def _classes(random: Generator, x: Any, n_classes: int = 2) -> Any:
    """Equally many of each, which follow the first column but for some noise."""
    ranks = (x[:, 0] + 0.3 * random.standard_normal(len(x))).argsort().argsort()
    return ranks * n_classes // len(x)


def _arrays(folder: Path, x: Any, y: Any) -> tuple[Path, Options]:
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)
    return folder / "x.npy", {"labels": folder / "y.npy"}


def _dense(
    folder: Path, random: Generator, n_rows: int, n_cols: int = 20, n_classes: int = 2
) -> tuple[Path, Options]:
    x = random.standard_normal((n_rows, n_cols), np.float32)
    return _arrays(folder, x, _classes(random, x, n_classes))


def _fixed(folder: Path, random: Generator, _: int) -> tuple[Path, Options]:
    return _dense(folder, random, 5000)


def _outputs(folder: Path, random: Generator, n: int) -> tuple[Path, Options]:
    x = random.standard_normal((2000, 10), np.float32)
    return _arrays(folder, x, x @ random.standard_normal((10, n)))


def _table(folder: Path, names: Iterable[str], rows: Iterable[Any]) -> tuple[Path, Options]:
    lines = (f"{'ab'[i % 2]},{','.join(row)}\n" for i, row in enumerate(rows))
    (folder / "a.csv").write_text(f"y,{','.join(names)}\n{''.join(lines)}")
    return folder / "a.csv", {"target": "y"}


def _mixed(folder: Path, random: Generator, n_rows: int, n_cols: int = 9) -> tuple[Path, Options]:
    """Columns of numbers, words and dates in turn."""
    texts = np.array([[f"{i}.5", f"word{i}", f"202{i}-0{i + 1}-1{i}"] for i in range(4)], object)
    cells = texts[random.integers(4, size=(n_rows, n_cols)), np.arange(n_cols) % 3]
    return _table(folder, (f"column {c}" for c in range(n_cols)), cells.tolist())


def _compressed(folder: Path, random: Generator, n_rows: int) -> tuple[Path, Options]:
    path, options = _mixed(folder, random, n_rows)
    (folder / "a.csv.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
    return folder / "a.csv.gz", options


def _categories(folder: Path, random: Generator, n: int) -> tuple[Path, Options]:
    """Ten rows of each."""
    codes = random.permutation(10 * n) % n
    return _table(folder, ["town"], ([f"town {code}"] for code in codes.tolist()))


def _long_cells(folder: Path, _: Generator, n_bytes: int) -> tuple[Path, Options]:
    """Quoted, with a line end and a doubled quote in every ten bytes."""
    cells = ('"' + f'a ""{i % 4}""\nb,' * (n_bytes // 10) + '"' for i in range(8))
    return _table(folder, ["text", "x"], ([cell, f"{i}.5"] for i, cell in enumerate(cells)))


def _sparse(
    folder: Path, random: Generator, n_rows: int, n_cols: int, n_entries: int
) -> tuple[Path, Options]:
    """Each row has one entry in each of `n_entries` stretches of columns, in a random order."""
    stretch, value = n_cols // n_entries, f":{n_entries**-0.5:.4f} "
    starts = 1 + stretch * random.permutation(n_entries)
    rows = (starts + random.integers(stretch, size=(n_rows, n_entries))).tolist()
    lines = (f"{i % 2} {value.join(map(str, row))}{value}\n" for i, row in enumerate(rows))
    (folder / "a.svm").write_text("".join(lines))
    return folder / "a.svm", {}


_SORTED = {"forest fit": "n log n", "forest predict": "n log n"}
_KERNEL = {"svm fit": "n²", "svm predict": "n²"}  # It predicts the rows that it was fitted to.
_OTHERS = LEARNERS[1:]

CASES = (
    Case("rows", 20_000, _dense, _OTHERS, _SORTED),
    Case("rows", 3000, _dense, ("svm",), _KERNEL),
    Case("table rows", 20_000, _mixed, _OTHERS, _SORTED),
    Case("compressed rows", 50_000, _compressed, ()),
    Case(
        "sparse rows", 2000, partial(_sparse, n_cols=10_000, n_entries=40), laws=_SORTED | _KERNEL
    ),
    Case("columns", 500, lambda folder, random, n: _dense(folder, random, 1000, n)),
    Case("named columns", 3000, lambda folder, random, n: _mixed(folder, random, 60, n)),
    Case("sparse columns", 200_000, lambda folder, random, n: _sparse(folder, random, 1000, n, 40)),
    Case(
        "entries in a line",
        2000,
        lambda folder, random, n: _sparse(folder, random, 60, 20 * n, n),
        laws={"read": "n log n"},
    ),
    Case("bytes in a cell", 500_000, _long_cells, ("forest",)),
    Case(
        "classes",
        20,
        lambda folder, random, n: _dense(folder, random, 4000, 10, n),
        laws={"svm fit": "n²", "svm predict": "n²"},  # Pairs.
    ),
    Case(
        "classes of 4 rows",
        2000,
        lambda folder, random, n: _dense(folder, random, 4 * n, 4, n),
        ("forest",),
        _SORTED | {"forest predict": "n²"},  # A vote for each row and class.
    ),
    Case("outputs", 5, _outputs, ("forest", "boost"), task="regress"),
    Case("categories", 2000, _categories, _OTHERS, _SORTED),
    Case("categories", 200, _categories, ("svm",), _KERNEL),
    Case("trees", 50, _fixed, ("forest",), option="n_estimators"),
    Case("rounds", 100, _fixed, ("boost",), option="max_iter"),
)
