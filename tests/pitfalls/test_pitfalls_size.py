"""Counts do not wrap, sparse rows stay sparse, and a cap on memory is kept."""

import re
import resource
from pathlib import Path

import numpy as np
import pytest
from cases import TREES, blobs, column, only, refused
from interfaces import Refusal
from numpy.testing import assert_array_equal
from scipy import sparse

from tests.support.environment import DEVICE

WIDTH = 2_000_000_000


@pytest.fixture
def little_room():
    """Lets this process and its children grow by 1 GiB, whatever the library believes it holds.

    A GPU's driver reserves far more addresses than that.
    """
    before = resource.getrlimit(resource.RLIMIT_AS)
    size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    if DEVICE == "cpu":
        resource.setrlimit(resource.RLIMIT_AS, (size + 2**30, before[1]))
    yield {"threads": 2}  # Each has a stack and a heap of its own.
    resource.setrlimit(resource.RLIMIT_AS, before)


def first_or_last(n_rows, n_cols, index_dtype=np.int64):
    """Rows with a 1 in the first column if their class is 0, and else in the last."""
    y = np.arange(n_rows) % 2
    places = (y * (n_cols - 1)).astype(index_dtype), np.arange(n_rows + 1, dtype=index_dtype)
    return sparse.csr_array((np.ones(n_rows), *places), (n_rows, n_cols)), y


@only("c", "python")
def test_indices_of_64_bits_give_the_model_of_32(via):
    X, y = blobs()
    narrow, wide = sparse.csr_array(X), sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    expected = via.train(narrow, y)
    assert via.train(wide, y).bytes == expected.bytes
    assert_array_equal(expected.scores(wide), expected.scores(narrow))


@pytest.mark.parametrize("shape", [(46_341, 46_341), (2**14, 2**18)], ids=["past 2^31", "2^32"])
def test_rows_times_columns_may_pass_32_bits(via, shape, little_room):
    X, y = first_or_last(*shape, np.int32)
    options = {"svm": {"C": 100}, "boost": {"max_iter": 3}}.get(via.learner, {})
    assert via.train(X, y, **options, **little_room).predict(X, **little_room) == y.tolist()


def assert_needs(refusal, n_bytes):
    assert max(map(int, re.findall(r"(\d+) (?:more )?bytes", str(refusal)))) >= n_bytes, refusal


@only("forest")
def test_a_forest_learns_50000_classes(via, little_room):
    y = np.arange(50_000)
    model = via.train(column(y), y, n_estimators=1, splitter="random", **little_room)
    assert model.predict(column(y[::997]), **little_room) == y[::997].tolist()


@only("svm")
def test_an_svm_names_its_limit_on_classes(via):
    y = np.arange(50_000)
    with refused(r"at most \d+ classes", "50000"):
        via.train(column(y), y)


@only("linear", "boost")
def test_50000_classes_that_cannot_fit_are_refused_with_no_count_wrapped(via, little_room):
    """Each needs 8 bytes or more for each row and class."""
    y = np.arange(50_000)
    options = {"multi_class": "crammer-singer"} if via.learner == "linear" else {}
    with pytest.raises(Refusal) as caught:
        via.train(column(y), y, max_memory="256M", **options, **little_room)
    assert_needs(caught.value, 2**33)


@only("svm", *TREES)
@pytest.mark.parametrize("task", ["classify", "regress"])
def test_wide_sparse_rows_take_memory_for_their_entries_alone(via, task, little_room):
    X, y = first_or_last(40, WIDTH)
    settings = {"max_memory": "256M"} | little_room
    model = via.load(via.train(X, y, task=task, **settings).bytes)
    assert np.round(model.predict(X, **settings)).tolist() == y.tolist()
    assert len(model.bytes) < 100_000


def test_what_must_be_dense_is_refused_with_its_bytes(via, little_room):
    """A linear model's weights; an SVM's columns once they are centred; trees' importances."""
    if DEVICE != "cpu" and via.learner in TREES:
        pytest.skip("importances are made on the host, whose memory cannot be capped beside a GPU")
    X, y = first_or_last(40, WIDTH)
    settings = little_room | ({} if DEVICE == "cpu" else {"max_memory": "1G"})
    options = {"scale": "standard"} if via.learner == "svm" else {}
    with pytest.raises(Refusal) as caught:
        via.train(X, y, **options, **settings).importances()
    assert_needs(caught.value, WIDTH)


def test_a_cap_below_the_size_of_the_rows_to_predict_changes_no_answer(via, little_room):
    X, y = blobs(20_000, 10, spread=0.7)
    options = {"svm": {"gamma": 0.02}, "boost": {"max_iter": 5}}.get(via.learner, {})
    cap = {"max_memory": "64M"} | little_room
    free, capped = via.train(X, y, **options | little_room), via.train(X, y, **options | cap)
    assert capped.bytes == free.bytes
    expected = free.scores(X, **little_room)
    million = np.tile(X, (50, 1))  # 80 MB.
    assert_array_equal(capped.scores(million, **cap), np.tile(expected, (50, 1)))


def test_what_cannot_fit_is_refused_with_the_place_and_both_sizes(via):
    X, y = blobs(20_000, 10)
    with refused("host|GPU", r"\d+ (more )?bytes.*\d+.* (available|left)"):
        via.train(X, y, max_memory="256K")
