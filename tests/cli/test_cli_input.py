"""Untidy, awkward and wrong input, as a user of the command meets it."""

import gzip
import io
import json
import struct
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train svm data.svm -o model.hr"
PLAIN = b"1 1:2 3:1\n-1 1:-0.5\n"


def model_bytes(hedgerow, data, flags="", **options):
    hedgerow.ok(f"train svm {data} -o model.hr {flags}", **options)
    return Path("model.hr").read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("unsorted.svm", b"1 3:1 1:2\n-1 1:-0.5\n"),
        ("noted.svm", b"# note\r\n1 qid:4 1:2 3:1 # id9\r\n-1 qid:4 1:-0.5"),
        ("marked.svm", b"\xef\xbb\xbf1\t1:2  3:1 \n\n-1 1:-0.5\n\n"),
        ("packed.svm.gz", gzip.compress(PLAIN, mtime=0)),
    ],
)
def test_untidy_text_gives_the_model_of_tidy_text(hedgerow, name, content):
    Path(name).write_bytes(content)
    assert model_bytes(hedgerow, name) == model_bytes(hedgerow, "-", feed=PLAIN)


def test_a_model_remembers_that_indices_start_at_zero(hedgerow, write):
    write("data.svm", "1 0:1 1:2 / -1 0:-1 1:-2")
    assert hedgerow.json(f"{TRAIN} --kernel linear --C 10")["n_cols"] == 2
    # w = (0.2, 0.4), and the file to predict happens to lack index 0.
    got = hedgerow.decisions("model.hr", write("new.svm", "0 1:5"))
    np.testing.assert_allclose(got, [[2]], atol=1e-3)


def test_index_zero_is_refused_by_a_model_that_counts_from_one(hedgerow, model, write):
    message = hedgerow.fails("predict model.hr", write("new.svm", "7 1:1 / 7 0:1"))
    assert "new.svm, line 2" in message
    assert "index 0" in message


def test_a_row_with_only_a_label_is_all_zeros(hedgerow, write):
    write("data.svm", "-1 / 1 1:2")
    hedgerow.ok(f"{TRAIN} --kernel linear --C 10")
    assert hedgerow.ok("predict model.hr data.svm") == "-1\n1\n"
    np.testing.assert_allclose(hedgerow.decisions("model.hr", "data.svm"), [[-1], [1]], atol=1e-3)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2:1 2:5", "twice"),
        ("1 1:0.5x", "1:0.5x"),
        ("1 2:", "2:"),
        ("1 -3:1", "-3:1"),
        ("1 99999999999999999999:1", "99999999999999999999"),
        ("1 1:nan", "nan"),
        ("1 1:inf", "inf"),
    ],
)
def test_a_bad_row_is_named_by_every_command(hedgerow, model, write, row, cause):
    write("bad.svm", f"# first / -1 1:1 / {row}")
    for line in ["train svm -o new.hr", "predict -o out.txt model.hr", "eval model.hr"]:
        message = hedgerow.fails(line, "bad.svm")
        assert "bad.svm, line 3" in message
        assert cause in message.lower()


def test_files_without_rows_are_named(hedgerow, model):
    Path("empty.svm").touch()
    for line in ["train svm -o new.hr", "predict model.hr", "eval model.hr"]:
        assert "no rows" in hedgerow.fails(line, "empty.svm")
        assert "absent.svm" in hedgerow.fails(line, "absent.svm")
        assert "directory" in hedgerow.fails(line, ".")


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, lambda x: x.astype(">f8"), lambda x: x.astype(np.int64)]
)
def test_npy_variants_hold_the_same_rows(hedgerow, write, convert):
    x = np.array([[1.0, 2.0], [3.0, 4.0]])
    np.save("plain.npy", x)
    np.save("variant.npy", convert(x))
    hedgerow.ok("train svm variant.npy -o model.hr --labels", write("y.txt", "cat / dog"))
    got = hedgerow.decisions("model.hr", "plain.npy")
    hedgerow.ok("train svm plain.npy -o model.hr --labels y.txt")
    np.testing.assert_allclose(got, hedgerow.decisions("model.hr", "variant.npy"), atol=1e-6)
    assert hedgerow.ok("predict model.hr variant.npy") == "cat\ndog\n"


def test_unusable_npy_files_are_explained(hedgerow, write):
    line = f"train svm x.npy -o model.hr --labels {write('y.txt', '0 / 1')}"
    whole = io.BytesIO()
    np.save(whole, np.eye(2))
    Path("x.npy").write_bytes(whole.getvalue()[:-1])
    assert "bytes" in hedgerow.fails(line)
    np.save("x.npy", np.eye(2).astype(object))
    assert "object" in hedgerow.fails(line)
    np.save("x.npy", np.eye(3))
    assert "y.txt" in hedgerow.fails(line)
    assert "label" in hedgerow.fails("train svm x.npy -o model.hr")


