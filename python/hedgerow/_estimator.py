"""What every estimator does alike: fit, predict and save by way of the library."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, fields
from functools import cache
from inspect import cleandoc
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import DTypeLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _context
from ._context import Context, DeviceError, ShowProgress
from ._data import Features, as_table_or_features, column_names, is_frame
from ._examples import Examples, Target, blaming_eval_set
from ._explanation import Explanation, list_columns, list_names, read_explanation
from ._gpu import HOST, Producer
from ._labels import Numbers, as_target
from ._library import OPTION_PREDICTION, OPTION_UNSAVED, lib
from ._model import FilePath, Model, Results
from ._options import Option, learner_options, parameters_of, run_settings, spell

_Class = TypeVar("_Class", bound=type)

_PARAMETERS = """\
verbose : bool, default=False
    Whether to show a progress bar.
device : {"auto", "cpu", "cuda", "cuda:N"}, default="auto"
    Where to train and predict. "auto" takes a GPU where that is faster, start-up included.
    After `fit`, `device_` says where it ran. "all", or a list such as "cuda:0,cuda:1", shares the
    work out.
n_jobs : int, default=-1
    CPU threads: -1 or None for all, -2 for all but one. It does not change the model.
max_memory : "auto", int or str, default="auto"
    A limit on working memory, in bytes or as "512M" or "8G".
time_limit : float, default=None
    Seconds after which training ends, with a usable model and a ConvergenceWarning.
