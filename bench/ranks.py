"""Times and weighs `hedgerow train` on the ranks of Open MPI: python3 -m bench.ranks."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .measure import timed_environment
from .process import build_folder
from .synthetic import friedman

LEAST_GAIN, MOST_MEMORY_SHARE, MEMORY_RANKS = 1.6, 0.5, 4
TIMED = {"forest": (100, "--n-estimators=100"), "boost": (1, "--budget=1")}
"""For each learner, what the rows are divided by, and its flag."""

# A rank notes the peak memory of its one child, in a file of its own.
WEIGH = """import os, pathlib, resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
pathlib.Path(f"{os.getpid()}.peak").write_text(str(peak))"""


def write(n_rows: int, folder: Path) -> None:
    x, y, _, _ = friedman(n_rows, 1)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)


def train(folder: Path, n_ranks: int, *flags: str) -> dict[str, Any]:
    """The report, with the largest rank's megabytes and the fingerprint. 1 rank is without MPI."""
    hedgerow = str(build_folder() / "hedgerow")
    line = [sys.executable, "-c", WEIGH, hedgerow, "train", *flags, "x.npy", "--labels=y.npy"]
    line += ["-o", "model.hr", "--device=cpu", "--threads=1", "--json"]
    if n_ranks > 1:
        root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        line = ["mpirun", *root, "--oversubscribe", "-n", str(n_ranks), *line, "--mpi"]
    report = json.loads(subprocess.check_output(line, cwd=folder, env=timed_environment()))
    peaks = list(folder.glob("*.peak"))
    megabytes = max(int(peak.read_text()) for peak in peaks) * 1024 / 1e6
    for peak in peaks:
        peak.unlink()
    info = json.loads(subprocess.check_output([hedgerow, "info", "model.hr", "--json"], cwd=folder))
    return dict(report, megabytes=megabytes, fingerprint=info["fingerprint"])


def _verdict(is_met: bool, runs: list[dict[str, Any]]) -> str:
    if len({run["fingerprint"] for run in runs}) > 1:
        return "WRONG"
    return "met" if is_met else "MISSED"


def race(folder: Path, learner: str, n_rows: int, repeats: int) -> str:
    divisor, flag = TIMED[learner]
    write(n_rows // divisor, folder)
    runs = [train(folder, n, learner, flag) for _ in range(repeats) for n in (1, 2)]
    one, two = (median(run["fit_seconds"] for run in runs[first::2]) for first in (0, 1))
    verdict = _verdict(one >= LEAST_GAIN * two, runs)
    figures = f"{one:.1f} | {two:.1f} | {one / two:.2f} times as fast"
    print(f"| {learner}, {n_rows // divisor:,} rows, seconds on 2 ranks | {figures} | {verdict} |")
    return verdict


def weigh(folder: Path, n_rows: int) -> str:
    write(n_rows, folder)
    one, many = runs = [train(folder, n, "boost") for n in (1, MEMORY_RANKS)]
    share = many["megabytes"] / one["megabytes"]
    verdict = _verdict(share < MOST_MEMORY_SHARE, runs)
    figures = f"{one['megabytes']:,.0f} | {many['megabytes']:,.0f} | {share:.2f} of the memory"
    print(f"| boost, {n_rows:,} rows, peak MB on {MEMORY_RANKS} ranks | {figures} | {verdict} |")
    return verdict


def count_traffic(folder: Path, n_rows: int, counts: list[int]) -> None:
    write(n_rows, folder)
    print("\n| Ranks | Rounds | MB a round | Exchanges a round |\n|--:|--:|--:|--:|")
    for n_ranks in counts:
        run = train(folder, n_ranks, "boost")
        n = len(run["learning_curve"]) - 1
        megabytes = run["bytes_exchanged"] / n / 1e6
        print(f"| {n_ranks} | {n} | {megabytes:.1f} | {run['exchanges'] / n:.0f} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.ranks", description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000, help="at most (default: 5000000)")
    parser.add_argument("--repeats", type=int, default=3, help="runs to a median (default: 3)")
    parser.add_argument("--traffic", help="numbers of ranks, as 8,64, to count the bytes of")
    arguments = parser.parse_args()
    print("| Job | One process | Ranks | Ratio | Must |\n|---|--:|--:|---|---|")
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        verdicts = [race(Path(folder), name, arguments.rows, arguments.repeats) for name in TIMED]
        verdicts.append(weigh(Path(folder), arguments.rows))
        if arguments.traffic:
            count_traffic(Path(folder), arguments.rows, json.loads(f"[{arguments.traffic}]"))
    return int("WRONG" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
