"""Linear models, in place of scikit-learn's linear SVMs and logistic regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._estimator import documented
from ._examples import Examples
from ._linear import (
    PARAMETERS,
    SUPERVISED_PARAMETERS,
    LinearMachine,
    LinearModel,
    SupervisedLinearModel,
    underscored,
)
from ._margins import MarginDetector, Probabilistic
from ._model import Model
from ._tasks import Classifier, Regressor

__all__ = ["HuberSVC", "LinearOneClassSVM", "LinearSVC", "LinearSVR", "LogisticRegression"]

_SCIKIT_LEARNS_SOLVERS = ("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga")

_MACHINE_PARAMETERS = """\
penalty : {"l2", "l1", "elasticnet", None}, default="l2"
    What keeps the weights small. "l1" and "elasticnet" make many of them 0. A hinge or an
    epsilon-insensitive loss that is not squared takes only "l2".
l1_ratio : float, default=0.5
    The share of "l1" in "elasticnet".
penalize_intercept : "auto" or bool, default="auto"
    Whether the penalty covers the intercept. "auto" is True, as in LIBLINEAR.
"""

_PLAIN_PARAMETERS = """\
fit_intercept : bool, default=True
    Whether to add a constant to each score.
standardize : bool, default=False
    Whether to train on columns of mean 0 and variance 1. `coef_` is for the columns as given.
"""

_CLASSIFIER_PARAMETERS = """\
class_weight : dict or "balanced", default=None
    A factor on `C` for each label. Against the rest, only the class itself has its factor.
alphas : "auto", array-like or None
    In place of `C`: penalties on the mean loss, of which each class or pair takes the best by
    cross-validation. "auto" is 50 from 2**-15 to 2**-10, and only HuberSVC's default.
n_folds : int, default=3
    The folds that choose among `alphas`.
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    With `multi_class="ovo"`, whether `decision_function` has a column for each class or pair.
class_order : {"sorted", "first-seen", "libsvm"}, default="sorted"
    Which class is the earliest, for ties and in an exported model. `classes_` always ascends.
break_ties : bool, default=False
    Whether tied votes of pairs go to the largest decision value, instead of the earliest class.
