"""Probabilities agree with scikit-learn's as far as other folds allow."""

import numpy as np
import pytest
import sklearn.svm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.exceptions import NotFittedError

import hedgerow


def blobs(n_classes):
    rng = np.random.default_rng(0)
    y = np.arange(300 * n_classes) % n_classes
    return 2 * np.eye(4)[y] + rng.normal(size=(len(y), 4)), y


@pytest.mark.skipif(not hasattr(sklearn.svm.SVC(), "probability"), reason="the peer has none")
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_probabilities_are_scikit_learns(make, name, n_classes):
    X, y = blobs(n_classes)
    ours = make(probability=True).fit(X, y)
    theirs = getattr(sklearn.svm, name)(probability=True, random_state=0).fit(X, y)
    # Two seeds of scikit-learn's own differ by up to half of these tolerances.
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=0.08)
    assert_allclose(ours.probA_, theirs.probA_, rtol=0.15)
    assert_allclose(ours.probB_, theirs.probB_, atol=0.2)
    assert_allclose(ours.predict_proba(X).sum(axis=1), 1)
    assert_allclose(np.exp(ours.predict_log_proba(X)), ours.predict_proba(X))


def test_two_classes_follow_the_sigmoid_in_libsvms_signs(svc):
    X, y = (part[:450] for part in blobs(3))
    model = svc(probability=True).fit(X, y > 0)
    first = expit(model.probA_ * model.decision_function(X) - model.probB_)
    assert_allclose(model.predict_proba(X)[:, 0], first, atol=1e-6)


def test_the_seed_changes_the_sigmoids_alone(svc, iris):
    first, again, other = (svc(probability=True, random_state=s).fit(*iris) for s in (1, 1, 2))
    assert_array_equal(first.probA_, again.probA_)
    assert (first.probA_ != other.probA_).all()
    assert_array_equal(first.dual_coef_, other.dual_coef_)


def test_asking_only_after_fit_is_not_enough(svc, iris):
    model = svc().fit(*iris).set_params(probability=True)
    with pytest.raises(NotFittedError, match="predict_proba"):
        model.predict_proba(iris[0])


@pytest.mark.parametrize("name", ["SVR", "NuSVR"])
def test_the_noise_scale_is_that_of_the_noise(make):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2))
    y = X[:, 0] + rng.laplace(scale=0.3, size=600)
    model = make(kernel="linear", probability=True).fit(X, y)
    assert model.noise_scale_ == pytest.approx(0.3, rel=0.12)  # Three standard errors.
    assert not hasattr(model, "predict_proba")
    assert not hasattr(make().fit(X, y), "noise_scale_")


def test_one_class_probabilities_rise_with_the_decision_value(device):
    X, _ = blobs(1)
    model = hedgerow.OneClassSVM(probability=True, device=device).fit(X)
    outlier, normal = model.predict_proba(X)[model.decision_function(X).argsort()].T
    assert_allclose(outlier + normal, 1)
    assert (np.diff(normal) >= 0).all()
    assert normal[[0, 150, -1]].tolist() == [0.001, 0.5, 0.999]
