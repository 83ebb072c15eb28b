"""Working together with the other processes of an MPI communicator."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_int32
from typing import Any, Literal, Protocol

from sklearn.utils import check_random_state

from ._context import RankError, current
from ._library import lib


class Communicator(Protocol):
    """What is needed of an mpi4py communicator."""

    def py2f(self) -> int: ...

    def bcast(self, value: Any, /) -> Any: ...


@contextmanager
def mpi(communicator: Communicator, *, rows: Literal["same", "own"] = "same") -> Iterator[None]:
    """Shares this thread's fits, searches and predictions among the ranks of a communicator.

    Every rank enters the block and makes the same calls in it, and each ends with the same model.
    If the block raises on one rank, it raises on all.

    Parameters
    ----------
    communicator : mpi4py.MPI.Comm
    rows : {"same", "own"}, default="same"
        Whether every rank passes all rows, or only its own part of them. Parts are for fitting
        boosted and linear models; a prediction is then of this rank's rows alone.
    """
    if rows not in ("same", "own"):
        raise ValueError(f"rows must be 'same' or 'own', not {rows!r}")
    context = current()
    seed = communicator.bcast(check_random_state(None).randint(2**31))
    context.call(lib.hr_context_join, c_int32(communicator.py2f()))
    try:
        context.has_own_rows, context.seeds = rows == "own", check_random_state(seed)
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
        context.has_own_rows, context.seeds = False, None
        context.call(lib.hr_context_leave)
