"""The command line of the benchmarks."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from . import datasets, measure, process
from .libraries import HEDGEROW, PEERS, SKLEARN, Library
from .report import Report
from .workloads import PROCESS, WORKLOADS

DESCRIPTION = """\
Times hedgerow beside the peers that are installed, on dense float32 arrays in host memory, in a
warm process, and prints Markdown. The exit status is 1 if an answer of hedgerow's is wrong.
HEDGEROW_DATA names the folder of data sets, and HEDGEROW_BUILD the build (default: build)."""

NAMES = [*WORKLOADS, PROCESS]


def _count(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=DESCRIPTION)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(NAMES)} (default: all)")
    add("--device", choices=["cpu", "cuda"], default="cpu", help="(default: cpu)")
    peers = f"'none', or some of {','.join(PEERS)} (default: those of the device)"
    add("--peers", metavar="LIST", help=peers)
    add("--repeats", type=_count, default=5, metavar="N", help="runs to a median (default: 5)")
    add("--slow-repeats", type=_count, default=1, metavar="N", help="for slow peers (default: 1)")
    add("--json", type=argparse.FileType("w"), metavar="FILE", help="also write the results here")
    arguments = parser.parse_args()

    arguments.workloads = list(dict.fromkeys(arguments.workloads or NAMES))
    if arguments.peers is None:
        arguments.peers = [name for name, p in PEERS.items() if arguments.device in p.devices]
    else:
        arguments.peers = [] if arguments.peers == "none" else arguments.peers.split(",")
    for kind, known in (("workloads", NAMES), ("peers", list(PEERS))):
        if unknown := [name for name in getattr(arguments, kind) if name not in known]:
            parser.error(f"unknown {kind}: {', '.join(unknown)}; choose from {', '.join(known)}")
    return arguments


def _runs(library: Library, name: str, peers: list[str]) -> bool:
    workload = WORKLOADS[name]
    if library is HEDGEROW:
        return True
    if workload.latency:  # That comparison is with scikit-learn, and takes no time.
        return library is SKLEARN
    return library.name in peers and workload.estimator in library.estimators and library.installed


def _run(arguments: argparse.Namespace, folder: Path) -> Report:
    names = [name for name in arguments.workloads if name != PROCESS]
    datasets.prepare({WORKLOADS[name].dataset for name in names}, folder)
    absent = [name for name in arguments.peers if not PEERS[name].installed]
    report = Report(arguments.device, absent, [], None)
    for library in (HEDGEROW, *PEERS.values()):
        if share := [name for name in names if _runs(library, name, arguments.peers)]:
            repeats = arguments.slow_repeats if library.slow else arguments.repeats
            job = measure.Job(library.name, share, arguments.device, repeats, folder)
            report.results += measure.run(job)
    if PROCESS in arguments.workloads:
        report.process = process.run(arguments.device, arguments.repeats, folder)
    return report


def main() -> int:
    arguments = _parse()
    with TemporaryDirectory(prefix="hedgerow-bench-") as folder:
        try:
            report = _run(arguments, Path(folder))
        except FileNotFoundError as error:
            sys.exit(f"bench: {error}")
    print(report.markdown())
    if arguments.json:
        with arguments.json as file:
            json.dump(asdict(report), file, indent=1)
    return int(report.failed)


if __name__ == "__main__":
    sys.exit(main())
