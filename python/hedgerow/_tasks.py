"""What classifiers, regressors and outlier detectors do alike, whatever their learner."""

from typing import Any, TypeVar

import numpy as np
from sklearn.base import ClassifierMixin, OutlierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score

from ._estimator import Estimator
from ._examples import Examples, Target
from ._gpu import to_host
from ._labels import (
    Labels,
    Numbers,
    as_target,
    classes_of,
    fit_in_a_file,
    known_values,
    weights_by_label,
)
from ._library import OptionType
from ._model import Model
from ._options import Option
from ._ranks import joint

_Self = TypeVar("_Self", bound=Estimator)
_Classifier = TypeVar("_Classifier", bound="Classifier")


def _score(metric: Any, y: Any, predicted: Any, weights: Any) -> float:
    y, weights = known_values(y, "y"), known_values(weights, "sample_weight")
    return float(metric(y, to_host(predicted), sample_weight=weights))


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """An estimator whose model predicts the index of a class."""

    classes_: Any
    """The labels, sorted; with several outputs, a list of such arrays."""

    @property
    def _all_classes(self) -> Any:
        """What the model's indices stand for."""
        return np.concatenate(self.classes_) if self._fitted().n_outputs > 1 else self.classes_

    @joint
    def fit(self: _Classifier, X: Any, y: Any, sample_weight: Any = None) -> _Classifier:
        """Trains on the rows of `X` and their labels `y`.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            In host memory, or a CuPy or PyTorch array on a GPU. It is never changed.
        y : array-like of shape (n_samples,)
            A forest also takes (n_samples, n_outputs).
        sample_weight : array-like of shape (n_samples,), default=None
            Not negative. A weight of 0 removes its row. A forest also takes one number for all.
        """
        labels = Labels(as_target(y, self._takes_several_outputs))
        self._train(Examples(X, labels, sample_weight))
        self.classes_ = labels.classes_in(self._model)
        return self

    def predict(self, X: Any) -> Any:
        """The label of each row. For `X` on a GPU, numeric labels are returned there."""
        classes = self._all_classes
        indices, producer = self._predict(X, on_host=classes.dtype.kind not in "biuf")
        return producer.take(classes, indices)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict(X)`. Any of the arrays may be on a GPU."""
        return _score(accuracy_score, y, self.predict(X), sample_weight)

    def _known(self, y: Any) -> Target:
        like = Labels(np.unique(self._all_classes).repeat(2))  # Twice, or they look like values.
        return Labels(as_target(y, self._takes_several_outputs), like)

    def _for_saving(self) -> Model:
        model = super()._for_saving()
        if not fit_in_a_file(np.unique(self._all_classes)):
            raise ValueError(
                f"a model file holds labels that are text or numbers below 2**53, which these "
                f"of dtype {self._all_classes.dtype} are not; pickle keeps them"
            )
        return model

    def _restore(self, model: Model) -> None:
        super()._restore(model)
        self.classes_ = classes_of(model)

    def _parse(self, option: Option, text: str) -> Any:
        if option.type is not OptionType.MAP or text in option.words:
            return super()._parse(option, text)
        return weights_by_label(self._model, text)


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """An estimator whose model predicts a number."""

    @joint
    def fit(self: _Self, X: Any, y: Any, sample_weight: Any = None) -> _Self:
        """Trains on the rows of `X` and their numbers `y`. Any of the arrays may be on a GPU.

        No `sample_weight` may be negative, and one of 0 removes its row.
        """
        self._train(Examples(X, Numbers(as_target(y, self._takes_several_outputs)), sample_weight))
        return self

    def predict(self, X: Any) -> Any:
        """The value of each row, on the GPU if `X` is."""
        return self._predict(X)[0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The R² of `predict(X)`. Any of the arrays may be on a GPU."""
        return _score(r2_score, y, self.predict(X), sample_weight)


class Detector(OutlierMixin, Estimator):  # type: ignore[misc]
    """An estimator whose model tells normal rows from outliers."""

    @joint
    def fit(self: _Self, X: Any, y: Any = None, sample_weight: Any = None) -> _Self:
        """Trains on the rows of `X`, and ignores `y`. Any of the arrays may be on a GPU.

        No `sample_weight` may be negative, and one of 0 removes its row.
        """
        self._train(Examples(X, None, sample_weight))
        return self

    def predict(self, X: Any) -> Any:
        """1 for each normal row and -1 for each outlier, on the GPU if `X` is."""
        signs, producer = self._predict(X)
        return producer.integers(signs)
