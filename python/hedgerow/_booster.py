"""The parameters and the fitted attributes that all boosted models have."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._constraints import parse_interactions, spell_interactions, spell_monotonic
from ._data import column_names
from ._examples import Examples, blaming_eval_set
from ._labels import Numbers, as_target
from ._loss import Loss
from ._options import Option
from ._ranks import joint
from ._trees import Trees

_Self = TypeVar("_Self", bound="Booster")

_IMPORTANCES = {
    "gain": "feature_importances",
    "cover": "cover_importances",
    "count": "count_importances",
}

PARAMETERS = """\
budget : float, default=1.0
    Above 0 and below 5. Trees take steps of 10**-budget, so more is slower and fits more finely.
max_iter : "auto" or int, default="auto"
    The most rounds that a fit adds. "auto" grows with `budget`.
early_stopping : bool, default=True
    Whether held-out rows end the fit. If not, it takes `max_iter` rounds on all rows.
n_iter_no_change : "auto" or int, default="auto"
    The fit ends after this many rounds in which the held-out loss falls by little or nothing.
monotonic_cst : array-like of shape (n_features,) or dict, default=None
    1 where the score may only rise with a column, -1 where it may only fall, and otherwise 0.
    A dict gives those of some columns by name.
interaction_cst : list of lists of int or str, default=None
    The sets of columns, by position or name, that may act together. A column in none acts alone.
warm_start : bool, default=False
    Whether `fit` keeps the trees that there are, and boosts on from them.
checkpoint : str or path, default=None
    A file that keeps the trees as they are grown. The same fit, started again, goes on from them.
random_state : int or RandomState, default=0
    An int gives the same trees on any device. None draws a seed from NumPy's global generator.
"""


def _unpack(eval_set: Any) -> tuple[Any, ...]:
    """(X, y, sample_weight, groups), from a tuple that may be shorter or be alone in a list."""
    if isinstance(eval_set, list) and len(eval_set) == 1:
        eval_set = eval_set[0]
    if not isinstance(eval_set, tuple) or not 2 <= len(eval_set) <= 4:
        raise ValueError(
            "eval_set must be one tuple: (X, y), (X, y, sample_weight) or "
            "(X, y, sample_weight, groups)"
        )
    return (*eval_set, None, None)[:4]


@dataclass(kw_only=True, eq=False, repr=False)
class Booster(Trees):
    """The mean of a few members, each boosted without one fold of the rows."""

    _learner = "boost"

    loss: str | Loss = "auto"
    budget: float = 1.0
    max_iter: int | str = "auto"
    early_stopping: bool = True
    n_iter_no_change: int | str = "auto"
    monotonic_cst: ArrayLike | Mapping[str, int] | None = None
    interaction_cst: Sequence[Collection[int | str]] | None = None
    random_state: int | np.random.RandomState | None = 0

    @joint
    def fit(
        self: _Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        eval_set: Any = None,
    ) -> _Self:
        """Boosts until the loss on held-out rows stops falling.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (n_samples, n_features)
            In host memory, or a CuPy or PyTorch array on a GPU. It is never changed.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            Labels, numbers or, for a ranker, one relevance a row.
        sample_weight : float or array-like of shape (n_samples,), default=None
            Not negative. A weight of 0 removes its row.
        groups : array-like of shape (n_samples,), default=None
            A hashable label for each row, such as its customer. Rows with the same one are held
            out together. A ranker's are its queries.
        eval_set : tuple, default=None
            (X, y), (X, y, sample_weight) or (X, y, sample_weight, groups), or a list of one such.
            These rows are then the held-out ones, and all of `X` is trained on.
        """
        target, held_out = self._target(y), None
        if eval_set is not None:
            X_held, y_held, *rest = _unpack(eval_set)
            with blaming_eval_set():
                held_out = Examples(X_held, self._target(y_held, like=target), *rest)
        self._train(Examples(X, target, sample_weight, groups, held_out))
        return self

    @property
    def n_iter_(self) -> int:
        """The rounds that were kept, those before a warm start included."""
        return int(self._fitted().array("report/n_iter"))

    @property
    def n_members_(self) -> int:
        """The boosted models that this one is the mean of."""
        return int(self._fitted().array("learner/n_members"))

    @property
    def learning_curve_(self) -> NDArray[np.float64]:
        """The held-out loss before the last fit's first round and after each one, kept or not."""
        return self._fitted().array("report/learning_curve")

    def importances(self, kind: str = "gain") -> NDArray[np.float64]:
        """Each column's share of the splits' "gain", of their "cover", or of their "count"."""
        if kind not in _IMPORTANCES:
            raise ValueError(f"kind must be 'gain', 'cover' or 'count', not {kind!r}")
        return self._fitted().derived(_IMPORTANCES[kind])

    def _target(self, y: Any, like: Any = None) -> Any:
        """`like` is the training rows' target, if `y` is that of other rows."""
        return Numbers(as_target(y, self._takes_several_outputs))

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options, names = super()._training_options(examples), column_names(examples.X)
        options["monotonic_cst"] = spell_monotonic(self.monotonic_cst, names)
        options["interaction_cst"] = spell_interactions(self.interaction_cst, names)
        if callable(self.loss):
            options.update(loss="custom", custom_loss=self.loss)
        return options

    def _parse(self, option: Option, text: str) -> Any:
        if option.name == "interaction_cst":
            return parse_interactions(text)
        return super()._parse(option, text)
