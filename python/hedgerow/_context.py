"""Calls the library on this thread's context, and turns what it reports into Python's terms."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p, py_object
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

from sklearn.exceptions import ConvergenceWarning

from ._built import PACKAGE
from ._library import DeviceInfo, Progress, Status, WarningKind, lib

Settings = tuple[tuple[bytes, bytes], ...]
ShowProgress = Callable[[float], None]


class DeviceError(RuntimeError):
    """The GPU that was asked for cannot be had, or failed."""


class RankError(RuntimeError):
    """MPI cannot be had or failed, or the code of another rank did."""


@dataclass(frozen=True)
class Device:
    """Somewhere that work can run."""

    name: str
    """What the `device` parameter takes: "cpu", "cuda:0"."""
    description: str
    memory_bytes: int
    n_cores: int
    """Usable CPU threads, or a GPU's multiprocessors."""


# Every other failure is a ValueError.
_ERRORS: dict[int, type[Exception]] = {
    Status.ERR_IO: OSError,
    Status.ERR_MEMORY: MemoryError,
    Status.ERR_DEVICE: DeviceError,
    Status.ERR_RANKS: RankError,
    Status.INTERRUPTED: RankError,  # An interrupt of this rank's own has raised already.
    Status.ERR_UNSUPPORTED: NotImplementedError,
}
_WARNINGS: dict[int, type[Warning]] = {
    WarningKind.CONVERGENCE: ConvergenceWarning,
    WarningKind.DATA: UserWarning,
    WarningKind.DEVICE: RuntimeWarning,
}


class _WarningKey(c_int):
    """An hr_warning that hashes by identity, so that a dict keeps two warnings of one kind."""

    __hash__ = object.__hash__


# Python runs pending signal handlers on entering a function, before any `try` in it, and ctypes
# discards what a callback raises: a callback written as a function would swallow Ctrl-C. So both
# are built-in methods, whose `self` is the callback's `user` argument. One runs no Python code at
# all, and the other resumes a generator that is already inside its `try`.
_ON_WARNING = CFUNCTYPE(None, py_object, _WarningKey, c_char_p)(dict.__setitem__)
_ON_PROGRESS = CFUNCTYPE(c_int, py_object, POINTER(Progress))(GeneratorType.send)


def _relay(show: ShowProgress | None, raised: list[BaseException]) -> Generator[bool, Any, None]:
    """Receives each hr_progress, and answers whether to cancel."""
    try:
        while True:
            progress = yield False
            if show is not None:
                show(progress.contents.fraction)
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    while True:
        yield True


def warn(message: str, category: type[Warning]) -> None:
    """Warns at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(f"{PACKAGE}{os.sep}"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


class Context:
    """An hr_context, which serves the thread and the process that made it."""

    def __init__(self) -> None:
        self._handle = c_void_p()
        self._pid = os.getpid()
        self._running = False
        self._settings: Settings | None = None
        self._warnings: dict[_WarningKey, bytes] = {}
        self.raised: list[BaseException] = []
        """What a callback has raised, for `run` to raise in its turn."""
        self.has_joined = False
        self.n_failed_runs = 0
        """Other ranks know of these failures."""
        self.has_own_rows = False
        """Whether other ranks have other rows."""
        self.seeds: Any = None
        """What `random_state=None` draws from on all ranks, or None for NumPy's own generator."""
        if lib.hr_context_new(self._handle) != Status.OK:
            raise MemoryError("no memory for a context")
        lib.hr_context_on_warning(self._handle, _ON_WARNING, self._warnings)

    # The defaults outlive the module's globals, which are cleared as the interpreter exits.
    def __del__(self, free: Any = lib.hr_context_free, getpid: Any = os.getpid) -> None:
        if self._pid == getpid():  # After a fork, its GPU resources are the parent's.
            free(self._handle)

    @property
    def available(self) -> bool:
        """False in a forked child, and in a signal handler that has interrupted a call on it."""
        return not self._running and self._pid == os.getpid()

    @property
    def device(self) -> str:
        """Where the last training or prediction ran."""
        return str(lib.hr_context_device(self._handle).decode())

    def configure(self, settings: Settings) -> None:
        if settings != self._settings:
            self._settings = None  # Unknown, should one of them be refused.
            for name, value in settings:
                self.call(lib.hr_context_set, name, value)
            self._settings = settings

    def call(self, function: Any, *arguments: object) -> None:
        """Calls a function that takes a context and returns a status."""
        self._conclude(function(self._handle, *arguments))

    def run(
        self,
        function: Any,
        *arguments: object,
        show: ShowProgress | None = None,
        is_known: Callable[[bytes], object] | None = None,
    ) -> None:
        """As `call`, for long work: it lets signal handlers run, and stops if one raises.

        `is_known` picks out warnings that the caller will give in its own words.
        """
        raised = self.raised
        raised.clear()
        relay = _relay(show, raised)
        next(relay)
        try:
            self._running = True
            self._warnings.clear()  # Of a call that was interrupted.
            lib.hr_context_on_progress(self._handle, _ON_PROGRESS, relay)
            status = function(self._handle, *arguments)
        finally:
            self._running = False
            lib.hr_context_on_progress(self._handle, None, None)
            relay.close()  # Here, since a finaliser would discard a Ctrl-C that lands inside it.
        self.n_failed_runs += status != Status.OK
        if raised:
            self._warnings.clear()
            raise raised.pop()
        for kind, text in list(self._warnings.items()):
            if is_known and is_known(text):
                del self._warnings[kind]
        self._conclude(status)

    def _conclude(self, status: int) -> None:
        message = lib.hr_context_message(self._handle) if status else b""
        if self._warnings:
            pending = list(self._warnings.items())
            self._warnings.clear()
            for kind, text in pending:
                warn(text.decode(errors="replace"), _WARNINGS[kind.value])
        if status:
            raise _ERRORS.get(status, ValueError)(message.decode(errors="replace"))

    def describe(self, index: int) -> Device | None:
        found = POINTER(DeviceInfo)()
        try:
            self.call(lib.hr_context_describe, index, found)
        except DeviceError:
            return None
        info = found.contents
        return Device(
            info.name.decode(), info.description.decode(), info.memory_bytes, info.n_cores
        )


_local = threading.local()


def current() -> Context:
    """This thread's context, which keeps its GPU workers and memory pools between calls."""
    context: Context | None = getattr(_local, "context", None)
    if context is None or not context.available:
        context = _local.context = Context()
    return context


def devices() -> list[Device]:
    """The CPU, then each usable GPU. This starts the GPU driver, if there is one."""
    found: list[Device] = []
    while device := current().describe(len(found)):
        found.append(device)
    return found


@contextmanager
def progress_bar(stage: str, delay: float = 0.0) -> Iterator[ShowProgress]:
    """A bar that appears after `delay` seconds: a widget in a notebook, else text on stderr."""
    from tqdm.auto import tqdm  # In a notebook, importing this probes for widgets and may warn.

    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=stage, total=100, bar_format=layout, delay=delay, miniters=0) as bar:

        def show(fraction: float) -> None:
            bar.update(max(0, int(100 * fraction) - bar.n))

        yield show
        show(1.0)
