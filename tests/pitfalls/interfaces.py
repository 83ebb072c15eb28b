"""The C API, the command and the estimators behind one shape, so that a test is written once.

Rows are an array, a CSR matrix, a pandas frame or the Path of a data file, and each interface gets
them as its users would give them. Options have their names in C.
"""

import ctypes
import io
import json
import os
import signal
import subprocess
import sys
import threading
import warnings
import weakref
from contextlib import contextmanager, suppress
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

import hedgerow
from hedgerow._built import built_file
from hedgerow._context import Context
from hedgerow._library import DTYPE_CODES, PROTOTYPES, STRING, Column, Status, c_texts
from tests.support import model_bytes
from tests.support.environment import DEVICE, PATIENCE

# What makes each learner quick, and what gives it probabilities.
QUICK = {"forest": {"n_estimators": 4, "bootstrap": False}, "boost": {"budget": 0.5}}
PROBABILITIES = {"svm": {"probability": True}, "linear": {"loss": "logistic"}}


class Refusal(Exception):
    """An error that was reported as its interface promises."""


class Model:
    def __init__(self, interface, handle):
        self.interface, self.handle = interface, handle

    @cached_property
    def bytes(self):
        return self.interface.dump(self.handle)

    @cached_property
    def arrays(self):
        return model_bytes.arrays(self.bytes)

    @property
    def learned(self):
        return {k: v.tobytes() for k, v in self.arrays.items() if k.startswith("learner/")}

    def text(self, name):
        return self.arrays[name].tobytes().decode().split("\0")[:-1]

    def importances(self):
        self.interface.importances(self.handle)

    def export(self, format):
        self.interface.export(self.handle, format, "exported")
        return Path("exported").read_bytes()

    def answer(self, kind, rows, **settings):
        return self.interface.answer(self, kind, rows, {"device": DEVICE} | settings)

    def predict(self, rows, **settings):
        """A list of labels or values."""
        answers = np.ravel(self.answer("predict", rows, **settings))
        has = self.arrays.keys()
        is_text = "transform/class_names" in has and "transform/class_values" not in has
        return answers.astype(str if is_text else float).tolist()

    def decide(self, rows, **settings):
        return self.answer("decide", rows, **settings).astype(float)

    def proba(self, rows, **settings):
        return self.answer("predict_proba", rows, **settings).astype(float)

    def scores(self, rows, **settings):
        """The finest answers that this model has, as a matrix."""
        if self.text("transform/task") == ["regress"]:
            return self.answer("predict", rows, **settings).astype(float)
        return (self.proba if self.interface.learner == "forest" else self.decide)(rows, **settings)


class Interface:
    """Trains and loads the models of one learner. `warnings` gathers those of all its calls."""

    reads_files = True

    def __init__(self, learner):
        self.learner, self.warnings = learner, []

    def __reduce__(self):
        return type(self), (self.learner,)

    def options(self, probabilities=False, **options):
        wanted = PROBABILITIES.get(self.learner, {}) if probabilities else {}
        usual = {"task": "classify", "seed": 0, "device": DEVICE} | QUICK.get(self.learner, {})
        return usual | wanted | options

    def train(self, rows, y=None, weights=None, **options):
        return Model(self, self.fit(rows, y, weights, self.options(**options)))

    def load(self, content):
        Path("loaded.hr").write_bytes(content)
        return Model(self, self.read("loaded.hr"))


