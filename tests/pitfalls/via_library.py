"""The C API as an interface."""

import ctypes
import weakref
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path

import numpy as np
import pandas as pd
from interfaces import Interface, Model, Refusal
from scipy import sparse

from hedgerow._built import built_file
from hedgerow._library import DTYPE_CODES, PROTOTYPES, STRING, Column, Status, c_texts


def spelt(value):
    return str(value).lower() if isinstance(value, bool) else str(value)


def is_category(column):
    return isinstance(column.dtype, pd.CategoricalDtype)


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
