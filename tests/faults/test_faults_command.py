"""A write that fails is a failure of the command, and neither it nor a kill costs an older file.

strace makes the system call fail, or kills the process at it. The device has no part in that.
"""

import os
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support.environment import DEVICE, PATIENCE, PROGRAM

pytestmark = pytest.mark.skipif(DEVICE != "cpu", reason="files are written alike on every device")

OLD = b"an older file"

# Each writes the files that are named out and page.
WRITERS = [
    "train linear train.svm -o out --device cpu --json",
    "tune svm train.svm -o out --C 1,2 --gamma 0.1 --folds 2 --report page --device cpu",
    "compare train.svm -o out --folds 2 --report page --device cpu",
    "cv linear train.svm -o out --folds 2 --device cpu",
    "predict forest.hr test.svm -o out --proba --device cpu",
    "predict forest.hr test.svm --proba --device cpu",
    "eval forest.hr test.svm --report page --device cpu",
    "explain forest.hr test.svm -o out --report page --methods shap --device cpu",
    "export forest.hr --format xgboost -o out",
    "inspect train.svm",
    "svm-train train.svm out",
    "svm-train alike.svm out",
    "thundersvm-train train.svm out",
    "liblinear-train train.svm out",
    "liblinear-train alike.svm out",
    "svm-predict test.svm svm.model out",
    "svm-scale -s out train.svm",
]


class Call(NamedTuple):
    name: str
    number: int  # Among the calls of that name, from 1.
    file: str


@pytest.fixture
def traced(hedgerow, tmp_path_factory, monkeypatch):
    """Runs a command line over older outputs; gives its result and the trace of its calls."""
    monkeypatch.setenv("HEDGEROW_DEVICE", "cpu")
    folder = tmp_path_factory.mktemp("trace")

    def run(line, *flags):
        for name in ("out", "page"):
            Path(name).write_bytes(OLD)
        strace = ["strace", "-y", "-o", folder / "log", "--trace=write,fsync,close,/^rename"]
        with (folder / "stdout").open("w") as stdout:
            result = subprocess.run(
                [*strace, *flags, PROGRAM, *line.split()],
                stdout=stdout,
                stderr=subprocess.PIPE,
                text=True,
                timeout=PATIENCE,
            )
        return result, (folder / "log").read_text()

    return run


@pytest.fixture
def inputs(hedgerow, blobs):
    rows = Path("train.svm").read_text().splitlines(keepends=True)
    Path("train.svm").write_text("".join(rows[:40]))
    Path("alike.svm").write_text("1 1:1\n1 2:1\n")
    hedgerow.ok("train forest train.svm -o forest.hr --n-estimators 2")
    hedgerow.ok("svm-train train.svm svm.model", env={"HEDGEROW_DEVICE": "cpu"})


def calls_by_output(trace):
    """The calls on each file, from its first write, by the name that it has in the end."""
    counts, calls = Counter(), {}
    for name, rest in re.findall(r"^(\w+)\((.*)", trace, re.MULTILINE):
        counts[name] += 1
        if name.startswith("rename"):
            old, new = (Path(path).name for path in re.findall(r'"(.*?)"', rest))
            calls[new] = [*calls.pop(old), Call(name, counts[name], new)]
            continue
        file = Path(re.match(r"\d+<(.*?)>", rest)[1]).name
        if file in calls or (name == "write" and file.startswith((".hedgerow", "stdout"))):
            calls.setdefault(file, []).append(Call(name, counts[name], file))
    return calls


def temporaries():
    return list(Path().glob(".hedgerow*"))


@pytest.mark.parametrize("line", WRITERS)
def test_a_full_disk_or_a_kill_at_each_stage_of_each_output(traced, inputs, line):
    result, trace = traced(line)
    assert result.returncode == 0, result.stderr
    outputs = calls_by_output(trace)
    assert outputs
    assert set(outputs) - {"stdout"} == {"out", "page"} & set(line.split())

    for output, calls in outputs.items():
        writes = [call for call in calls if call.name == "write"]
        ending = calls[len(writes) :]
        assert [call.name[:6] for call in ending] == (
            ["close"] if output == "stdout" else ["fsync", "close", "rename"]
        )
        for call in {writes[0], writes[len(writes) // 2], writes[-1], *ending}:
            inject = f"--inject={call.name}:when={call.number}"
            result, _ = traced(line, f"{inject}:error=ENOSPC")
            assert result.returncode == 1, call
            assert "No space left" in result.stderr, call
            assert not temporaries(), call
            if output == "stdout":
                continue
            assert Path(output).read_bytes() == OLD, call

            result, _ = traced(line, f"{inject}:signal=KILL")
            assert result.returncode == -signal.SIGKILL, call
            assert Path(output).read_bytes() == OLD, call
            for path in temporaries():
                path.unlink()


@pytest.mark.parametrize("learner", ["forest --n-estimators 4", "boost --max-iter 4"])
@pytest.mark.parametrize(("fault", "status"), [("error=ENOSPC", 1), ("signal=KILL", -9)])
def test_a_fit_goes_on_from_a_checkpoint_that_was_cut(traced, inputs, learner, fault, status):
    line = f"train {learner} train.svm -o out --device cpu --threads 1"
    traced(line)
    whole = Path("out").read_bytes()
    result, _ = traced(f"{line} --checkpoint fit", f"--inject=write:when=9:{fault}")
    assert result.returncode == status
    assert status < 0 or "cannot write fit: No space left" in result.stderr
    assert Path("out").read_bytes() == OLD
    assert traced(f"{line} --checkpoint fit")[0].returncode == 0
    assert Path("out").read_bytes() == whole


@pytest.fixture
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("line", ["predict forest.hr test.svm", "svm-scale train.svm"])
def test_a_broken_pipe_is_an_error_where_its_signal_is_ignored(hedgerow, inputs, broken_pipe, line):
    """As under systemd. Python ignores the signal too, and is asked to pass that on."""
    assert "Broken pipe" in hedgerow.fails(line, stdout=broken_pipe, restore_signals=False)


@pytest.fixture
def warns(hedgerow):
    """A command line and its input, of which it warns while it is writing the file out."""
    Path("towns.csv").write_text("town,y\n" + "Oslo,a\nLima,b\n" * 5)
    hedgerow.ok("train forest towns.csv --target y -o towns.hr --n-estimators 1")
    line, rows = "predict towns.hr - --format csv -o out", b"town\nOslo\nKyoto\n"
    assert "Kyoto" in hedgerow.run(line, feed=rows).stderr
    return line, rows


def test_a_broken_pipe_for_messages_leaves_nothing_behind(hedgerow, warns, broken_pipe):
    line, rows = warns
    Path("out").write_bytes(OLD)
    process = hedgerow.start(line, stderr=broken_pipe)
    process.communicate(rows, timeout=PATIENCE)
    assert process.returncode == -signal.SIGPIPE
    assert Path("out").read_bytes() == OLD
    assert not temporaries()


def test_no_file_takes_the_place_of_a_closed_stream(hedgerow, warns):
    line, rows = warns
    expected = Path("out").read_bytes()
    hedgerow.ok(line, feed=rows, preexec_fn=lambda: os.closerange(1, 3))
    assert Path("out").read_bytes() == expected
    hedgerow.ok(line, feed=rows, preexec_fn=lambda: os.close(2))
    assert Path("out").read_bytes() == expected
    assert "standard output" in hedgerow.fails("info towns.hr", preexec_fn=lambda: os.close(1))
