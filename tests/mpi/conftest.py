"""Runs the built command, or Python, on the ranks of a real mpirun."""

import json
import os
import re
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.support.environment import BUILD, DEVICE, PATIENCE, PROGRAM, ROOT

PACKAGE = ROOT / "python"

# Open MPI, on this machine alone, with any number of ranks and as any user.
MPIRUN = ["mpirun", "-q", "--oversubscribe", "--bind-to", "none", "--timeout", str(PATIENCE)]
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMP_WAIT_POLICY": "passive",
    "HEDGEROW_BUILD": str(BUILD),
    "PYTHONPATH": str(PACKAGE),
}


class Ranks:
    """A command line is one string of words. 0 ranks is a plain process, without mpirun."""

    device = DEVICE

    @staticmethod
    def launch(argv, **streams):
        pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE) | {"stdin": subprocess.DEVNULL}
        return subprocess.Popen(argv, env=os.environ | ENVIRONMENT, text=True, **pipes | streams)

    def start(self, n_ranks, line, **streams):
        argv = [PROGRAM, *line.split()]
        if not line.startswith("info"):
            argv.append(f"--device={DEVICE}")
        if n_ranks:
            argv = [*MPIRUN, "-n", str(n_ranks), *argv, "--mpi"]
        return self.launch(argv, **streams)

    @staticmethod
    def finish(process):
        out, err = process.communicate(timeout=2 * PATIENCE)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(self, n_ranks, line, **streams):
        return self.finish(self.start(n_ranks, line, **streams))

    def run_in(self, folders, line):
        """With a rank in each folder."""
        command = [PROGRAM, *line.split(), "--mpi"]
        argv = [
            word
            for name in folders
            for word in (":", "-n", "1", "-wdir", Path(name).resolve(), *command)
        ]
        return self.finish(self.launch([*MPIRUN, *argv[1:]]))

    def ok(self, n_ranks, line, **streams):
        result = self.run(n_ranks, line, **streams)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, n_ranks, line):
        return json.loads(self.ok(n_ranks, f"{line} --json"))

    def trained(self, n_ranks, line):
        """The report of `train`, which leaves model.hr."""
        return self.json(n_ranks, f"train {line} -o model.hr")

    def numbers(self, line):
        """All that a plain process prints."""
        return [float(text) for text in re.findall(r"-?\d[\d.]*(?:e-?\d+)?", self.ok(0, line))]

    def fails(self, n_ranks, line):
        """The one message of a job that fails, prints nothing else and makes no file."""
        before = set(Path().iterdir())
        result = self.run(n_ranks, line)
        assert result.returncode in {1, 2}, result.stderr
        assert result.stderr.count("hedgerow: ") == 1, result.stderr
        assert not result.stdout
        assert set(Path().iterdir()) == before
        return result.stderr

    def python(self, n_ranks, script):
        """Standard output of a script that succeeds on every rank."""
        argv = [*MPIRUN, "-n", str(n_ranks), sys.executable, "-m", "mpi4py", "-c", script]
        result = self.finish(self.launch(argv))
        assert result.returncode == 0, result.stderr
        return result.stdout


@pytest.fixture
def ranks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Ranks()


class Rows:
    """One set of rows in several formats, sorted by class so that most ranks lack some."""

    def __init__(self, n_rows=900, n_classes=4):
        random = np.random.default_rng(5)
        self.y = np.sort(random.integers(n_classes, size=n_rows))
        self.X = (random.normal(size=(n_rows, 6)) + np.eye(n_classes, 6)[self.y] * 2).round(3)
        self.amount = (self.X @ np.arange(6) + random.normal(size=n_rows)).round(3)

    def libsvm(self, name, rows=slice(None), target=None, queries=None):
        """Only the first rows have index 0, and only the last have the last index."""
        lines = []
        for i, (label, x) in enumerate(
            zip(self.y if target is None else target, self.X, strict=True)
        ):
            cells = [
                f"{c}:{v}" for c, v in enumerate(x) if (c > 0 or i < 50) and (c < 5 or i > 850)
            ]
            lines.append(
                " ".join([str(label), *([] if queries is None else [f"qid:{queries[i]}"]), *cells])
            )
        Path(name).write_text("".join(f"{line}\n" for line in lines[rows]))

    def table(self, name, rows=slice(None)):
        """Its towns, its dates and its gaps differ from one end to the other."""
        lines = [
            f'{x[0]},{"" if i > 800 else x[1]},{x[2]},"town\n{i // 70 + i % 3}",id{i * i % 331},'
            f"{date(2020, 1, 1) + timedelta(days=i):%d/%m/%Y},{self.amount[i]},kind {self.y[i]}\n"
            for i, x in enumerate(self.X)
        ]
        Path(name).write_text("a,b,c,town,code,day,amount,kind\n" + "".join(lines[rows]))


@pytest.fixture
def rows(ranks):
    made = Rows()
    made.libsvm("rows.svm")
    made.table("rows.csv")
    return made
