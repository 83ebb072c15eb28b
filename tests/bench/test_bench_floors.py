"""Floors count the work that was done, and the chart and the choices show losses as losses."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.svm import SVC, SVR

from bench import chart, choice, floors
from bench.measure import Result
from hedgerow import RandomForestClassifier

X, Y = make_blobs(90, centers=3, cluster_std=3, random_state=0)


def test_kernel_values_are_those_that_the_problems_need():
    model = SVC().fit(X, Y)
    needed = {
        frozenset((vector, row))
        for vector, coefficients in zip(model.support_, model.dual_coef_.T, strict=True)
        for other in np.delete(np.arange(3), Y[vector])[coefficients != 0]
        for row in np.flatnonzero(np.isin(Y, (Y[vector], other)))
        if row != vector
    }
    assert floors.kernel_values(model, Y) == len(needed)


def test_a_regression_has_one_problem():
    model = SVR().fit(X, Y)
    needed = {frozenset((v, row)) for v in model.support_ for row in range(len(Y)) if row != v}
    assert floors.kernel_values(model, Y) == len(needed)


def test_depths_are_means_over_the_rows():
    x, y = np.array([[0.0], [0], [1], [2]]), [0, 0, 1, 2]
    model = RandomForestClassifier(2, bootstrap=False, device="cpu").fit(x, y)
    np.testing.assert_array_equal(floors.depths(model), [1.5, 1.5])


def test_the_longest_time_is_the_floor():
    work = floors.Work(sent=2 * floors.H100.sent, steps=3 * floors.H100.steps, visits=1)
    assert floors.floor(work, "cuda:0") == {"floor": 3, "floor_bound": "latency"}
    assert floors.floor(work, "cpu")["floor_bound"] == "arithmetic"


def test_the_chart_takes_the_fastest_right_peer_even_if_it_wins():
    results = [
        Result("hedgerow", "a9a", fit=2),
        Result("sklearn", "a9a", fit=8),
        Result("onedal", "a9a", fit=1),
        Result("cuml", "a9a", fit=0.1, faults=["wrong"]),
        Result("hedgerow", "w8a", fit=1),
    ]
    assert chart.bars(results) == [("a9a", "oneDAL", 0.5)]


@pytest.mark.parametrize(("chosen", "lag"), [("cpu", 1), ("cuda:0", 2), ("another", 1.5)])
def test_a_choice_is_set_against_the_best(chosen, lag):
    assert choice.lag(choice.Try(3, chosen), [choice.Try(2, "cpu"), choice.Try(4, "cuda:0")]) == lag


def test_a_ladder_times_every_forced_choice(monkeypatch):
    monkeypatch.setattr(choice, "REPEATS", 1)
    [(row, _)] = choice.climb(choice.Ladder("layout", "svm", "5% full", 100), "cpu", 300)
    assert all(layout in row for layout in choice.FORCED["layout"])
