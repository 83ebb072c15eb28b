"""The command line of the benchmarks."""

import argparse
import json
import math
import sys
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from . import datasets, measure, process
from .libraries import HEDGEROW, PEERS, SKLEARN, Library
from .measure import Result
from .process import PROCESS
from .report import Report
from .workload import Workload
from .workloads import GROUPS, TABLES, WORKLOADS

DESCRIPTION = """\
Times hedgerow beside the peers that are installed, on float32 arrays in host memory, in a
warm process, and prints Markdown. The exit status is 1 if an answer of hedgerow's is wrong.
HEDGEROW_DATA names the folder of data sets, and HEDGEROW_BUILD the build (default: build)."""

NAMES = list(dict.fromkeys([*GROUPS, *TABLES, *WORKLOADS, PROCESS]))


def _count(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _named(name: str, device: str) -> list[Workload]:
    """A group leaves out what the device cannot run."""
    if name in GROUPS:
        return [w for w in GROUPS[name] if device != "cpu" or not w.needs_gpu]
    return [] if name == PROCESS else TABLES.get(name) or [WORKLOADS[name]]


def _expand(names: list[str], device: str) -> list[str]:
    """The workloads that are named, each after the one whose answer it must repeat."""
    if not names:
        usual = (w for w in WORKLOADS.values() if not w.only_by_name)
        return [*(w.name for w in usual if device != "cpu" or not w.long), PROCESS]
    chosen: list[str] = []
    for name in names:
        for workload in _named(name, device):
            chosen += filter(None, (workload.same_as, *workload.no_worse_than, workload.name))
    return [*dict.fromkeys(chosen), *{PROCESS}.intersection(names)]


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=DESCRIPTION)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(NAMES)} (default: all)")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    peers = f"'none', or some of {','.join(PEERS)} (default: those of the device)"
    add("--peers", metavar="LIST", help=peers)
    add("--repeats", type=_count, default=5, metavar="N", help="runs to a median (default: 5)")
    add("--slow-repeats", type=_count, default=1, metavar="N", help="for slow peers (default: 1)")
    budget = "stop repeating a fit or a prediction after so many seconds of it"
    add("--budget", type=_count, default=math.inf, metavar="S", help=budget)
    add("--timeout", type=_count, default=0, metavar="S", help="give up a workload after so long")
    fewer = "on forest-friedman, peers grow only N trees, a multiple of the cores, and are scaled"
    add("--peer-trees", type=_count, default=0, metavar="N", help=fewer)
    add("--cache", type=Path, metavar="FOLDER", help="keep parsed data sets here between runs")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    reuse = "take peers' scores, without their times, from an earlier --json file"
    add("--reuse", type=Path, metavar="FILE", help=reuse)
    arguments = parser.parse_args()

    if arguments.peers is None:
        arguments.peers = [name for name, p in PEERS.items() if arguments.device in p.devices]
    else:
        arguments.peers = [] if arguments.peers == "none" else arguments.peers.split(",")
    for kind, known in (("workloads", NAMES), ("peers", list(PEERS))):
        if unknown := [name for name in getattr(arguments, kind) if name not in known]:
            parser.error(f"unknown {kind}: {', '.join(unknown)}; choose from {', '.join(known)}")
    arguments.workloads = _expand(arguments.workloads, arguments.device)
    shared = [name for name in arguments.workloads if name != PROCESS and WORKLOADS[name].needs_gpu]
    if shared and arguments.device == "cpu":
        parser.error(f"{shared[0]} needs --device cuda")
    return arguments


def _able(peer: Library, workload: Workload) -> bool:
    invited = workload.peers if isinstance(workload.peers, bool) else peer.name in workload.peers
    has_its_own = peer.name in workload.recipes or peer.name in workload.procedures
    return invited and (workload.estimator in peer.estimators or has_its_own)


def _runs(library: Library, workload: Workload, peers: list[str]) -> bool:
    if library is HEDGEROW:
        return True
    if workload.latency:  # That comparison is with scikit-learn, and takes no time.
        return library is SKLEARN
    return _able(library, workload) and library.name in peers and library.installed


def _reused(path: Path, names: list[str]) -> list[Result]:
    """Times count only against others of the same run, so these have none."""
    try:
        earlier = [Result(**result) for result in json.loads(path.read_text())["results"]]
    except (ValueError, KeyError, TypeError) as error:
        raise OSError(f"{path} was not written by --json: {error}") from error
    return [
        Result(r.library, r.workload, r.version, figures=r.figures)
        for r in earlier
        if r.library in PEERS and r.workload in names and not r.faults
    ]


def _save(report: Report, path: Path | None) -> None:
    if path:
        path.write_text(json.dumps(asdict(report), indent=1))


def _run(arguments: argparse.Namespace, folder: Path) -> Report:
    workloads = [WORKLOADS[name] for name in arguments.workloads if name != PROCESS]
    reused = _reused(arguments.reuse, arguments.workloads) if arguments.reuse else []
    known = {(result.library, result.workload) for result in reused}
    left = {
        library.name: [w for w in workloads if (library.name, w.name) not in known]
        for library in (HEDGEROW, *PEERS.values())
    }
    wanted = (name for name in arguments.peers if any(_able(PEERS[name], w) for w in left[name]))
    absent = [name for name in wanted if not PEERS[name].installed]
    report, cache = Report(arguments.device, absent, [], None), arguments.cache or folder
    _save(report, arguments.json)
    cache.mkdir(parents=True, exist_ok=True)
    datasets.prepare({workload.dataset for workload in workloads}, cache)
    for library in (HEDGEROW, *PEERS.values()):
        repeats = arguments.slow_repeats if library.slow else arguments.repeats
        limits = (repeats, arguments.budget, arguments.timeout, arguments.peer_trees)
        job = measure.Job(library.name, arguments.device, cache, *limits, kept=folder)
        share = [w for w in left[library.name] if _runs(library, w, arguments.peers)]
        earlier = (result for result in reused if result.library == library.name)
        for result in chain(earlier, measure.run(job, share)):
            print(report.add(result), file=sys.stderr, flush=True)
            _save(report, arguments.json)
    if PROCESS in arguments.workloads:
        report.process = process.run(arguments.device, arguments.repeats, folder)
        _save(report, arguments.json)
    return report


def main() -> int:
    arguments = _parse()
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        try:
            report = _run(arguments, Path(folder))
        except OSError as error:
            sys.exit(f"bench: {error}")
    print(report.markdown())
    return int(report.failed)


if __name__ == "__main__":
    sys.exit(main())
