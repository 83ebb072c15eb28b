"""What a workload is, whatever its learner, and how its answer is judged."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .datasets import Dataset

Figures = dict[str, Any]
"""What is known of an answer, by the names in `FIGURES`."""

# The heading and the format of each figure, in the order of a table's columns.
FIGURES = {
    "objective": ("Objective", ".2f"),
    "gap": ("Gap", ".2e"),
    "accuracy": ("Accuracy", ".4f"),
    "rmse": ("RMSE", ".4f"),
    "n_trees": ("Trees", ","),
    "trees_per_worker": ("Of each worker", ""),
    "fingerprint": ("Fingerprint", "016x"),
    "n_support": ("Vectors", ","),
    "n_steps": ("Steps", ","),
    "layout": ("Layout", ""),
    "layout_bytes": ("Layout bytes", ","),
    "host_bytes": ("Peak host bytes", ","),
    "gpu_bytes": ("Peak GPU bytes", ","),
}


class Bounds(NamedTuple):
    """The values of a figure that count as right."""

    low: float
    high: float


def near(figure: str, value: float) -> Bounds:
    """The values that are the same answer as `value`."""
    margin = {"objective": 1e-4 * abs(value), "accuracy": 1e-3 + 1e-12, "rmse": 1e-3 * value}
    return Bounds(value - margin[figure], value + margin[figure])


def like(figures: Figures) -> dict[str, Bounds]:
    """The answers that are the same as this one."""
    if "fingerprint" in figures:
        return {"fingerprint": Bounds(figures["fingerprint"], figures["fingerprint"])}
    names = ("objective", "accuracy", "rmse")
    return {name: near(name, figures[name]) for name in names if name in figures}


def level_with(figures: Figures, margin: float) -> dict[str, Bounds]:
    """The answers whose accuracy is at most `margin` lower, or whose RMSE that share higher."""
    if "rmse" in figures:
        return {"rmse": Bounds(0, (1 + margin) * figures["rmse"])}
    return {"accuracy": Bounds(figures["accuracy"] - margin - 1e-12, 1)}


def faults(figures: Figures, right: dict[str, Bounds]) -> list[str]:
    """How the figures that are known are wrong. Written so that NaN is."""
    return [
        f"{name} {figures[name]:{FIGURES[name][1]}} is not {low:{FIGURES[name][1]}}"
        if low == high
        else f"{name} {figures[name]:.10g} is not in [{low:.10g}, {high:.10g}]"
        for name, (low, high) in right.items()
        if name in figures and not low <= figures[name] <= high
    ]


@dataclass(frozen=True)
class Workload:
    """One estimator, fitted to a data set's training rows and scored on its test rows."""

    name: str
    dataset: str
    estimator: str
    parameters: dict[str, Any]
    right: dict[str, Bounds]
    inspectors: tuple[Callable[[Any, Dataset], Figures], ...] = ()
    """Each gives more figures of a fitted model of hedgerow's."""
    settings: dict[str, Any] = field(default_factory=dict)
    """More parameters, which only hedgerow takes."""
    fit_must: float | None = None
    """Seconds on an H100, as is `predict_must`."""
    predict_must: float | None = None
    same_as: str | None = None
    """An earlier workload, whose answer this one must repeat."""
    margin: float | None = None
    """How much worse than scikit-learn's in the same run the score may be; see `level_with`."""
    n_seeds: int = 1
    """The score is the mean over the seeds 0, 1 ..., of which only the first is timed."""
    n_peer_seeds: int = 1
    peers: bool | tuple[str, ...] = True
    """Whether peers run it, or which do."""
    scalable: bool = False
    """A peer may be given fewer trees, and its times scaled up."""
    budget: float = math.inf
    """Seconds after which a fit is not repeated."""
    needs_gpu: bool = False
    long: bool = False
    """Takes too long on a CPU to be run there by default."""
    may_not_fit: bool = False
    """A MemoryError is a finding, and no fault."""
    latency: bool = False
    """Times the overhead of a call instead: many small fits, and predictions of one row."""
    memory: bool = False
    """Measures the peak memory of one fit instead, in a fresh process."""


class Race(NamedTuple):
    """A target: the geometric mean of speed-ups over a peer, none of them under 1."""

    title: str
    peer: str
    workloads: tuple[str, ...]
    phase: str
    must: float
    device: str = "cpu"


class Mix(NamedTuple):
    """A target for devices that share a fit: their rate, as a share of their rates alone."""

    together: str
    alone: tuple[str, ...]
    summed: bool
    """Against the sum of those, with every worker taking part; otherwise against the best."""
    must: float
