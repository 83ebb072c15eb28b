"""Lays the results of a run out as Markdown tables."""

from collections.abc import Iterable, Iterator
from statistics import geometric_mean

from .ledger import Ledger, ratio_of
from .libraries import HEDGEROW, LIBLINEAR, LIBRARIES, PEERS, SKLEARN
from .measure import Result
from .process import PROCESS, PROCESS_MUST, PROCESS_WORKLOAD
from .workload import FIGURES, loss_name
from .workloads import MIXES, RACES, TABLES, WORKLOADS

PHASES = ("fit", "predict")

Row = list[str]


def _number(value: float | None, layout: str = ".3g") -> str:
    return "" if value is None else format(value, layout)


def _figure(result: Result, name: str) -> str:
    return _number(result.figures.get(name), FIGURES[name][1])


def _score(result: Result) -> str:
    return _figure(result, "log_loss") or _figure(result, "accuracy") or _figure(result, "rmse")


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return geometric_mean(known) if known else None


def _with_mean(heading: str, values: list[float | None], layout: str = ".3g") -> Row:
    return [heading, *(_number(value, layout) for value in (*values, _mean(values)))]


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


class Report(Ledger):
    def add(self, result: Result) -> str:
        """Judges and keeps a result, and gives a line about it."""
        result = self.judge(result)
        parts = [f"{p} {s:.4g} s" for p in PHASES if (s := getattr(result, p)) is not None]
        parts += [f"{name} {_figure(result, name)}" for name in result.figures]
        parts += [f"does not fit: {result.refusal}"] if result.refusal else []
        parts += [f"WRONG: {fault}" for fault in result.faults]
        return f"{LIBRARIES[result.library].title}, {result.workload}: {'; '.join(parts)}"

    def markdown(self) -> str:
        blocks = []
        for title, table in TABLES.items():
            names = {workload.name for workload in table if not workload.latency}
            if fits := [result for result in self._ours() if result.workload in names]:
                blocks += [f"`{title}`, in seconds on {self.device}:", _table(self._own_rows(fits))]
                if rows := self._peer_rows(fits):
                    blocks += ["Peers' results, and hedgerow's ratios to them:", _table(rows)]
        kinds = (
            self._loss_targets(),
            self._share_targets(),
            self._gpu_targets(),
            self._loop_targets(),
            self._races(),
            self._mixes(),
            self._latency_targets(),
        )
        if targets := [row for rows in kinds for row in rows]:
            blocks.append(_table([["Also", "Measured", "Must", "Met"], *targets]))
        if notes := list(self._notes()):
            blocks.append("\n".join(f"- {note}" for note in notes))
        return "\n\n".join(blocks)

    def _own_rows(self, fits: list[Result]) -> list[Row]:
        shown = [name for name in FIGURES if any(name in r.figures for r in fits)]
        rows = [["Workload", *(FIGURES[name][0] for name in shown), "Runs", "Predict", "Fit"]]
        for r in fits:
            name = r.workload + (" (WRONG)" if r.faults else "")
            fit = "does not fit" if r.refusal else _number(r.fit)
            figures = (_figure(r, figure) for figure in shown)
            rows.append([name, *figures, str(len(r.fit_runs)), _number(r.predict), fit])
        times = ([self._seconds(r.library, r.workload, p) for r in fits] for p in PHASES)
        fit_times, predict_times = times
        means = [_number(_mean(seconds)) for seconds in (predict_times, fit_times)]
        rows.append(["geometric mean", *("" for _ in shown), "", *means])
        musts = [WORKLOADS[r.workload].fit_must for r in fits]
        if not any(musts):
            return rows[:-1]
        if self.device == "cpu":
            return rows

        ratios = list(map(ratio_of, fit_times, musts))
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
            for column in self._peer_columns(peer, fits):
                if any(column[1:]):
                    rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
        return rows if peers else []

    def _peer_columns(self, peer: str, fits: list[Result]) -> Iterator[Row]:
        """Each is a heading, a cell for each workload, and one for their mean."""
        title, names = LIBRARIES[peer].title, [result.workload for result in fits]
        theirs = [self._result(peer, name) or Result(peer, name) for name in names]
        boosted = any(WORKLOADS[n].recipes for n in names)
        if boosted or all("n_trees" in result.figures for result in fits):  # Trees' scores differ.
            yield [f"{title} score", *map(_score, theirs), ""]
        if boosted:
            yield _with_mean("Loss ratio", [self._loss_ratio(peer, name) for name in names], ".3f")
        loose = any(WORKLOADS[name].loose_peers for name in names)
        for figure in ("objective", "solver") if loose else ("n_rounds", "difference"):
            yield [FIGURES[figure][0], *(_figure(result, figure) for result in theirs), ""]
        for phase in PHASES:
            yield _with_mean(f"{title} {phase}", [self._seconds(peer, n, phase) for n in names])
            yield _with_mean("Speed-up", [self._speed_up(peer, name, phase) for name in names])

    def _loss_targets(self) -> Iterator[Row]:
        for result in self._ours():
            must = WORKLOADS[result.workload].loss_must
            if must and (loss := self._loss(result.library, result.workload)) is not None:
                what = f"{FIGURES[loss_name(result.figures)][0]} of {result.workload}"
                yield _target(what, _score(result), f"{must:g}", loss <= must)

    def _share_targets(self) -> Iterator[Row]:
        for result in (r for r in self._ours() if not r.faults):
            for name, must in WORKLOADS[result.workload].share_musts.items():
                what = f"Share of memory bandwidth: {FIGURES[name][0].lower()}"
                met = result.figures[name] >= must
                yield _target(what, _figure(result, name), f"{must:.0%}", met)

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

    def _loop_targets(self) -> Iterator[Row]:
        for result in self._ours() if self.device != "cpu" else ():
            must = WORKLOADS[result.workload].loop_must
            if must and (seconds := self._seconds(result.library, result.workload, "fit")):
                ratio = result.figures["loop_seconds"] / seconds
                what = f"Speed-up of {result.workload} over hedgerow's separate fits"
                yield _target(what, f"{ratio:.3g}", f"{must:g}", ratio >= must)

    def _races(self) -> Iterator[Row]:
        for title, peer, names, phase, must, device, margin in RACES:
            ratios = [x for name in names if (x := self._speed_up(peer, name, phase))]
            if ratios and device == self.device:
                mean, least = geometric_mean(ratios), min(ratios)
                what = f"Speed-up of {phase} over {LIBRARIES[peer].title} on {title}"
                what += f": mean and least of {len(ratios)}"
                measured, floor = f"{mean:.3g}, {least:.3g}", min(must, 1)
                worse = [] if margin is None else self._worse(peer, names, margin)
                measured += f", at a worse loss on {', '.join(worse)}" if worse else ""
                met = mean >= must and least >= floor and not worse
                yield _target(what, measured, f"{must:g}, {floor:g}", met)

    def _worse(self, peer: str, names: tuple[str, ...], margin: float) -> list[str]:
        """Where hedgerow's loss is more than the share `margin` above the peer's, or is NaN."""
        return [n for n in names if (x := self._loss_ratio(peer, n)) and not x <= 1 + margin]

    def _mixes(self) -> Iterator[Row]:
        for together, alone, summed, must in MIXES:
            mixed = self._right(HEDGEROW.name, together)
            rates = [1 / s for name in alone if (s := self._seconds(HEDGEROW.name, name, "fit"))]
            if mixed and mixed.fit and len(rates) == len(alone):
                share = 1 / mixed.fit / (sum(rates) if summed else max(rates))
                idle = summed and not all(mixed.figures.get("trees_per_worker", [0]))
                what = f"Rate of {together}, over {'the sum' if summed else 'the better'} alone"
                measured = f"{share:.1%}" + (", with a worker idle" if idle else "")
                yield _target(what, measured, f"{must:.1%}", share >= must and not idle)

    def _latency_targets(self) -> Iterator[Row]:
        for name in (r.workload for r in self._ours() if WORKLOADS[r.workload].latency):
            for phase, what in zip(PHASES, ("Fit 150 rows", "Predict one row"), strict=True):
                ours, theirs = (self._seconds(x.name, name, phase) for x in (HEDGEROW, SKLEARN))
                if ours and theirs:
                    times = (f"{seconds * 1e6:.0f} µs" for seconds in (ours, theirs))
                    what += f", against {SKLEARN.title}"
                    yield _target(what, next(times), next(times), ours <= theirs)

    def _caveats(self) -> Iterator[str]:
        for ours in self._ours():
            for name, value in ours.with_peers_trees.items():
                for peer in filter(None, (self._right(p, ours.workload) for p in PEERS)):
                    yield (
                        f"{ours.workload}: {PEERS[peer.library].title} grew "
                        f"{peer.figures['n_trees']} trees, and its times are scaled to "
                        f"{ours.figures['n_trees']}. With as few, hedgerow's {name} is {value:.4f}"
                    )
        compared = (r.workload for r in self._ours() if WORKLOADS[r.workload].margin)
        if unchecked := [name for name in compared if not self._right(SKLEARN.name, name)]:
            yield f"Scores not checked, since {SKLEARN.title} did not run: {', '.join(unchecked)}"
        raced = (WORKLOADS[r.workload] for r in self._ours())
        compared = (w.name for w in raced if w.loose_peers and w.peers and not w.right)
        if unchecked := [name for name in compared if not self._right(LIBLINEAR.name, name)]:
            yield f"Objectives not checked against {LIBLINEAR.title}'s: {', '.join(unchecked)}"

    def _notes(self) -> Iterator[str]:
        for result in self.results:
            for fault in result.faults:
                yield f"WRONG: {LIBRARIES[result.library].title}, {result.workload}: {fault}"
            if result.remark:
                yield f"{LIBRARIES[result.library].title}, {result.workload}: {result.remark}"
            if result.refusal:
                yield f"{result.workload} does not fit: {result.refusal}"
        yield from self._caveats()
        for fault in self.process.faults if self.process else ():
            yield f"WRONG: {PROCESS}: {fault}"
        versions = {LIBRARIES[r.library].title: r.version for r in self.results if r.version}
        if versions:
            yield "Versions: " + ", ".join(" ".join(pair) for pair in versions.items())
        if self.absent:
            yield "Not installed: " + ", ".join(LIBRARIES[name].title for name in self.absent)
