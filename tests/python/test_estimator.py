"""The estimators behave as scikit-learn expects."""

import gc

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)


def names_with(status, estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    return {r["check_name"]: r["exception"] for r in results if r["status"] == status}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *((name, {}) for name in ("SVC", "NuSVC", "OneClassSVM", "SVR", "NuSVR")),
        ("SVC", {"probability": True}),
        ("SVC", {"kernel": "precomputed"}),
    ],
    ids=str,
)
def test_no_check_fails_that_scikit_learns_own_class_passes(make, name, parameters):
    failed = names_with("failed", make(**parameters))
    excused = names_with("failed", getattr(sklearn.svm, name)(**parameters))
    assert {check: error for check, error in failed.items() if check not in excused} == {}


def test_column_names_are_checked_as_in_scikit_learn(make, name):
    check_dataframe_column_names_consistency(name, make())


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_fitted_attributes_are_scikit_learns(make, name, iris, layout):
    X, y = iris
    ours, theirs = (
        kind(kernel="linear", tol=1e-6).fit(layout(X), y)
        for kind in (make, getattr(sklearn.svm, name))
    )
    fitted = [a for a in dir(theirs) if a[0] != "_" and a[-1] == "_" and hasattr(theirs, a)]
    assert [a for a in fitted if not hasattr(ours, a)] == []
    for a in ("classes_", "class_weight_", "n_features_in_", "shape_fit_", "fit_status_"):
        assert_array_equal(getattr(ours, a, None), getattr(theirs, a, None))
    for a in ("coef_", "dual_coef_", "support_vectors_", "intercept_"):
        assert type(getattr(ours, a)) is type(getattr(theirs, a)), a
        assert getattr(ours, a).dtype == np.float64
    for a in ("coef_", "n_iter_", "n_support_", "intercept_"):
        assert np.shape(getattr(ours, a)) == np.shape(getattr(theirs, a)), a
    got, expected = (sparse.csr_array(model.coef_).toarray() for model in (ours, theirs))
    assert_allclose(got, expected, atol=2e-3 * np.abs(expected).max())
    assert ours.dual_coef_.shape == (theirs.dual_coef_.shape[0], ours.n_support_.sum())
    assert_array_equal(sparse.csr_array(ours.support_vectors_).toarray(), X[ours.support_])
    if name.endswith("SVC"):
        assert ours.probA_.shape == ours.probB_.shape == (0,)
        assert_array_equal(y[ours.support_], np.repeat([0, 1, 2], ours.n_support_))


def test_what_is_absent_is_an_attribute_error(svc, iris):
    with pytest.raises(NotFittedError):
        svc().predict(iris[0])
    assert not hasattr(svc(), "support_")
    assert not hasattr(svc().fit(*iris), "coef_")
    assert not hasattr(svc().fit(*iris), "predict_proba")


def test_learned_arrays_refuse_changes_that_prediction_would_not_see(svc, iris):
    model = svc().fit(*iris)
    with pytest.raises(ValueError, match="read-only"):
        model.intercept_[0] = 0
    with pytest.raises(AttributeError):
        model.intercept_ = np.zeros(3)


def test_learned_arrays_outlive_the_estimator(svc, iris):
    X, y = iris
    model = svc(kernel="linear").fit(X, y)
    views = model.dual_coef_, model.coef_
    copies = [view.copy() for view in views]
    model.fit(-X, y[::-1])
    del model
    gc.collect()
    svc(kernel="linear").fit(2 * X, y)  # Would reuse the memory, had it been freed.
    for view, copy in zip(views, copies, strict=True):
        assert_array_equal(view, copy)


@pytest.mark.parametrize(
    ("wrap", "method"),
    [
        (lambda svc: make_pipeline(StandardScaler(), svc), "decision_function"),
        (OneVsRestClassifier, "decision_function"),
        (lambda svc: CalibratedClassifierCV(svc, ensemble=False), "predict_proba"),
        (lambda svc: GridSearchCV(svc, {"C": [0.01, 10]}, cv=3, n_jobs=2), "decision_function"),
    ],
    ids=["Pipeline", "OneVsRestClassifier", "CalibratedClassifierCV", "GridSearchCV"],
)
def test_wrappers_give_what_they_give_with_scikit_learns_class(svc, iris, wrap, method):
    X, y = iris
    ours, theirs = (wrap(make(tol=1e-5)).fit(X, y) for make in (svc, sklearn.svm.SVC))
    # Two solvers that each stop within 1e-5, on kernel values in float.
    assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=2e-3)
