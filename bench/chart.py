"""Draws hedgerow's speed-up over the fastest peer of each fit: python3 -m bench.chart."""

import argparse
import json
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from .libraries import HEDGEROW, LIBRARIES
from .measure import Result
from .workloads import WORKLOADS

AHEAD, BEHIND = "#2e7d4f", "#c2452d"
LEARNERS = ("search", "linear", "forest", "boost")


class Bar(NamedTuple):
    workload: str
    peer: str
    speed_up: float


def bars(results: list[Result]) -> list[Bar]:
    """One for every workload that a peer fitted rightly, whoever won."""
    right = [(r.fit, r.library, r.workload) for r in results if r.fit and not r.faults]
    ours = {name: seconds for seconds, library, name in right if library == HEDGEROW.name}
    found = []
    for name in filter(ours.__contains__, WORKLOADS):
        if peers := [row for row in right if row[2] == name and row[1] != HEDGEROW.name]:
            seconds, peer, _ = min(peers)
            found.append(Bar(name, LIBRARIES[peer].title, seconds / ours[name]))
    return found


def _label(workload: str) -> str:
    learner, _, data = workload.partition("-")
    return f"{learner}, {data}" if learner in LEARNERS else f"svm, {workload}"


def _draw(axes: Any, title: str, shown: list[Bar]) -> None:
    drawn = axes.barh(
        [_label(bar.workload) for bar in shown],
        [bar.speed_up - 1 for bar in shown],
        left=1,
        color=[AHEAD if bar.speed_up >= 1 else BEHIND for bar in shown],
    )
    for patch, bar in zip(drawn, shown, strict=True):
        place = (1.08 * max(1, bar.speed_up), patch.get_center()[1])
        axes.text(*place, f"{float(f'{bar.speed_up:.2g}'):g}x {bar.peer}", va="center")
    ratios = [bar.speed_up for bar in shown]
    axes.set(xscale="log", xlim=(min(0.8, 0.8 * min(ratios)), 10 * max(ratios)), title=title)
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel="The fastest timed peer's time over hedgerow's")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.chart", description=__doc__)
    parser.add_argument("output", type=Path, help="an image, such as docs/speed.svg")
    panel = "a title, then files from the benchmarks' --json"
    parser.add_argument("--panel", nargs="+", action="append", required=True, help=panel)
    a = parser.parse_args()

    plot = import_module("matplotlib.pyplot")
    plot.rcParams.update({"font.size": 8, "svg.fonttype": "none", "svg.hashsalt": "hedgerow"})
    figure, grid = plot.subplots(
        1, len(a.panel), figsize=(9, 5.5), squeeze=False, layout="constrained"
    )
    for axes, (title, *files) in zip(grid[0], a.panel, strict=True):
        saved = (json.loads(Path(file).read_text())["results"] for file in files)
        _draw(axes, title, bars([Result(**result) for each in saved for result in each]))
    figure.savefig(a.output, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


if __name__ == "__main__":
    main()
