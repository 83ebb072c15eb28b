"""A missing GPU, a fork, other threads and Ctrl-C are all survived."""

import multiprocessing
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from cases import blobs, only, refused, refused_or_not
from numpy.testing import assert_array_equal

from tests.support.environment import PATIENCE

in_process = only("c", "python")

# Work that ignored an interrupt would go on for minutes; this allows a busy machine.
STOP_SECONDS = 10


def use_each_device(via):
    X, y = blobs()
    model = via.train(X, y, device="auto")
    assert via.device == "cpu"
    for use in (lambda: via.train(X, y, device="cuda"), lambda: model.predict(X, device="cuda")):
        with refused("cuda", "driver|module|no GPU is visible"):
            use()
    assert model.predict(X, device="auto") == model.predict(X, device="cpu")


def test_without_a_gpu_only_asking_for_one_fails(without_gpu):
    without_gpu(use_each_device)


def test_a_gpu_past_the_last_is_named(via, n_gpus):
    X, y = blobs()
    model, absent = via.train(X, y), f"cuda:{n_gpus + 8}"
    with refused(absent):
        via.train(X, y, device=absent)
    with refused(absent):
        model.predict(X, device=absent)
    assert via.train(X, y).bytes == model.bytes


def run_forked(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join(PATIENCE)
    process.kill()
    assert process.exitcode == 0


def shared_work(via):
    """Rows and options for a fit that is short, but long enough to start threads."""
    options = {"boost": {"max_iter": 3}}.get(via.learner, {})
    return *blobs(1500 if via.learner == "svm" else 10_000, 8), {"threads": 2} | options


@in_process
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit_and_predict_on_the_cpu(via):
    X, y, options = shared_work(via)
    model = via.train(X, y, device="cpu", **options)
    expected = model.scores(X, device="cpu", threads=2)

    def work():
        assert_array_equal(model.scores(X, device="cpu", threads=2), expected)
        assert via.train(X, y, device="cpu", **options).bytes == model.bytes

    run_forked(work)
    work()


@in_process
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_may_come_while_another_thread_is_at_work(via):
    X, y, options = shared_work(via)
    options |= {"device": "cpu"}
    expected, other = via.train(X, y, **options).bytes, type(via)(via.learner)
    finished = threading.Event()

    def keep_busy():
        while not finished.is_set():
            other.train(X, y, **options)

    def work():
        assert via.train(X, y, **options).bytes == expected

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            for _ in range(3):
                run_forked(work)
        finally:
            finished.set()
        busy.result()


@in_process
@pytest.mark.gpu
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_after_a_gpu_was_used_is_told_to_spawn(via):
    X, y = blobs()
    model = via.train(X, y, device="cuda")
    expected = model.predict(X, device="cuda")

    def work():
        with refused("spawn"):
            via.train(X, y, device="cuda")
        with refused_or_not("spawn"):
            assert model.predict(X, device="cuda") == expected
        assert model.predict(X, device="cpu") == model.predict(X, device="auto") == expected

    run_forked(work)
    assert via.train(X, y, device="cuda").bytes == model.bytes


@only("python")
def test_threads_get_the_serial_results(via):
    def fit(seed):
        return via.estimator(via.options()).fit(*blobs(300, seed=seed, spread=2))

    shared = fit(0)
    answer = shared.predict_proba if via.learner == "forest" else shared.decision_function
    jobs = [lambda seed=seed: fit(seed).fingerprint_ for seed in (1, 2)]
    jobs += [lambda seed=seed: answer(blobs(3000, seed=seed)[0]).tolist() for seed in range(8)]
    expected = [job() for job in jobs]
    with ThreadPoolExecutor(len(jobs)) as pool:
        assert list(pool.map(lambda job: job(), jobs * 3)) == expected * 3


@in_process
def test_messages_do_not_cross_threads(via):
    def fail_repeatedly(row):
        own, (X, y) = type(via)(via.learner), blobs()
        X[row] = np.inf
        for _ in range(20):
            with refused(rf"row {row}\b"):
                own.train(X, y)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fail_repeatedly, range(4)))


@contextmanager
def interrupted(via):
    """Interrupts, from another thread, work that has run a while.

    In Python that thread can run only if the library's calls release the interpreter lock.
    """
    finished, sent_at = threading.Event(), []

    def watch():
        n_sightings = 0
        while n_sightings < 100 and not finished.wait(0.002):
            n_sightings += via.is_working()
        if not finished.is_set():
            sent_at.append(time.monotonic())
            via.interrupt()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A job may ignore it.
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        finished.set()
        watcher.join()
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - sent_at[0] < STOP_SECONDS


ENDLESS = {
    "svm": {"C": 1e6, "tol": 1e-5, "max_iter": 2 * 10**9},
    "linear": {"C": 1e6, "loss": "hinge", "solver": "bb", "tol": 1e-12, "max_iter": 10**9},
    "forest": {"n_estimators": 10**5, "max_depth": 12},
    "boost": {"budget": 3, "early_stopping": False, "max_iter": 10**6},
}


def test_ctrl_c_stops_a_fit_and_the_next_one_works(via):
    expected = via.train(*blobs()).bytes
    X, y = blobs(30_000, 5, spread=100)
    with interrupted(via):
        via.train(X, y, time_limit=3 * STOP_SECONDS, **ENDLESS[via.learner])
    assert via.train(*blobs()).bytes == expected


@only("svm", "forest", "boost", "c", "python")
def test_ctrl_c_stops_a_prediction(via):
    """On the CPU, where it would take long. A linear model answers as fast as rows can be read."""
    X, y = blobs(2000, 5, spread=100)
    many = {"forest": {"n_estimators": 100}, "boost": {"early_stopping": False, "max_iter": 300}}
    model = via.train(X, y, **many.get(via.learner, {}))
    expected = model.predict(X)
    with interrupted(via):
        model.predict(np.broadcast_to(X[0], (10**8, 5)), device="cpu", threads=1)
    assert model.predict(X) == expected
