"""Gradient boosting with one knob, `budget`, that stops by itself."""

from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np
from sklearn.utils.metaestimators import available_if

from ._booster import PARAMETERS, Booster
from ._context import warn
from ._estimator import documented
from ._examples import Examples
from ._labels import Labels, as_target
from ._library import lib
from ._tasks import Regressor
from ._trees import TreeClassifier

__all__ = ["BoostClassifier", "BoostRanker", "BoostRegressor"]


@documented(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class BoostClassifier(Booster, TreeClassifier):
    """Boosted trees that predict classes, with calibrated probabilities.

    Parameters
    ----------
    loss : {"auto", "log_loss"} or callable, default="auto"
        "auto" is "log_loss". For two classes, `loss(y, score)` may give each row's unweighted
        (loss, gradient, hessian), where `y` is 0 or 1 and `score` the log-odds of 1.
    class_weight : "balanced", dict or list of dicts, default=None
        A factor on the weight of each label's rows, with a dict for each output. "balanced" makes
        all classes weigh alike.
    calibrate : bool, default=True
        Whether probabilities use the temperature that fits the held-out rows. It may be changed
        after `fit`.
    """

    _fixed_options: ClassVar = {"task": "classify"}

    calibrate: bool = True

    def _has_one_output(self) -> bool:
        """scikit-learn expects one array of `classes_` wherever there is a `decision_function`."""
        if self.__sklearn_is_fitted__() and self.n_outputs_ > 1:
            raise AttributeError("decision_function is not available with several outputs")
        return True

    @available_if(_has_one_output)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        """The raw scores: of two classes the second's log-odds, and of more a score for each.

        They are on the GPU if `X` is. With several outputs there is only `predict_proba`.
        """
        return self._decide(X)

    def _target(self, y: Any, like: Any = None) -> Labels:
        return Labels(as_target(y, self._takes_several_outputs), like)

    def _train(self, examples: Examples) -> None:
        super()._train(examples)
        self.classes_ = cast(Labels, examples.target).classes_in(self._model)


@documented(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class BoostRegressor(Booster, Regressor):
    """Boosted trees that predict numbers, with prediction intervals.

    Parameters
    ----------
    loss : str or callable, default="auto"
        "squared_error", which "auto" is, "absolute_error", "quantile", "huber", "adaptive_huber",
        "poisson", "gamma" or "tweedie". Or `loss(y, score)` gives each row's unweighted
        (loss, gradient, hessian).
    quantile : float, default=0.5
        The quantile that "quantile" predicts, or that of the absolute errors at which
        "adaptive_huber" turns linear.
    delta : float, default=1.0
        The absolute error at which "huber" turns linear.
    power : float, default=1.5
        Between 1 and 2: the power of the mean that the variance grows with, for "tweedie".
    """

    _fixed_options: ClassVar = {"task": "regress"}

    quantile: float = 0.5
    delta: float = 1.0
    power: float = 1.5

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Any:
        """Bounds that held this share of the held-out rows' targets, on the GPU if `X` is.

        The shape is (n_samples, 2), or (n_samples, n_outputs, 2), with the low bound first.
        """

        def predict(context: Any, model: Any, data: Any, out: int) -> Any:
            return lib.hr_model_predict_interval(context, model, data, float(coverage), out)

        bounds = self._answer(predict, X, 2 * self.n_outputs_)[0]
        return bounds if self.n_outputs_ == 1 else bounds.reshape(len(bounds), -1, 2)


@documented(PARAMETERS)
@dataclass(kw_only=True, eq=False, repr=False)
class BoostRanker(Booster):
    """Boosted trees that order the rows of each query, which `groups` names, by relevance.

    Parameters
    ----------
    loss : {"auto", "listnet"}, default="auto"
        "auto" is "listnet".
    """

    _fixed_options: ClassVar = {"task": "rank"}
    _takes_several_outputs = False

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def predict(self, X: Any) -> Any:
        """A score for each row, on the GPU if `X` is. Within a query, the highest goes first."""
        return self._predict(X)[0]

    def score(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> float:
        """The NDCG of `predict(X)`, as a mean over the queries that `groups` names."""
        model, features = self._for_predicting(), self._features_to_predict(X)
        examples = self._with_queries(Examples(X, self._target(y), sample_weight, groups))
        context = self._configured()
        with self._weighted(examples).lend(context, features) as data:
            return model.score(context, data, "ndcg")

    def _train(self, examples: Examples) -> None:
        super()._train(self._with_queries(examples))

    @staticmethod
    def _with_queries(examples: Examples) -> Examples:
        if examples.groups is not None or not examples.target:
            return examples
        warn("`groups` is not given, so all rows are ranked as one query", UserWarning)
        return examples._replace(groups=np.zeros(len(examples.target.y), np.int64))
