"""Linear models from the shell, against scikit-learn and the Python package."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model, metrics, svm

import hedgerow as package

TRAIN = "train linear -o model.hr"


def test_the_report_and_the_predictions_of_liblinears_default(hedgerow, blobs):
    x, y, x_test, _ = blobs
    trained = hedgerow.json(f"{TRAIN} train.svm --C 0.1 --tol 1e-10")
    oracle = svm.LinearSVC(C=0.1, tol=1e-10).fit(x, y)
    margins = np.where(y[:, None] == oracle.classes_, 1, -1) * oracle.decision_function(x)
    penalty = (np.sum(oracle.coef_**2) + np.sum(oracle.intercept_**2)) / 2
    expected = {
        "learner": "linear",
        "task": "classify",
        "classes": ["-3", "7", "40", "100"],
        "loss": "squared-hinge",
        "multi_class": "ovr",
        "objective": pytest.approx(penalty + 0.1 * np.sum(np.maximum(1 - margins, 0) ** 2)),
        "stop_reason": "converged",
        "solver": "newton",
        "precision": "double",
    }
    for report in (trained, hedgerow.json("info model.hr")):
        assert {key: report[key] for key in expected} == expected
        assert report["gap"] <= 1e-10
        assert report["n_passes"] > report["n_iter"] > 0
        assert "alpha" not in report
    # The error of a score goes as the root of the objective's.
    decisions = hedgerow.decisions("model.hr", "test.svm")
    assert_allclose(decisions, oracle.decision_function(x_test), atol=1e-3)
    labels = hedgerow.ok("predict model.hr test.svm").split()
    assert labels == oracle.classes_[decisions.argmax(axis=1)].astype(str).tolist()


def test_probabilities_and_their_score(hedgerow, blobs):
    x, y, x_test, y_test = blobs
    hedgerow.ok(f"{TRAIN} train.svm --multi-class multinomial --tol 1e-10")
    header, *lines = hedgerow.ok("predict model.hr test.svm --proba").splitlines()
    shares = np.array([line.split("\t") for line in lines], float)
    oracle = linear_model.LogisticRegression(solver="newton-cg", tol=1e-10).fit(x, y)
    assert header == "-3\t7\t40\t100"
    assert_allclose(shares, oracle.predict_proba(x_test), atol=1e-3)  # As for scores.
    scores = hedgerow.json("eval model.hr test.svm")
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y_test, shares))
    assert scores["accuracy"] == np.mean(oracle.classes_[shares.argmax(axis=1)] == y_test)


def test_a_search_reports_each_pairs_alpha(hedgerow, blobs):
    flags = "--loss huber-hinge --multi-class ovo --standardize --no-fit-intercept"
    report = hedgerow.json(f"{TRAIN} train.svm {flags} --alphas 1,0.01")
    same = package.HuberSVC(alphas=[1, 0.01], device=hedgerow.device).fit(*blobs[:2])
    assert (report["multi_class"], report["alpha"]) == ("ovo", same.alpha_.tolist())
    assert hedgerow.decisions("model.hr", "test.svm").shape == (200, 4)
    by_pair = hedgerow.decisions("model.hr", "test.svm", "--decision-function-shape ovo")
    assert by_pair.shape == (200, 6)


@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("", "LinearSVC"),
        ("--loss hinge --solver bb --C 0.001 --tol 0.01 --intercept-scaling 3", "LinearSVC"),
        ("--penalty elasticnet --l1-ratio 0.2 --class-weight 7:2", "LinearSVC"),
        ("--multi-class crammer-singer --no-penalize-intercept", "LinearSVC"),
        ("--multi-class ovo --alphas 0.1,0.01 --n-folds 2 --seed 5", "LinearSVC"),
        ("--loss huber-hinge --huber-width 0.2", "LinearSVC"),
        ("--loss huber-hinge --alphas 0.1,0.01", "HuberSVC"),
        ("--loss logistic --penalty l1", "LogisticRegression"),
        ("--loss logistic --multi-class ovo --no-penalize-intercept", "LogisticRegression"),
        ("--multi-class multinomial --penalty none --standardize", "LogisticRegression"),
        ("--multi-class multinomial --penalize-intercept", "LogisticRegression"),
        ("--loss epsilon-insensitive --epsilon 2 --no-fit-intercept", "LinearSVR"),
        ("--loss squared-epsilon-insensitive --penalty l1", "LinearSVR"),
        ("--loss one-class --nu 0.9", "LinearOneClassSVM"),
    ],
)
def test_python_loads_any_model_as_an_estimator_that_trains_it(hedgerow, blobs, flags, name):
    x, y, x_test, _ = blobs
    for file, array in {"x": x, "y": y, "new": x_test}.items():
        np.save(f"{file}.npy", array)
    hedgerow.ok(f"{TRAIN} x.npy --labels y.npy {flags}")
    model = package.load("model.hr").set_params(device=hedgerow.device)
    assert type(model).__name__ == name
    predicted = np.array(hedgerow.ok("predict model.hr new.npy").split(), float)
    assert predicted.tolist() == model.predict(x_test).tolist()
    assert model.fit(x, y).fingerprint_ == hedgerow.json("info model.hr")["fingerprint"]


def test_regression_with_weights(hedgerow, blobs):
    x, y, x_test, y_test = blobs
    weights = np.linspace(0, 2, len(y))
    np.savetxt("weights.txt", weights)
    flags = "--loss squared-epsilon-insensitive --no-penalize-intercept --tol 1e-10"
    report = hedgerow.json(f"{TRAIN} train.svm {flags} --C 0.01 --weights weights.txt")
    assert "multi_class" not in report
    expected = linear_model.Ridge(alpha=50).fit(x, y, weights).score(x_test, y_test)
    assert hedgerow.json("eval model.hr test.svm")["r2"] == pytest.approx(expected, abs=1e-4)
    assert "--probability" not in hedgerow.fails("predict model.hr test.svm --proba")


def test_rows_without_values_and_columns_that_training_lacked(hedgerow, write):
    flags = "--loss hinge --C 10 --no-penalize-intercept --tol 1e-9"
    hedgerow.ok(f"{TRAIN} {write('train.svm', '-1 / 1 1:2')} {flags}")
    decisions = hedgerow.decisions("model.hr", write("new.svm", "1 / 1 1:2 / 1 1:2 9:5"))
    assert_allclose(decisions.ravel(), [-1, 1, 1], atol=1e-4)


def test_a_fit_that_is_cut_short_says_so(hedgerow, blobs):
    report = hedgerow.json(f"{TRAIN} train.svm --max-iter 1")
    assert report["stop_reason"] == "max_iter"
    assert "duality gap" in report["warnings"][0]


def test_mistakes_name_the_remedy(hedgerow, blobs, write):
    assert "smooth" in hedgerow.fails(
        f"{TRAIN} train.svm --loss hinge --solver accelerated", status=2
    )
    prices = write("p.svm", "0.5 1:1 / 1.7 1:2")
    assert "epsilon-insensitive" in hedgerow.fails(f"{TRAIN} {prices} --loss hinge")
    hedgerow.ok(f"{TRAIN} train.svm")
    assert "--loss logistic" in hedgerow.fails("predict model.hr test.svm --proba")


def test_a_flag_that_two_learners_share_is_listed_once(hedgerow):
    assert hedgerow.ok("predict --help").count("--no-break-ties") == 1
