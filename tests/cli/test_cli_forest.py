"""Forests from the shell, against scikit-learn and the Python package."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble, metrics
from sklearn.datasets import dump_svmlight_file

import hedgerow as package

TRAIN = "train forest -o model.hr --n-estimators 8"
ONE_TREE = "train forest -o model.hr --n-estimators 1 --no-bootstrap --max-features all"
SAME_TREE = {"n_estimators": 1, "bootstrap": False, "max_features": None, "random_state": 0}


def table(text):
    return [line.split("\t") for line in text.splitlines()]


def test_a_classifier_with_its_probabilities_scores_and_importances(hedgerow, blobs):
    x, y, x_test, y_test = blobs
    peer = ensemble.RandomForestClassifier(max_depth=2, criterion="entropy", **SAME_TREE).fit(x, y)
    report = hedgerow.json(f"{ONE_TREE} train.svm --max-depth 2 --criterion entropy")
    assert (report["learner"], report["n_trees"], report["n_nodes"]) == ("forest", 1, 7)

    labels = hedgerow.ok("predict model.hr test.svm").split()
    assert labels == list(map(str, peer.predict(x_test)))
    header, *rows = table(hedgerow.ok("predict model.hr test.svm --proba"))
    assert header == report["classes"] == ["-3", "7", "40", "100"]
    assert_allclose(np.array(rows, float), peer.predict_proba(x_test))
    assert hedgerow.json("eval model.hr test.svm")["accuracy"] == peer.score(x_test, y_test)

    shares = hedgerow.json("info model.hr --importances")["feature_importances"]
    assert_allclose(shares, peer.feature_importances_, atol=1e-6)  # Gains are stored as floats.
    listed = hedgerow.ok("info model.hr --importances").partition("importance  column")[2].split()
    ranked = np.argsort(shares)[::-1][: np.count_nonzero(shares)]
    assert listed[1::2] == [str(column + 1) for column in ranked]


def test_regression_with_weights(hedgerow, blobs):
    x, _, x_test, _ = blobs
    weights = np.arange(len(x)) % 4
    np.savetxt("train.w", weights)
    dump_svmlight_file(x[:, 1:], x[:, 0], "train.svm", zero_based=False)
    dump_svmlight_file(x_test[:, 1:], x_test[:, 0], "test.svm", zero_based=False)
    peer = ensemble.RandomForestRegressor(min_samples_leaf=20, **SAME_TREE)
    expected = peer.fit(x[:, 1:], x[:, 0], weights).predict(x_test[:, 1:])
    hedgerow.ok(f"{ONE_TREE} train.svm --weights train.w --min-samples-leaf 20")
    assert_allclose(np.array(hedgerow.ok("predict model.hr test.svm").split(), float), expected)
    rmse = metrics.root_mean_squared_error(x_test[:, 0], expected)
    assert hedgerow.json("eval model.hr test.svm")["rmse"] == pytest.approx(rmse)
    assert "no classes" in hedgerow.fails("predict model.hr test.svm --proba")


@pytest.mark.parametrize(
    ("targets", "task", "reason"),
    [
        (["cat", "dog"], "classify", "text"),
        ([3, 5, 8] * 2, "classify", "a few whole numbers"),
        ([0.5, 1] * 2, "regress", "fractions"),
        (list(range(51)) * 3, "regress", "more than 50"),
        ([10, 25, 70], "regress", "seldom recur"),
    ],
)
def test_the_task_is_inferred_and_said(hedgerow, write, targets, task, reason):
    write("data.svm", " / ".join(f"{y} 1:{x}" for x, y in enumerate(targets)))
    lines = dict(line.split(maxsplit=1) for line in hedgerow.ok(f"{TRAIN} data.svm").splitlines())
    assert lines["task"] == task
    assert reason in lines["task_reason"]
    assert type(package.load("model.hr")).__name__.startswith(f"RandomForest{task[:7].title()}")


def test_the_task_may_be_given(hedgerow, blobs, write):
    report = hedgerow.json(f"{TRAIN} train.svm --task regress")
    assert report["task"] == "regress"
    assert not {"task_reason", "classes"} & report.keys()
    write("fractions.svm", "0.5 1:1 / 1 1:2")
    assert "task to regress" in hedgerow.fails(f"{TRAIN} fractions.svm --task classify")
    write("words.svm", "cat 1:1 / dog 1:2")
    assert "'cat' is text" in hedgerow.fails(f"{TRAIN} words.svm --task regress")


@pytest.mark.parametrize(
    ("flags", "name", "parameters"),
    [
        ("", "RandomForestClassifier", {}),
        ("--splitter random", "ExtraTreesClassifier", {}),
        ("--task regress", "RandomForestRegressor", {}),
        ("--task regress --splitter random", "ExtraTreesRegressor", {}),
        ("--max-features 1", "RandomForestClassifier", {"max_features": 1}),
        ("--max-features 1.0", "RandomForestClassifier", {"max_features": 1.0}),
        ("--class-weight 7:2.5", "RandomForestClassifier", {"class_weight": {7: 2.5}}),
        (
            "--task regress --monotonic-cst -1,0,0,1,0",
            "RandomForestRegressor",
            {"monotonic_cst": [-1, 0, 0, 1, 0]},
        ),
    ],
)
def test_the_command_and_the_package_grow_one_forest(hedgerow, blobs, flags, name, parameters):
    hedgerow.ok(f"{TRAIN} train.svm --seed 3 {flags}")
    expected = getattr(package, name)(8, random_state=3, **parameters).fit(*blobs[:2])
    assert hedgerow.json("info model.hr")["fingerprint"] == expected.fingerprint_
    loaded = package.load("model.hr")
    assert (type(loaded), loaded.get_params()) == (type(expected), expected.get_params())
    assert_array_equal(loaded.predict(blobs[2]), expected.predict(blobs[2]))


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_the_file_is_the_same_whoever_grew_the_trees(hedgerow, blobs, gpus, task):
    mixes = ["cuda", "cpu,cuda:0", "cuda:0,cuda:0"] if gpus else []
    files = set()
    for devices in ("cpu --threads 1", "cpu --threads 7", "all", *mixes):
        report = hedgerow.json(f"{TRAIN} train.svm --task {task} --device {devices}")
        assert len(report["trees_per_worker"]) == len(report["workers"])
        assert sum(report["trees_per_worker"]) == 8
        files.add(Path("model.hr").read_bytes())
    assert len(files) == 1
    assert "trees_per_worker" not in hedgerow.json("info model.hr")


def test_a_list_of_devices_must_be_had_in_full(hedgerow, blobs):
    assert "cuda:9" in hedgerow.fails(f"{TRAIN} train.svm --device cpu,cuda:9")
    assert "tpu" in hedgerow.fails(f"{TRAIN} train.svm --device cpu,tpu", status=2)


def test_a_warm_start_gives_the_larger_forest_and_its_out_of_bag_score(hedgerow, blobs):
    larger = "train forest train.svm --n-estimators 30 --oob-score -o"
    hedgerow.ok(f"{TRAIN} train.svm")
    report = hedgerow.json(f"{larger} more.hr --warm-start model.hr")
    assert (report["n_trees"], sum(report["trees_per_worker"])) == (30, 22)
    assert report["oob_score"] == hedgerow.json(f"{larger} whole.hr")["oob_score"]
    assert Path("more.hr").read_bytes() == Path("whole.hr").read_bytes()
    assert "model.hr" in hedgerow.fails(f"{larger} model.hr --warm-start model.hr", status=2)
    assert "absent.hr" in hedgerow.fails(f"{larger} more.hr --warm-start absent.hr")


@pytest.mark.parametrize(("n_values", "task"), [(60, "classify"), (3, "regress")])
def test_a_warm_start_takes_the_earlier_task(hedgerow, n_values, task):
    Path("train.svm").write_text("".join(f"{row % n_values} 1:{row}\n" for row in range(120)))
    hedgerow.ok(f"{TRAIN} train.svm --task {task}")
    report = hedgerow.json("train forest train.svm -o more.hr --warm-start model.hr")
    assert (report["task"], report["n_trees"]) == (task, 100)
    assert "warm_start" in report["task_reason"]


def test_several_outputs(hedgerow):
    y = np.array([[1, 5], [2, 5], [3, 6]] * 2)
    np.save("x.npy", np.arange(6.0)[:, None])
    np.save("y.npy", y)
    for task, score in (("regress", "r2"), ("classify", "accuracy")):
        assert hedgerow.json(f"{ONE_TREE} x.npy --labels y.npy --task {task}")["n_outputs"] == 2
        assert table(hedgerow.ok("predict model.hr x.npy")) == y.astype(str).tolist()
        assert hedgerow.json("eval model.hr x.npy --labels y.npy")[score] == 1
        assert hedgerow.ok("eval model.hr x.npy --labels y.npy").count(score) == 1
    header, first, *_ = table(hedgerow.ok("predict model.hr x.npy --proba"))
    assert (header, first) == (["1:1", "1:2", "1:3", "2:5", "2:6"], list("10010"))
    assert "2 columns" in hedgerow.fails("train svm x.npy --labels y.npy -o svm.hr")
    assert "(n, 1)" in hedgerow.fails(f"{TRAIN} x.npy --labels y.npy --weights y.npy")


def test_what_only_the_other_learner_has_is_refused(hedgerow, blobs):
    hedgerow.ok(f"{TRAIN} train.svm")
    assert "try --proba" in hedgerow.fails("predict model.hr test.svm --decision")
    assert "break" in hedgerow.fails("predict model.hr test.svm --break-ties", status=2)
    assert "--gamma" in hedgerow.fails(f"{TRAIN} train.svm --gamma 1", status=2)
    hedgerow.ok("train svm train.svm -o model.hr")
    assert "importances" in hedgerow.fails("info model.hr --importances")
