"""Working together with the other processes of an MPI communicator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ctypes import c_int32
from functools import wraps
from typing import Any, Literal, Protocol, TypeVar, cast

from sklearn.utils import check_random_state

from ._context import Context, RankError, current
from ._library import lib

_Method = TypeVar("_Method", bound=Callable[..., Any])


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
        context.has_joined, context.has_own_rows = True, rows == "own"
        context.seeds = check_random_state(seed)
        yield
    except BaseException as error:
        _give_up(context, error)
        raise
    else:
        context.call(lib.hr_context_agree, None)
    finally:
        context.has_joined, context.has_own_rows, context.seeds = False, False, None
        context.call(lib.hr_context_leave)


def _give_up(context: Context, error: BaseException) -> None:
    with suppress(RankError):
        context.call(lib.hr_context_agree, (str(error) or repr(error)).encode(errors="replace"))


def joint(method: _Method) -> _Method:
    """For a method that all ranks call together: tells the others if it fails on this one alone."""

    @wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        context = current()
        n_known = context.n_failed_runs
        try:
            return method(*arguments, **keywords)
        except BaseException as error:
            if context.has_joined and context.n_failed_runs == n_known:
                _give_up(context, error)
            raise

    return cast(_Method, call)
