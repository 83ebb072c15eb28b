"""The command meets files past the limits of docs/limits.md under caps on memory and time."""

import gzip
import json
import lzma
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests.support import model_bytes
from tests.support.environment import PROGRAM

CAPS = ["prlimit", f"--as={512 << 20}", "--cpu=20"]
LINE, COLUMNS, NPY_HEADER, MODEL_HEADER, WINDOW = 2**27, 2**22, 2**20, 2**18, 2**27
LONG_LINE = f"a line may have at most {LINE} bytes"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Each thread's stack and heap count as memory.
    Path("two.svm").write_text("0 1:1\n1 1:2\n")


def run(line):
    command = [*CAPS, PROGRAM, *line.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def accepted(line):
    done = run(line)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(line, status=1):
    done = run(line)
    assert done.returncode == status, done.stderr
    return done.stderr


def train(file, flags="", learner="forest"):
    return f"train {learner} {file} -o m.hr --device cpu {flags}"


def write_packed(name, head, unit, n_bytes, tail=b""):
    """A small gzip file, in which `unit` is repeated for `n_bytes` between `head` and `tail`."""
    block = unit * (2**20 // len(unit))
    n_blocks, n_left = divmod(n_bytes, len(block))
    parts = (
        gzip.compress(head),
        gzip.compress(block) * n_blocks,
        gzip.compress(block[:n_left] + tail),
    )
    Path(name).write_bytes(b"".join(parts))
    return name


@pytest.mark.parametrize(
    "line",
    [
        train("/dev/zero"),
        train("/dev/zero", "--format csv"),
        train("/dev/zero", "--encoding latin1"),
        train("two.svm", "--labels /dev/zero"),
    ],
)
def test_an_endless_line_is_refused(line):
    assert f"/dev/zero, line 1: {LONG_LINE}" in refusal(line)


def test_the_drop_in_tools_refuse_an_endless_line():
    assert f"/dev/zero, line 1: {LONG_LINE}" in refusal("svm-train /dev/zero m.txt")


@pytest.mark.parametrize(
    ("name", "before", "start", "flags"),
    [("a.svm.gz", b"0 1:1\n\n", b"1 1:2", ""), ("a.csv.gz", b"y,x\n0,1\n", b"1,2", "--target y")],
)
def test_a_line_is_read_up_to_the_limit(name, before, start, flags):
    write_packed(name, before + start, b" ", LINE - len(start) - 1, b"\n")
    assert json.loads(accepted(train(name, f"{flags} --json")))["n_rows"] == 2
    write_packed(name, before + start, b" ", LINE - len(start), b"\n")
    assert f"line 3: {LONG_LINE}" in refusal(train(name, flags))


def test_a_stray_quote_does_not_take_in_the_rest_of_the_file():
    name = write_packed("a.csv.gz", b'y,x\n0,a\n1,"b\n', b"0," + b"c" * 61 + b"\n", 2**32)
    message = refusal(train(name, "--target y"))
    assert f"line 3: a quote is opened and not closed within the {LINE} bytes" in message


@pytest.mark.parametrize("flags", ["", "--no-header"])
def test_a_table_has_a_limit_on_its_columns(flags):
    Path("a.csv").write_text("a," * COLUMNS + "a\n")
    message = refusal(f"inspect a.csv --delimiter , {flags}")
    assert f"at most {COLUMNS} columns, and there are {COLUMNS + 1}" in message


@pytest.mark.parametrize("line", ["inspect a.csv --target c0", train("a.csv", "--target c0")])
def test_short_rows_under_a_wide_header_take_no_memory_for_their_cells(line):
    """As cells, these 600 KB would take 20 GB."""
    names = ",".join(f"c{i}" for i in range(50_000))
    Path("a.csv").write_text(f"{names}\n" + "a,b\n" * 50_000)
    assert "line 2: the row has 2 fields where 50000 are expected" in refusal(line)


def test_an_index_has_a_limit():
    Path("a.svm").write_text("0 1:1\n1 2147483648:1\n")
    assert "above the limit, 2147483647" in refusal(train("a.svm"))


@pytest.mark.parametrize("learner", ["svm", "forest", "boost"])
def test_the_highest_index_costs_no_memory(learner):
    Path("a.svm").write_text("0 1:1\n1 2147483647:1\n" * 20)
    accepted(train("a.svm", learner=learner))
    accepted("info m.hr")
    assert accepted("predict m.hr a.svm --device cpu").split() == ["0", "1"] * 20


def test_an_answer_for_each_of_billions_of_columns_is_refused_before_the_first():
    Path("a.svm").write_text("0 1:1\n1 2147483647:1\n" * 20)
    accepted(train("a.svm"))
    assert f"at least {8 * 2147483647} more bytes" in refusal("explain m.hr a.svm --device cpu")


def npy_start(shape, length=118):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}}}".ljust(length)
    return b"\x93NUMPY\2\0" + struct.pack("<I", length) + header.encode()


def test_a_npy_header_is_read_up_to_the_limit():
    np.save("y.npy", [0, 1])
    Path("x.npy").write_bytes(npy_start((2, 1), NPY_HEADER) + bytes(16))
    accepted(train("x.npy", "--labels y.npy"))
    Path("x.npy").write_bytes(npy_start((2, 1), NPY_HEADER + 1) + bytes(16))
    message = refusal(train("x.npy", "--labels y.npy"))
    assert f"at most {NPY_HEADER} bytes, and this one claims {NPY_HEADER + 1}" in message


def test_a_shape_that_is_only_claimed_is_not_allocated():
    name = write_packed("x.npy.gz", npy_start((10**9, 1000)), b"\0", 80)
    assert "8000000000000 bytes of values are expected, and 80 were found" in refusal(train(name))


