"""The parameters and the fitted attributes that all linear models have."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ._examples import Examples
from ._margins import MarginModel
from ._model import Model
from ._options import Option

PARAMETERS = """\
tol : float, default=1e-4
    Training stops once the duality gap is this share of the objective. The solver "bb" stops once
    no projected gradient is larger.
max_iter : int, default=-1
    A limit on iterations. -1 is 1,000 of "newton", or 100,000 of another solver.
solver : {"auto", "newton", "bb", "accelerated"}, default="auto"
    "newton" solves everything. "auto" is that, except that on the CPU sparse rows with several
    classes and a hinge loss start with dual coordinate descent. "bb" is Barzilai and Borwein's
    method on the dual, for the penalty "l2" with a hinge or an epsilon-insensitive loss.
    "accelerated" is Nesterov's, for a smooth loss.
scale : {"auto", "none", "standard", "minmax"}, default="auto"
    How columns of numbers are scaled; a regression's target is then standardised too. "auto"
    scales a table, which is a frame with a text, category or date column, and nothing else.
precision : {"auto", "float", "double"}, default="auto"
    What products are computed in. "auto" is the type of `X`, or double where float is not enough.
layout : {"auto", "dense", "csr", "ellpack-r", "ertilp", "sertilp"}, default="auto"
    How rows are held. It changes speed and memory, and the result only within `tol`.
"""

SUPERVISED_PARAMETERS = """\
C : float, default=1.0
    The factor of the loss against the penalty. Larger values fit the training data more closely.
intercept_scaling : float, default=1
    A penalised intercept is the weight of a column of this value. Larger values penalise it less.
dual : "auto" or bool
    Has no effect: the primal and the dual have the same solution.
random_state : int or RandomState, default=None
    Seeds the folds that choose among a classifier's `alphas`; None is the seed 0. Nothing else is
    random.
"""


def underscored(word: object) -> str:
    """scikit-learn's spelling of one of the library's words."""
    return str(word).replace("-", "_")


def _loss_of(model: Model) -> str:
    return underscored(model.texts("learner/loss")[0])


@dataclass(kw_only=True, eq=False, repr=False)
class LinearModel(MarginModel):
    """Its fitted attributes are read-only views of the model's arrays."""

    _learner = "linear"
    _losses: ClassVar[tuple[str, ...]]
    """Those that the class trains. If there are several, it has the parameter `loss`."""

    tol: float = 1e-4
    max_iter: int = -1
    solver: str = "auto"
    scale: str = "auto"
    precision: str = "auto"
    layout: str = "auto"

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        if underscored(loss := options.setdefault("loss", self._losses[0])) not in self._losses:
            raise ValueError(f"loss must be one of {', '.join(self._losses)}, not {loss!r}")
        return options

    @classmethod
    def _trains(cls, model: Model) -> bool:
        return super()._trains(model) and _loss_of(model) in cls._losses

    def _parse(self, option: Option, text: str) -> Any:
        if option.name == "loss":
            return _loss_of(self._model)  # The option may be "auto".
        if option.name == "multi_class":
            return underscored(text)
        return super()._parse(option, text)

    @property
    def coef_(self) -> NDArray[np.float64]:
        """The weight of each feature: one row, or one for each class or pair of classes."""
        return self._fitted().derived("coef")

    @property
    def objective_(self) -> NDArray[np.float64]:
        """The penalty plus C times the weighted losses, for each problem that was solved apart."""
        return self._fitted().array("report/objective")

    @property
    def gap_(self) -> NDArray[np.float64]:
        """The duality gap of each of those problems, as a share of its objective."""
        return self._fitted().array("report/gap")

    @property
    def n_iter_(self) -> Any:
        """The most iterations that any of those problems took."""
        return int(self._fitted().array("report/n_iter"))

    @property
    def n_passes_(self) -> int:
        """How often training read the data."""
        return int(self._fitted().array("report/n_passes"))

    @property
    def precision_(self) -> str:
        """What products were computed in by the end of training: "float" or "double"."""
        return self._fitted().texts("report/precision")[0]


@dataclass(kw_only=True, eq=False, repr=False)
class SupervisedLinearModel(LinearModel):
    """One that weighs a loss on targets against a penalty."""

    C: float = 1.0
    penalty: str | None = "l2"
    l1_ratio: float | None = 0.5
    fit_intercept: bool = True
    intercept_scaling: float = 1
    penalize_intercept: bool | str = "auto"
    standardize: bool = False
    dual: bool | str = "auto"
    random_state: int | np.random.RandomState | None = None


class LinearMachine(SupervisedLinearModel):
    """One that mirrors a class of `sklearn.svm`."""

    @property
    def intercept_(self) -> Any:
        """The constant that goes with each row of `coef_`, or 0.0 if the model has none."""
        constants = map(self._fitted().option, ("fit_intercept", "standardize"))
        return super().intercept_ if "true" in constants else 0.0
