"""Sets each choice of `auto` against the best forced one: python3 -m bench.choice."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

import hedgerow
from hedgerow import _context

from . import synthetic
from .measure import time_runs

MUST = 1.2
SIZES = (100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000)
REPEATS = 9
BUDGET = 0.1
"""Seconds after which a call is not repeated."""
HOPELESS = 3
"""A choice that takes so many times as long as the best, and `BUDGET`, gets no larger job."""

Rows = tuple[Any, Any]


class Try(NamedTuple):
    seconds: float
    mark: str
    """What shows which way was taken: the device, the layout, or the model's fingerprint."""


def _narrow(n_rows: int) -> Rows:
    x, y, *_ = synthetic.friedman(n_rows, 0)
    return x, y > np.median(y)


def _wide(n_rows: int) -> Rows:
    return synthetic.embed(10, n_rows)[:2]


def _text(n_rows: int) -> Rows:
    return synthetic.text(n_rows)[:2]


def _even(share: float, n_rows: int) -> Rows:
    rng = np.random.default_rng(0)
    x = sparse.random(n_rows, 300, share, "csr", np.float32, rng)
    scores = x @ rng.standard_normal(300) + math.sqrt(share) * rng.standard_normal(n_rows)
    return x, scores > np.median(scores)


DATA: dict[str, Callable[[int], Rows]] = {
    "narrow": _narrow,
    "wide": _wide,
    "text": _text,
    "1% full": partial(_even, 0.01),
    "5% full": partial(_even, 0.05),
    "30% full": partial(_even, 0.3),
}
LEARNERS: dict[str, Callable[..., Any]] = {
    "svm": hedgerow.SVC,
    "linear": hedgerow.LinearSVC,
    "forest": partial(hedgerow.RandomForestClassifier, random_state=0),
    "boost": hedgerow.BoostClassifier,
}
FORCED = {
    "device": ("cpu", "cuda"),
    "layout": ("dense", "csr", "sertilp"),
    "solver": ("newton", "accelerated"),
}


class Ladder(NamedTuple):
    option: str
    learner: str
    data: str
    most_rows: int


LADDERS = [
    Ladder("device", "svm", "narrow", 100_000),
    Ladder("device", "svm", "wide", 30_000),
    Ladder("device", "svm", "text", 10_000),
    Ladder("device", "linear", "narrow", 3_000_000),
    Ladder("device", "linear", "wide", 100_000),
    Ladder("device", "linear", "text", 100_000),
    Ladder("device", "forest", "narrow", 1_000_000),
    Ladder("device", "forest", "wide", 30_000),
    Ladder("device", "boost", "narrow", 3_000_000),
    Ladder("device", "boost", "wide", 3000),
    *(Ladder("layout", "svm", f"{share}% full", 30_000) for share in (1, 5, 30)),
    *(Ladder("layout", "linear", f"{share}% full", 100_000) for share in (1, 5, 30)),
    Ladder("solver", "linear", "narrow", 3_000_000),
    Ladder("solver", "linear", "text", 100_000),
]


@cache
def _rows(data: str, n_rows: int) -> Rows:
    return DATA[data](n_rows)


def _timed(call: Callable[[], Any]) -> float:
    return median(time_runs(call, REPEATS, BUDGET)[0])


def _try(ladder: Ladder, n_rows: int, choice: str, device: str) -> dict[str, Try]:
    """Fits and, where the choice is of a device, predicts the same rows."""
    x, y = _rows(ladder.data, n_rows)
    model = LEARNERS[ladder.learner](**{"device": device, ladder.option: choice})
    seconds = _timed(lambda: model.fit(x, y))
    if ladder.option != "device":
        return {
            "fit": Try(seconds, model.layout_ if ladder.option == "layout" else model.fingerprint_)
        }
    found = {"fit": Try(seconds, model.device_)}
    return found | {"predict": Try(_timed(lambda: model.predict(x)), _context.current().device)}


def lag(auto: Try, forced: list[Try]) -> float:
    """The time of `auto` over the best. The forced choice that took the same way stands in for it,
    so that two timings of one computation cannot differ."""
    same = (seconds for seconds, mark in forced if mark == auto.mark)
    return min(same, default=auto.seconds) / min(forced).seconds


def climb(ladder: Ladder, device: str, most_rows: int) -> Iterator[tuple[str, float]]:
    """A row of the table and its lag, for each size and phase."""
    hopeful = list(FORCED[ladder.option])
    for choice in hopeful:  # Starts the GPU, and loads its code.
        _try(ladder, SIZES[0], choice, device)
    for n_rows in (n for n in SIZES if n <= min(most_rows, ladder.most_rows)):
        tried = {choice: _try(ladder, n_rows, choice, device) for choice in (*hopeful, "auto")}
        for phase, auto in tried.pop("auto").items():
            each = ", ".join(f"{name} {1e3 * t[phase].seconds:.3g}" for name, t in tried.items())
            behind = lag(auto, [t[phase] for t in tried.values()])
            cells = (*ladder[:3], f"{n_rows:,}", phase, each, f"{1e3 * auto.seconds:.3g}")
            yield f"| {' | '.join(cells)} | {behind:.2f} |", behind
        limit = max(BUDGET, HOPELESS * min(t["fit"].seconds for t in tried.values()))
        hopeful = [choice for choice in hopeful if tried[choice]["fit"].seconds <= limit]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.choice", description=__doc__)
    add = parser.add_argument
    add("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    add("--option", choices=list(FORCED), action="append", help="(default: all)")
    add("--learner", choices=list(LEARNERS), action="append", help="(default: all)")
    add("--rows", type=int, default=SIZES[-1], help="the most (default: %(default)s)")
    a = parser.parse_args()
    options = a.option or [name for name in FORCED if name != "device" or a.device != "cpu"]
    if a.device == "cpu" and "device" in options:
        parser.error("--option device needs --device cuda")

    print("| Option | Learner | Data | Rows | Phase | Forced, in ms | auto | Over the best |")
    print("|---|---|---|--:|---|---|---|--:|")
    lags = []
    for ladder in LADDERS:
        if ladder.option in options and ladder.learner in (a.learner or LEARNERS):
            for row, behind in climb(ladder, a.device, a.rows):
                print(row, flush=True)
                lags.append(behind)
    n_met = sum(behind <= MUST for behind in lags)
    print(f"\n{n_met} of {len(lags)} are within {MUST} times the best.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
