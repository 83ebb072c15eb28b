"""Boosting from the shell, against scikit-learn's metrics and the Python package."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import hedgerow as package

TRAIN = "train boost -o model.hr --budget 0.5"


def numbers(text):
    return np.array([line.split() for line in text.splitlines()], float)


def in_python(name, **parameters):
    return getattr(package, name)(budget=0.5, device="cpu", **parameters)


@pytest.fixture
def prices(hedgerow, blobs):
    """The blobs' first column as the target of the others, in .npy files."""
    x, _, x_test, _ = blobs
    arrays = {"x": x[:, 1:], "y": x[:, 0], "vx": x_test[:, 1:], "vy": x_test[:, 0]}
    for name, array in arrays.items():
        np.save(f"{name}.npy", array)
    return arrays.values()


def test_a_classifier_with_its_report_probabilities_and_scores(hedgerow, blobs):
    x, y, x_test, y_test = blobs
    trained = hedgerow.json(f"{TRAIN} train.svm")
    report, same = hedgerow.json("info model.hr"), in_python("BoostClassifier").fit(x, y)
    expected = {
        "learner": "boost",
        "task": "classify",
        "loss": "log_loss",
        "stop_reason": "converged",
        "n_iter": same.n_iter_,
        "n_members": same.n_members_,
        "n_trees": same.n_iter_ * same.n_members_ * 4,
        "learning_curve": same.learning_curve_.tolist(),
        "held_out_loss": same.learning_curve_[same.n_iter_],
        "learning_rate": pytest.approx(10**-0.5),
    }
    for found in (trained, report):
        assert {key: found[key] for key in expected} == expected
    assert report["fingerprint"] == same.fingerprint_
    assert not {"eval_set", "warm_start", "custom_loss"} & report["options"].keys()

    for flag, calibrate in (("--no-calibrate", False), ("", True)):
        shares = numbers(hedgerow.ok(f"predict model.hr test.svm --proba {flag}"))[1:]
        assert_array_equal(shares, same.set_params(calibrate=calibrate).predict_proba(x_test))
    assert_array_equal(hedgerow.decisions("model.hr", "test.svm"), same.decision_function(x_test))
    scores = hedgerow.json("eval model.hr test.svm")
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y_test, shares))
    assert "interval" in hedgerow.fails("predict model.hr test.svm --interval 0.9")


def test_info_gives_three_importances(hedgerow, blobs):
    hedgerow.ok(f"{TRAIN} train.svm")
    report, model = hedgerow.json("info model.hr --importances"), package.load("model.hr")
    shares = np.array([report[f"{kind}_importances"] for kind in ("feature", "cover", "count")])
    assert_array_equal(shares, [model.importances(kind) for kind in ("gain", "cover", "count")])
    heading, rows = hedgerow.ok("info model.hr --importances").split("\n\n")[1].split("\n", 1)
    assert heading.split() == ["importance", "cover", "count", "column"]
    order = np.argsort(-shares[0])
    assert_allclose(numbers(rows), np.c_[shares.T[order], order + 1], atol=1e-6)


def test_valid_in_npy_has_labels_and_weights_of_its_own(hedgerow, prices):
    x, y, vx, vy = prices
    weights, valid_weights = 1 + np.arange(len(y)) % 2, np.arange(len(vy)) % 3
    np.savetxt("w.txt", weights)
    np.savetxt("vw.txt", valid_weights)
    line = f"{TRAIN} x.npy --labels y.npy --weights w.txt --valid vx.npy"
    assert "vx.npy" in hedgerow.fails(line)
    report = hedgerow.json(f"{line} --valid-labels vy.npy --valid-weights vw.txt")
    same = in_python("BoostRegressor").fit(x, y, weights, eval_set=(vx, vy, valid_weights))
    assert (report["n_members"], report["learning_curve"]) == (1, same.learning_curve_.tolist())


