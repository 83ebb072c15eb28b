"""What a workload is, whatever its learner, and how its answer is judged."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from .datasets import Dataset

if TYPE_CHECKING:
    from .measure import Job, Result

Figures = dict[str, Any]
"""What is known of an answer, by the names in `FIGURES`."""

# The heading and the format of each figure, in the order of a table's columns.
FIGURES = {
    "objective": ("Objective", ".2f"),
    "gap": ("Gap", ".2e"),
    "accuracy": ("Accuracy", ".4f"),
    "rmse": ("RMSE", ".4f"),
    "log_loss": ("Log loss", ".4f"),
    "coverage": ("Coverage", ".4f"),
    "difference": ("Difference", ".1e"),
    "loop_seconds": ("Separate fits", ".3g"),
    "n_rounds": ("Rounds", ","),
    "stop_reason": ("Ended by", ""),
    "n_trees": ("Trees", ","),
    "n_splits": ("Splits", ","),
    "trees_per_worker": ("Of each worker", ""),
    "fingerprint": ("Fingerprint", "016x"),
    "n_support": ("Vectors", ","),
    "n_steps": ("Steps", ","),
    "solver": ("Solver", ""),
    "n_entries": ("Entries", ","),
    "n_passes": ("Passes", ","),
    "pass_seconds": ("A pass", ".3g"),
    "bandwidth": ("Plain read, GB/s", ",.1f"),
    "pass_share": ("Mean pass", ".1%"),
    "gradient_share": ("Gradient pass, at least", ".1%"),
    "layout": ("Layout", ""),
    "layout_bytes": ("Layout bytes", ","),
    "host_bytes": ("Peak host bytes", ","),
    "gpu_bytes": ("Peak GPU bytes", ","),
    "predict_floor": ("Floor of predict", ".2g"),
    "predict_floor_bound": ("Set by", ""),
    "floor": ("Floor of fit", ".2g"),
    "floor_bound": ("Set by", ""),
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


def loss_name(figures: Figures) -> str:
    return next((name for name in ("rmse", "log_loss") if name in figures), "objective")


def no_worse(figures: Figures) -> dict[str, Bounds]:
    """The answers whose loss is at most 1% higher, or whose log loss at most 0.002."""
    name = loss_name(figures)
    margin = max(0.01 * figures[name], 0.002 if name == "log_loss" else 0)
    return {name: Bounds(0, figures[name] + margin)}


def faults(figures: Figures, right: dict[str, Bounds]) -> list[str]:
    """How the figures that are known are wrong. Written so that NaN is."""
    return [
        f"{name} {figures[name]:{FIGURES[name][1]}} is not {low:{FIGURES[name][1]}}"
        if low == high
        else f"{name} {figures[name]:.10g} is not in [{low:.10g}, {high:.10g}]"
        for name, (low, high) in right.items()
        if name in figures and not low <= figures[name] <= high
    ]


class Trial(NamedTuple):
    """What a peer's recipe goes by."""

    data: Dataset
    classifies: bool
    device: str
    our_model: Path
    """The file of the model that hedgerow fitted in the same run."""
    our_answers: Path
    """That model's predictions of the test rows, as `.npy`."""


Recipe = Callable[[Trial], Callable[[], Any]]
"""Does what is not to be timed, and gives what makes the peer's estimator."""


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
    loop_must: float | None = None
    """The speed-up of a search over a loop of hedgerow's own fits, on a GPU."""
    loss_must: float | None = None
    """The test RMSE or log loss that is hedgerow's target, on any device."""
    share_musts: dict[str, float] = field(default_factory=dict)
    """By figure, the share of memory bandwidth that is the target, on any device."""
    same_as: str | None = None
    """An earlier workload, whose answer this one must repeat."""
    no_worse_than: tuple[str, ...] = ()
    """Earlier workloads, whose loss this one must not exceed; see `no_worse`."""
    endings: tuple[str, ...] = ("converged", "n_estimators")
    """The reasons for which hedgerow's training may end."""
    margin: float | None = None
    """How much worse than scikit-learn's in the same run the score may be; see `level_with`."""
    n_seeds: int = 1
    """The score is the mean over the seeds 0, 1 ..., of which only the first is timed."""
    n_peer_seeds: int = 1
    peers: bool | tuple[str, ...] = True
    """Whether peers run it, or which do."""
    recipes: dict[str, Recipe] = field(default_factory=dict)
    """By name, the peers that run it with an estimator of another kind."""
    procedures: dict[str, Callable[["Workload", "Job"], "Result"]] = field(default_factory=dict)
    """By library, what measures it in place of the usual fit and prediction."""
    loose_peers: bool = False
    """A peer may stop short of `right`, and hedgerow's objective must not exceed the peer's."""
    copied: bool = False
    """Peers are given hedgerow's model, so only their prediction is timed."""
    fit_once: bool = False
    """The time of the fit is not the point, so it has no sample before it and no repeats."""
    scalable: bool = False
    """A peer may be given fewer trees, and its times scaled up."""
    budget: float = math.inf
    """Seconds after which a fit is not repeated."""
    needs_gpu: bool = False
    long: bool = False
    """Takes too long on a CPU to be run there by default."""
    only_by_name: bool = False
    """Is never run by default."""
    may_not_fit: bool = False
    """A MemoryError is a finding, and no fault."""
    latency: bool = False
    """Times the overhead of a call instead: many small fits, and predictions of one row."""
    memory: bool = False
    """Measures the peak memory of one fit instead, in a fresh process."""

    @property
    def classifies(self) -> bool:
        return self.estimator.endswith(("SVC", "Classifier", "LogisticRegression"))

    @property
    def method(self) -> str:
        """The estimator's method whose answers are timed and scored."""
        probable = self.parameters.get("probability") or self.estimator == "BoostClassifier"
        return "predict_proba" if probable else "predict"


class Race(NamedTuple):
    """A target: the geometric mean of speed-ups over a peer, none under 1 unless `must` is."""

    title: str
    peer: str
    workloads: tuple[str, ...]
    phase: str
    must: float
    device: str = "cpu"
    margin: float | None = None
    """The share by which hedgerow's loss may exceed the peer's on each workload."""


class Mix(NamedTuple):
    """A target for devices that share a fit: their rate, as a share of their rates alone."""

    together: str
    alone: tuple[str, ...]
    summed: bool
    """Against the sum of those, with every worker taking part; otherwise against the best."""
    must: float
