"""Kernels that the user computes: as a matrix, or by a callable."""

import pickle

import pytest
import sklearn.svm
from numpy.testing import assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict

import hedgerow


def shared_letters(words, others):
    return [[len(set(word) & set(other)) for other in others] for word in words]


def test_a_callable_takes_any_sequence_and_survives_pickle(svc):
    words, y = ["abc", "cab", "bad", "xyz", "zyx", "wax"], [0, 0, 0, 1, 1, 1]
    model = pickle.loads(pickle.dumps(svc(kernel=shared_letters).fit(words, y)))
    assert model.predict(["cc", "zz"]).tolist() == [0, 1]
    assert model.shape_fit_ == (6,)


@pytest.mark.parametrize("kernel", ["precomputed", rbf_kernel])
def test_fitted_attributes_are_scikit_learns(svc, iris, kernel):
    X = rbf_kernel(iris[0]) if kernel == "precomputed" else iris[0]
    ours, theirs = (make(kernel=kernel).fit(X, iris[1]) for make in (svc, sklearn.svm.SVC))
    for name in ("support_vectors_", "shape_fit_", "n_features_in_", "coef_"):
        assert_array_equal(getattr(ours, name, None), getattr(theirs, name, None), err_msg=name)


def test_cross_validation_cuts_a_matrix_both_ways(svc, iris):
    X, y = iris
    got = cross_val_predict(svc(kernel="precomputed"), rbf_kernel(X), y)
    assert_array_equal(got, cross_val_predict(sklearn.svm.SVC(gamma="auto"), X, y))


def test_a_matrix_of_the_wrong_shape_is_refused(svc, iris):
    X, y = iris
    with pytest.raises(ValueError, match="150 x 4"):
        svc(kernel="precomputed").fit(X, y)
    with pytest.raises(ValueError, match="expecting 150"):
        svc(kernel="precomputed").fit(X @ X.T, y).predict(X)
    with pytest.raises(ValueError, match=r"shape \(150, 2\), where \(2, 150\)"):
        svc(kernel=lambda a, b: b @ a.T).fit(X, y).predict(X[:2])


def test_a_file_holds_a_precomputed_model_but_no_callable(svc, iris, tmp_path):
    X, y = iris
    model = svc(kernel=rbf_kernel).fit(X, y)
    expected = model.decision_function(X)
    with pytest.raises(ValueError, match="callable"):
        model.save(tmp_path / "m.hr")
    model.set_params(kernel="precomputed").fit(rbf_kernel(X, X), y).save(tmp_path / "m.hr")
    loaded = hedgerow.load(tmp_path / "m.hr").set_params(device=model.device)
    assert_array_equal(loaded.decision_function(rbf_kernel(X, X)), expected)
