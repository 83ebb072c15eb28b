"""The parameters and the fitted attributes that all forests have."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._examples import Examples
from ._model import Model
from ._options import Option
from ._trees import Trees

PARAMETERS = """\
n_estimators : int, default=100
    The number of trees.
max_depth : int, default=None
    The most splits between the root and a leaf. None is no limit.
min_samples_split : int or float, default=2
    The fewest rows in a node that splits: a count, or a share of all rows.
min_samples_leaf : int or float, default=1
    The fewest rows in a leaf: a count, or a share of all rows.
min_weight_fraction_leaf : float, default=0.0
    The least share of a tree's weight in a leaf.
max_leaf_nodes : int, default=None
    The most leaves in a tree, which keeps its best splits first.
min_impurity_decrease : float, default=0.0
    The least that a split must lower the whole tree's impurity by.
ccp_alpha : float, default=0.0
    Prunes the branches that lower a tree's impurity by no more than this for each split.
monotonic_cst : array-like of shape (n_features,), default=None
    1 where the prediction, or the second class's probability, may only rise with a column, -1
    where it may only fall, and otherwise 0.
max_samples : int or float, default=None
    With `bootstrap`, each tree's draws: a count, or a share of the rows' total weight. None is one
    for each row.
oob_score : bool or callable, default=False
    With `bootstrap`, whether to score each training row by the trees that did not draw it. A
    callable `metric(y_true, y_pred)` takes the place of accuracy or R².
warm_start : bool, default=False
    Whether `fit` keeps the trees that there are, and adds more up to `n_estimators`.
checkpoint : str or path, default=None
    A file that keeps the trees as they are grown. The same fit, started again, goes on from them.
random_state : int or RandomState, default=None
    An int gives the same trees on any device. None draws a seed from NumPy's global generator.
skip_constant : bool, default=False
    Whether columns that are constant in a node are left out of the count of `max_features`.
bfs_threshold : "auto" or int, default="auto"
    On a GPU, one block finishes the subtree of a node with up to this many rows. It changes
    speed, and never the trees.
"""


@dataclass(kw_only=True, eq=False, repr=False)
class Forest(Trees):
    """The mean of trees that are grown independently."""

    _learner = "forest"

    n_estimators: int = field(default=100, kw_only=False)
    max_depth: int | None = None
    min_samples_split: int | float = 2
    min_samples_leaf: int | float = 1
    min_weight_fraction_leaf: float = 0.0
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    monotonic_cst: ArrayLike | None = None
    bootstrap: bool = True
    max_samples: int | float | None = None
    oob_score: bool | Callable[[Any, Any], float] = False
    skip_constant: bool = False
    bfs_threshold: int | str = "auto"

    @property
    def n_estimators_(self) -> int:
        """The number of trees, which `time_limit` may have kept below `n_estimators`."""
        return self._fitted().n_trees

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        if options["max_features"] is None:
            options["max_features"] = "all"
        if callable(self.oob_score):
            options["oob_score"] = True
        return options

    def _train(self, examples: Examples) -> None:
        before = dict(vars(self))
        super()._train(examples)
        if not callable(self.oob_score):
            return
        try:
            scored = ~np.isnan(self._out_of_bag("oob_score_")[:, 0])
            self.oob_score_ = self.oob_score(*self._oob_answers(examples.target, scored))
        except BaseException:
            self.__dict__ = before
            raise

    def _oob_answers(self, target: Any, rows: NDArray[np.bool_]) -> tuple[Any, Any]:
        """The true answers of some training rows, and those of the trees that did not draw them."""
        raise NotImplementedError

    def _out_of_bag(self, attribute: str) -> NDArray[np.float64]:
        if not self._fitted().has("report/oob_prediction"):
            raise AttributeError(f"{attribute} is only available when fitted with oob_score=True")
        return self._model.array("report/oob_prediction")

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        for stale in ("oob_score_", "trees_per_worker_"):
            self.__dict__.pop(stale, None)
        if model.has("report/oob_score"):
            self.oob_score_ = float(model.array("report/oob_score"))
        if model.has("run/workers"):
            counts = model.array("run/trees_per_worker").tolist()
            self.trees_per_worker_ = list(zip(model.texts("run/workers"), counts, strict=True))

    def _parse(self, option: Option, text: str) -> Any:
        if text == "auto":
            return getattr(type(self), option.name)
        return None if text == "all" else super()._parse(option, text)
