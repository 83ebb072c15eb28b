"""hedgerow.compare, against scikit-learn's dummies and its loop of separate fits."""

import numpy as np
import pandas as pd
import pytest
from houses import houses
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

import hedgerow


def scores_of(comparison, learner, metric):
    return comparison.scores[metric][list(comparison.table["learner"]).index(learner)]


def test_a_frame_scores_as_separate_fits_do(device):
    table, price = houses()
    folds = KFold(3, shuffle=True, random_state=1)
    found = hedgerow.compare(table, price, cv=folds, scoring=["mae", "r2"], device=device)
    assert found.task == "regress"
    for learner, estimator in {
        "baseline": DummyRegressor(),
        "svm": hedgerow.SVR(device=device),
        found.best_learner: found.best_estimator,
    }.items():
        want = cross_val_score(estimator, table, price, cv=folds, scoring="r2")
        np.testing.assert_allclose(scores_of(found, learner, "r2"), want, atol=1e-12)
    frame = pd.DataFrame(found.table)
    assert frame.mae.is_monotonic_increasing
    assert [frame.learner[0], frame.learner[4]] == [found.best_learner, "baseline"]
    np.testing.assert_allclose(frame.std_r2, found.scores["r2"].std(axis=1))
    assert [line.split()[0] for line in repr(found).splitlines()] == ["learner", *frame.learner]
    again = clone(found.best_estimator).fit(table, price)
    assert again.fingerprint_ == found.best_estimator.fingerprint_


def test_the_baseline_goes_by_the_weights(device):
    x, y = load_iris(return_X_y=True)
    weights, groups = 1.0 + y * np.linspace(0, 1, len(y)), np.arange(len(y)) % 7
    arguments = {"sample_weight": weights, "groups": groups, "refit": False, "device": device}
    found = hedgerow.compare(x, y, cv=GroupKFold(2), scoring="log_loss", **arguments)
    assert found.best_estimator is None
    want = []
    for train, test in GroupKFold(2).split(x, y, groups):
        dummy = DummyClassifier().fit(x[train], y[train], weights[train])
        want.append(log_loss(y[test], dummy.predict_proba(x[test]), sample_weight=weights[test]))
    np.testing.assert_allclose(scores_of(found, "baseline", "log_loss"), want, rtol=1e-12)


@pytest.mark.parametrize("labels", [["b", "a", "c"], np.int8([7, -1, 3]), [True, False, False]])
def test_the_best_predicts_the_labels_as_given(labels, device):
    x, codes = load_iris(return_X_y=True)
    y = np.asarray(labels)[codes]
    predicted = hedgerow.compare(x, y, cv=2, device=device).best_estimator.predict(x)
    assert predicted.dtype == y.dtype
    assert np.mean(predicted == y) > 0.9


def test_the_task_can_be_chosen(device):
    x, y = load_iris(return_X_y=True)
    found = hedgerow.compare(x, y, task="regress", cv=2, refit=False, device=device)
    assert list(found.scores) == ["rmse"]
    with pytest.raises(ValueError, match="cluster"):
        hedgerow.compare(x, y, task="cluster")


def test_only_trees_learn_several_outputs(device):
    x = load_iris().data
    with pytest.warns(UserWarning, match="failed: it learns one column"):
        found = hedgerow.compare(x[:, :2], x[:, 2:], cv=2, device=device)
    assert list(found.table["state"]) == ["scored"] * 3 + ["failed"] * 2
    assert found.best_estimator.predict(x[:, :2]).shape == (150, 2)
