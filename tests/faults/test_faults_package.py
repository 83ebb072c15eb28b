"""The package in a long-running service: full disks, kills and many rounds."""

import ctypes
import gc
import multiprocessing
import pickle
import resource
import signal
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hedgerow import SVC, BoostClassifier, RandomForestClassifier
from hedgerow.linear import LogisticRegression

pytestmark = pytest.mark.filterwarnings("ignore:max_iter was reached")

OLD = b"an older file"
ESTIMATORS = {
    "svm": SVC,
    "linear": LogisticRegression,
    "forest": partial(RandomForestClassifier, n_estimators=3, random_state=0),
    "boost": partial(BoostClassifier, max_iter=3, random_state=0),
}
FORMATS = {"svm": "libsvm", "linear": "liblinear", "forest": "xgboost", "boost": "xgboost"}


def rows():
    X = np.random.default_rng(0).normal(size=(60, 4))
    return X, (X[:, 0] > X[:, 1]).astype(int)


def spoilt(row):
    X, y = rows()
    X[row] = np.inf
    return X, y


@pytest.fixture(params=ESTIMATORS)
def learner(request):
    return request.param


@pytest.fixture
def make(learner, device):
    return partial(ESTIMATORS[learner], device=device)


@pytest.fixture(params=["save", "export"])
def write(request, learner):
    model = ESTIMATORS[learner](device="cpu").fit(*rows())
    return model.save if request.param == "save" else partial(model.export, format=FORMATS[learner])


def exit_code(action):
    """Of a forked process, so that its limits and its death are its own."""
    process = multiprocessing.get_context("fork").Process(target=action, daemon=True)
    process.start()
    process.join(60)
    return process.exitcode


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_file_that_runs_out_of_room_never_replaces_the_old_one(write, tmp_path):
    path = tmp_path / "model"
    write(path)
    size = path.stat().st_size
    path.write_bytes(OLD)

    def write_within(n_bytes):
        resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, resource.RLIM_INFINITY))
        write(path)

    def fail_at_many_sizes():
        for n_bytes in np.linspace(0, size - 1, 40, dtype=int):
            with pytest.raises(OSError, match="too large"):
                write_within(n_bytes)
            assert list(tmp_path.iterdir()) == [path]

    def die_halfway():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        write_within(size // 2)

    assert exit_code(fail_at_many_sizes) == 0
    assert exit_code(die_halfway) == -signal.SIGXFSZ
    assert path.read_bytes() == OLD


def test_a_full_device_raises(write):
    with pytest.raises(OSError, match="No space left"):
        write("/dev/full")


class HeapTotals(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (("before", ctypes.c_size_t * 4), ("mapped", ctypes.c_size_t))
    _fields_ += (("between", ctypes.c_size_t * 2), ("in_use", ctypes.c_size_t))
    _fields_ += (("after", ctypes.c_size_t * 2),)


def memory_in_use():
    """The bytes of C's heap, and Python's objects."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapTotals
    totals = mallinfo()
    return np.array([totals.mapped + totals.in_use, len(gc.get_objects())])


def test_500_rounds_leave_memory_flat(make):
    X, y = rows()
    expected = make().fit(X, y).predict(X)

    def run(n_rounds):
        for number in range(n_rounds):
            model = make().fit(X, y)
            if number % 5 == 0:
                model = pickle.loads(pickle.dumps(model))
                with pytest.raises(ValueError, match="row 7"):
                    make().fit(*spoilt(7))
                with pytest.raises(ValueError, match="row 7"):
                    model.predict(spoilt(7)[0])
            assert_array_equal(model.predict(X), expected)
        return memory_in_use()

    before = run(20)
    n_bytes, n_objects = run(500) - before
    # Free lists move the heap by some 10 KB. The smallest handle, lost in each round, is over 100.
    assert n_bytes < 50_000
    assert n_objects < 50
