"""Grid search as one batch, in place of that of `sklearn.model_selection`."""

import time
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy.stats import rankdata
from sklearn import model_selection
from sklearn.base import clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GroupKFold, ParameterGrid, check_cv
from sklearn.utils import indexable

from ._batching import Metric, NeedsLoop, check_candidates, is_ranker, metrics_for, target_for
from ._context import warn
from ._examples import Examples
from ._labels import known_values
from ._ranks import joint
from ._search import Batch, Outcome, Split, splits_of

__all__ = ["GridSearchCV"]


class GridSearchCV(model_selection.GridSearchCV):  # type: ignore[misc]
    """scikit-learn's `GridSearchCV`, with all candidates and splits as one batch.

    A hedgerow estimator with scorers that the library knows is searched in one call, on its own
    `device` and `n_jobs`. Anything else, such as a Pipeline, a callable scorer or
    `return_train_score`, goes by scikit-learn's loop of separate fits. Parameters and attributes
    are those of scikit-learn's class, and these:

    Parameters
    ----------
    param_grid : dict, list of dicts or None, default=None
        None is the learner's default search, less the parameters that the estimator was given.
    time_limit : float, default=None
        Seconds after which the search ends with the best so far. The refit comes on top.
    narrow : bool or "auto", default=False
        Whether to drop the worse candidates on samples of the rows first. "auto" does so on large
        data.

    Attributes
    ----------
    batched_ : bool
        Whether the search was one batch.
    loop_reason_ : str or None
        Why it was not.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **model_selection.GridSearchCV._parameter_constraints,
        "param_grid": [dict, list, None],
        "time_limit": [Real, None],
        "narrow": ["boolean", str],
    }

    def __init__(
        self,
        estimator: Any,
        param_grid: Any = None,
        *,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        time_limit: float | None = None,
        narrow: bool | str = False,
    ) -> None:
        super().__init__(
            estimator,
            param_grid,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.time_limit = time_limit
        self.narrow = narrow

    @joint
    def fit(self, X: Any, y: Any = None, **params: Any) -> "GridSearchCV":
        """Scores every candidate on every split, and refits the best.

        `groups` goes to the splitter, and `sample_weight` to the fits and the scorers. A ranker's
        `groups` are also its queries.
        """
        self._validate_params()
        reason = None
        try:
            self._fit_as_batch(X, y, params)
        except NeedsLoop as needed:
            reason = str(needed)
        if reason:
            self._fit_by_loop(X, y, params, reason)
        self.batched_, self.loop_reason_ = reason is None, reason
        return self

    def _fit_by_loop(self, X: Any, y: Any, params: dict[str, Any], reason: str) -> None:
        for what, is_asked in (
            ("param_grid=None", self.param_grid is None),
            ("time_limit", self.time_limit is not None),
            ("narrow", self.narrow),
        ):
            if is_asked:
                raise ValueError(f"{what} needs the search to be one batch, but {reason}")
        super().fit(X, y, **params)

    def _fit_as_batch(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        scorers, refit_metric = self._get_scorers()
        if self.return_train_score:
            raise NeedsLoop("return_train_score is set")
        if getattr(self, "_skl_callbacks", None):
            raise NeedsLoop("the search has callbacks")
        target = target_for(self.estimator, y, params)
        grid = list(ParameterGrid({} if self.param_grid is None else self.param_grid))
        if not grid:
            raise ValueError("param_grid has no candidates")
        candidates = [self._candidate(parameters) for parameters in grid]
        check_candidates(candidates)
        metrics = metrics_for(self.scoring, candidates, target)
        deciding = refit_metric if refit_metric in metrics else next(iter(metrics))
        names = list(dict.fromkeys(m.name for m in (metrics[deciding], *metrics.values())))

        X, groups = indexable(X, known_values(params.get("groups"), "groups"))
        splits = self._splits(X, target.y, groups)
        queries = {"groups": groups} if is_ranker(self.estimator) else {}
        arguments = {"sample_weight": params.get("sample_weight"), **queries}
        examples = Examples(X, target, **arguments)
        batch = Batch(examples, splits, names, self.narrow, self.time_limit, self.verbose > 0)
        if self.param_grid is None:
            outcome = batch.try_defaults(candidates[0])
        else:
            outcome = batch.try_grid(candidates, grid)

        self._report_failures(outcome)
        self.n_splits_ = len(splits)
        self.multimetric_ = not (self.scoring is None or isinstance(self.scoring, str))
        self.scorer_ = scorers._scorers if self.multimetric_ else scorers
        self.cv_results_ = self._tabulate(outcome, metrics, names)
        if self.narrow or self.time_limit is not None:
            self._rank_unequal_trials(outcome, list(metrics), deciding)
        self._choose(refit_metric)
        if self.refit:
            self._refit(X, y, arguments)

    def _candidate(self, parameters: dict[str, Any]) -> Any:
        return clone(self.estimator).set_params(**clone(parameters, safe=False))

    def _splits(self, X: Any, y: Any, groups: Any) -> list[Split]:
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        if is_ranker(self.estimator):
            if groups is None:
                raise ValueError("the search of a ranker needs `groups`, which name its queries")
            if self.cv is None or isinstance(self.cv, Integral):
                splitter = GroupKFold(splitter.n_splits)
        return splits_of(splitter, X, y, groups)

    def _report_failures(self, outcome: Outcome) -> None:
        failures = [
            f"{outcome.parameters[index]}: {outcome.messages[index]}"
            for index, state in enumerate(outcome.states)
            if state == "failed"
        ]
        if failures and self.error_score == "raise":
            raise ValueError(failures[0])
        if failures:
            summary = f"{len(failures)} of {len(outcome.states)} candidates failed"
            warn(
                "\n".join([f"{summary}, and score {self.error_score}", *failures]), FitFailedWarning
            )

    def _tabulate(self, outcome: Outcome, metrics: dict[str, Metric], names: list[str]) -> Any:
        """Lays the batch out as scikit-learn's separate fits, for its own code to summarise."""
        failed = np.array(outcome.states)[:, np.newaxis] == "failed"
        columns = {}
        for key, metric in metrics.items():
            scores = metric.to_score(outcome.scores[..., names.index(metric.name)])
            if failed.any():
                scores[failed & np.isnan(scores)] = self.error_score
            columns[key] = scores.ravel()
        fits = [
            {
                "fit_time": seconds,
                "score_time": 0.0,
                "test_scores": {key: scores[index] for key, scores in columns.items()},
            }
            for index, seconds in enumerate(np.nan_to_num(outcome.seconds).ravel())
        ]
        return self._format_results(outcome.parameters, self.n_splits_, fits)

    def _rank_unequal_trials(self, outcome: Outcome, keys: list[str], deciding: str) -> None:
        """A score from a sample, however high, ranks after those from more rows."""
        results = self.cv_results_
        results["state"], results["n_rows"] = np.array(outcome.states), outcome.n_rows.copy()
        if {"dropped", "out_of_time"}.isdisjoint(outcome.states):
            return
        for key in keys:
            by_score = results[f"rank_test_{key}"] - len(outcome.ranks) * outcome.n_rows
            order = outcome.ranks if key == deciding else by_score
            results[f"rank_test_{key}"] = rankdata(order, method="min").astype(np.int32)

    def _choose(self, refit_metric: str) -> None:
        if self.multimetric_ and not self.refit:
            return
        results = self.cv_results_
        self.best_index_ = self._select_best_index(self.refit, refit_metric, results)
        self.best_params_ = results["params"][self.best_index_]
        if not callable(self.refit):
            self.best_score_ = results[f"mean_test_{refit_metric}"][self.best_index_]

    def _refit(self, X: Any, y: Any, arguments: dict[str, Any]) -> None:
        start = time.perf_counter()
        self.best_estimator_ = self._candidate(self.best_params_).fit(X, y, **arguments)
        self.refit_time_ = time.perf_counter() - start
        if hasattr(self.best_estimator_, "feature_names_in_"):
            self.feature_names_in_ = self.best_estimator_.feature_names_in_
