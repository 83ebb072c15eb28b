"""Boosting is held to its losses, peers get the same problem, and a copied model is the same."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from test_bench import bench, cells, toy

import hedgerow
from bench import aside, measure, scores, xgboost_model
from bench.__main__ import _expand
from bench.datasets import Dataset, categorical
from bench.measure import Job, Result
from bench.report import Report


def judged(*results, device="cpu"):
    report = Report(device, [], [], None)
    for library, name, seconds, figures in results:
        report.add(Result(library, name, "", seconds, seconds, figures))
    return report


def test_log_loss_is_scikit_learns_in_any_order_of_classes():
    rng = np.random.default_rng(0)
    shares, truth = rng.dirichlet([1, 1, 1], 50), rng.choice(["a", "b", "c"], 50)
    got = scores.of_probabilities(shares[:, [2, 0, 1]], np.array(["c", "a", "b"]), truth)
    assert got["log_loss"] == pytest.approx(log_loss(truth, shares))

    second, truth = np.float32([0.2, 1, 0.9]), np.array([-1, -1, 1])
    got = scores.of_probabilities(second, np.array([-1, 1]), truth)
    assert got == pytest.approx({"accuracy": 2 / 3, "log_loss": log_loss(truth, second)})


def test_a_loss_that_misses_its_must_is_reported_and_is_no_fault():
    report = judged(
        ("hedgerow", "boost-california", 1, {"rmse": 43_999}),
        ("hedgerow", "boost-adult", 1, {"log_loss": 0.2791}),
    )
    assert cells(report, "RMSE of") == [["43999.0000", "44000", "yes"]]
    assert cells(report, "Log loss of") == [["0.2791", "0.279", "no"]]
    assert not report.failed


@pytest.mark.parametrize(
    ("device", "peer", "seconds", "loss", "row"),
    [
        ("cpu", "perpetual", 5, 0.0595, ["5, 5", "4, 1", "yes"]),
        (
            "cpu",
            "perpetual",
            5,
            0.059,
            ["5, 5, at a worse loss on boost-covtype-bin", "4, 1", "no"],
        ),
        ("cuda", "perpetual", 20, 0.07, ["20, 20", "15, 1", "yes"]),
        ("cpu", "lightgbm", 0.75, 0.0599, ["0.75, 0.75", "0.7, 0.7", "yes"]),
        ("cpu", "lightgbm", 0.65, 0.0599, ["0.65, 0.65", "0.7, 0.7", "no"]),
    ],
)
def test_a_race_counts_the_loss(device, peer, seconds, loss, row):
    ours = ("hedgerow", "boost-covtype-bin", 1, {"log_loss": 0.06})
    report = judged(ours, (peer, "boost-covtype-bin", seconds, {"log_loss": loss}), device=device)
    assert cells(report, "Speed-up of fit") == [row]


@pytest.mark.parametrize(
    ("dataset", "figure", "losses", "n_faults"),
    [
        ("adult", "log_loss", (0.3, 0.3029, 0.29), [0, 0, 0]),
        ("adult", "log_loss", (0.3, 0.3031, 0.31), [0, 1, 2]),
        ("letter", "log_loss", (0.1, 0.1019, 0.1021), [0, 0, 1]),
        ("step", "rmse", (0.1, 0.1009, 0.1015), [0, 0, 1]),
    ],
)
def test_no_higher_budget_may_be_worse_than_a_lower(dataset, figure, losses, n_faults):
    names = _expand([f"budget-{dataset}/2"], "cpu")
    report = judged(*(("hedgerow", n, 1, {figure: x}) for n, x in zip(names, losses, strict=True)))
    assert [len(result.faults) for result in report.results] == n_faults


def test_a_copy_that_predicts_otherwise_loses_its_ratio():
    ours = np.array([[0.9, 0.1], [0.2, 0.8]])
    for second, n_rows in (([0.1, 0.8001], 1), ([0.1, 0.81], 0)):
        theirs = ("xgboost", "predict-letter", 2, scores.difference(np.array(second), ours))
        report = judged(("hedgerow", "predict-letter", 1, {}), theirs)
        assert cells(report, "Speed-up of predict") == n_rows * [["2, 2", "1.5, 1", "yes"]]


def test_peers_scores_are_reused_without_their_times(tmp_path):
    earlier = judged(
        ("hedgerow", "aside-ames", 1, {"rmse": 1}),
        ("catboost", "aside-ames", 1, {"rmse": 2}),
        ("catboost", "aside-hpc", 1, {"log_loss": 3}),
    )
    (tmp_path / "old.json").write_text(json.dumps(asdict(earlier)))
    files = ("--reuse", tmp_path / "old.json", "--json", tmp_path / "new.json")
    (tmp_path / "ames.pickle").touch()  # So hedgerow's own fit fails at once.
    bench("aside-ames", "--peers=catboost", "--cache", tmp_path, *files)
    ours, theirs = json.loads((tmp_path / "new.json").read_text())["results"]
    assert ours["figures"] == {}
    assert (theirs["library"], theirs["fit"], theirs["figures"]) == ("catboost", None, {"rmse": 2})


def test_a_loss_ratio_is_hedgerows_over_the_peers():
    losses = {"aside-ames": 1, "aside-concrete": 16}
    report = judged(
        *(("hedgerow", name, 1, {"rmse": 2}) for name in losses),
        *(("catboost", name, None, {"rmse": loss}) for name, loss in losses.items()),
    )
    assert cells(report, "aside-ames")[1] == ["1.0000", "2.000"]
    assert cells(report, "geometric mean") == [["", "0.500"]]


def test_a_split_keeps_each_target_with_its_row_and_loses_only_rows_without_one():
    rows = pd.DataFrame({"rownames": range(9), "x": range(9), "leak": 0, "y": [*range(8), None]})
    x, y, test_x, test_y = aside.split(rows, aside.Table("", "", "y", False, ("leak",)))
    assert (x.shape, test_x.shape) == ((6, 1), (2, 1))
    assert [*x["x"], *test_x["x"]] == [*y, *test_y] != sorted([*y, *test_y]) == list(range(8))


@pytest.mark.parametrize(("gaps", "codes"), [(None, [1, -1, -1]), ("gap", [1, 2, 2])])
def test_a_peer_gets_the_test_rows_in_the_categories_of_training(gaps, codes):
    train, test = (pd.DataFrame({"x": 5, "word": [*two, None]}) for two in ("ba", "bc"))
    coded = categorical(Dataset(train, None, test, None), gaps)
    assert coded.test_x["word"].cat.codes.tolist() == codes
    assert coded.test_x["x"].tolist() == [5, 5, 5]


def walk(tree, row):
    """As XGBoost does."""
    node = 0
    while tree["left_children"][node] >= 0:
        value = row[tree["split_indices"][node]]
        below = value < tree["split_conditions"][node]
        left = tree["default_left"][node] if np.isnan(value) else below
        parent, node = node, tree["left_children" if left else "right_children"][node]
        assert tree["parents"][node] == parent
    return tree["split_conditions"][node]


def test_converted_trees_send_gaps_and_thresholds_the_same_way(tmp_path):
    rng = np.random.default_rng(0)
    x = 2 * rng.integers(-3, 4, (200, 3)).astype(np.float32)
    y = x[:, 0] * x[:, 1] + rng.normal(size=200)
    x[rng.random(x.shape) < 0.1] = np.nan
    forest = hedgerow.RandomForestRegressor(3, random_state=0, device="cpu").fit(x, y)
    forest.save(tmp_path / "model.hr")
    mean = {"learner/base": np.array([7.0]), "learner/n_members": np.array(3)}
    model = xgboost_model.convert(xgboost_model.read(tmp_path / "model.hr") | mean)
    trees, rows = model["learner"]["gradient_booster"]["model"]["trees"], np.vstack([x, x + 1])
    got = [sum(walk(tree, row) for tree in trees) for row in rows]
    np.testing.assert_allclose(got, 7 + forest.predict(rows), atol=1e-4)  # Leaves become floats.


@pytest.mark.parametrize("n_classes", [2, 3])
def test_converted_trees_take_turns_as_a_boosters_do(tmp_path, n_classes):
    x = np.random.default_rng(0).random((150, 2), np.float32)
    booster = hedgerow.BoostClassifier(budget=0.3, device="cpu")
    booster.fit(x, (n_classes * x[:, 0] ** 2).astype(int)).save(tmp_path / "model.hr")
    model = xgboost_model.convert(xgboost_model.read(tmp_path / "model.hr"))
    trees = model["learner"]["gradient_booster"]["model"]
    leaves = ([walk(tree, row) for tree in trees["trees"]] for row in x[:10])
    got = np.squeeze([np.bincount(trees["tree_info"], values) for values in leaves])
    np.testing.assert_allclose(got, booster.decision_function(x[:10]), atol=1e-4)


def test_each_kind_of_workload_runs_at_a_small_size(tmp_path):
    workloads = [
        toy("predict-letter", "iris"),
        toy("budget-step/0.5", "step-500-500"),
        toy("intervals", "step-500-500"),
    ]
    copied, step, intervals = measure.run(Job("hedgerow", "cpu", tmp_path), workloads)
    assert copied.faults == step.faults == intervals.faults == []
    assert copied.figures["n_trees"] % (3 * copied.figures["n_rounds"]) == 0
    assert np.load(tmp_path / "predict-letter.npy").shape == (150, 3)
    assert 0.09 < step.figures["rmse"] < 0.15  # The noise is 0.1, and a constant gives 0.51.
    assert 0.8 < intervals.figures["coverage"] < 0.99


@pytest.mark.parametrize(
    ("name", "dataset"),
    [("letter", "iris"), ("covtype-bin", "iris-bin"), ("friedman", "step-300-300")],
)
def test_xgboost_predicts_the_same_from_a_copy(tmp_path, name, dataset):
    workloads = [toy(f"predict-{name}", dataset)]
    _, (copy,) = (
        list(measure.run(Job(x, "cpu", tmp_path), workloads)) for x in ("hedgerow", "xgboost")
    )
    assert (copy.faults, copy.fit) == ([], None)
    assert copy.figures["difference"] < 1e-5  # A few hundred floats are added.


def test_binary_json_is_as_its_specification_spells_it():
    one, two = (b"L" + bytes(7) + bytes([n]) for n in (1, 2))
    got = xgboost_model.encode({"a": [2, "bc", np.float32([1])]})
    assert got == b"{" + one + b"a[" + two + b"S" + two + b"bc[$d#" + one + b"\x3f\x80\0\0]}"