@pytest.mark.parametrize("labels", [["-3", "7", "40"], ["+1", "-1"], ["1.0", "2e0"], ["dog", "猫"]])
def test_labels_come_back_as_they_were_spelt(hedgerow, write, labels):
    write("data.svm", " / ".join(f"{label} 1:{i}" for i, label in enumerate(labels)))
    hedgerow.ok(TRAIN)
    assert hedgerow.ok("predict model.hr data.svm").splitlines() == labels


@pytest.mark.parametrize(
    ("rows", "flags", "causes"),
    [
        ("0.5 1:1 / 1.7 1:2", "--task classify", ["regression"]),
        ("1 1:1 / nan 1:2", "", ["line 2"]),
        ("7 1:1 / 7 1:2", "", ["2 classes", "7"]),
        ("1 1:1000 / -1 1:-1000", "--kernel poly --degree 60 --gamma 1", ["finite", "scale"]),
    ],
)
def test_problems_without_an_answer_are_explained(hedgerow, write, rows, flags, causes):
    write("data.svm", rows)
    message = hedgerow.fails(f"{TRAIN} {flags}")
    assert all(cause in message for cause in causes), message


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("-1 1:0 / 1 1:0 / -1 1:-1 / 1 1:1", "--kernel linear --C 1e12"),
        ("0 1:3 2:250000 / 1 1:4 2:250000", "--kernel poly --degree 2"),
    ],
)
def test_ill_conditioned_fits_end_with_a_finite_model(hedgerow, write, rows, flags):
    write("data.svm", rows)
    report = hedgerow.json(f"{TRAIN} {flags}")
    assert report["stop_reason"] == "converged" or "gap" in "".join(report["warnings"])
    assert np.isfinite(report["objective"])
    assert np.isfinite(hedgerow.decisions("model.hr", "data.svm")).all()


def test_labels_that_a_double_cannot_tell_apart_are_refused(hedgerow, write):
    data = write("ids.svm", "1 1:3 / 9007199254740993 1:1 / 9007199254740992 1:2")
    message = hedgerow.fails(f"train svm {data} -o model.hr")
    assert "line 2" in message
    assert "2^53" in message


def test_unscaled_features_train_with_a_warning(hedgerow, write):
    write("data.svm", "0 1:0 / 0 1:1000 / 1 1:2000 / 1 1:3000")
    result = hedgerow.run(f"{TRAIN} --gamma 1 --json")
    (warning,) = json.loads(result.stdout)["warnings"]
    assert "gamma" in warning
    assert (result.returncode, result.stderr) == (0, f"hedgerow: warning: {warning}\n")


def test_a_limit_on_iterations_leaves_a_model_and_a_warning(hedgerow, blobs):
    report = hedgerow.json("train svm train.svm -o model.hr --max-iter 2")
    assert report["stop_reason"] == hedgerow.json("info model.hr")["stop_reason"] == "max_iter"
    assert "gap" in report["warnings"][0]


def test_text_may_be_wider_or_narrower_than_in_training_but_arrays_may_not(hedgerow, write):
    write("data.svm", "-1 1:-1 / 1 1:1")
    hedgerow.ok(f"{TRAIN} --gamma 0.5 --C 10")
    got = hedgerow.decisions("model.hr", write("new.svm", "1 1:1 2:1 / 1"))
    np.testing.assert_allclose(got[:, 0], [np.exp(-0.5), 0], atol=1e-3)
    np.save("wide.npy", np.ones((2, 13)))
    assert "13 columns" in hedgerow.fails("predict model.hr wide.npy")


def test_anything_but_a_whole_model_is_refused(hedgerow, model):
    whole = Path("model.hr").read_bytes()
    header_end = 8 + struct.unpack("<Q", whole[:8])[0]
    damaged = [whole[:size] for size in [0, 5, 100, header_end, len(whole) - 1]]
    damaged.append(whole[:-20] + bytes([whole[-20] ^ 1]) + whole[-19:])
    damaged.append(struct.pack("<Q", 2**31 - 1) + whole[8:])
    damaged.append(Path("train.svm").read_bytes())
    for content in damaged:
        Path("bad.hr").write_bytes(content)
        for line in ["info bad.hr", "predict bad.hr test.svm -o out.txt", "eval bad.hr test.svm"]:
            assert "bad.hr" in hedgerow.fails(line)
