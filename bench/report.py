"""Lays out results as Markdown tables."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from .libraries import HEDGEROW, LIBRARIES, ONEDAL, SKLEARN
from .measure import Result
from .process import ProcessResult
from .workloads import ONEDAL_MUST, PROCESS, PROCESS_MUST, PROCESS_WORKLOAD, WORKLOADS

PHASES = ("fit", "predict")

Row = list[str]


def _number(value: float | None, layout: str = ".3g") -> str:
    return "" if value is None else format(value, layout)


def _ratio(numerator: float | None, denominator: float | None) -> float | None:
    return None if numerator is None or denominator is None else numerator / denominator


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return geometric_mean(known) if known else None


def _table(rows: list[Row]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        for row in (rows[0], rule, *rows[1:])
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _target(what: str, measured: str, must: str, met: bool) -> Row:
    return [what, measured, must, "yes" if met else "no"]


@dataclass
class Report:
    device: str
    absent: list[str]
    """Peers that are not installed."""
    results: list[Result]
    process: ProcessResult | None

    @property
    def failed(self) -> bool:
        """Whether hedgerow gave a wrong answer, or none. A peer's only loses its ratios."""
        return any(r.faults for r in self._ours()) or bool(self.process and self.process.faults)

    def markdown(self) -> str:
        fits = [result for result in self._ours() if not WORKLOADS[result.workload].latency]
        blocks = []
        if fits:
            blocks += [f"Seconds on {self.device}:", _table(self._own_rows(fits))]
            if rows := self._peer_rows(fits):
                blocks += ["Peers' seconds, and hedgerow's speed-up:", _table(rows)]
        if targets := [*self._gpu_targets(), *self._cpu_targets(fits), *self._latency_targets()]:
            blocks.append(_table([["Also", "Measured", "Must", "Met"], *targets]))
        if notes := list(self._notes()):
            blocks.append("\n".join(f"- {note}" for note in notes))
        return "\n\n".join(blocks)

    def _ours(self) -> list[Result]:
        return [result for result in self.results if result.library == HEDGEROW.name]

    def _seconds(self, library: str, workload: str, phase: str) -> float | None:
        """A time, if it came with the right answer."""
        for result in self.results:
            if (result.library, result.workload) == (library, workload) and not result.faults:
                return result.fit if phase == "fit" else result.predict
        return None

    def _speed_up(self, peer: str, workload: str, phase: str) -> float | None:
        return _ratio(*(self._seconds(name, workload, phase) for name in (peer, HEDGEROW.name)))

    def _own_rows(self, fits: list[Result]) -> list[Row]:
        rows = [["Workload", "Objective", "Accuracy", "Vectors", "Steps", "Predict", "Fit"]]
        for r in fits:
            answer = [_number(r.objective, ".2f"), _number(r.accuracy, ".4f")]
            counts = [_number(count, ",") for count in (r.n_support, r.n_steps)]
            name = r.workload + (" (WRONG)" if r.faults else "")
            rows.append([name, *answer, *counts, _number(r.predict), _number(r.fit)])
        times = ([self._seconds(r.library, r.workload, p) for r in fits] for p in PHASES)
        fit_times, predict_times = times
        means = [_number(_mean(seconds)) for seconds in (predict_times, fit_times)]
        rows.append(["geometric mean", "", "", "", "", *means])
        if self.device == "cpu":
            return rows

        musts = [WORKLOADS[r.workload].fit_must for r in fits]
        ratios = list(map(_ratio, fit_times, musts))
        rows[0] += ["Must", "Fit / must"]
        for row, must, ratio in zip(
            rows[1:], [*musts, None], [*ratios, _mean(ratios)], strict=True
        ):
            row += [_number(must), _number(ratio, ".2f")]
        return rows

    def _peer_rows(self, fits: list[Result]) -> list[Row]:
        names = [result.workload for result in fits]
        peers = dict.fromkeys(r.library for r in self.results if r.workload in names)
        del peers[HEDGEROW.name]
        rows = [[name] for name in ("Workload", *names, "geometric mean")]
        for peer in peers:
            for phase in PHASES:
                seconds = [self._seconds(peer, name, phase) for name in names]
                ratios = [self._speed_up(peer, name, phase) for name in names]
                rows[0] += [f"{LIBRARIES[peer].title} {phase}", "Speed-up"]
                for row, *cells in zip(
                    rows[1:], [*seconds, _mean(seconds)], [*ratios, _mean(ratios)], strict=True
                ):
                    row += map(_number, cells)
        return rows if peers else []

    def _gpu_targets(self) -> Iterator[Row]:
        for result in self._ours() if self.device != "cpu" else ():
            must = WORKLOADS[result.workload].predict_must
            if must and (seconds := self._seconds(result.library, result.workload, "predict")):
                what = f"Predict {result.workload}'s test rows"
                yield _target(what, f"{seconds:.3g} s", f"{must} s", seconds <= must)
        if self.process and self.process.train and not self.process.faults:
            what = f"`hedgerow train` on {PROCESS_WORKLOAD.name}'s text"
            train, empty = self.process.train, self.process.empty_cuda
            yield [f"{what}, the whole process", f"{train:.3g} s", "", ""]
            if empty is not None:
                what = f"The same, less an empty CUDA program's {empty:.3g} s"
                extra = train - empty
                yield _target(what, f"{extra:.3g} s", f"{PROCESS_MUST} s", extra <= PROCESS_MUST)

    def _cpu_targets(self, fits: list[Result]) -> Iterator[Row]:
        for phase in PHASES if self.device == "cpu" else ():
            ratios = [x for r in fits if (x := self._speed_up(ONEDAL.name, r.workload, phase))]
            if ratios:
                mean, least = geometric_mean(ratios), min(ratios)
                what = f"Speed-up of {phase} over {ONEDAL.title}: mean and least of {len(ratios)}"
                met = mean >= ONEDAL_MUST and least >= 1
                yield _target(what, f"{mean:.3g}, {least:.3g}", f"{ONEDAL_MUST:g}, 1", met)

    def _latency_targets(self) -> Iterator[Row]:
        for name in (r.workload for r in self._ours() if WORKLOADS[r.workload].latency):
            for phase, what in zip(PHASES, ("Fit 150 rows", "Predict one row"), strict=True):
                ours, theirs = (self._seconds(x.name, name, phase) for x in (HEDGEROW, SKLEARN))
                if ours and theirs:
                    times = (f"{seconds * 1e6:.0f} µs" for seconds in (ours, theirs))
                    what += f", against {SKLEARN.title}"
                    yield _target(what, next(times), next(times), ours <= theirs)

    def _notes(self) -> Iterator[str]:
        for result in self.results:
            for fault in result.faults:
                yield f"WRONG: {LIBRARIES[result.library].title}, {result.workload}: {fault}"
        for fault in self.process.faults if self.process else ():
            yield f"WRONG: {PROCESS}: {fault}"
        versions = {LIBRARIES[r.library].title: r.version for r in self.results if r.version}
        if versions:
            yield "Versions: " + ", ".join(" ".join(pair) for pair in versions.items())
        if self.absent:
            yield "Not installed: " + ", ".join(LIBRARIES[name].title for name in self.absent)
