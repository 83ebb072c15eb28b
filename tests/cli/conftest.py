"""Runs the built command as a user would, each test in a directory of its own."""

import contextlib
import ctypes
import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, make_blobs

from tests.support.environment import DEVICE, PATIENCE, PROGRAM

LEARNERS = ("svm", "linear", "forest", "boost")
TRAININGS = [[command, learner] for command in ("train", "cv", "tune") for learner in LEARNERS]


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class Terminal:
    """A pseudo-terminal. A process writes to `device`; the test reads what a user would see."""

    def __init__(self):
        self._screen, self.device = pty.openpty()
        self.seen = b""

    def read_until(self, text):
        while text not in self.seen:
            self.seen += os.read(self._screen, 4096)

    def read_to_end(self):
        with contextlib.suppress(OSError):  # EIO, once no process holds the device.
            while chunk := os.read(self._screen, 4096):
                self.seen += chunk
        os.close(self._screen)
        return self.seen


class Command:
    """A command line is one string of words, then any words that hold spaces or odd bytes."""

    device = DEVICE

    def __init__(self):
        self.processes = []

    def start(self, line, *words, env=None, **streams):
        argv = [*line.split(), *words]
        computes = (
            argv[:1] in (["predict"], ["eval"], ["explain"], ["compare"]) or argv[:2] in TRAININGS
        )
        if computes and "--device" not in argv:
            argv.insert(2 if argv[:2] in TRAININGS else 1, f"--device={DEVICE}")
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            [PROGRAM, *argv], env=os.environ | (env or {}), **pipes | streams
        )
        self.processes.append(process)
        return process

    def start_on_terminal(self, line, stream):
        terminal = Terminal()
        process = self.start(line, **{stream: terminal.device})
        os.close(terminal.device)
        return process, terminal

    def run(self, line, *words, feed=None, **options):
        process = self.start(line, *words, **options)
        out, err = process.communicate(feed, timeout=PATIENCE)
        return subprocess.CompletedProcess(line, process.returncode, out, err.decode())

    def ok(self, line, *words, **options):
        """Standard output, which must be UTF-8, of a command that succeeds."""
        result = self.run(line, *words, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    def json(self, line, *words, **options):
        report = json.loads(
            self.ok(line, *words, "--json", **options), parse_constant=refuse_constant
        )
        assert isinstance(report, dict)
        return report

    def decisions(self, model, data, flags=""):
        lines = self.ok(f"predict {model} {data} --decision {flags}").splitlines()
        return np.array([line.split(" ") for line in lines], dtype=float)

    def fails(self, line, *words, status=1, **options):
        """The message of a command that fails, prints nothing else and changes no file."""
        before = self.files()
        result = self.run(line, *words, **options)
        assert result.returncode == status, result.stderr
        assert result.stderr.startswith("hedgerow: ")
        assert not result.stdout
        assert self.files() == before
        return result.stderr

    @staticmethod
    def peak_bytes(process):
        """Of a process that has done its work, but waits for the end of its input."""
        status = Path(f"/proc/{process.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])

    @staticmethod
    def files():
        return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture(scope="session")
def gpus():
    report = subprocess.run([PROGRAM, "devices", "--json"], capture_output=True, check=True)
    return [device["name"] for device in json.loads(report.stdout)["devices"][1:]]


@pytest.fixture
def hedgerow(request, tmp_path, monkeypatch):
    if DEVICE.startswith("cuda") and not request.getfixturevalue("gpus"):
        pytest.skip("no GPU")
    monkeypatch.chdir(tmp_path)
    command = Command()
    yield command
    for process in command.processes:
        with process:
            process.kill()


@pytest.fixture
def write(hedgerow):
    """Writes a text file whose lines are separated by " / ", and returns its name."""

    def write_lines(name, lines):
        Path(name).write_text(lines.replace(" / ", "\n") + "\n", encoding="utf-8")
        return name

    return write_lines


@pytest.fixture
def blobs(hedgerow):
    """Four overlapping classes in train.svm and test.svm; returns x, y, x_test, y_test."""
    x, cluster = make_blobs(500, n_features=5, centers=4, cluster_std=4.0, random_state=3)
    y = np.array([-3, 7, 40, 100])[cluster]
    dump_svmlight_file(x[:300], y[:300], "train.svm", zero_based=False)
    dump_svmlight_file(x[300:], y[300:], "test.svm", zero_based=False)
    return x[:300], y[:300], x[300:], y[300:]


@pytest.fixture
def model(hedgerow, blobs):
    """Trains model.hr on the blobs, and returns the report."""
    return hedgerow.json("train svm train.svm -o model.hr")


@pytest.fixture
def long_fit(hedgerow):
    """A command line that would train for minutes on any device: pure noise, at a huge C."""
    random = np.random.default_rng(0)
    np.save("noise.npy", random.normal(size=(60_000, 8)).astype(np.float32))
    np.save("coins.npy", random.integers(2, size=60_000))
    return "train svm noise.npy --labels coins.npy -o model.hr --C 1e4 --max-iter 2000000000"


@pytest.fixture
def odd_labels(hedgerow):
    """Makes model.hr, which predicts the labels returned for the rows of x.npy.

    Data files may not hold such labels, but a program can train on them through the library.
    """
    labels = ['"q\\', "\x1b[2Jgone", "%s%n", "two\nlines", "\x9b1m", "\u202eright", "猫猫"]
    x = np.eye(len(labels))
    np.save("x.npy", x)
    names = (ctypes.c_char_p * len(labels))(*[label.encode() for label in labels])
    n, one = ctypes.c_int64(len(labels)), ctypes.c_int64(1)
    ctx, data, options, trained = (ctypes.c_void_p() for _ in range(4))
    hr_f64, hr_string, out = 1, 5, ctypes.byref
    library = ctypes.CDLL(str(PROGRAM.with_name("libhedgerow.so")))
    assert library.hr_context_new(out(ctx)) == 0
    assert library.hr_data_from_dense(ctx, x.ctypes, hr_f64, n, n, n, one, out(data)) == 0
    assert library.hr_data_set_target(ctx, data, names, hr_string, n, one) == 0
    assert library.hr_options_new(ctx, b"svm", out(options)) == 0
    assert library.hr_train(ctx, options, data, out(trained)) == 0
    assert library.hr_model_save(ctx, trained, b"model.hr") == 0
    return labels
