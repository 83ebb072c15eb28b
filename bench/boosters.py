"""The recipes by which other libraries boost, since none takes hedgerow's parameters."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import product
from typing import Any

import numpy as np

from . import scores, xgboost_model
from .synthetic import N_CORES
from .workload import Figures, Trial

Make = Callable[[], Any]

STEP = 0.1
MOST_ROUNDS = 5000
PATIENCE = 50
"""Rounds without a better validation loss, after which LightGBM stops."""
VALIDATION_SHARE = 0.2
TUNED = [
    {
        "learning_rate": 0.05,
        "num_leaves": leaves,
        "min_data_in_leaf": rows,
        "feature_fraction": cols,
    }
    for leaves, rows, cols in product((7, 31, 127), (5, 30), (0.5, 1.0))
]
WIDE = {"learning_rate": STEP, "num_leaves": 511}
"""The setting with which LightGBM is to reach hedgerow's loss."""


def _kind(trial: Trial) -> str:
    return "Classifier" if trial.classifies else "Regressor"


def perpetual(trial: Trial) -> Make:
    estimator = getattr(import_module("perpetual"), f"Perpetual{_kind(trial)}")
    return partial(estimator, budget=1.0, save_node_stats=True, num_threads=N_CORES)


def catboost(trial: Trial) -> Make:
    estimator = getattr(import_module("catboost"), f"CatBoost{_kind(trial)}")
    categories = list(trial.data.train_x.select_dtypes("category"))
    quiet = {"silent": True, "allow_writing_files": False}
    return partial(estimator, cat_features=categories, thread_count=N_CORES, **quiet)


class _Native:
    """What makes an estimator of a library's own interface, which takes classes by number."""

    OBJECTIVES: tuple[str, str, str]
    """Its names for squared error, and for the log loss of two classes and of more."""

    def __init__(self, trial: Trial, **settings: Any) -> None:
        self.trial = trial
        self.settings = settings
        self.figures: Figures = {}

    def _targets(self, y: Any) -> Any:
        """Numbers the classes, and chooses the objective."""
        values, binary, multiclass = self.OBJECTIVES
        if not self.trial.classifies:
            self.settings |= {"objective": values}
            return y
        self.classes_, numbers = np.unique(y, return_inverse=True)
        if len(self.classes_) > 2:
            self.settings |= {"objective": multiclass, "num_class": len(self.classes_)}
        else:
            self.settings |= {"objective": binary}
        return numbers


class _XGBoost(_Native):
    OBJECTIVES = ("reg:squarederror", "binary:logistic", "multi:softprob")

    def _placed(self, x: Any) -> Any:
        """Given a host array, XGBoost on a GPU would first make a matrix of it on the CPU."""
        on_gpu = self.trial.device != "cpu" and isinstance(x, np.ndarray)
        return import_module("cupy").asarray(x) if on_gpu else x

    def _run_settings(self) -> dict[str, Any]:
        return {"device": self.trial.device, "nthread": N_CORES}

    def fit(self, x: Any, y: Any) -> Any:
        library, n_rounds = import_module("xgboost"), self.settings.pop("n_rounds")
        rows = library.QuantileDMatrix(self._placed(x), self._targets(y), enable_categorical=True)
        self.booster = library.train(self.settings | self._run_settings(), rows, n_rounds)
        self.figures = {"n_rounds": n_rounds}
        return self

    def predict(self, x: Any) -> Any:
        predicted = self.booster.inplace_predict(self._placed(x))
        return predicted if isinstance(predicted, np.ndarray) else predicted.get()

    predict_proba = predict


class _XGBoostCopy(_XGBoost):
    def fit(self, x: Any, y: Any) -> Any:
        self._targets(y)
        model = xgboost_model.convert(xgboost_model.read(self.trial.our_model))
        file = bytearray(xgboost_model.encode(model))
        self.booster = import_module("xgboost").Booster(model_file=file)
        self.booster.set_param(self._run_settings())
        return self


def xgboost(n_rounds: int, depth: int, trial: Trial) -> Make:
    return partial(_XGBoost, trial, n_rounds=n_rounds, max_depth=depth, eta=STEP)


def xgboost_copy(trial: Trial) -> Make:
    """XGBoost with the very trees that hedgerow grew."""
    return partial(_XGBoostCopy, trial)


class _LightGBM(_Native):
    OBJECTIVES = ("regression", "binary", "multiclass")

    def _train(self, x: Any, y: Any, setting: dict[str, Any], n_rounds: int, **more: Any) -> Any:
        library = import_module("lightgbm")
        settings = self.settings | setting | {"num_threads": N_CORES, "verbosity": -1}
        return library.train(settings, library.Dataset(x, y), n_rounds, **more)

    def stop_early(
        self, x: Any, y: Any, watched: Any, setting: dict[str, Any], goal: float = -np.inf
    ) -> tuple[float, int]:
        """The best loss on the watched rows, and its round; or the first that reaches `goal`."""
        library = import_module("lightgbm")
        losses: list[float] = []

        def watch(state: Any) -> None:
            losses.append(state.evaluation_result_list[0][2])
            if losses[-1] <= goal or len(losses) - 1 - np.argmin(losses) >= PATIENCE:
                raise library.EarlyStopException(state.iteration, state.evaluation_result_list)

        more = {"valid_sets": [library.Dataset(*watched)], "callbacks": [watch]}
        self._train(x, y, setting, MOST_ROUNDS, **more)
        return min(losses), int(np.argmin(losses)) + 1

    def _fit_with(self, x: Any, targets: Any, setting: dict[str, Any], n_rounds: int) -> Any:
        self.booster = self._train(x, targets, setting, n_rounds)
        self.figures = {"n_rounds": n_rounds}
        return self

    def predict(self, x: Any) -> Any:
        return self.booster.predict(x, num_threads=N_CORES)

    predict_proba = predict


class _TunedLightGBM(_LightGBM):
    def fit(self, x: Any, y: Any) -> Any:
        targets, order = self._targets(y), np.random.default_rng(0).permutation(len(y))
        parts = np.split(order, [round(VALIDATION_SHARE * len(y))])
        watched, (rows, known) = ((x.iloc[part], targets[part]) for part in parts)
        tried = [(*self.stop_early(rows, known, watched, setting), setting) for setting in TUNED]
        _, n_rounds, setting = min(tried, key=lambda outcome: outcome[0])
        return self._fit_with(x, targets, setting, n_rounds)


class _ChasingLightGBM(_LightGBM):
    def __init__(self, trial: Trial, n_rounds: int = 0) -> None:
        super().__init__(trial)
        self.n_rounds = n_rounds

    def rounds_needed(self) -> int:
        x, y, test_x, test_y = self.trial.data
        targets = self._targets(y)
        ours = scores.of_probabilities(np.load(self.trial.our_answers), self.classes_, test_y)
        watched = test_x, self.classes_.searchsorted(test_y)
        return self.stop_early(x, targets, watched, WIDE, ours["log_loss"])[1]

    def fit(self, x: Any, y: Any) -> Any:
        return self._fit_with(x, self._targets(y), WIDE, self.n_rounds)


def tuned_lightgbm(trial: Trial) -> Make:
    """The best of `TUNED` on a part of the training rows, fitted again to all of them."""
    return partial(_TunedLightGBM, trial)


def chasing_lightgbm(trial: Trial) -> Make:
    """One fit, of as many rounds as reach hedgerow's test log loss, or else come nearest."""
    return partial(_ChasingLightGBM, trial, _ChasingLightGBM(trial).rounds_needed())
