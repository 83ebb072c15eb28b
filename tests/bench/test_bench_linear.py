"""Linear workloads run at a small size, and LIBLINEAR's time is that of the right solver."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import hinge_loss, log_loss

from bench import bandwidth, huge, measure, primal
from bench.__main__ import _expand
from bench.measure import Job, Result
from bench.report import Report
from bench.workloads import TABLES, WORKLOADS
from tests.support.environment import DEVICE


def judged(*results):
    report = Report("cuda", [], [], None)
    for result in results:
        report.add(result)
    return report


def target(report, first):
    (line,) = (line for line in report.markdown().split("\n") if line.startswith(f"| {first}"))
    return [cell.strip() for cell in line.split("|")[2:-1]]


def ours(name, objective):
    return Result("hedgerow", name, fit=1, figures={"objective": objective})


def theirs(name, **solvers):
    """Each solver is given as its seconds and its objective."""
    each = [
        {"fit": seconds, "figures": {"solver": solver, "objective": objective}}
        for solver, (seconds, objective) in solvers.items()
    ]
    return Result("liblinear", name, solvers=each)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_objective_is_that_of_scikit_learns_metrics(layout, n_classes):
    rng = np.random.default_rng(0)
    x, y = rng.random((9000, 4), np.float32), rng.integers(n_classes, size=9000)  # Two blocks.
    positive = [1] if n_classes == 2 else range(n_classes)
    coef = rng.normal(size=(len(positive), 4))
    model = SimpleNamespace(coef_=coef, classes_=np.arange(n_classes))
    problems = [(y == c, x @ w) for c, w in zip(positive, coef, strict=True)]
    hinge = len(y) * sum(hinge_loss(truth, scores) for truth, scores in problems)
    logistic = len(y) * sum(log_loss(truth, 1 / (1 + np.exp(-s))) for truth, s in problems)

    def objective(loss, penalty):
        return primal.objective(primal.Problem(0.1, loss, penalty), model, layout(x), y)

    same = partial(pytest.approx, rel=1e-10)  # Both are in double.
    assert objective(loss="hinge", penalty="l1") == same(0.1 * hinge + np.abs(coef).sum())
    assert objective(loss="logistic", penalty="l2") == same(0.1 * logistic + (coef**2).sum() / 2)


@pytest.mark.parametrize(
    ("primal_objective", "dual_objective", "solver", "remarked"),
    [(100.1, 100.9, "dual", False), (100.5, 101.1, "primal", False), (102, 103, "primal", True)],
)
def test_the_faster_solver_counts_if_it_came_near(
    primal_objective, dual_objective, solver, remarked
):
    name = "linear-text-2M"
    peer = theirs(name, primal=(30, primal_objective), dual=(10, dual_objective))
    report = judged(ours(name, 100), peer)
    assert report.results[1].figures["solver"] == solver
    assert target(report, "Speed-up")[-1] == ("yes" if solver == "primal" else "no")
    assert ("no solver came within 1%" in report.markdown()) == remarked


def test_only_hedgerow_is_held_to_the_reference():
    report = judged(ours("linear-fashion", 660), theirs("linear-fashion", primal=(9, 660)))
    assert [len(result.faults) for result in report.results] == [1, 0]


@pytest.mark.parametrize(
    ("objective", "failed", "met"),
    [(99.9, False, True), (100.009, False, False), (100.011, True, False)],
)
def test_an_objective_is_held_to_liblinears(objective, failed, met):
    report = judged(ours("linear-hinge", objective))
    assert "Objectives not checked" in report.markdown()
    report.add(theirs("linear-hinge", dual=(9, 100)))
    assert "Objectives not checked" not in report.markdown()
    assert (report.failed, "yes |" in report.markdown()) == (failed, met)


def test_the_tables_run_at_a_small_size(tmp_path):
    tables = ("linear-losses", "linear-layouts", "linear-solvers")
    workloads = [WORKLOADS["linear-text-2M"], *(w for name in tables for w in TABLES[name])]
    toys = [replace(w, dataset="embed-3-60") for w in workloads]
    toys.append(replace(WORKLOADS["huber-letter"], dataset="iris"))
    *results, huber = measure.run(Job("hedgerow", DEVICE, tmp_path), toys)
    peers = list(measure.run(Job("liblinear", DEVICE, tmp_path), [w for w in toys if w.peers]))

    assert [r.faults for r in (*results, huber, *peers)] == [[]] * (len(toys) + 5)
    assert huber.figures["accuracy"] > 0.95  # Iris is all but separable.
    assert [len(peer.solvers) for peer in peers] == [2, 2, 1, 1, 2]
    by_C = {}
    for result in (results[0], *results[4:]):  # One problem, by every solver and layout.
        objective = result.figures["objective"]
        first = by_C.setdefault(WORKLOADS[result.workload].parameters["C"], objective)
        assert objective == pytest.approx(first, rel=1e-4)  # The default tol.
    for result, peer in zip(results, peers, strict=False):
        reached = min(solver["figures"]["objective"] for solver in peer.solvers)
        assert 1 - 1e-4 < reached / result.figures["objective"] < 1.01
    assert "LIBLINEAR fit" in judged(*results[:4], huber, *peers[:4]).markdown()


def test_a_pass_is_the_difference_of_two_fits(tmp_path, monkeypatch):
    def clocked(work, *_):
        """A fit takes 5 s and 1 s for each pass, and a plain read 0.75 s."""
        outcome = work()
        return [5 + outcome.n_passes_ if hasattr(outcome, "n_passes_") else 0.75], outcome

    monkeypatch.setattr(bandwidth, "time_runs", clocked)
    toy = replace(WORKLOADS["linear-pass"], dataset="embed-2-300")
    report = judged(bandwidth.measure(toy, Job("hedgerow", "cpu", tmp_path)))
    fewer, more = bandwidth.ITERATIONS["cpu"]
    assert report.results[0].figures["n_passes"] == 2 * (more - fewer)
    assert target(report, "Share of memory bandwidth: mean") == ["75.0%", "60%", "yes"]
    assert target(report, "Share of memory bandwidth: gradient") == ["60.0%", "60%", "yes"]


def test_tiles_are_the_block_stacked_with_wide_indices():
    block = sparse.random(7, 5, 0.3, "csr", np.float32, random_state=0)
    x = huge.tiled(block, 3)
    assert (x.dtype, x.indices.dtype, x.indptr.dtype) == (np.float32, np.int64, np.int64)
    np.testing.assert_array_equal(x.toarray(), np.tile(block.toarray(), (3, 1)))


def test_copies_give_the_blocks_objective_unless_one_is_lost(tmp_path, monkeypatch):
    toy = replace(WORKLOADS["linear-huge"], dataset="text-50")
    run = partial(huge.measure, 50_000, toy, Job("hedgerow", DEVICE, tmp_path))
    result = run()
    assert result.faults == []
    assert result.figures["n_entries"] > 50_000

    def with_last_copy_blank(block, n_copies, tiled=huge.tiled):
        x = tiled(block, n_copies)
        x.data[-block.nnz :] = 0
        return x

    monkeypatch.setattr(huge, "tiled", with_last_copy_blank)
    assert any(fault.startswith("reported objective") for fault in run().faults)


def test_the_huge_matrix_is_made_only_by_name():
    assert "linear-huge" not in _expand([], "cuda")
    assert _expand(["linear-huge"], "cuda") == ["linear-huge"]
