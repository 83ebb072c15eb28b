"""What DLPack leaves to an array's own library: converting, allocating and indexing on a GPU."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._dlpack import CUDA_DEVICE_TYPES, LEGACY_STREAM, Borrowed, borrow


class Producer:
    """A library known only through DLPack. Its floats are read in place; results go to NumPy."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def borrow(self) -> Borrowed:
        """The array as floats, ready for work on the legacy default stream."""
        return borrow(self.array, LEGACY_STREAM)

    def to_host(self) -> Any:
        return np.asarray(self.array)

    def empty(self, shape: tuple[int, ...]) -> tuple[Any, int]:
        """An array of doubles for results, and its address."""
        out = np.empty(shape)
        return out, out.ctypes.data

    def integers(self, results: Any) -> Any:
        """An array from `empty` as int64."""
        return results.astype(np.int64)

    def reinterpret(self, results: Any) -> Any:
        """An array from `empty` that int64 values were written to."""
        return results.view(np.int64)

    def log(self, results: Any) -> Any:
        return np.log(results)

    def take(self, values: NDArray[Any], indices: Any) -> Any:
        """`values[indices]`, for indices that were written to an array from `empty`."""
        return values.take(self.integers(indices))


HOST = Producer(None)


# Pooled memory may still be in use by work queued on the producer's stream. Borrowing it, as both
# `empty` methods below do, puts that work ahead of the library's.


class _CuPy(Producer):
    def borrow(self) -> Borrowed:
        array = self.array
        if array.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        with array.device:
            if array.dtype not in (np.float32, np.float64):
                array = array.astype(np.float32 if array.itemsize < 4 else np.float64)
            if min(array.strides, default=0) < 0:  # CuPy exports these divided as if unsigned.
                array = array.copy()
            return borrow(array, LEGACY_STREAM)

    def to_host(self) -> Any:
        return self.array.get()

    def empty(self, shape: tuple[int, ...]) -> tuple[Any, int]:
        with self.array.device:
            out = sys.modules["cupy"].empty(shape, np.float64)
            return out, borrow(out, LEGACY_STREAM).address

    def integers(self, results: Any) -> Any:
        with self.array.device:
            return results.astype(np.int64)

    def log(self, results: Any) -> Any:
        with self.array.device:
            return sys.modules["cupy"].log(results)

    def take(self, values: NDArray[Any], indices: Any) -> Any:
        with self.array.device:
            return sys.modules["cupy"].asarray(values)[self.integers(indices)]


class _Torch(Producer):
    def borrow(self) -> Borrowed:
        torch, tensor = sys.modules["torch"], self.array.detach()
        if tensor.is_complex():
            raise ValueError("Complex data not supported")
        with torch.cuda.device(tensor.device):
            if tensor.dtype not in (torch.float32, torch.float64):
                tensor = tensor.float() if tensor.element_size() < 4 else tensor.double()
            return borrow(tensor, LEGACY_STREAM)

    def to_host(self) -> Any:
        tensor = self.array.detach().cpu()
        return (tensor.float() if tensor.dtype == sys.modules["torch"].bfloat16 else tensor).numpy()

    def empty(self, shape: tuple[int, ...]) -> tuple[Any, int]:
        torch = sys.modules["torch"]
        with torch.cuda.device(self.array.device):
            out = torch.empty(shape, dtype=torch.float64, device=self.array.device)
            return out, borrow(out, LEGACY_STREAM).address

    def integers(self, results: Any) -> Any:
        return results.long()

    def reinterpret(self, results: Any) -> Any:
        return results.view(sys.modules["torch"].int64)

    def log(self, results: Any) -> Any:
        return results.log()

    def take(self, values: NDArray[Any], indices: Any) -> Any:
        return sys.modules["torch"].tensor(values, device=indices.device)[indices.long()]


def producer_of(array: Any) -> Producer | None:
    """The library of an array that is on a GPU; None for anything else."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    if array.__dlpack_device__()[0] not in CUDA_DEVICE_TYPES:
        return None
    for module, kind, producer in (("cupy", "ndarray", _CuPy), ("torch", "Tensor", _Torch)):
        if isinstance(array, getattr(sys.modules.get(module), kind, ())):
            return producer(array)
    return Producer(array)


def to_host(array: Any) -> Any:
    """A NumPy copy of an array that is on a GPU; anything else as it is."""
    producer = producer_of(array)
    return array if producer is None else producer.to_host()