@pytest.mark.parametrize(
    ("name", "head", "unit", "flags"),
    [
        ("a.svm.gz", b"", b"1 1:1 2:1 3:1\n", ""),
        ("a.csv.gz", b"y,a,b,c\n", b"1,1,1,1\n", "--target y"),
        ("a.npy.gz", npy_start((2**26, 16)), b"\0", ""),
    ],
)
def test_a_small_file_that_unpacks_to_gigabytes_ends_at_the_budget(name, head, unit, flags):
    write_packed(name, head, unit, 2**33)
    assert "are available under max_memory" in refusal(train(name, f"{flags} --max-memory 32M"))


def xz_with_window(text, log):
    """The block header follows 12 bytes, holds the window at its byte 4, and ends in a CRC."""
    file = bytearray(lzma.compress(text))
    file[16] = 2 * (log - 12)
    file[20:24] = struct.pack("<I", zlib.crc32(file[12:20]))
    return file


def zstd_with_window(text, log):
    """A frame of one block that is stored as it is, by RFC 8878."""
    block = (len(text) << 3 | 1).to_bytes(3, "little") + text
    return b"\x28\xb5\x2f\xfd\0" + bytes([(log - 10) << 3]) + block


@pytest.mark.parametrize(("name", "pack"), [("a.xz", xz_with_window), ("a.zst", zstd_with_window)])
def test_a_wide_window_needs_a_budget_that_holds_it(name, pack):
    text = Path("two.svm").read_bytes()
    Path(name).write_bytes(pack(text, 27))
    accepted(train(name, "--max-memory 32M"))
    Path(name).write_bytes(pack(text, 28))
    assert f"window may have at most {WINDOW} bytes" in refusal(train(name, "--max-memory 32M"))
    accepted(train(name))


def rewrite_header(change):
    """Trains m.hr, and gives it another header with a right length and checksum."""
    accepted(train("two.svm"))
    header, body = model_bytes.split_text(Path("m.hr").read_bytes())
    Path("m.hr").write_bytes(model_bytes.join_text(change(header), body))


def with_metadata(value):
    return lambda header: header.replace(b"}", b',"more":' + value + b"}", 1)


def test_a_model_header_is_read_up_to_the_limit():
    """Empty objects are the text that takes the most memory once it is parsed."""
    crowded = with_metadata(b"[" + b"{}," * (MODEL_HEADER // 3 - 2000) + b"{}]")
    rewrite_header(lambda header: crowded(header).ljust(MODEL_HEADER))
    accepted("info m.hr")
    rewrite_header(lambda header: header.ljust(MODEL_HEADER + 1))
    message = refusal("info m.hr")
    assert f"at most {MODEL_HEADER} bytes, and this one claims {MODEL_HEADER + 1}" in message


def test_a_model_header_has_a_limit_on_its_depth():
    rewrite_header(with_metadata(b"[" * 30 + b"]" * 30))
    accepted("info m.hr")
    rewrite_header(with_metadata(b"[" * 31 + b"]" * 31))
    assert "at most 32 levels" in refusal("info m.hr")


@pytest.mark.parametrize("learner", ["svm", "linear", "forest", "boost"])
def test_the_header_of_a_saved_model_does_not_grow_with_the_data(learner):
    names = ",".join(f"column {c}" for c in range(2000))
    rows = (f"class {r % 20}" + f",word {r % 2}" * 2000 + "\n" for r in range(40))
    Path("a.csv").write_text(f"y,{names}\n{''.join(rows)}")
    accepted(train("a.csv", "--target y" + " --max-iter 1" * (learner != "forest"), learner))
    assert int.from_bytes(Path("m.hr").read_bytes()[:8], "little") < MODEL_HEADER / 32


def test_an_endless_file_is_no_model():
    assert "/dev/zero is not a hedgerow model" in refusal("info /dev/zero")


@pytest.mark.parametrize(
    "text",
    [
        "svm_type c_svc / kernel_type linear / nr_class 2147483647 / label 1 2 / SV",
        "svm_type one_class / kernel_type linear / nr_class 2 / total_sv 2147483647 / rho 0 / SV",
        "solver_type L2R_LR / nr_class 2 / label 1 2 / nr_feature 2147483647 / bias -1 / w",
    ],
)
def test_counts_that_a_foreign_model_only_claims_are_not_allocated(text):
    Path("m.txt").write_text(text.replace(" / ", "\n") + "\n")
    message = refusal("info m.txt")
    assert "needs 2147483647" in message or "ends after 0 of 2147483647" in message


@pytest.mark.parametrize(("n", "has_matrix"), [(2048, True), (2049, False), (50_000, False)])
def test_scores_leave_out_the_confusion_matrix_of_too_many_labels(n, has_matrix):
    Path("two.svm").write_text("0 1:1\n1 1:2\n" * 10)
    accepted(train("two.svm"))
    Path("a.svm").write_text("".join(f"{label} 1:1\n" for label in range(n)))
    lines = accepted("eval m.hr a.svm --device cpu --report a.html").splitlines()
    assert ["0", f"{1 / n:.4f}", "1.0000", f"{2 / (n + 1):.4f}", "1"] in map(str.split, lines)
    assert ("There are too many classes for a confusion matrix." in lines) != has_matrix
    assert ("Confusion matrix" in Path("a.html").read_text()) == has_matrix


def test_a_grid_has_a_limit_on_its_points():
    Path("a.svm").write_text("0 1:1\n1 1:2\n" * 5)
    c, gamma = (",".join(map(str, range(1, n + 1))) for n in (9091, 11))
    message = refusal(f"tune svm a.svm -o m.hr --device cpu --C {c} --gamma {gamma}", status=2)
    assert "100001 points, and can have 100000" in message
