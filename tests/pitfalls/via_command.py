"""The command as an interface."""

import io
import json
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from interfaces import Interface, Refusal, libsvm_text
from scipy import sparse

from hedgerow._built import built_file
from tests.support.environment import PATIENCE


class Command(Interface):
    """Gives an array as .npy, CSR as LIBSVM text and a frame as CSV. A handle is a file's bytes."""

    name = "command"
    process = None

    def run(self, *words, **options):
        flags = [
            f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name}={value}"
            for name, value in ((name.replace("_", "-"), value) for name, value in options.items())
        ]
        argv = [built_file("hedgerow"), *words, *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(argv, encoding="utf-8", **pipes) as self.process:
            try:
                out, err = self.process.communicate(timeout=PATIENCE)
            finally:
                self.process.kill()
        lines, prefix = err.splitlines(), "hedgerow: warning: "
        self.warnings += [line.removeprefix(prefix) for line in lines if line.startswith(prefix)]
        if self.process.returncode in (1, 2):
            assert err.startswith("hedgerow: ")
            assert not out
            raise Refusal("\n".join(line for line in lines if not line.startswith(prefix)))
        if self.process.returncode == -signal.SIGINT:  # Which a shell reports as 130.
            raise KeyboardInterrupt
        assert self.process.returncode == 0, err
        return out

    @staticmethod
    def file(rows, y=None):
        """The file of some rows, and the flags that say where their labels are."""
        if isinstance(rows, pd.DataFrame):
            (rows if y is None else rows.assign(y=y)).to_csv("rows.csv", index=False, na_rep="NA")
            return Path("rows.csv"), {}
        if sparse.issparse(rows):
            Path("rows.svm").write_text(libsvm_text(rows, y))
            return Path("rows.svm"), {}
        if not isinstance(rows, Path):
            np.save("rows.npy", rows)
            rows = Path("rows.npy")
        if y is None:
            return rows, {}
        np.save("y.npy", y)
        return rows, {"labels": "y.npy"}

    def fit(self, rows, y, weights, options):
        path, flags = self.file(rows, y)
        if path.suffix == ".csv":
            flags["target"] = "y"
        if weights is not None:
            np.savetxt("weights.txt", weights)
            flags["weights"] = "weights.txt"
        if earlier := options.pop("warm_start", None):
            Path("earlier.hr").write_bytes(earlier.handle)
            flags["warm_start"] = "earlier.hr"
        before, output = set(Path().iterdir()), Path("trained.hr")
        try:
            report = self.run(
                "train", self.learner, path, "-o", output, "--json", **flags | options
            )
            self.device, content = json.loads(report)["device"], output.read_bytes()
            output.unlink()
        finally:
            assert set(Path().iterdir()) == before  # A failure leaves no model, whole or not.
        return content

    def cross_validate(self, rows, y, **options):
        path, flags = self.file(rows, y)
        report = self.run("cv", self.learner, path, "--json", **flags | self.options(**options))
        return next(iter(json.loads(report)["metrics"].values()))["mean"]

    def answer(self, model, kind, rows, settings):
        Path("asked.hr").write_bytes(model.handle)
        path = self.file(rows)[0]
        flags = {"predict": [], "decide": ["--decision"], "predict_proba": ["--proba"]}[kind]
        text = self.run("predict", "asked.hr", path, *flags, **settings)
        if path.suffix == ".csv":
            cells = pd.read_csv(io.StringIO(text), dtype=str).to_numpy(str)
            return cells if kind == "predict" else cells[:, 1:]
        lines = text.splitlines()[kind == "predict_proba" :]
        return np.array(lines)[:, None] if kind == "predict" else np.loadtxt(lines, ndmin=2)

    def dump(self, model):
        return model

    def export(self, model, format, path):
        Path("asked.hr").write_bytes(model)
        self.run("export", "asked.hr", "-o", path, format=format)

    def read(self, path):
        self.run("info", path)
        return Path(path).read_bytes()

    def importances(self, model):
        Path("asked.hr").write_bytes(model)
        self.run("info", "asked.hr", "--importances")

    def is_working(self):
        """Whether it has used more CPU time than starting takes."""
        with suppress(FileNotFoundError, ProcessLookupError):
            nanoseconds = Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]
            return int(nanoseconds) > 5e7
        return False

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
