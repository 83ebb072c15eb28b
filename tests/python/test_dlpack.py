"""Capsules are read rightly. NumPy's stand in for a GPU library's."""

import ctypes
import gc
import weakref

import numpy as np
import pytest

from hedgerow._dlpack import LEGACY_STREAM, borrow
from hedgerow._gpu import producer_of


class Unversioned:
    """A producer from before DLPack 1, which claims to be on the first GPU."""

    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        return self.array.__dlpack__()


@pytest.mark.parametrize("wrap", [np.asarray, Unversioned])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "view",
    [np.asarray, np.transpose, lambda a: a[1::2, 2:], lambda a: a[::-1, ::-2], lambda a: a[:1]],
    ids=["whole", "transposed", "sliced", "reversed", "one row"],
)
def test_address_and_strides_lead_to_every_element(wrap, dtype, view):
    array = view(np.arange(35, dtype=dtype).reshape(5, 7))
    borrowed = borrow(wrap(array), None)
    assert (borrowed.shape, borrowed.dtype) == (array.shape, array.dtype)
    element = np.ctypeslib.as_ctypes_type(dtype)
    for index in np.ndindex(array.shape):
        offset = int(np.dot(index, borrowed.strides)) * ctypes.sizeof(element)
        assert element.from_address(borrowed.address + offset).value == array[index]


@pytest.mark.parametrize("wrap", [np.asarray, Unversioned])
def test_the_memory_is_held_exactly_as_long_as_it_is_borrowed(wrap):
    array = np.ones((2, 2))
    alive, borrowed = weakref.ref(array), borrow(wrap(array), None)
    del array
    gc.collect()
    assert alive() is not None
    del borrowed
    assert alive() is None


def test_other_dtypes_are_refused():
    with pytest.raises(ValueError, match="int32"):
        borrow(np.ones(3, np.int32), None)


def test_a_gpu_producer_is_told_which_stream_must_wait():
    array = Unversioned(np.ones((2, 2)))
    producer_of(array).borrow()
    assert array.streams == [LEGACY_STREAM]
    assert producer_of(array.array) is None
