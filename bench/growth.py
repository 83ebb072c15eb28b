"""Measures how time and memory grow with ten times the size: python3 -m bench.growth."""

import argparse
import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from .growth_cases import CASES, LAWS, STEADY, Case, Options
from .process import build_folder
from .table import kilobytes

FACTOR = 10
# A job that outgrows the caches slows by up to so much. A wrong power of n shows as 10.
SLACK = 3
# Less than these is noise, and counts as these.
LEAST_SECONDS, LEAST_MEGABYTES = 0.002, 1.0


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Library:
    """The C API on one thread of the CPU. Handles last until `stack` closes."""

    def __init__(self, stack: ExitStack) -> None:
        self._c, self._stack = ctypes.CDLL(str(build_folder() / "libhedgerow.so")), stack
        self._c.hr_context_message.restype = c_char_p
        self._ctx = c_void_p()
        if self._c.hr_context_new(byref(self._ctx)):
            raise MemoryError
        stack.callback(self._c.hr_context_free, self._ctx)
        self.call("hr_context_set", b"device", b"cpu")
        self.call("hr_context_set", b"threads", b"1")

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self._c, name)(self._ctx, *arguments):
            raise RuntimeError(self._c.hr_context_message(self._ctx).decode())

    def make(self, kind: str, name: str, *arguments: object) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        self._stack.callback(getattr(self._c, f"hr_{kind}_free"), handle)
        return handle

    def options(self, group: str, values: Options) -> c_void_p:
        options = self.make("options", "hr_options_new", group.encode())
        for name, value in values.items():
            self.call("hr_options_set", options, name.encode(), str(value).encode())
        return options

    def answers(self, model: c_void_p, data: c_void_p) -> Any:
        return np.ones((self._c.hr_data_n_rows(data), self._c.hr_model_n_outputs(model)))


def measure(work: Callable[..., Any], *arguments: object) -> tuple[Cost, Any]:
    """One run, since a second would find a model's caches filled."""
    ctypes.CDLL(None).malloc_trim(0)  # Or the work would reuse freed pages unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    held, start = kilobytes("VmRSS"), time.process_time()
    result = work(*arguments)
    return Cost(time.process_time() - start, (kilobytes("VmHWM") - held) * 1024 / 1e6), result


def run_steps(case: Case, size: int) -> Iterator[tuple[str, Cost]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="hedgerow-bench-")))
        path, reading = case.write(folder, np.random.default_rng(0), size)
        c, file = Library(stack), folder / "model.hr"
        cost, data = measure(
            c.make, "data", "hr_data_read", bytes(path), c.options("reader", reading)
        )
        yield "read", cost
        for learner in case.learners:
            sized: Options = {case.option: size} if case.option else {}
            options = c.options(learner, STEADY[learner] | sized | {"task": case.task})
            cost, model = measure(c.make, "model", "hr_train", options, data)
            yield f"{learner} fit", cost
            cost, _ = measure(c.call, "hr_model_save", model, bytes(file))
            yield f"{learner} save", cost
            cost, model = measure(c.make, "model", "hr_model_load", bytes(file))
            yield f"{learner} load", cost
            cost, _ = measure(
                c.call, "hr_model_predict", model, data, c.answers(model, data).ctypes
            )
            yield f"{learner} predict", cost


def judge(case: Case, step: str, small: Cost, large: Cost) -> bool:
    """Prints a row, and says whether the step grew no faster than it must."""
    law = case.laws.get(step, "n")
    needed = LAWS[law](case.usual, FACTOR * case.usual)
    slower = large.seconds / max(small.seconds, LEAST_SECONDS)
    larger = large.megabytes / max(small.megabytes, LEAST_MEGABYTES)
    met = slower <= SLACK * needed and larger <= SLACK * FACTOR
    print(
        f"| {case.usual:,} {case.axis} | {step} | {law} "
        f"| {small.seconds:.3f} | {large.seconds:.3f} | {slower:.1f} "
        f"| {small.megabytes:.0f} | {large.megabytes:.0f} | {larger:.1f} "
        f"| {'met' if met else 'MISSED'} |",
        flush=True,
    )
    return met


def run_case(case: Case) -> bool:
    small, large = (dict(run_steps(case, size)) for size in (case.usual, FACTOR * case.usual))
    verdicts = [judge(case, step, small[step], large[step]) for step in small]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.growth", description=__doc__)
    axes = list(dict.fromkeys(case.axis for case in CASES))
    parser.add_argument("--axis", action="append", choices=axes, help="(default: all)")
    chosen = parser.parse_args().axis or axes
    print("| Usual size | Step | Needs | CPU s | at 10x | Factor | MB | at 10x | Factor | |")
    print("|---|---|---|--:|--:|--:|--:|--:|--:|---|")
    verdicts = [run_case(case) for case in CASES if case.axis in chosen]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
