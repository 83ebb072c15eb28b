"""Random forests and extra trees, in place of those of `sklearn.ensemble`."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._estimator import documented
from ._forest import PARAMETERS, Forest
from ._labels import Labels
from ._tasks import Regressor
from ._trees import TreeClassifier

__all__ = [
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
]

_CLASSIFIER_PARAMETERS = """\
criterion : {"gini", "entropy", "log_loss"}, default="gini"
    The impurity that splits lower. The last two are the same.
max_features : {"sqrt", "log2", None}, int or float, default="sqrt"
    The columns that a node draws: a function of their number, all, a count or a share.
class_weight : {"balanced", "balanced_subsample"}, dict or list of dicts, default=None
    A factor on the weight of each label's rows, with a dict for each output. "balanced" makes all
    classes weigh alike, and "balanced_subsample" does so within each tree's draw.
"""

_REGRESSOR_PARAMETERS = """\
criterion : {"squared_error", "absolute_error", "poisson"}, default="squared_error"
    The impurity that splits lower. With "absolute_error" a leaf holds a median, and not a mean.
max_features : {"sqrt", "log2", None}, int or float, default=1.0
    The columns that a node draws: a function of their number, all, a count or a share.
"""


@dataclass(kw_only=True, eq=False, repr=False)
class _ForestClassifier(TreeClassifier, Forest):
    criterion: str = "gini"
    max_features: str | int | float | None = "sqrt"

    @property
    def oob_decision_function_(self) -> Any:
        """Each training row's probabilities by the trees that did not draw it; NaN if all did.

        Several outputs make a last axis or, if their numbers of classes differ, a list.
        """
        outputs = self._by_output(self._out_of_bag("oob_decision_function_"))
        if self.n_outputs_ == 1 or len({output.shape for output in outputs}) > 1:
            return outputs
        return np.stack(outputs, axis=-1)

    def _oob_answers(self, target: Labels, rows: NDArray[np.bool_]) -> tuple[Any, Any]:
        """As scikit-learn does, this gives the indices of classes, and not labels."""
        shares, truth, predicted = self._out_of_bag("oob_score_")[rows], [], []
        for labels in target.y.reshape(len(rows), -1).T:
            classes, indices = np.unique(labels, return_inverse=True)
            truth.append(indices[rows])
            predicted.append(shares[:, : len(classes)].argmax(axis=1))
            shares = shares[:, len(classes) :]
        shape = (-1, *target.y.shape[1:])
        return np.column_stack(truth).reshape(shape), np.column_stack(predicted).reshape(shape)


@dataclass(kw_only=True, eq=False, repr=False)
class _ForestRegressor(Regressor, Forest):
    criterion: str = "squared_error"
    max_features: str | int | float | None = 1.0

    @property
    def oob_prediction_(self) -> NDArray[np.float64]:
        """Each training row's value by the trees that did not draw it; NaN if all did."""
        values = self._out_of_bag("oob_prediction_")
        return values[:, 0] if self.n_outputs_ == 1 else values

    def _oob_answers(self, target: Any, rows: NDArray[np.bool_]) -> tuple[Any, Any]:
        return target.y[rows], self.oob_prediction_[rows]


@documented(_CLASSIFIER_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class RandomForestClassifier(_ForestClassifier):
    """A forest of classification trees, grown by all cores and GPUs together.

    Parameters
    ----------
    bootstrap : bool, default=True
        Whether each tree is grown on rows drawn with replacement.
    """

    _fixed_options: ClassVar = {"task": "classify", "splitter": "best"}


@documented(_REGRESSOR_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class RandomForestRegressor(_ForestRegressor):
    """A forest of regression trees, grown by all cores and GPUs together.

    Parameters
    ----------
    bootstrap : bool, default=True
        Whether each tree is grown on rows drawn with replacement.
    """

    _fixed_options: ClassVar = {"task": "regress", "splitter": "best"}


@documented(_CLASSIFIER_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class ExtraTreesClassifier(_ForestClassifier):
    """A forest of classification trees that try one random threshold in each drawn column.

    Parameters
    ----------
    bootstrap : bool, default=False
        Whether each tree is grown on rows drawn with replacement.
    """

    _fixed_options: ClassVar = {"task": "classify", "splitter": "random"}

    bootstrap: bool = False


@documented(_REGRESSOR_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class ExtraTreesRegressor(_ForestRegressor):
    """A forest of regression trees that try one random threshold in each drawn column.

    Parameters
    ----------
    bootstrap : bool, default=False
        Whether each tree is grown on rows drawn with replacement.
    """

    _fixed_options: ClassVar = {"task": "regress", "splitter": "random"}

    bootstrap: bool = False
