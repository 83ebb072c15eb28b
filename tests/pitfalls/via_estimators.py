"""The estimators as an interface."""

import os
import signal
import sys
import threading
import warnings
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from interfaces import Interface, Refusal

import hedgerow
from hedgerow._context import Context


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
