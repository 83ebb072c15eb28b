"""Workers of joblib, signals and the end of the interpreter are safe."""

import os
import pickle
import signal
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from joblib import Parallel, delayed
from numpy.testing import assert_array_equal

from hedgerow._context import Context

# Ends a fit that fails to stop, with a warning that then fails its test.
LONG_FIT = {"C": 1e6, "gamma": 1, "tol": 1e-5, "time_limit": 30}


def noise(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n_rows, 5)), rng.integers(2, size=n_rows)


@contextmanager
def signal_during_work(number, handler):
    """Sends the signal once another thread has run, time after time, while this one was in C.

    That can happen only if the library's calls release the interpreter lock.
    """
    caller, finished = threading.get_ident(), threading.Event()

    def watch():
        sightings = 0
        while sightings < 50 and not finished.wait(0.002):
            sightings += sys._current_frames()[caller].f_code is Context.run.__code__
        if not finished.is_set():
            os.kill(os.getpid(), number)

    previous, watcher = signal.signal(number, handler), threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(number, previous)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_gives_the_serial_results(svc, backend):
    problems = [noise(300, seed) for seed in range(3)]
    models = Parallel(2, backend=backend)(delayed(svc().fit)(*problem) for problem in problems)
    for model, problem in zip(models, problems, strict=True):
        assert_array_equal(model.dual_coef_, svc().fit(*problem).dual_coef_)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("verbose", [False, True])
def test_ctrl_c_stops_a_fit_and_the_next_one_works(svc, iris, verbose):
    model = svc(**LONG_FIT, verbose=verbose)
    with (
        pytest.raises(KeyboardInterrupt) as caught,
        signal_during_work(signal.SIGINT, signal.default_int_handler),
    ):
        model.fit(*noise(30_000))
    assert any(entry.name == "_relay" for entry in caught.traceback)  # Not merely after the fit.
    assert not hasattr(model, "support_")
    assert svc().fit(*iris).score(*iris) > 0.9


@pytest.mark.filterwarnings("error")
def test_a_signal_handler_may_use_the_package_and_raise_what_it_likes(svc, iris):
    finished = svc().fit(*iris)

    def checkpoint(*_):
        raise SystemExit(pickle.loads(pickle.dumps(finished)).score(*iris))

    with pytest.raises(SystemExit) as caught, signal_during_work(signal.SIGTERM, checkpoint):
        svc(**LONG_FIT).fit(*noise(30_000))
    assert caught.value.code == finished.score(*iris)


def test_ctrl_c_is_never_lost_among_short_fits_that_warn(python, device):
    """Wherever it lands: in a callback, in a finaliser, or between calls.

    In a process of its own, since the hooks that Hypothesis adds to the collector do lose it.
    """
    script = f"""
import signal, time, numpy as np
from hedgerow import SVC
X, y = np.random.default_rng(0).normal(size=(300, 5)), np.arange(300) % 2
model = SVC(device={device!r}, max_iter=20).fit(X, y)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for seconds in np.linspace(0.001, 0.004, 300):
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            model.fit(X, y)
        for _ in range(500):  # Another thread may yet be taking the signal.
            time.sleep(0.01)
        raise SystemExit("lost")
    except KeyboardInterrupt:
        pass
"""
    assert python("-W", "ignore", "-c", script).stderr == ""


def test_the_interpreter_exits_cleanly_with_models_and_threads_alive(python, device):
    script = f"""
import sys
import threading
import time
from hedgerow import SVC
fit = lambda: SVC(device={device!r}).fit([[0], [1]], [0, 1])
model, view = fit(), fit().dual_coef_
threading.Thread(target=fit).start()
"""
    assert python("-c", script).stderr == ""
