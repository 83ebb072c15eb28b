"""Measures the memory that some work takes, as the operating system and NVIDIA's driver see it."""

import ctypes
import resource
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from threading import Event

from .workload import Figures

_SECONDS_BETWEEN_SAMPLES = 0.001


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def _most_resident_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _gpu_gauge() -> Callable[[], int]:
    """Starts a bare CUDA context on the first GPU, and gives a reader of that GPU's used bytes."""
    nvml, driver = import_module("pynvml"), ctypes.CDLL("libcuda.so.1")
    gpu, context, address = ctypes.c_int(), ctypes.c_void_p(), ctypes.create_string_buffer(32)
    if status := (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(gpu), 0)
        or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), gpu)
        or driver.cuDeviceGetPCIBusId(address, len(address), gpu)
    ):
        raise RuntimeError(f"the CUDA driver failed with status {status}")
    nvml.nvmlInit()
    if nvml.nvmlDeviceGetCount() == 1:  # A container may show the two libraries other addresses.
        handle = nvml.nvmlDeviceGetHandleByIndex(0)
    else:
        handle = nvml.nvmlDeviceGetHandleByPciBusId(address.value)
    return lambda: int(nvml.nvmlDeviceGetMemoryInfo(handle).used)


@contextmanager
def watch_memory(device: str, figures: Figures) -> Iterator[None]:
    """Adds to `figures` how far memory rose, at its peak, above what it was on entry."""
    gauges = {"host_bytes": _resident_bytes}
    if device != "cpu":
        gauges["gpu_bytes"] = _gpu_gauge()
    before, record = {name: read() for name, read in gauges.items()}, _most_resident_bytes()
    done = Event()

    def follow(read: Callable[[], int]) -> int:
        peak = 0
        while not done.wait(_SECONDS_BETWEEN_SAMPLES):
            peak = max(peak, read())
        return max(peak, read())

    with ThreadPoolExecutor(len(gauges)) as pool:
        followers = {name: pool.submit(follow, read) for name, read in gauges.items()}
        try:
            yield
        finally:
            done.set()
    peaks = {name: follower.result() for name, follower in followers.items()}
    if _most_resident_bytes() > record:  # Then the kernel saw the peak, however brief.
        peaks["host_bytes"] = max(peaks["host_bytes"], _most_resident_bytes())
    figures.update({name: max(0, peaks[name] - before[name]) for name in gauges})
