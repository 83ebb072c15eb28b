"""Lets the library call a loss that is written in Python."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from ctypes import CFUNCTYPE, c_int, c_int64, c_size_t, memmove
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import packed

Loss = Callable[[NDArray[np.float64], NDArray[np.float64]], tuple[Any, Any, Any]]

_RESULTS = ("loss", "gradient", "hessian")
_ARGUMENTS = (c_size_t, c_int64, *[c_size_t] * 5)
_LOSS_FN = CFUNCTYPE(c_int, *_ARGUMENTS)


def _copy_of(address: int, n_rows: int) -> NDArray[np.float64]:
    """Not a view, which the loss or a traceback could keep after the library has freed it."""
    values = np.empty(n_rows)
    memmove(values.ctypes.data, address, values.nbytes)
    return values


def _evaluate(loss: Loss, n_rows: int, targets: int, scores: int, *outs: int) -> None:
    results = loss(_copy_of(targets, n_rows), _copy_of(scores, n_rows))
    if not isinstance(results, tuple | list) or len(results) != len(outs):
        raise ValueError("a callable loss must return three arrays: (loss, gradient, hessian)")
    for name, result, out in zip(_RESULTS, results, outs, strict=True):
        shape = np.shape(result)
        if shape != (n_rows,) and (shape or name != "hessian"):
            raise ValueError(
                f"a callable loss must return a {name} for each of {n_rows} rows, not shape {shape}"
            )
        values = packed(np.broadcast_to(result, n_rows), np.float64)
        memmove(out, values.ctypes.data, values.nbytes)


def _relay(loss: Loss, raised: list[BaseException]) -> Generator[int, Any, None]:
    """Receives the arguments of each call one by one, and answers 0 until something is raised."""
    try:
        while True:
            arguments = []
            for _ in _ARGUMENTS:
                arguments.append((yield 0))
            _evaluate(loss, *arguments[1:])
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    for rank in count(1):  # noqa: UP028 (`count` has no `send`.)
        yield rank


@contextmanager
def loss_callback(loss: Loss, raised: list[BaseException]) -> Iterator[Any]:
    """An hr_loss_fn whose `user` must be NULL. What `loss` raises is added to `raised`.

    As `_context` explains, a callback that is a Python function would swallow Ctrl-C. `max` is a
    built-in that passes any number of arguments on to a generator. While all answers are 0 it
    returns the first argument, which is 0; after that it returns an address, which cancels.
    """
    with closing(_relay(loss, raised)) as relay:
        next(relay)
        callback = _LOSS_FN(partial(max, key=relay.send))  # This frame keeps it alive.
        yield callback