def test_valid_in_text_is_read_as_prediction_would_read_it(hedgerow, write):
    """It is narrower than the training file, and lacks its index 0 and its first class."""
    write("train.svm", " / ".join(["a 0:1 3:1", "b 1:1", "c 2:1"] * 40))
    write("valid.svm", "c 2:1 / b 1:1")
    report = hedgerow.json(f"{TRAIN} train.svm --valid valid.svm --no-calibrate")
    assert report["n_held_out"] == 2
    assert report["held_out_loss"] < 0.05
    piped = hedgerow.json(f"{TRAIN} train.svm --valid -", feed=Path("valid.svm").read_bytes())
    assert piped["learning_curve"] == report["learning_curve"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"{TRAIN} train.svm --valid absent.svm", 1, "absent.svm"),
        (f"{TRAIN} train.svm --valid-labels test.svm", 2, "needs --valid"),
        (f"{TRAIN} - --valid -", 2, "standard input"),
        (f"{TRAIN} train.svm --valid test.svm -o test.svm", 2, "overwrite"),
        (f"{TRAIN} train.svm --valid v.npy --valid-labels test.svm -o test.svm", 2, "overwrite"),
        (f"{TRAIN} train.svm --valid absent.svm --budget 5", 2, "budget"),
        (f"{TRAIN} train.svm --task rank", 1, "train.svm has no groups"),
        ("train forest train.svm -o model.hr --valid-labels y.npy", 2, "unknown option"),
        ("predict model.hr test.svm --interval 90", 2, "'90'"),
        ("predict model.hr test.svm --interval most", 2, "'most'"),
        ("predict model.hr test.svm --interval 0.9 --proba", 2, "--proba"),
    ],
)
def test_mistakes_are_named(hedgerow, blobs, line, status, message):
    assert message in hedgerow.fails(line, status=status)


def test_init_boosts_on_from_a_fit_that_a_limit_ended(hedgerow, blobs):
    first = hedgerow.json(f"{TRAIN} train.svm --max-iter 2")
    assert (first["stop_reason"], first["n_iter"]) == ("max_iter", 2)
    assert "max_iter" in first["warnings"][0]
    more = hedgerow.json(f"{TRAIN} train.svm --init model.hr -o more.hr")
    assert (more["stop_reason"], more["warnings"]) == ("converged", [])
    assert more["n_iter"] > 2
    assert more["learning_curve"][0] == pytest.approx(first["held_out_loss"], rel=1e-4)
    hedgerow.ok("train forest train.svm -o forest.hr --n-estimators 1")
    assert "forest" in hedgerow.fails(f"{TRAIN} train.svm --init forest.hr", status=2)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_intervals_are_a_low_and_a_high_bound_for_each_output(hedgerow, prices, n_outputs):
    x, y, vx, _ = prices
    np.save("y.npy", np.c_[y, x[:, 0]][:, :n_outputs])
    hedgerow.ok(f"{TRAIN} x.npy --labels y.npy")
    text = hedgerow.ok("predict model.hr vx.npy --interval 0.8 --chunk-size 1K")
    assert text.count("\t") == len(vx) * (2 * n_outputs - 1)
    expected = package.load("model.hr").predict_interval(vx, 0.8)
    assert_array_equal(numbers(text), expected.reshape(len(vx), -1))


def test_qid_gives_a_rankers_queries_and_any_learners_folds(hedgerow, blobs):
    x, qid = blobs[0], 7 * (np.arange(300) // 15)
    dump_svmlight_file(x, np.digitize(x[:, 0] + x[:, 1], [-5, 0, 5]), "q.svm", query_id=qid)
    x, y = load_svmlight_file("q.svm")
    for name, flag in (("BoostClassifier", ""), ("BoostRanker", "--task rank")):
        hedgerow.ok(f"{TRAIN} q.svm {flag}")
        model = package.load("model.hr")
        assert type(model).__name__ == name
        assert model.fingerprint_ == in_python(name).fit(x, y, groups=qid).fingerprint_

    predicted = numbers(hedgerow.ok("predict model.hr q.svm")).reshape(-1, 15)
    scores = hedgerow.json("eval model.hr q.svm")
    for key, k in (("ndcg", None), ("ndcg_at_10", 10)):
        assert scores[key] == pytest.approx(metrics.ndcg_score(y.reshape(-1, 15), predicted, k=k))
    assert "ranker" in hedgerow.fails("predict model.hr q.svm --proba")