"""


def documented(*parameters: str) -> Callable[[_Class], _Class]:
    """Continues a docstring that ends in "Parameters" with these, and those of every estimator."""

    def extend(estimator: _Class) -> _Class:
        estimator.__doc__ = "".join([cleandoc(estimator.__doc__ or ""), "\n", *parameters])
        estimator.__doc__ += _PARAMETERS
        return estimator

    return extend


@cache
def _field_names(estimator: type) -> tuple[str, ...]:
    """Those of the package's own class: what a user's subclass adds is never an option."""
    ours = next(base for base in estimator.__mro__ if base.__module__.startswith(f"{__package__}."))
    return tuple(field.name for field in fields(ours))


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):  # type: ignore[misc]
    """A subclass names its learner, and has fields that are named as the learner's options are.

    As a dataclass it gets the constructor that scikit-learn asks for, which only stores keywords.
    """

    _learner: ClassVar[str]
    _fixed_options: ClassVar[Mapping[str, str]] = {}
    """Those that tell this class from the learner's others."""
    _takes_several_outputs: ClassVar[bool] = False

    verbose: bool | int = False
    device: str = "auto"
    n_jobs: int | None = -1
    max_memory: int | str = "auto"
    time_limit: float | None = None

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = self._takes_several_outputs
        return tags

    @property
    def stop_reason_(self) -> str:
        """Why training ended: "converged", "stalled", or the parameter that limited it."""
        return self._fitted().texts("report/stop_reason")[0]

    @property
    def fingerprint_(self) -> str:
        """A hash of what was learned, as `hedgerow info` gives it. It is equal for equal models."""
        return f"{lib.hr_model_fingerprint(self._fitted().handle):016x}"

    def save(self, path: FilePath) -> None:
        """Writes the model file that `hedgerow.load` and the `hedgerow` command read."""
        self._for_saving().save(path)

    def export(self, path: FilePath, format: str) -> None:
        """Writes the model for another library.

        `format` is "libsvm" for an SVM, "liblinear" for a linear model, and "xgboost" for trees.
        Raises NotImplementedError, with the cause, if that format cannot hold this model.
        """
        self._for_saving().export(path, format)

    def to_onnx(self, dtype: DTypeLike = np.float32) -> Any:
        """The model with its transforms as an `onnx.ModelProto`. It needs the package onnx.

        The input is a matrix "X" of `dtype` or, for a table, a vector for each column. The outputs
        are "prediction" and, where the model has them, "probabilities" and "decisions".
        Raises NotImplementedError, with the cause, if ONNX cannot hold this model.
        """
        from ._onnx import convert

        return convert(self._for_predicting(), getattr(self, "_all_classes", None), dtype)

    def explain(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        methods: str | Sequence[str] = "auto",
        max_rows: int | str = 2000,
        scoring: str = "auto",
        n_repeats: int = 5,
        columns: str | Sequence[str | int] = "auto",
        grid_resolution: int = 20,
        random_state: int | np.random.RandomState = 0,
    ) -> Explanation:
        """Which columns the model goes by, and how. Give rows that it was not trained on.

        Parameters
        ----------
        X, y, sample_weight, groups
            As for `fit`. Only permutation importance needs `y`, and only a ranker `groups`.
        methods : "auto" or list of {"permutation", "shap", "weights", "dependence"}
            "auto" is all that suit the model and the data.
        max_rows : int or "all"
            Of more rows than this, a random sample is taken.
        scoring : str
            The metric of permutation importance, such as "roc_auc", "log_loss" or "r2". "auto" is
            accuracy, RMSE or NDCG.
        n_repeats : int
            How often each column is shuffled.
        columns : "auto", "all" or list of str or int
            Those to trace the partial dependence on, by name or position. "auto" is the six most
            important, or all if no importance is measured.
        grid_resolution : int
            The most values of a column to try for that.
        random_state : int or RandomState
            Seeds the sample and the shuffles.
        """
        model, features = self._for_predicting(), self._features_to_predict(X)
        settings = {
            "methods": list_names(methods),
            "max_rows": max_rows,
            "scoring": scoring,
            "n_repeats": n_repeats,
            "columns": list_columns(model, columns),
            "grid_resolution": grid_resolution,
            "random_state": random_state,
        }
        examples = Examples(X, None if y is None else self._known(y), sample_weight, groups)
        context, results = self._configured(), Results()
        with (
            learner_options(context, "explain", settings, str) as options,
            examples.lend(context, features) as data,
        ):
            self._run("explaining", lib.hr_model_explain, model, options, data, results.handle)
        return read_explanation(model, results)

    def _known(self, y: Any) -> Target:
        """The true answers of new rows, in the terms of the fitted model."""
        return Numbers(as_target(y, self._takes_several_outputs))

    def _for_saving(self) -> Model:
        return self._for_predicting()

    def _fitted(self) -> Model:
        if "_model" not in vars(self):
            check_is_fitted(self)
        return self._model

    def _bar(self, stage: str, delay: float = 0.0) -> AbstractContextManager[ShowProgress | None]:
        return _context.progress_bar(stage, delay) if self.verbose else nullcontext()

    def _parameters(self) -> dict[str, Any]:
        kind: type = type(self)
        return {name: getattr(self, name) for name in _field_names(kind)}

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        return {**self._parameters(), **self._fixed_options}

    def _train(self, examples: Examples) -> None:
        """Changes `self` only once training has succeeded."""
        context, settings = _context.current(), run_settings(vars(self))
        context.configure(settings)
        chosen = self._training_options(examples)
        earlier = chosen.get("warm_start")
        features = as_table_or_features(examples.X, self, earlier.table_columns if earlier else ())
        key = examples.target.key if examples.target else str
        with ExitStack() as lent:
            if held_out := examples.eval_set:
                with blaming_eval_set():
                    needed = features.table.names if features.table else ()
                    theirs = as_table_or_features(held_out.X, self, needed)
                    chosen["eval_set"] = lent.enter_context(held_out.lend(context, theirs))
            options = lent.enter_context(learner_options(context, self._learner, chosen, key))
            data = lent.enter_context(examples.lend(context, features))
            with self._bar("training") as show:
                model = Model.train(context, options, data, show)
        self._adopt(model)
        self._device_setting = dict(settings)[b"device"]
        self.device_ = context.device

    def _adopt(self, model: Model) -> None:
        for stale in ("feature_names_in_", "device_", "_device_setting"):
            self.__dict__.pop(stale, None)
        self._model: Model = model
        self.n_features_in_ = model.n_cols
        if model.has("transform/column_names"):
            self.feature_names_in_ = np.array(model.texts("transform/column_names"), dtype=object)

    @classmethod
    def _trains(cls, model: Model) -> bool:
        """Whether `model` is of the kind that this class trains."""
        fixed = cls._fixed_options.items()
        return model.learner == cls._learner and all(model.option(k) == v for k, v in fixed)

    def _restore(self, model: Model) -> None:
        """Takes on a model from a file, with the parameters that it was trained with."""
        if not self._trains(model):
            raise ValueError(
                f"{type(self).__name__} does not train this kind of model; hedgerow.load gives an "
                "estimator that does"
            )
        self._adopt(model)
        for name, option in parameters_of(self._learner, self._parameters()):
            text = model.option(option.name)
            if not option.flags & OPTION_UNSAVED:
                unseeded = name == "random_state" and text == option.default
                setattr(self, name, None if unseeded else self._parse(option, text))

    def _parse(self, option: Option, text: str) -> Any:
        return option.parse(text)

    def _for_predicting(self) -> Model:
        """The model, brought up to date with parameters that may change after `fit`."""
        model, parameters = self._fitted(), self._parameters()
        options = {
            option.name: spell(parameters[name])
            for name, option in parameters_of(self._learner, parameters)
            if option.flags & OPTION_PREDICTION
        }
        self._model = model = model.with_options(options)
        return model

    def _features_to_predict(self, X: Any) -> Features:
        if is_frame(X) and (needed := self._model.table_columns):
            return as_table_or_features(X, self, needed)  # The library finds them by name.
        names, trained = column_names(X), list(vars(self).get("feature_names_in_", ()))
        if names != trained:
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=False)
            if names and trained:  # An older scikit-learn does not see a Polars frame's names.
                raise ValueError(f"X needs the columns {trained} in the same order, not {names}")
        features, n_cols = as_table_or_features(X, self), self._model.n_cols
        may_be_wider = features.shape[1] > n_cols and self._model.has("transform/open_ended")
        if features.shape[1] != n_cols and not may_be_wider:
            raise ValueError(
                f"X has {features.shape[1]} features, but {type(self).__name__} is expecting "
                f"{n_cols} features as input."
            )
        return features

    def _predict(self, X: Any, on_host: bool = False) -> tuple[Any, Producer]:
        return self._answer(lib.hr_model_predict, X, self._fitted().n_outputs, on_host)

    def _decide(self, X: Any) -> Any:
        return self._answer(lib.hr_model_decide, X, self._for_predicting().n_decisions)[0]

    def _predict_proba(self, X: Any) -> tuple[Any, Producer]:
        if (width := self._fitted().n_probabilities) == 0:
            raise NotFittedError("predict_proba is not available: `fit` made no probabilities")
        return self._answer(lib.hr_model_predict_proba, X, width)

    def _answer(
        self, function: Any, X: Any, width: int, on_host: bool = False
    ) -> tuple[Any, Producer]:
        """The doubles that hr_model_predict, or one of its like, gives; and their library."""
        model, features = self._for_predicting(), self._features_to_predict(X)
        producer = HOST if on_host else features.producer
        out, address = producer.empty(features.shape[:1] + ((width,) if width > 1 else ()))
        self._apply(function, model, features, address)
        return out, producer

    def _apply(self, function: Any, model: Model, features: Features, out: int) -> None:
        with features.lend(self._configured()) as data:
            self._run("predicting", function, model, data, out)

    def _configured(self) -> Context:
        context = _context.current()
        context.configure(run_settings(vars(self)))
        return context

    def _run(self, stage: str, function: Any, model: Model, *arguments: object) -> None:
        """Calls a function of a model, on the context that `_configured` has just given."""
        context = _context.current()
        with self._bar(stage, delay=1.0) as show:
            try:
                context.run(function, model.handle, *arguments, show=show)
            except DeviceError as error:
                settings = run_settings(vars(self))
                if not self._left_its_gpu(dict(settings)[b"device"]):
                    raise
                _context.warn(f"{error}; {stage} on the CPU instead", RuntimeWarning)
                context.configure((*settings, (b"device", b"cpu")))
                context.run(function, model.handle, *arguments, show=show)

    def _left_its_gpu(self, device_setting: bytes) -> bool:
        """Whether `device` is only a relic of training, as in a pickle on another machine."""
        if device_setting != vars(self).get("_device_setting"):
            return False
        return not set(self.device_.split(",")) <= {device.name for device in _context.devices()}
