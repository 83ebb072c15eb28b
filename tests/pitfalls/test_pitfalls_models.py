"""A model meets other columns, damage and other machines, and never answers wrongly."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cases import TREES, blobs, column, only, refused, refused_or_not, write
from interfaces import Model, libsvm_text
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from via_library import Library

from tests.support import model_bytes


def text_file(X):
    return write("new.svm", libsvm_text(sparse.csr_array(X)))


@only("c", "command")
def test_columns_that_text_lacks_are_zero(via):
    X, y = blobs()
    model = via.train(X, y)
    for width in (2, 1):
        expected = model.scores(X * (np.arange(3) < width))
        assert_allclose(model.scores(text_file(X[:, :width])), expected, atol=1e-5)  # Float sums.


@only("linear", *TREES, "c", "command")
def test_extra_columns_of_text_are_ignored(via):
    X, y = blobs()
    model = via.train(X, y)
    expected = model.scores(text_file(X))
    assert_array_equal(model.scores(text_file(np.hstack([X, 9 * X]))), expected)
    far = libsvm_text(sparse.csr_array(X)).replace("\n", " 2000000000:5\n")
    assert_array_equal(model.scores(write("far.svm", far), max_memory="256M"), expected)


@only("svm", "c", "command")
def test_extra_columns_of_text_count_in_a_distance(via):
    model = via.train(write("rows.svm", "-1 1:-1 / 1 1:1"), gamma=0.5, C=10)
    got = model.decide(write("new.svm", "1 1:1 2:1 / 1 / 1 1:1 2000000000:1"))
    assert_allclose(got, column([np.exp(-0.5), 0, np.exp(-0.5)]), atol=1e-3)  # `tol`.


def test_an_array_of_another_width_is_refused_with_both_widths(via):
    model = via.train(*blobs(n_cols=13))
    for width in (12, 14):
        for form in [np.asarray, sparse.csr_array][: 1 if via.name == "command" else 2]:
            with refused(r"\b13\b", rf"\b{width}\b"):
                model.predict(form(np.ones((2, width))))


@only("c", "command")
def test_csv_of_another_width_is_refused_by_a_model_without_names(via):
    model = via.train(*blobs(n_cols=3))
    for width, text in ((2, "a,b / 7,8"), (4, "a,b,c,d / 6,7,8,9")):
        with refused(f"new.csv has {width} columns", "needs 3"):
            model.predict(write("new.csv", text))


def frame(X, names="abc"):
    return pd.DataFrame(X, columns=list(names))


@pytest.mark.parametrize("is_table", [False, True], ids=["numbers", "table"])
def test_named_columns_never_go_by_position(via, is_table):
    X, y = blobs()
    rows = frame(X).assign(**{"kind": pd.Categorical(["p", "q", "q"] * 10)} if is_table else {})
    model = via.load(via.train(rows, y).bytes)
    expected = model.scores(rows)
    for other in (rows[rows.columns[::-1]], rows.assign(z=1.0)[["z", *rows]]):
        if is_table or via.name == "command":  # Any CSV file is a table.
            assert_array_equal(model.scores(other), expected)
        else:
            with refused("same order|is named 'c'|unseen at fit time:\n- z|4 columns"):
                model.scores(other)
    for other in (rows.rename(columns={"b": "z"}), rows.drop(columns="b")):
        with refused(r"\bb\b|2 columns"):
            model.scores(other)


@pytest.fixture
def saved(via):
    return via.train(*blobs(), probabilities=True).bytes


def test_a_model_that_is_cut_anywhere_is_refused(via, saved):
    header_end = len(saved) - len(model_bytes.split(saved)[1])
    edges = {1, 7, 8, 9, header_end - 1, header_end, header_end + 1, len(saved) - 4, len(saved) - 1}
    step = 997 if via.name == "command" else 37
    for size in edges.union(range(step, len(saved), step)):
        with refused("loaded.hr", "truncated"):
            via.load(saved[:size])
    with refused("loaded.hr", "empty|truncated"):
        via.load(b"")


def test_a_damaged_model_is_refused(via, saved):
    for at in (len(saved) - 1, len(saved) - 200):
        with refused("loaded.hr", "damaged"):
            via.load(saved[:at] + bytes([saved[at] ^ 1]) + saved[at + 1 :])
    with refused("loaded.hr", "damaged"):
        via.load(saved + saved)


def test_two_arrays_cannot_share_their_bytes(via, saved):
    header, body = model_bytes.split(saved)
    by_size = {}
    for name, entry in list(header.items())[1:]:
        by_size.setdefault(np.ptp(entry["data_offsets"]), []).append(name)
    first, second = next(names[:2] for size, names in by_size.items() if size and names[1:])
    with refused("loaded.hr", "overlap"):
        via.load(model_bytes.join(header | {second: header[first]}, body))


def test_a_count_raised_to_2_to_the_31_is_refused_or_harmless(via, saved):
    """With a right checksum. Only a count that prediction does not use may stay."""
    (header, body), X = model_bytes.split(saved), blobs()[0]
    assert model_bytes.join(header, body) == saved
    expected = via.load(saved).proba(X)
    for name, entry in header.items():
        if not name.startswith(("learner/", "calibration/", "transform/")):
            continue
        with refused("loaded.hr", "damaged"):
            longer = entry | {"shape": [2**31 - 1, *entry["shape"][1:]]}
            via.load(model_bytes.join(header | {name: longer}, body))
        start, end = entry["data_offsets"]
        if entry["dtype"] == "I64" and end > start:
            raised = body[: end - 8] + np.int64(2**31 - 1).tobytes() + body[end:]
            with refused_or_not("damaged|2147483647"):
                model = via.load(model_bytes.join(header, raised))
                assert_array_equal(model.proba(X, max_memory="256M"), expected, name)


def test_a_later_format_is_told_from_another_kind_of_file(via, saved):
    header, body = model_bytes.split(saved)
    header["__metadata__"]["format_version"] = "99"
    with refused("loaded.hr", "version", "99"):
        via.load(model_bytes.join(header, body))
    np.save("rows.npy", blobs()[0])
    for data in (b"1 1:2\n-1 1:-2\n", b"y,a\n1,2\n0,3\n", Path("rows.npy").read_bytes()):
        with refused("loaded.hr", "not a .*model"):
            via.load(data)


def answers(model, rows, **settings):
    return [method(rows, **settings) for method in (model.predict, model.proba, model.scores)]


def answers_of_a_file(via, content, rows):
    return answers(via.load(content), rows, device="auto")


def pets():
    X, y = blobs(90, n_classes=3)
    return X, np.array(["dog", "cat", "emu"])[y]


def test_a_reloaded_model_is_the_same(via):
    X, y = pets()
    model = via.train(X, y, probabilities=True)
    copies = [via.load(model.bytes)]
    if via.name == "python":
        copies.append(Model(via, pickle.loads(pickle.dumps(model.handle))))
    for copy in copies:
        assert copy.bytes == model.bytes
        assert_equal(answers(copy, X), answers(model, X))


def test_a_model_needs_no_gpu_nor_the_interface_that_trained_it(via, without_gpu):
    X, y = pets()
    model = Library(via.learner).train(X, y, probabilities=True)
    labels, *numbers = answers(model, X)
    got = without_gpu(answers_of_a_file, model.bytes, X)
    assert got[0] == labels
    assert_allclose(got[1:], numbers, atol=1e-4)  # Devices round kernel values differently.


def unpickled_answers(via, pickled, rows):
    return Model(via, pickle.loads(pickled)).proba(rows, device="cuda"), via.warnings


@only("python")
@pytest.mark.gpu
def test_a_pickle_from_a_gpu_predicts_where_there_is_none(via, without_gpu):
    X, y = pets()
    model = via.train(X, y, probabilities=True, device="cuda")
    got, warnings = without_gpu(unpickled_answers, pickle.dumps(model.handle), X)
    assert_allclose(got, model.proba(X, device="cuda"), atol=1e-4)
    assert "on the CPU instead" in warnings[0]
