"""The one shape of the C API, the command and the estimators, so that a test is written once.

Rows are an array, a CSR matrix, a pandas frame or the Path of a data file, and each interface gets
them as its users would give them. Options have their names in C.
"""

from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.support import model_bytes
from tests.support.environment import DEVICE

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


def libsvm_text(rows, y=None, base=1):
    """A CSR matrix's entries as they are stored, zeros and all."""
    pairs = zip(rows.indices.tolist(), rows.data.tolist(), strict=True)
    entries = [f" {j + base}:{value!r}" for j, value in pairs]
    labels = [0] * rows.shape[0] if y is None else np.asarray(y).tolist()
    lines = zip(labels, pairwise(rows.indptr.tolist()), strict=True)
    return "".join(f"{label}{''.join(entries[start:end])}\n" for label, (start, end) in lines)
