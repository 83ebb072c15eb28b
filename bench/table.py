"""Times reading a generated CSV file, beside Polars and pandas: python3 -m bench.table."""

import argparse
import ctypes
import json
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .measure import ROOT, timed_environment

ROWS_AT_A_TIME = 50_000
TARGET, DATE = "y", "day"
LEAST_SHARE_OF_POLARS = 0.5

Columns = dict[str, Any]
Summary = dict[str, list[float]]
"""For each column of numbers its gaps, least and greatest value; for one of text, its count of
levels."""


def _mixed(random: np.random.Generator, first: int) -> Columns:
    n = ROWS_AT_A_TIME
    columns: Columns = {"id": np.arange(first, first + n)}
    columns[DATE] = np.datetime64("2015-01-01") + random.integers(4000, size=n)
    for i, n_levels in enumerate((3, 12, 200, 20_000)):
        columns[f"word{i}"] = np.char.add("level ", random.integers(n_levels, size=n).astype(str))
    columns["town"] = random.choice(["Paris", "Köln", "Washington, D.C.", "Lima"], n)
    for i in range(6):
        columns[f"count{i}"] = random.integers(10 ** (i + 1), size=n)
        price = random.lognormal(i, size=n).round(2)
        columns[f"price{i}"] = np.where(random.random(n) < 0.05, np.nan, price)
    return columns | {TARGET: random.choice(["no", "yes"], n)}


def _doubles(random: np.random.Generator, _first: int) -> Columns:
    names = [*(f"x{i}" for i in range(29)), TARGET]
    return {name: random.normal(size=ROWS_AT_A_TIME) for name in names}


FILES = {"mixed": _mixed, "doubles": _doubles}


def write(name: str, size: float, path: Path) -> None:
    polars, random, n_rows = import_module("polars"), np.random.default_rng(0), 0
    with path.open("wb") as file:
        while file.tell() < size:
            frame = polars.DataFrame(FILES[name](random, n_rows), nan_to_null=True)
            frame.write_csv(file, include_header=n_rows == 0)
            n_rows += ROWS_AT_A_TIME


def _has_dates(path: Path) -> bool:
    with path.open(encoding="utf-8") as file:
        return DATE in file.readline().strip().split(",")


def _hedgerow(path: Path) -> tuple[Callable[[], Any], Callable[[Any], Summary]]:
    built = import_module("hedgerow._built").built_file
    library = ctypes.CDLL(str(built("libhedgerow.so")))
    ctx, options, data = (ctypes.c_void_p() for _ in range(3))

    def read() -> None:
        if (
            library.hr_context_new(ctypes.byref(ctx))
            or library.hr_options_new(ctx, b"reader", ctypes.byref(options))
            or library.hr_options_set(ctx, options, b"target", TARGET.encode())
            or library.hr_data_read(ctx, bytes(path), options, ctypes.byref(data))
        ):
            raise OSError(f"hedgerow cannot read {path}")

    def summarize(_: None) -> Summary:
        library.hr_data_free(data)
        report = json.loads(subprocess.check_output([built("hedgerow"), "inspect", path, "--json"]))
        keys = {"number": ("n_gaps", "min", "max"), "category": ("n_categories",)}
        columns = (column for column in report["columns"] if column["kind"] in keys)
        return {column["name"]: [column[key] for key in keys[column["kind"]]] for column in columns}

    return read, summarize


def _polars(path: Path) -> tuple[Callable[[], Any], Callable[[Any], Summary]]:
    polars = import_module("polars")
    dates = {DATE: polars.Date} if _has_dates(path) else {}

    def summarize(frame: Any) -> Summary:
        return {
            c.name: [c.null_count(), c.min(), c.max()] if c.dtype.is_numeric() else [c.n_unique()]
            for c in frame.drop(*dates)
        }

    return lambda: polars.read_csv(path, schema_overrides=dates), summarize


def _pandas(path: Path) -> tuple[Callable[[], Any], Callable[[Any], Summary]]:
    """It is not held to the others' answers, since by default it rounds less exactly."""
    pandas = import_module("pandas")
    dates = [DATE] if _has_dates(path) else []
    return lambda: pandas.read_csv(path, parse_dates=dates, date_format="%Y-%m-%d"), lambda _: {}


READERS = {"hedgerow": _hedgerow, "Polars": _polars, "pandas": _pandas}


def kilobytes(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field))


def read_here(library: str, path: Path) -> dict[str, Any]:
    """Pages of the file that a reader maps count as its memory."""
    read, summarize = READERS[library](path)
    held, cpu, start = kilobytes("VmRSS"), time.process_time(), time.perf_counter()
    result = read()
    return {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu,
        "megabytes": (kilobytes("VmHWM") - held) * 1024 / 1e6,
        "summary": summarize(result),
    }


def _read_apart(library: str, path: Path) -> Any:
    command = [sys.executable, "-m", "bench.table", "--read", library, str(path)]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=timed_environment()))


def race(name: str, path: Path, repeats: int, read: Callable[[str, Path], Any]) -> bool:
    """Prints a row for each reader, and says whether hedgerow read what Polars did."""
    runs: dict[str, list[dict[str, Any]]] = {library: [] for library in READERS}
    for _ in range(repeats):
        for library, results in runs.items():  # In turns, since a machine's load drifts.
            results.append(read(library, path))
    seconds, cpu, megabytes = (
        {library: median(run[key] for run in runs[library]) for library in READERS}
        for key in ("seconds", "cpu_seconds", "megabytes")
    )
    met = {
        "hedgerow": runs["hedgerow"][0]["summary"] == runs["Polars"][0]["summary"],
        "Polars": seconds["Polars"] >= LEAST_SHARE_OF_POLARS * seconds["hedgerow"],
        "pandas": all(f["pandas"] > f["hedgerow"] for f in (seconds, megabytes)),
    }
    musts = {"hedgerow": "Polars' values", "Polars": "half as fast", "pandas": "faster and smaller"}
    for library in READERS:
        figures = f"{seconds[library]:.2f} | {cpu[library]:.2f} | {megabytes[library]:,.0f}"
        verdict = f"{musts[library]}: {'met' if met[library] else 'MISSED'}"
        print(f"| {name} | {library} | {figures} | {verdict} |", flush=True)
    return bool(met["hedgerow"])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.table", description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000, help="of a file (default: 1000)")
    parser.add_argument("--repeats", type=int, default=3, help="runs to a median (default: 3)")
    parser.add_argument("--read", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.read:
        print(json.dumps(read_here(arguments.read[0], Path(arguments.read[1]))))
        return 0

    print("| File | Reader | Seconds | CPU seconds | Peak MB | hedgerow must have |")
    print("|---|---|--:|--:|--:|---|")
    right = True
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        path = Path(folder) / "table.csv"
        for name in FILES:
            write(name, arguments.megabytes * 1e6, path)
            right &= race(name, path, arguments.repeats, _read_apart)
    return int(not right)


if __name__ == "__main__":
    sys.exit(main())
