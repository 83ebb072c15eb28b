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
