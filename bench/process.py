"""Times the whole `hedgerow train` process: starting, reading text, training and saving."""

import json
import os
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from .datasets import libsvm_text
from .measure import ROOT, timed_environment
from .svm import A9A
from .workload import faults

PROCESS = "process"
PROCESS_WORKLOAD = A9A
PROCESS_MUST = 0.25  # Seconds beyond an empty CUDA program.


@dataclass
class ProcessResult:
    """Medians, in seconds."""

    train: float | None = None
    empty_cuda: float | None = None
    faults: list[str] = field(default_factory=list)


def build_folder() -> Path:
    return Path(os.environ.get("HEDGEROW_BUILD") or ROOT / "build").absolute()


def _run(*command: object) -> tuple[float, str]:
    arguments, environment = [str(word) for word in command], timed_environment()
    start = time.perf_counter()
    done = subprocess.run(arguments, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return time.perf_counter() - start, done.stdout


def _empty_cuda_program() -> Path:
    source, program = ROOT / "bench" / "empty.cu", build_folder() / "empty-cuda"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        _run("nvcc", "-O2", source, "-o", program)
    return program


def _measure(device: str, repeats: int, folder: Path) -> ProcessResult:
    text = folder / "train.svm"
    text.write_bytes(libsvm_text(PROCESS_WORKLOAD.dataset, "train"))
    flags = [f"--{name}={value}" for name, value in PROCESS_WORKLOAD.parameters.items()]
    train = [build_folder() / "hedgerow", "train", "svm", text, "-o", folder / "model.hr", *flags]
    empty = _empty_cuda_program() if device != "cpu" else None

    # In turns, since the driver's start-up time drifts. The first round fills the file cache.
    trains, empties = [], []
    for _ in range(1 + repeats):
        seconds, output = _run(*train, f"--device={device}", "--json")
        trains.append(seconds)
        if empty:
            empties.append(_run(empty)[0])
    wrong = faults({"objective": json.loads(output)["objective"]}, PROCESS_WORKLOAD.right)
    return ProcessResult(median(trains[1:]), median(empties[1:]) if empty else None, wrong)


def run(device: str, repeats: int, folder: Path) -> ProcessResult:
    try:
        return _measure(device, repeats, folder)
    except (OSError, subprocess.CalledProcessError) as error:
        return ProcessResult(faults=[str(error)])
