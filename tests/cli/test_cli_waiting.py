"""Long runs: the progress bar, the time limit and Ctrl-C."""

import json
import re
import signal
import time
from pathlib import Path

import pytest

# A process that ignored the signal would run for minutes or for ever; this allows a busy machine.
STOP_SECONDS = 10


def wait_until(process, condition):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def is_blocked(process):
    """Whether the main thread sleeps, with its handler for Ctrl-C in place."""
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    handles_interrupt = int(status["SigCgt"], 16) >> (signal.SIGINT - 1) & 1
    return handles_interrupt and "sleeping" in status["State"]


def assert_stops(process, number=signal.SIGINT):
    """The process dies of the signal itself, which a shell reports as 128 + its number."""
    process.send_signal(number)
    assert process.wait(STOP_SECONDS) == -number


def test_a_terminal_gets_a_bar_that_is_erased_before_other_text(hedgerow, long_fit):
    process, terminal = hedgerow.start_on_terminal(f"{long_fit} --time-limit 3 --json", "stderr")
    seen = terminal.read_to_end()
    assert re.search(rb"\rtraining +\[[# ]+\] +\d+%", seen)
    assert re.search(rb"\r +\rhedgerow: warning: ", seen)
    assert json.loads(process.stdout.read())["stop_reason"] == "time_limit"


def test_a_pipe_gets_no_bar(hedgerow, long_fit):
    result = hedgerow.run(f"{long_fit} --time-limit 1 --json")
    warnings = json.loads(result.stdout)["warnings"]
    assert result.stderr == "".join(f"hedgerow: warning: {text}\n" for text in warnings)
    assert hedgerow.json("info model.hr")["stop_reason"] == "time_limit"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_fit_and_leaves_an_older_model(hedgerow, long_fit, write, number):
    write("model.hr", "older")
    before = hedgerow.files()
    process, terminal = hedgerow.start_on_terminal(long_fit, "stderr")
    terminal.read_until(b"training")
    assert_stops(process, number)
    assert re.search(rb"\r +\r$", terminal.read_to_end())
    assert process.stdout.read() == b""
    assert hedgerow.files() == before


@pytest.mark.parametrize(
    "line", ["train svm - -o new.hr", "eval model.hr -", "predict model.hr -", "info /dev/stdin"]
)
def test_ctrl_c_stops_a_wait_for_input(hedgerow, model, line):
    before = hedgerow.files()
    process = hedgerow.start(line)
    wait_until(process, lambda: is_blocked(process))
    assert_stops(process)
    assert process.stderr.read() == b""
    assert hedgerow.files() == before


def test_ctrl_c_removes_half_written_predictions(hedgerow, model):
    before = hedgerow.files()
    process = hedgerow.start("predict model.hr - -o labels.txt --chunk-size 1K")
    process.stdin.write(before["test.svm"])
    process.stdin.flush()
    wait_until(
        process, lambda: any(text for name, text in hedgerow.files().items() if name not in before)
    )
    assert_stops(process)
    assert hedgerow.files() == before


def test_ctrl_c_stops_a_wait_for_a_reader(hedgerow, model):
    Path("many.svm").write_text(Path("test.svm").read_text() * 50)
    process = hedgerow.start("predict model.hr many.svm --decision")
    process.stdout.read(1)
    wait_until(process, lambda: is_blocked(process))
    assert_stops(process)
