"""Reads where an array lies from its DLPack capsule, as dlpack.h lays that out."""

import ctypes
import math
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any, NamedTuple

import numpy as np

CUDA_DEVICE_TYPES = (2, 13)  # kDLCUDA and kDLCUDAManaged.
LEGACY_STREAM = 1  # The default stream, both to DLPack and, as cudaStreamLegacy, to CUDA.

_MAJOR_VERSION = 1
_DTYPES = {(2, 32, 1): np.float32, (2, 64, 1): np.float64}  # By code, bits and lanes.


class _Tensor(ctypes.Structure):
    """DLTensor, which is also how the unversioned DLManagedTensor starts."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("manager", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", c_uint64),
        ("tensor", _Tensor),
    )


# Our own prototypes, since those on ctypes.pythonapi are shared with every other package.
_name_of = ctypes.PYFUNCTYPE(c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Borrowed(NamedTuple):
    """An array's memory, which stays valid while this is alive. Strides count elements."""

    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    device_id: int
    capsule: object
    """Never marked as used, so its own destructor hands the memory back to the producer."""


def _tensor_in(capsule: object) -> _Tensor:
    name = _name_of(capsule)
    if name == b"dltensor":
        return _Tensor.from_address(_pointer_of(capsule, name))
    managed = _Versioned.from_address(_pointer_of(capsule, b"dltensor_versioned"))
    if managed.major != _MAJOR_VERSION:
        raise BufferError(f"the array is of DLPack version {managed.major}, not {_MAJOR_VERSION}")
    tensor: _Tensor = managed.tensor
    return tensor


def borrow(array: Any, stream: int | None) -> Borrowed:
    """Borrows a float32 or float64 array. Its producer makes `stream` wait for the values."""
    try:
        capsule = array.__dlpack__(stream=stream, max_version=(_MAJOR_VERSION, 0))
    except TypeError:  # How a producer from before version 1 answers.
        capsule = array.__dlpack__(stream=stream)
    tensor = _tensor_in(capsule)
    dtype = _DTYPES.get((tensor.code, tensor.bits, tensor.lanes))
    if dtype is None:
        raise ValueError(f"the array holds {array.dtype}; convert it to float32 or float64")
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides:
        strides = tuple(tensor.strides[: tensor.ndim])
    else:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(tensor.ndim))
    address = (tensor.data or 0) + tensor.byte_offset
    return Borrowed(address, np.dtype(dtype), shape, strides, tensor.device_id, capsule)
