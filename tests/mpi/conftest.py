"""Runs the built command, or Python, on the ranks of a real mpirun."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("HEDGEROW_BUILD", "build")).resolve()
PACKAGE = Path(__file__).parents[2] / "python"
DEVICE = os.environ.get("HEDGEROW_TEST_DEVICE", "cpu")
PATIENCE = 120  # Seconds after which a job counts as hung.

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
        argv = [BUILD / "hedgerow", *line.split()]
        if "--device" not in line:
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

    def ok(self, n_ranks, line, **streams):
        result = self.run(n_ranks, line, **streams)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, n_ranks, line):
        return json.loads(self.ok(n_ranks, f"{line} --json"))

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

    @staticmethod
    def fingerprint(model):
        info = subprocess.run(
            [BUILD / "hedgerow", "info", model, "--json"], capture_output=True, check=True
        )
        return json.loads(info.stdout)["fingerprint"]


@pytest.fixture
def ranks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Ranks()
