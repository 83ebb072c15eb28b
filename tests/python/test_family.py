"""Every formulation, with every kernel, finds on random small problems what LIBSVM finds."""

import numpy as np
import pytest
import sklearn.svm
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import hedgerow

seeded = settings(
    max_examples=8,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],  # `make` keeps no state.
)

# Both stop at a gap of TOL. Decision values then agree to about its square root at worst.
TOL, DECISION_TOL = 1e-6, 5e-3
GAMMA = 0.4


def chi2_terms(X, Z, numerator):
    x, z = X[:, None], Z[None]
    return (numerator(x, z) / np.where(x + z > 0, x + z, 1)).sum(axis=2)


def chi2_distance(X, Z):
    return chi2_terms(X, Z, lambda x, z: (x - z) ** 2)


# scikit-learn lacks these, so it is given their matrices.
HISTOGRAM_KERNELS = {
    "chi2": lambda X, Z: 1 - chi2_distance(X, Z) / 2,
    "normalized-chi2": lambda X, Z: chi2_terms(X, Z, np.multiply),
    "exp-chi2": lambda X, Z: np.exp(-GAMMA * chi2_distance(X, Z)),
}


def laplacian(X, Z):
    X, Z = (M.toarray() if sparse.issparse(M) else M for M in (X, Z))
    return np.exp(-np.abs(X[:, None] - Z[None]).sum(axis=2) / 3)


def draw_problem(draw, name):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, n_cols = draw(st.integers(24, 60)), draw(st.integers(3, 8))
    X, probes = 2 * rng.random((2, n_rows, n_cols)) * (rng.random((2, n_rows, n_cols)) < 0.7)
    y = X @ rng.normal(size=n_cols) + rng.normal(size=n_rows)
    parameters = {"gamma": GAMMA, "degree": 2, "coef0": 1, "tol": TOL}
    if name.endswith("SVC"):
        y = y.argsort().argsort() * draw(st.integers(2, 3)) // n_rows
        parameters["decision_function_shape"] = "ovo"
    # Weights and a nu that no sum of bounds meets exactly, so that the intercept is pinned. The nu
    # is large, since a small one leaves NuSVC a margin of 0 to divide by.
    own = {"C": rng.uniform(0.3, 5), "nu": rng.uniform(0.6, 0.7), "epsilon": rng.uniform(0, 0.5)}
    parameters |= {k: v for k, v in own.items() if k in getattr(sklearn.svm, name)().get_params()}
    return X, y, rng.uniform(0.7, 1.4, n_rows), probes, parameters


def values_of(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize(
    "kernel", ["linear", "poly", "rbf", *HISTOGRAM_KERNELS, "precomputed", laplacian]
)
@seeded
@given(data=st.data())
def test_the_solution_is_scikit_learns(make, name, kernel, data):
    X, y, weights, probes, parameters = draw_problem(data.draw, name)
    if kernel == "precomputed":
        X, probes = laplacian(X, X), laplacian(probes, X)
    form = data.draw(st.sampled_from([np.asarray, sparse.csr_matrix]))
    precision = data.draw(st.sampled_from(["auto", "double"]))
    theirs = getattr(sklearn.svm, name)(kernel=HISTOGRAM_KERNELS.get(kernel, kernel), **parameters)
    theirs.fit(X, y, weights)
    assume(np.abs(theirs.dual_coef_).max() < 1e3)  # NuSVC divides these by its margin.
    ours = make(kernel=kernel, precision=precision, **parameters).fit(form(X), y, weights)

    got, expected = values_of(ours, form(probes)), values_of(theirs, probes)
    tolerance = DECISION_TOL * max(1, np.abs(expected).max())
    assert_allclose(got, expected, atol=tolerance, strict=True)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=tolerance, strict=True)
    if not name.endswith("SVR"):
        clear = (np.abs(expected).reshape(len(probes), -1) > tolerance).all(axis=1)
        labels = ours.predict(form(probes))
        assert_array_equal(labels[clear], theirs.predict(probes)[clear], strict=True)


@pytest.mark.parametrize("layout", ["dense", "csr", "ellpack-r", "ertilp", "sertilp"])
def test_a_forced_layout_is_reported_and_gives_the_same_answer(device, iris, layout):
    X, y = sparse.csr_array(iris[0] * (iris[0] > 2)), iris[1]
    model = hedgerow.SVR(layout=layout, tol=TOL, device=device).fit(X, y)
    assert model.layout_ == layout
    assert model.layout_bytes_ >= 2 * X.nnz
    expected = sklearn.svm.SVR(tol=TOL).fit(X, y).predict(X)
    assert_allclose(model.predict(X), expected, atol=DECISION_TOL)
    assert_allclose(model.set_params(layout="auto").predict(X), expected, atol=DECISION_TOL)


def test_the_precision_is_reported(make, iris):
    assert make().fit(*iris).precision_ == "float"
    assert make(precision="double").fit(*iris).precision_ == "double"


def test_one_class_scores_are_scikit_learns(device, iris):
    X = iris[0]
    ours = hedgerow.OneClassSVM(nu=0.21, tol=TOL, device=device).fit(X)
    theirs = sklearn.svm.OneClassSVM(nu=0.21, tol=TOL).fit(X)
    assert_allclose(ours.offset_, theirs.offset_, atol=DECISION_TOL, strict=True)
    assert_allclose(ours.score_samples(X), theirs.score_samples(X), atol=DECISION_TOL)


def test_an_infeasible_nu_is_a_value_error(device):
    with pytest.raises(ValueError, match="nu"):
        hedgerow.NuSVC(nu=0.9, device=device).fit(np.eye(6), [0, 0, 0, 0, 0, 1])


@pytest.mark.parametrize("y", [[0, np.nan], [0, np.inf], ["a", "b"], [[0, 1], [2, 3]], [0], None])
def test_a_regressor_refuses_what_is_not_a_number_a_row(y):
    with pytest.raises(ValueError, match=r"\by\b|target|convert|2 rows"):
        hedgerow.SVR().fit([[0], [1]], y)


def test_a_histogram_kernel_refuses_negative_values(device):
    with pytest.raises(ValueError, match="egative"):
        hedgerow.SVC(kernel="chi2", device=device).fit([[1], [-1]], [0, 1])
