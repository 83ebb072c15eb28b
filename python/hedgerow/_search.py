"""Runs a search as one call of the library."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import indexable

from . import _context
from ._context import Context
from ._data import as_table_or_features
from ._estimator import Estimator
from ._examples import Examples
from ._library import OptionType, c_texts, lib, packed
from ._model import Results
from ._options import learner_options, option_table, parameters_of, run_settings, spell

Split = tuple[NDArray[np.int64], NDArray[np.int64]]

_WITHOUT_TEXT = (OptionType.CALLBACK, OptionType.MODEL, OptionType.DATA)

# It does not count refused candidates, and scikit-learn's users expect a FitFailedWarning.
_FAILURES = re.compile(rb"\d+ of \d+ candidates failed")


@contextmanager
def new_search(
    context: Context, settings: Mapping[str, Any], splits: Iterable[Split]
) -> Iterator[c_void_p]:
    """An hr_search. Without `splits`, the settings choose them."""
    search = c_void_p()
    try:
        with learner_options(context, "search", settings, str) as options:
            context.call(lib.hr_search_new, options, search)
        for train, test in splits:
            rows = (train.ctypes.data, len(train), test.ctypes.data, len(test))
            context.call(lib.hr_search_add_split, search, *rows)
        yield search
    finally:
        lib.hr_search_free(search)


def splits_of(splitter: Any, X: Any, y: Any, groups: Any) -> list[Split]:
    """Those of one of scikit-learn's splitters."""
    rows = np.arange(len(y))  # Indexing it resolves masks and negative numbers.
    splits = [
        (packed(rows[train], np.int64), packed(rows[test], np.int64))
        for train, test in splitter.split(*indexable(X, y, groups))
    ]
    if not splits:
        raise ValueError("cv gave no splits; an iterator may have been used up")
    return splits


class Outcome(NamedTuple):
    """What became of each candidate."""

    parameters: list[dict[str, Any]]
    scores: NDArray[np.float64]
    """Candidates by splits by metrics."""
    states: list[str]
    messages: list[str]
    n_rows: NDArray[np.int64]
    seconds: NDArray[np.float64]
    """Candidates by splits."""
    ranks: NDArray[np.int64]

    def with_refused(self, grid: list[dict[str, Any]], refused: Mapping[int, str]) -> "Outcome":
        """Puts back, as failures, the candidates of `grid` that the library never took."""
        places = [index - before for before, index in enumerate(refused)]
        states, messages = list(self.states), list(self.messages)
        for index, message in refused.items():
            states.insert(index, "failed")
            messages.insert(index, message)
        return Outcome(
            grid,
            np.insert(self.scores, places, np.nan, axis=0),
            states,
            messages,
            np.insert(self.n_rows, places, 0),
            np.insert(self.seconds, places, np.nan, axis=0),
            np.insert(self.ranks, places, len(self.ranks) + 1),
        )


@dataclass
class Batch:
    """All that a search has but its candidates."""

    examples: Examples
    splits: list[Split]
    metrics: list[str]
    """The first decides which candidates are dropped."""
    narrow: bool | str
    time_limit: float | None
    verbose: bool

    def try_grid(self, candidates: list[Estimator], grid: list[dict[str, Any]]) -> Outcome:
        """`grid` has the parameters that each candidate was given."""
        context, refused, first = _context.current(), {}, None
        with self._search(context) as search, ExitStack() as held:
            for index, candidate in enumerate(candidates):
                try:
                    options = held.enter_context(self._options(context, candidate))
                except ValueError as error:
                    refused[index] = str(error)
                else:
                    context.call(lib.hr_search_add_candidate, search, options)
                    first = first or options
            if first is None:
                raise ValueError(f"every candidate failed, the first because {refused[0]}")
            results = self._tune(context, search, first, candidates[0])
        return _outcome(results, []).with_refused(grid, refused)

    def try_defaults(self, estimator: Estimator) -> Outcome:
        """The learner's own search, over the parameters that are still at their defaults."""
        context, free = _context.current(), _free_parameters(estimator)
        with self._search(context) as search, self._options(context, estimator) as options:
            for option in option_table(estimator._learner):
                if option.name not in free and option.type not in _WITHOUT_TEXT:
                    name = option.name.encode()
                    value = c_texts([lib.hr_options_get(options, name).decode()])
                    context.call(lib.hr_search_vary, search, name, value, 1)
            results = self._tune(context, search, options, estimator)
        return _outcome(results, _parameters_tried(results, estimator, free))

    def _options(self, context: Context, estimator: Estimator) -> Any:
        assert self.examples.target
        chosen = estimator._training_options(self.examples)
        return learner_options(context, estimator._learner, chosen, self.examples.target.key)

    def _search(self, context: Context) -> AbstractContextManager[c_void_p]:
        settings = {"scoring": ",".join(self.metrics), "narrow": self.narrow}
        return new_search(context, settings, self.splits)

    def _tune(
        self, context: Context, search: c_void_p, options: c_void_p, estimator: Estimator
    ) -> Results:
        context.configure(run_settings(vars(estimator) | {"time_limit": self.time_limit}))
        results, features = Results(), as_table_or_features(self.examples.X, estimator)
        bar = _context.progress_bar("searching") if self.verbose else nullcontext()
        with self.examples.lend(context, features) as data, bar as show:
            arguments = (search, options, data, results.handle, None)
            context.run(lib.hr_tune, *arguments, show=show, is_known=_FAILURES.match)
        return results


def _free_parameters(estimator: Estimator) -> dict[str, str]:
    """By option, the names of the parameters that the estimator was not given."""
    given, defaults = estimator._parameters(), type(estimator)()._parameters()
    return {
        option.name: name
        for name, option in parameters_of(estimator._learner, given)
        if spell(given[name]) == spell(defaults[name])
    }


def _parameters_tried(
    results: Results, estimator: Estimator, free: Mapping[str, str]
) -> list[dict[str, Any]]:
    table = {option.name: option for option in option_table(estimator._learner)}
    names, n_candidates = results.texts("options"), len(results.array("scores"))
    values = np.array(results.texts("values"), object).reshape(n_candidates, len(names))
    return [
        {
            free[name]: estimator._parse(table[name], text)
            for name, text in zip(names, row, strict=True)
            if name in free
        }
        for row in values
    ]


def _outcome(results: Results, parameters: list[dict[str, Any]]) -> Outcome:
    n_rows, seconds, ranks = map(results.array, ("n_rows", "seconds", "rank"))
    states, messages = map(results.texts, ("state", "messages"))
    return Outcome(parameters, results.array("scores"), states, messages, n_rows, seconds, ranks)