def spelt(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


class Library(Interface):
    """Calls libhedgerow directly, past all that the Python package checks or converts."""

    name = "c"
    SETTINGS = ("device", "threads", "max_memory", "time_limit")

    lib = ctypes.CDLL(str(built_file("libhedgerow.so.0")))
    for _name, (_result, *_arguments) in {
        **PROTOTYPES,
        "hr_context_interrupt": (None, c_void_p),
        "hr_context_on_warning": (None, c_void_p, c_void_p, c_void_p),
        "hr_cross_validate": (c_int, *[c_void_p] * 4, POINTER(c_void_p)),
        "hr_data_n_rows": (c_int64, c_void_p),
        "hr_data_read": (c_int, c_void_p, c_char_p, c_void_p, POINTER(c_void_p)),
        "hr_model_schema": (c_void_p, c_void_p),
    }.items():
        getattr(lib, _name).restype, getattr(lib, _name).argtypes = _result, _arguments

    def __init__(self, learner):
        super().__init__(learner)
        self.ctx, self._running, heard = c_void_p(), None, self.warnings
        assert self.lib.hr_context_new(self.ctx) == 0
        weakref.finalize(self, self.lib.hr_context_free, self.ctx)
        self._on_warning = CFUNCTYPE(None, c_void_p, c_int, c_char_p)(
            lambda _user, _kind, text: heard.append(text.decode())
        )
        self.lib.hr_context_on_warning(self.ctx, self._on_warning, None)

    def call(self, name, *arguments):
        encoded = [a.encode() if isinstance(a, str) else a for a in arguments]
        self._running = name
        status = getattr(self.lib, f"hr_{name}")(self.ctx, *encoded)
        self._running = None
        if status == Status.INTERRUPTED:
            raise KeyboardInterrupt
        if status:
            raise Refusal(self.lib.hr_context_message(self.ctx).decode())

    def make(self, kind, name, *arguments):
        """The handle that a call gives, which is freed with its last reference."""
        handle = c_void_p()
        try:
            self.call(name, *arguments, handle)
        except (Refusal, KeyboardInterrupt):
            assert not handle
            raise
        weakref.finalize(handle, getattr(self.lib, f"hr_{kind}_free"), handle.value)
        return handle

    def configure(self, options):
        for name, default in zip(self.SETTINGS, ("auto", -1, "auto", "none"), strict=True):
            self.call("context_set", name, spelt(options.get(name, default)))

    def from_file(self, path, model):
        options = self.make("options", "options_new", "reader")
        if path.suffix == ".csv" and model:
            self.call("options_set_data", options, "schema", self.lib.hr_model_schema(model))
        elif path.suffix == ".csv":
            self.call("options_set", options, "target", "y")
        return self.make("data", "data_read", str(path), options)

    def from_frame(self, frame):
        levels = {j: c.cat.categories for j, (_, c) in enumerate(frame.items()) if is_category(c)}
        cells = [
            np.array(c.cat.codes.replace(-1, np.nan) if is_category(c) else c, float)
            for _, c in frame.items()
        ]
        columns = (Column * len(cells))(*[(c.ctypes.data, 1, DTYPE_CODES[c.dtype]) for c in cells])
        data = self.make("data", "data_from_columns", columns, *frame.shape)
        data.borrows = cells
        self.call("data_set_names", data, c_texts(list(frame)), len(cells))
        for j, names in levels.items():
            self.call("data_set_categories", data, j, c_texts(list(names)), len(names))
        if levels:
            self.call("data_set_table", data, c_texts(["y"]), 1)
        return data

    def data(self, rows, model=None):
        if isinstance(rows, Path):
            return self.from_file(rows, model)
        if isinstance(rows, pd.DataFrame):
            return self.from_frame(rows)
        if sparse.issparse(rows):
            values = rows.data.ctypes, DTYPE_CODES[rows.dtype]
            places = rows.indices.ctypes, rows.indptr.ctypes, DTYPE_CODES[rows.indices.dtype]
            return self.make("data", "data_from_csr", *values, *places, *rows.shape)
        strides = [stride // rows.itemsize for stride in rows.strides]
        values = rows.ctypes, DTYPE_CODES[rows.dtype]
        return self.make("data", "data_from_dense", *values, *rows.shape, *strides)

    def problem(self, rows, y, weights, options):
        self.configure(options)
        chosen = self.make("options", "options_new", self.learner)
        for name, value in options.items():
            if isinstance(value, Model):
                self.call("options_set_model", chosen, name, value.handle)
            elif name not in self.SETTINGS:
                self.call("options_set", chosen, name, spelt(value))
        data = self.data(rows)
        if y is not None:
            y = np.ascontiguousarray(y)
            is_text = y.dtype.kind == "U"
            target = (c_texts(y.tolist()), STRING) if is_text else (y.ctypes, DTYPE_CODES[y.dtype])
            self.call("data_set_target", data, *target, len(y), 1)
        if weights is not None:
            self.call("data_set_weights", data, np.array(weights, float).ctypes, len(weights))
        return chosen, data

    def fit(self, rows, y, weights, options):
        model = self.make("model", "train", *self.problem(rows, y, weights, options))
        self.device = self.lib.hr_context_device(self.ctx).decode()
        return model

    def cross_validate(self, rows, y, **options):
        problem = self.problem(rows, y, None, self.options(**options))
        results = self.make("arrays", "cross_validate", None, *problem)
        return c_double.from_address(self.lib.hr_arrays_find(results, b"mean")[0].values).value

    def answer(self, model, kind, rows, settings):
        self.configure(settings)
        data = self.data(rows, model.handle)
        count = {"predict": "outputs", "decide": "decisions", "predict_proba": "probabilities"}[
            kind
        ]
        width = getattr(self.lib, f"hr_model_n_{count}")(model.handle)
        out = np.zeros((self.lib.hr_data_n_rows(data), width))
        self.call(f"model_{kind}", model.handle, data, out.ctypes)
        if kind == "predict" and "transform/class_names" in model.arrays:
            return np.array(model.text("transform/class_names"))[out.astype(int)]
        return out

    def dump(self, model):
        size = c_int64()
        self.call("model_save_buffer", model, None, size)
        buffer = ctypes.create_string_buffer(size.value)
        self.call("model_save_buffer", model, buffer, size)
        return buffer.raw

    def export(self, model, format, path):
        self.call("model_export", model, format, path)

    def read(self, path):
        return self.make("model", "model_load", path)

    def importances(self, model):
        self.make("arrays", "model_derive", model, "feature_importances")

    def is_working(self):
        return self._running in ("train", "model_predict")

    def interrupt(self):
        self.lib.hr_context_interrupt(self.ctx)


def is_category(column):
    return isinstance(column.dtype, pd.CategoricalDtype)


def libsvm_text(rows, y=None, base=1):
    """A CSR matrix's entries as they are stored, zeros and all."""
    pairs = zip(rows.indices.tolist(), rows.data.tolist(), strict=True)
    entries = [f" {j + base}:{value!r}" for j, value in pairs]
    labels = [0] * rows.shape[0] if y is None else np.asarray(y).tolist()
    lines = zip(labels, pairwise(rows.indptr.tolist()), strict=True)
    return "".join(f"{label}{''.join(entries[start:end])}\n" for label, (start, end) in lines)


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


class Estimators(Interface):
    """A handle is a fitted estimator."""

    name = "python"
    reads_files = False
    CLASSES: ClassVar = {
        "svm": {"classify": "SVC", "nu-svc": "NuSVC", "regress": "SVR", "detect": "OneClassSVM"},
        "linear": {
            "classify": "LinearSVC",
            "logistic": "LogisticRegression",
            "regress": "LinearSVR",
            "detect": "LinearOneClassSVM",
        },
        "forest": {
            "classify": "RandomForestClassifier",
            "random": "ExtraTreesClassifier",
            "regress": "RandomForestRegressor",
        },
        "boost": {"classify": "BoostClassifier", "regress": "BoostRegressor"},
    }

    @contextmanager
    def reporting(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            except (ValueError, MemoryError, NotImplementedError, hedgerow.DeviceError) as error:
                raise Refusal(str(error)) from error
            finally:
                self.warnings += [str(warning.message) for warning in caught]

    @staticmethod
    def parameters(options):
        names = {"threads": "n_jobs", "seed": "random_state"}
        return {names.get(name, name): value for name, value in options.items()}

    def estimator(self, options):
        options, classes = dict(options), self.CLASSES[self.learner]
        telling = ("task", "type", "loss", "splitter")  # The last that names a class decides.
        kinds = [options.pop(name) for name in telling if options.get(name) in classes]
        if kinds[-1] == "detect":
            del options["seed"]
        return getattr(hedgerow, classes[kinds[-1]])().set_params(**self.parameters(options))

    def fit(self, rows, y, weights, options):
        with self.reporting():
            model = self.estimator(options).fit(rows, y, weights)
        self.device = model.device_
        return model

    def answer(self, model, kind, rows, settings):
        model.handle.set_params(**self.parameters({"threads": -1, "max_memory": "auto"} | settings))
        with self.reporting():
            answers = getattr(model.handle, "decision_function" if kind == "decide" else kind)(rows)
        return answers.reshape(len(answers), -1)

    def dump(self, model):
        model.save("dumped.hr")
        return Path("dumped.hr").read_bytes()

    def export(self, model, format, path):
        model.export(path, format)

    def read(self, path):
        with self.reporting():
            return hedgerow.load(path)

    def cross_validate(self, rows, y, **options):
        estimator = self.estimator(self.options(**options))
        with self.reporting():
            return hedgerow.GridSearchCV(estimator, {}, refit=False).fit(rows, y).best_score_

    def importances(self, model):
        with self.reporting():
            return model.feature_importances_

    def is_working(self):
        return sys._current_frames()[threading.main_thread().ident].f_code is Context.run.__code__

    def interrupt(self):
        os.kill(os.getpid(), signal.SIGINT)


INTERFACES = {kind.name: kind for kind in (Library, Command, Estimators)}
