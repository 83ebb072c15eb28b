"""Working together with the other processes of an MPI communicator."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_int32
from typing import Protocol

from ._context import RankError, current
from ._library import lib


class Communicator(Protocol):
    """What is needed of an mpi4py communicator."""

    def py2f(self) -> int: ...


@contextmanager
def mpi(communicator: Communicator) -> Iterator[None]:
    """Shares this thread's fits and searches among the ranks of an mpi4py communicator.

    Every rank enters the block and makes the same calls in it, and each ends with the same model.
    If the block raises on one rank, it raises on all.
    """
    context = current()
    context.call(lib.hr_context_join, c_int32(communicator.py2f()))
    try:
        yield
    except RankError:
        raise
    except BaseException as error:
        with suppress(RankError):
            context.call(lib.hr_context_agree, (str(error) or repr(error)).encode(errors="replace"))
        raise
    else:
        context.call(lib.hr_context_agree, None)
    finally:
        context.call(lib.hr_context_leave)
