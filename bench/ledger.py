"""The results of a run, each judged against the references and the others."""

from dataclasses import dataclass
from statistics import fmean

from . import liblinear
from .libraries import HEDGEROW, LIBRARIES, SKLEARN
from .measure import Result
from .process import ProcessResult
from .workload import Bounds, faults, level_with, like, loss_name, near, no_worse
from .workloads import WORKLOADS


def ratio_of(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or denominator is None else numerator / denominator


@dataclass
class Ledger:
    device: str
    absent: list[str]
    """Peers that are not installed."""
    results: list[Result]
    process: ProcessResult | None

    @property
    def failed(self) -> bool:
        """Whether hedgerow gave a wrong answer, or none. A peer's only loses its ratios."""
        return any(r.faults for r in self._ours()) or bool(self.process and self.process.faults)

    def judge(self, result: Result) -> Result:
        """Judges a result, which may be by an earlier one, and keeps it."""
        workload = WORKLOADS[result.workload]
        if workload.loose_peers and result.library != HEDGEROW.name:
            result = self._hold_ours_to(result)
        else:
            result.faults += faults(result.figures, workload.right)
        # Where no reference is known a peer is held to our answer, which has been checked.
        earlier = workload.same_as or ("gap" in workload.right and workload.name)
        if earlier and (reference := self._right(HEDGEROW.name, earlier)):
            differences = faults(result.figures, like(reference.figures))
            result.faults += [f"{fault}, as is hedgerow's {earlier}" for fault in differences]
        for lower in filter(None, (self._result(HEDGEROW.name, n) for n in workload.no_worse_than)):
            worse = faults(result.figures, no_worse(lower.figures)) if lower.figures else []
            result.faults += [
                f"{fault}, which is no worse than {lower.workload}" for fault in worse
            ]
        ours = self._right(HEDGEROW.name, result.workload)
        if workload.margin and ours and result.library == SKLEARN.name and not result.faults:
            level = level_with(result.figures, workload.margin)
            behind = faults(ours.with_peers_trees or ours.figures, level)
            ours.faults += [f"{fault}, which is level with {SKLEARN.title}" for fault in behind]
        self.results.append(result)
        return result

    def _hold_ours_to(self, peer: Result) -> Result:
        """Chooses among a peer's solvers. hedgerow's objective must be as low as any of theirs."""
        ours, right = self._right(HEDGEROW.name, peer.workload), WORKLOADS[peer.workload].right
        if peer.solvers:
            known = [ours.figures["objective"]] if ours else []
            known += [fmean(right["objective"])] if "objective" in right else []
            peer = liblinear.settle(peer, known)
        if ours and peer.figures:
            each = (peer.figures, *(solver["figures"] for solver in peer.solvers))
            most = near("objective", min(figures["objective"] for figures in each)).high
            above = faults(ours.figures, {"objective": Bounds(0, most)})
            title = LIBRARIES[peer.library].title
            ours.faults += [f"{fault}, which is no worse than {title}'s" for fault in above]
        return peer

    def _ours(self) -> list[Result]:
        return [result for result in self.results if result.library == HEDGEROW.name]

    def _result(self, library: str, workload: str) -> Result | None:
        found = (r for r in self.results if (r.library, r.workload) == (library, workload))
        return next(found, None)

    def _right(self, library: str, workload: str) -> Result | None:
        result = self._result(library, workload)
        return result if result and not result.faults else None

    def _loss(self, library: str, workload: str) -> float | None:
        result = self._right(library, workload)
        return result.figures.get(loss_name(result.figures)) if result else None

    def _loss_ratio(self, peer: str, workload: str) -> float | None:
        return ratio_of(*(self._loss(name, workload) for name in (HEDGEROW.name, peer)))

    def _seconds(self, library: str, workload: str, phase: str) -> float | None:
        """A time, if it came with the right answer."""
        if result := self._right(library, workload):
            return result.fit if phase == "fit" else result.predict
        return None

    def _speed_up(self, peer: str, workload: str, phase: str) -> float | None:
        return ratio_of(*(self._seconds(name, workload, phase) for name in (peer, HEDGEROW.name)))
