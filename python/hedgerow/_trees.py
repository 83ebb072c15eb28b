"""What forests and boosted trees do alike."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight

from ._context import current
from ._estimator import Estimator
from ._examples import Examples
from ._labels import known_values
from ._library import lib
from ._model import FilePath, Model
from ._tasks import Classifier


@dataclass(kw_only=True, eq=False, repr=False)
class Trees(Estimator):
    """Its fitted arrays are read-only."""

    _takes_several_outputs = True

    warm_start: bool = False
    checkpoint: FilePath | None = None
    random_state: int | np.random.RandomState | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def n_outputs_(self) -> int:
        """The columns of `y` in training."""
        return self._fitted().n_outputs

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the impurity, or the loss, that the trees' splits remove."""
        return self._fitted().derived("feature_importances")

    def apply(self, X: Any) -> Any:
        """The leaf that each row reaches in each tree, on the GPU if `X` is.

        There is a column for each tree. A forest numbers a tree's nodes breadth first.
        """
        leaves, producer = self._answer(lib.hr_model_apply, X, self._fitted().n_trees)
        return producer.reinterpret(leaves).reshape(len(leaves), -1)

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Each column's exact SHAP value for each row, and then the base value, on the host.

        The shape is (n_samples, n_features + 1) or, for more than two classes or several targets,
        (n_samples, n_outputs, n_features + 1). Along the last axis they add up to a forest's
        probability or prediction, or to a boosted model's score. Two classes give the second's.
        """
        model, features = self._for_predicting(), self._features_to_predict(X)
        n_outputs = lib.hr_model_n_shap_outputs(model.handle)
        values = np.empty((features.shape[0], n_outputs, model.n_cols + 1))
        self._apply(lib.hr_model_shap, model, features, values.ctypes.data)
        return values[:, 0] if n_outputs == 1 else values

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        if self.warm_start not in (False, True):
            raise ValueError(f"warm_start must be True or False, not {self.warm_start!r}")
        options["warm_start"] = earlier = vars(self).get("_model") if self.warm_start else None
        options["checkpoint"] = "" if self.checkpoint is None else os.fsdecode(self.checkpoint)
        if self.checkpoint is not None and self.random_state is None:
            raise ValueError("checkpoint needs a random_state, or no later fit would be the same")
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            # One seed serves a whole model, since the rows of its trees are found again from it.
            generator = check_random_state(self.random_state or current().seeds)
            options["random_state"] = earlier.option("seed") if earlier else generator
        return options

    def _train(self, examples: Examples) -> None:
        examples = self._weighted(examples)
        if examples.eval_set:
            examples = examples._replace(eval_set=self._weighted(examples.eval_set))
        super()._train(examples)

    def _weighted(self, examples: Examples) -> Examples:
        """With weights in the form that the library takes."""
        if examples.target and isinstance(examples.sample_weight, Real):
            weights = np.full(len(examples.target.y), examples.sample_weight)
            return examples._replace(sample_weight=weights)
        return examples

    @classmethod
    def _trains(cls, model: Model) -> bool:
        """The command may have left the option `task` at "auto"."""
        task = model.texts("transform/task")[0]
        return model.learner == cls._learner and all(
            value == (task if name == "task" else model.option(name))
            for name, value in cls._fixed_options.items()
        )

    def _restore(self, model: Model) -> None:
        super()._restore(model)
        self.random_state, self.warm_start = int(float(model.option("seed"))), False


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(Classifier, Trees):
    """It may have several outputs, each with classes of its own."""

    class_weight: Mapping[Any, float] | Sequence[Mapping[Any, float]] | str | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    @property
    def n_classes_(self) -> int | list[int]:
        """The number of classes or, with several outputs, a list of their numbers."""
        return len(self.classes_) if self.n_outputs_ == 1 else list(map(len, self.classes_))

    def predict_proba(self, X: Any) -> Any:
        """Each row's probability of each class: in a forest, its mean share of the row's leaves.

        Several outputs give a list of such arrays. They are on the GPU if `X` is.
        """
        return self._by_output(self._predict_proba(X)[0])

    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba(X)`."""
        probabilities, producer = self._predict_proba(X)
        return self._by_output(producer.log(probabilities))

    def _by_output(self, probabilities: Any) -> Any:
        if self.n_outputs_ == 1:
            return probabilities.reshape(len(probabilities), -1)
        starts = accumulate(map(len, self.classes_), initial=0)
        return [probabilities[:, first:end] for first, end in pairwise(starts)]

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        if isinstance(self.class_weight, list):
            options["class_weight"] = None
        return options

    def _weighted(self, examples: Examples) -> Examples:
        if examples.target and isinstance(self.class_weight, list):
            factors = compute_sample_weight(self.class_weight, examples.target.y)
            given = known_values(examples.sample_weight, "sample_weight")
            weights = 1.0 if given is None else given
            if np.shape(weights) in ((), factors.shape):  # Any other is refused later.
                return examples._replace(sample_weight=factors * np.asarray(weights))
        return super()._weighted(examples)
