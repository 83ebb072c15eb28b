"""What every estimator does alike: fit, predict and save by way of the library."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _context
from ._context import DeviceError, ShowProgress
from ._data import Features, as_features, column_names, set_weights
from ._gpu import empty_on_host, to_host
from ._labels import Labels, classes_of, fit_in_a_file
from ._library import OPTION_PREDICTION, OPTION_UNSAVED, OptionType, c_texts, lib
from ._model import FilePath, Model
from ._options import Option, learner_options, parameters_of, run_settings, spell

_Classifier = TypeVar("_Classifier", bound="Classifier")


class Estimator(BaseEstimator):  # type: ignore[misc]
    """A subclass names its learner, and stores parameters that are named as its options are.

    It also stores `verbose`, `device`, `n_jobs`, `max_memory` and `time_limit`.
    """

    _learner: ClassVar[str]
    verbose: bool | int

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def stop_reason_(self) -> str:
        """Why training ended: "converged", "stalled", "max_iter" or "time_limit"."""
        return self._fitted().texts("report/stop_reason")[0]

    def save(self, path: FilePath) -> None:
        """Writes the model file that `hedgerow.load` and the `hedgerow` command read."""
        self._for_saving().save(path)

    def _for_saving(self) -> Model:
        return self._for_predicting()

    def _fitted(self) -> Model:
        if "_model" not in vars(self):
            check_is_fitted(self)
        return self._model

    def _bar(self, stage: str, delay: float = 0.0) -> AbstractContextManager[ShowProgress | None]:
        return _context.progress_bar(stage, delay) if self.verbose else nullcontext()

    def _train(self, X: Any, target: Labels, sample_weight: Any) -> None:
        """Changes `self` only once training has succeeded."""
        context, settings = _context.current(), run_settings(vars(self))
        context.configure(settings)
        features, names = as_features(X, self), column_names(X)
        with (
            learner_options(context, self._learner, vars(self), target.key) as options,
            features.lend(context) as data,
        ):
            target.attach(context, data)
            if sample_weight is not None:
                set_weights(context, data, sample_weight)
            if names:
                context.call(lib.hr_data_set_names, data, c_texts(names), len(names))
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

    def _restore(self, model: Model) -> None:
        """Takes on a model from a file, with the parameters that it was trained with."""
        if model.learner != self._learner:
            raise ValueError(f"{type(self).__name__} cannot hold a model of {model.learner!r}")
        self._adopt(model)
        for name, option in list(parameters_of(self._learner, vars(self))):
            text = model.option(option.name)
            if not option.flags & OPTION_UNSAVED:
                unseeded = name == "random_state" and text == option.default
                setattr(self, name, None if unseeded else self._parse(option, text))

    def _parse(self, option: Option, text: str) -> Any:
        return option.parse(text)

    def _for_predicting(self) -> Model:
        """The model, brought up to date with parameters that may change after `fit`."""
        model, parameters = self._fitted(), vars(self)
        options = {
            option.name: spell(parameters[name])
            for name, option in parameters_of(self._learner, parameters)
            if option.flags & OPTION_PREDICTION
        }
        self._model = model = model.with_options(options)
        return model

    def _features_to_predict(self, X: Any) -> Features:
        names, trained = column_names(X), list(vars(self).get("feature_names_in_", ()))
        if names != trained:
            validate_data(self, X, reset=False, skip_check_array=True, ensure_2d=False)
            if names and trained:  # An older scikit-learn does not see a Polars frame's names.
                raise ValueError(f"X needs the columns {trained} in the same order, not {names}")
        features = as_features(X, self)
        if features.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {features.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return features

    def _apply(self, function: Any, model: Model, features: Features, out: int) -> None:
        """Runs hr_model_predict, or one of its like, to write to the address `out`."""
        context, settings = _context.current(), run_settings(vars(self))
        context.configure(settings)
        with features.lend(context) as data, self._bar("predicting", delay=1.0) as show:
            try:
                context.run(function, model.handle, data, out, show=show)
            except DeviceError as error:
                if not self._left_its_gpu(dict(settings)[b"device"]):
                    raise
                _context.warn(f"{error}; predicting on the CPU instead", RuntimeWarning)
                context.configure((*settings, (b"device", b"cpu")))
                context.run(function, model.handle, data, out, show=show)

    def _left_its_gpu(self, device_setting: bytes) -> bool:
        """Whether `device` is only a relic of training, as in a pickle on another machine."""
        return device_setting == vars(self).get("_device_setting") and all(
            device.name != self.device_ for device in _context.devices()
        )


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """An estimator whose model predicts the index of a class."""

    classes_: NDArray[Any]

    def fit(self: _Classifier, X: Any, y: Any, sample_weight: Any = None) -> _Classifier:
        """Trains on the rows of `X` and their labels `y`.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            In host memory, or a CuPy or PyTorch array on a GPU. It is never changed.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            Not negative. A weight of 0 removes its row.
        """
        labels = Labels(y)
        self._train(X, labels, sample_weight)
        self.classes_ = labels.classes
        return self

    def predict(self, X: Any) -> Any:
        """The label of each row. For `X` on a GPU, numeric labels are returned there."""
        model, features = self._for_predicting(), self._features_to_predict(X)
        gpu = features.producer if self.classes_.dtype.kind in "biuf" else None
        indices, address = (gpu.empty if gpu else empty_on_host)(features.shape[:1])
        self._apply(lib.hr_model_predict, model, features, address)
        if gpu:
            return gpu.take(self.classes_, indices)
        return self.classes_.take(indices.astype(np.intp))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict(X)`. Any of the arrays may be on a GPU."""
        predicted, weights = to_host(self.predict(X)), to_host(sample_weight)
        return float(accuracy_score(to_host(y), predicted, sample_weight=weights))

    def _decide(self, X: Any) -> Any:
        model, features = self._for_predicting(), self._features_to_predict(X)
        n_rows, gpu = features.shape[0], features.producer
        shape = (n_rows,) if model.n_decisions == 1 else (n_rows, model.n_decisions)
        decisions, address = (gpu.empty if gpu else empty_on_host)(shape)
        self._apply(lib.hr_model_decide, model, features, address)
        return decisions

    def _for_saving(self) -> Model:
        model = super()._for_saving()
        if not fit_in_a_file(self.classes_):
            raise ValueError(
                f"a model file holds labels that are text or numbers up to 2**53, which these "
                f"of dtype {self.classes_.dtype} are not; pickle keeps them"
            )
        return model

    def _restore(self, model: Model) -> None:
        super()._restore(model)
        self.classes_ = classes_of(model)

    def _parse(self, option: Option, text: str) -> Any:
        if option.type is not OptionType.MAP or text in option.words:
            return super()._parse(option, text)
        weights = self._model.array("report/class_weight")
        return dict(zip(classes_of(self._model).tolist(), weights.tolist(), strict=True))
