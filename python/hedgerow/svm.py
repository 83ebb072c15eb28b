"""Kernel support vector machines, in place of those of `sklearn.svm`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._estimator import documented
from ._kernel_machine import PARAMETERS, KernelMachine
from ._margins import MarginDetector, Probabilistic
from ._tasks import Classifier, Regressor
from .linear import LinearSVC, LinearSVR

__all__ = ["SVC", "SVR", "LinearSVC", "LinearSVR", "NuSVC", "NuSVR", "OneClassSVM"]

_CLASSIFIER_PARAMETERS = """\
probability : bool, default=False
    Whether to offer `predict_proba`. That takes five more fits, on folds.
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    Whether `decision_function` has a column for each class or for each pair.
class_order : {"sorted", "first-seen", "libsvm"}, default="sorted"
    Which class is the earliest, for ties and in an exported model. `classes_` always ascends.
break_ties : bool, default=False
    Whether tied votes go to the largest decision value, instead of the earliest class.
"""

_REGRESSOR_PARAMETERS = """\
C : float, default=1.0
    The penalty on an error. Larger values fit the training data more closely.
probability : bool, default=False
    Whether to estimate `noise_scale_`. That takes five more fits, on folds.
"""


class _Separator(KernelMachine, Probabilistic):
    """A machine whose decision values mean sides, and may be turned into probabilities."""

    def _offers_probabilities(self) -> bool:
        if self.probability in (False, "deprecated"):
            raise AttributeError("predict_proba is not available when probability=False")
        return True


@dataclass(kw_only=True, eq=False, repr=False)
class _KernelClassifier(Classifier, _Separator):
    class_weight: Mapping[Any, float] | str | None = None
    decision_function_shape: str = "ovr"
    class_order: str = "sorted"
    break_ties: bool = False

    def decision_function(self, X: Any) -> Any:
        """The decision values of each row, on the GPU if `X` is.

        Two classes give shape (n_samples,), positive for `classes_[1]`. More give a column for
        each class or, with `decision_function_shape="ovo"`, for each pair.
        """
        return self._decide(X)

    @property
    def class_weight_(self) -> NDArray[np.float64]:
        """The weight of each class."""
        return self._fitted().array("report/class_weight")

    @property
    def probA_(self) -> NDArray[np.float64]:
        """The slope of each pair's sigmoid; empty without `probability`."""
        return self._sigmoids("calibration/a")

    @property
    def probB_(self) -> NDArray[np.float64]:
        """The offset of each pair's sigmoid; empty without `probability`."""
        return self._sigmoids("calibration/b")

    def _sigmoids(self, name: str) -> NDArray[np.float64]:
        return self._fitted().array(name) if self._fitted().has(name) else np.empty(0)


@dataclass(kw_only=True, eq=False, repr=False)
class _KernelRegressor(Regressor, KernelMachine):
    C: float = 1.0

    @property
    def noise_scale_(self) -> float:
        """With `probability`, the scale of the Laplace distribution of held-out errors."""
        if not self._fitted().has("calibration/noise_scale"):
            raise AttributeError("noise_scale_ is only available when fitted with probability=True")
        return float(self._fitted().array("calibration/noise_scale"))


@documented(_CLASSIFIER_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class SVC(_KernelClassifier):
    """C-support vector classification, one against one, on a GPU or on all cores.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on a margin error. Larger values fit the training data more closely.
    class_weight : dict or "balanced", default=None
        A factor on `C` for each label. "balanced" is n_samples / (n_classes * count).
    """

    _fixed_options: ClassVar = {"type": "c-svc"}

    C: float = 1.0


@documented(_CLASSIFIER_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class NuSVC(_KernelClassifier):
    """Nu-support vector classification, one against one, on a GPU or on all cores.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of rows are margin errors, and at least this share support vectors.
    class_weight : dict or "balanced", default=None
        Has no effect on the model, as in scikit-learn.
    """

    _fixed_options: ClassVar = {"type": "nu-svc"}

    nu: float = 0.5


@documented(_REGRESSOR_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class SVR(_KernelRegressor):
    """Epsilon-support vector regression, on a GPU or on all cores.

    Parameters
    ----------
    epsilon : float, default=0.1
        Errors up to this size cost nothing.
    """

    _fixed_options: ClassVar = {"type": "epsilon-svr"}

    epsilon: float = 0.1


@documented(_REGRESSOR_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class NuSVR(_KernelRegressor):
    """Nu-support vector regression, which finds its own epsilon, on a GPU or on all cores.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of rows lie outside the tube, and at least this share support vectors.
    """

    _fixed_options: ClassVar = {"type": "nu-svr"}

    nu: float = 0.5


@documented(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class OneClassSVM(MarginDetector, _Separator):
    """Outlier detection without labels, on a GPU or on all cores.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of rows are outliers, and at least this share support vectors.
    probability : bool, default=False
        Whether to offer `predict_proba`, which ranks a row among the training rows, in tenths.
    """

    _fixed_options: ClassVar = {"type": "one-class"}

    nu: float = 0.5