"""


@dataclass(kw_only=True, eq=False, repr=False)
class _LinearClassifier(Classifier, SupervisedLinearModel):
    multi_class: str = "ovr"
    class_weight: Mapping[Any, float] | str | None = None
    alphas: Sequence[float] | NDArray[Any] | str | None = None
    n_folds: int = 3
    decision_function_shape: str = "ovr"
    class_order: str = "sorted"
    break_ties: bool = False

    def decision_function(self, X: Any) -> Any:
        """The decision values of each row, on the GPU if `X` is.

        Two classes give shape (n_samples,), positive for `classes_[1]`. More give a column for
        each class, or else for each pair, positive for its earlier class.
        """
        return self._decide(X)

    @property
    def alpha_(self) -> NDArray[np.float64]:
        """The penalty of each row of `coef_`: the geometric mean of the best of `alphas_`."""
        return self._searched("alpha")

    @property
    def alphas_(self) -> NDArray[np.float64]:
        """The numbers that `alphas` came to."""
        return self._searched("alphas")

    @property
    def cv_errors_(self) -> NDArray[np.float64]:
        """The mean held-out error, alphas by rows of `coef_`; NaN for what was not tried."""
        return self._searched("cv_errors")

    def _searched(self, name: str) -> NDArray[np.float64]:
        if not self._fitted().has(f"report/{name}"):
            raise AttributeError(f"{name}_ is only available when fitted with alphas")
        return self._fitted().array(f"report/{name}")


@documented(
    _MACHINE_PARAMETERS,
    _PLAIN_PARAMETERS,
    _CLASSIFIER_PARAMETERS,
    SUPERVISED_PARAMETERS,
    PARAMETERS,
)
@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVC(_LinearClassifier, LinearMachine):
    """Linear support vector classification, on a GPU or on all cores.

    Parameters
    ----------
    loss : {"squared_hinge", "hinge", "huber_hinge"}, default="squared_hinge"
        What a margin below 1 costs. "huber_hinge" is the hinge with its corner rounded.
    huber_width : float, default=0.5
        "huber_hinge" is a parabola for margins that are this near to 1.
    multi_class : {"ovr", "ovo", "crammer_singer"}, default="ovr"
        Each class against the rest, each pair apart, or all at once with the loss "hinge".
    """

    _losses = ("squared_hinge", "hinge", "huber_hinge")

    penalty: str | None = field(default="l2", kw_only=False)
    loss: str = field(default="squared_hinge", kw_only=False)
    huber_width: float = 0.5

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        chosen = underscored(self.multi_class), underscored(self.loss)
        if chosen == ("crammer_singer", "squared_hinge"):
            options["loss"] = "hinge"  # scikit-learn's callers leave `loss` at its default.
        return options


@documented(_MACHINE_PARAMETERS, _CLASSIFIER_PARAMETERS, SUPERVISED_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class HuberSVC(_LinearClassifier):
    """A linear SVM with the Huberized hinge, in which each pair of classes finds its own penalty.

    A pair lowers its mean loss plus `alpha * |w|**2`.

    Parameters
    ----------
    huber_width : float, default=0.5
        The loss is a parabola for margins that are this near to 1, and elsewhere the hinge.
    multi_class : {"ovo", "ovr"}, default="ovo"
        Each pair of classes apart, or each class against the rest.
    standardize : bool, default=True
        Whether each pair trains on columns of mean 0 and variance 1 over its own rows. `coef_`
        and `intercept_` are for the columns as given.
    fit_intercept : bool, default=False
        Whether to add a constant to each score. Without one, a boundary goes through the mean of
        its pair's rows, so set it for classes of unequal sizes.
    """

    _losses = ("huber_hinge",)

    huber_width: float = 0.5
    multi_class: str = "ovo"
    standardize: bool = True
    fit_intercept: bool = False
    alphas: Sequence[float] | NDArray[Any] | str | None = "auto"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # No class weight can move a boundary off the mean of the rows.
        tags.classifier_tags.poor_score = not self.fit_intercept
        return tags

    @classmethod
    def _trains(cls, model: Model) -> bool:
        return super()._trains(model) and model.has("report/alphas")


@documented(_PLAIN_PARAMETERS, _CLASSIFIER_PARAMETERS, SUPERVISED_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class LogisticRegression(_LinearClassifier, Probabilistic):
    """Logistic regression, on a GPU or on all cores.

    `solver` also takes scikit-learn's names. They mean "auto", and "liblinear" brings LIBLINEAR's
    objective: each class against the rest, with a penalised intercept.

    Parameters
    ----------
    penalty : {"auto", "l2", "l1", "elasticnet", None}, default="auto"
        What keeps the weights small. "auto" goes by `l1_ratio`. `C=np.inf` means None.
    l1_ratio : float, default=0.0
        The share of "l1" in the penalty, of which the rest is "l2".
    multi_class : {"auto", "multinomial", "ovr", "ovo"}, default="auto"
        "auto" is "multinomial", except with "liblinear". "ovo" gives no probabilities.
    penalize_intercept : "auto" or bool, default="auto"
        Whether the penalty covers the intercept. "auto" is False, except with "liblinear".
    warm_start : bool, default=False
        Has no effect: every fit starts from 0.
    """

    _losses = ("logistic",)

    penalty: str | None = field(default="auto", kw_only=False)
    l1_ratio: float | None = 0.0
    multi_class: str = "auto"
    dual: bool | str = False
    warm_start: bool = False

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        del options["warm_start"]
        if self.l1_ratio is None and self.penalty != "elasticnet":
            options["l1_ratio"] = 0
        if self.penalty in ("auto", "deprecated"):  # The second is scikit-learn's default.
            options["penalty"] = {0: "l2", 1: "l1"}.get(options["l1_ratio"], "elasticnet")
        if inf == self.C:
            options |= {"penalty": None, "C": 1}
        if self.solver in _SCIKIT_LEARNS_SOLVERS:
            options["solver"] = "auto"
        if self.multi_class == "auto":
            options["multi_class"] = "ovr" if self.solver == "liblinear" else "multinomial"
        if self.penalize_intercept == "auto":
            options["penalize_intercept"] = self.solver == "liblinear"
        return options

    def _restore(self, model: Model) -> None:
        super()._restore(model)
        if self.penalize_intercept == "auto":  # The command's "auto" is LIBLINEAR's.
            self.penalize_intercept = self.multi_class != "multinomial"

    def _offers_probabilities(self) -> bool:
        return self.multi_class != "ovo"

    @property
    def n_iter_(self) -> NDArray[np.int64]:
        """The most iterations that any problem took, in an array of one."""
        return np.array([super().n_iter_])


@documented(_MACHINE_PARAMETERS, _PLAIN_PARAMETERS, SUPERVISED_PARAMETERS, PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class LinearSVR(Regressor, LinearMachine):
    """Linear support vector regression, on a GPU or on all cores.

    Parameters
    ----------
    epsilon : float, default=0.0
        Errors up to this size cost nothing.
    loss : {"epsilon_insensitive", "squared_epsilon_insensitive"}, default="epsilon_insensitive"
        Whether a larger error costs its excess over `epsilon`, or the square of that.
    """

    _losses = ("epsilon_insensitive", "squared_epsilon_insensitive")

    epsilon: float = 0.0
    loss: str = "epsilon_insensitive"

    @property
    def coef_(self) -> NDArray[np.float64]:
        """The weight of each feature."""
        return super().coef_.ravel()


@documented(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class LinearOneClassSVM(MarginDetector, LinearModel):
    """The model of `OneClassSVM(kernel="linear")`, for many rows, on a GPU or on all cores.

    It parts the rows from the origin by a plane, so they should not be centred.

    Parameters
    ----------
    nu : float, default=0.5
        At most this share of rows are outliers.
    """

    _losses = ("one_class",)

    nu: float = 0.5
