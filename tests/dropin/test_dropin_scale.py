"""svm-scale writes the bytes that LIBSVM's does."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from dropin_text import read


def outcome(tools, line):
    Path("saved").unlink(missing_ok=True)
    result = tools.run(line)
    saved = read("saved") if Path("saved").exists() else None
    return result.returncode, result.stdout, result.stderr, saved


def write_awkward_rows(name, random):
    """Few rows, so that columns come out constant, absent, of one sign, or with -0 at an end."""
    width, density = random.integers(1, 12), random.choice([0.2, 0.7, 1.0])
    pools = [["1"], ["0", "-0", "2"], ["0", "-0", "-2.5"], ["+3", ".5", "1e-7", "1E12"], None]
    columns = [pools[i] for i in random.integers(len(pools), size=width)]
    with Path(name).open("w") as file:
        for _ in range(random.integers(1, 9)):
            words = [random.choice(["+1", "-1", "0.1", "1234567.891", "-0"])]
            for index, pool in enumerate(columns, 1):
                if random.random() < density:
                    words.append(f"{index}:{random.choice(pool) if pool else random.normal()}")
            file.write(random.choice([" ", "\t", "  "]).join(words))
            file.write(random.choice(["\n", " \n", "\r\n"]))


@pytest.mark.parametrize("flags", ["", "-l 0", "-l 0.125 -u 7", "-l -3 -u 0 -y -0.75 1"])
def test_scaling_saving_and_restoring_match(ours, theirs, flags):
    """The limits are exact in float, to which Debian's build rounds them."""
    for seed in range(20):
        random = np.random.default_rng(seed)
        write_awkward_rows("first", random)
        write_awkward_rows("second", random)
        line = f"svm-scale {flags} -s saved first"
        got = outcome(ours, line)
        assert got[0] == 0
        assert got == outcome(theirs, line), seed
        Path("saved").rename("ranges")
        line = "svm-scale -l 5 -u 6 -r ranges second"
        assert outcome(ours, line) == outcome(theirs, line), seed


@pytest.mark.parametrize(
    ("flags", "rows"),
    [
        ("-s saved", "1 0:4 1:2 / 2 0:7 2:3 / 3 1:1"),
        ("", "1 0:4 1:2 / 2 0:7 2:3 / 3 1:1"),
        ("-l 0", "1 1:2 90000:4 / 2 / 3 5:0x1p-2 # a remark"),
        ("-l 1", "1 1:2"),
        ("-y 1 1", "1 1:2"),
        ("-s saved -r ranges", "1 1:2"),
        ("-r absent", "1 1:2"),
        ("-s absent/saved", "1 1:2"),
        ("-r cut", "1 1:2"),
    ],
)
def test_oddities_and_errors_match(ours, theirs, write, flags, rows):
    write("data", rows)
    write("cut", "y / 0 1 / 3")
    line = f"svm-scale {flags} data"
    assert outcome(ours, line) == outcome(theirs, line)


def test_limits_keep_double_precision(ours, write):
    write("data", "3 1:2 / 4 1:3")
    assert ours.ok("svm-scale -y 0.1 0.3 data") == f"{0.1:.17g} 1:-1 \n{0.3:.17g} 1:1 \n"


def test_a_label_that_is_no_number_exits_255(ours, theirs, write):
    write("data", "1 1:2 / cat 1:3")
    assert ours.fails("svm-scale data", status=255) == theirs.fails("svm-scale data", status=255)


@pytest.mark.parametrize("row", ["2 qid:3 1:5", "2 1:5 2:x 3:1", "2 2:1 1:5", "2 1:nan"])
def test_rows_that_libsvm_would_garble_are_refused(ours, write, row):
    write("data", f"1 1:2 / {row}")
    write("saved", "precious")
    assert ours.fails("svm-scale -s saved data") == "Wrong input format at line 2\n"


@pytest.mark.parametrize("ranges", ["", "1 1:2", "x / -1 1 / 1 0", "x / -1 1 / 2 0 1 / 1 0 1"])
def test_a_damaged_range_file_is_refused(ours, write, ranges):
    write("data", "1 1:2 / 2 1:3")
    write("ranges", ranges)
    assert "scaling parameters" in ours.fails("svm-scale -r ranges data", status=255)


def test_a_pipe_is_refused_since_it_cannot_be_read_twice(ours):
    assert "pipe" in ours.fails("svm-scale /dev/stdin", feed="1 1:2\n")


def test_only_the_indices_that_occur_take_memory(ours):
    """A column for every index up to the highest would take 48 GB."""
    Path("rows").write_text("1 2000000000:4\n0 1:2\n")
    scale = ["prlimit", f"--as={2**30}", ours.folder / "svm-scale", "-l", "0"]
    for flag in ("-s", "-r"):
        scaled = subprocess.check_output([*scale, flag, "saved", "rows"], text=True)
        assert scaled == "1 2000000000:1 \n0 1:1 \n"
