"""On random small problems, SVC finds the solution that scikit-learn's LIBSVM finds."""

import itertools

import numpy as np
import sklearn.svm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)

# Both stop at a gap of TOL. Decision values then agree to about its square root at worst;
# the objective, being flat at its minimum, agrees far more closely.
TOL, DECISION_TOL, OBJECTIVE_TOL = 1e-5, 5e-3, 1e-4

LABEL_SETS = st.one_of(
    st.lists(elements, min_size=2, max_size=4, unique=True).map(np.array)
    for elements in (
        st.integers(-(2**63), 2**63 - 1),
        st.integers(-5, 50).map(float),
        st.text("aZ 019,:\\é猫", min_size=1, max_size=3),
        st.booleans(),
    )
)


@st.composite
def problems(draw):
    labels = draw(LABEL_SETS)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, n_cols = draw(st.integers(2 * len(labels), 60)), draw(st.integers(2, 8))
    codes = rng.permutation(np.arange(n_rows) % len(labels))
    X = rng.normal(size=(len(labels), n_cols))[codes] + rng.normal(size=(n_rows, n_cols))
    X = (X * (rng.random(X.shape) < 0.7)).astype(draw(st.sampled_from([np.float32, np.float64])))
    parameters = {
        "kernel": draw(st.sampled_from(["linear", "poly", "rbf"])),
        "C": draw(st.sampled_from([0.1, 1, 5])),
        "gamma": draw(st.sampled_from(["scale", "auto", 0.2])),
        "degree": draw(st.integers(1, 3)),
        "coef0": draw(st.sampled_from([0, 1])),
        "shrinking": draw(st.booleans()),
        "class_weight": draw(st.sampled_from([None, "balanced"])),
        "tol": TOL,
    }
    weights = rng.uniform(0.2, 3, n_rows) if draw(st.booleans()) else None
    layout = draw(st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_matrix]))
    return X, labels[codes], weights, parameters, layout


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def pair_coefficients(model):
    """Pairs x support vectors, unpacked from LIBSVM's layout."""
    packed, owner = dense(model.dual_coef_), np.repeat(range(len(model.classes_)), model.n_support_)
    pairs = itertools.combinations(range(len(model.classes_)), 2)
    return np.array([packed[j - 1] * (owner == i) + packed[i] * (owner == j) for i, j in pairs])


def kernel(model, X, gamma):
    parameters = {"gamma": gamma, "degree": model.degree, "coef0": model.coef0}
    vectors = dense(model.support_vectors_)
    return pairwise_kernels(X, vectors, model.kernel, filter_params=True, **parameters)


def objectives(model, gamma):
    a, K = pair_coefficients(model), kernel(model, dense(model.support_vectors_), gamma)
    return 0.5 * np.einsum("pi,ij,pj->p", a, K, a) - np.abs(a).sum(axis=1)


def pinned_intercepts(model, weights):
    """The pairs with a coefficient inside its bounds. For the others, a whole range is optimal."""
    bounds = model.C * np.repeat(model.class_weight_, model.n_support_)
    if weights is not None:
        bounds *= weights[model.support_]
    shares = np.abs(pair_coefficients(model)) / bounds
    return ((shares > 0.01) & (shares < 0.99)).any(axis=1)


def assert_same_decisions(ours, theirs, X, weights):
    got, expected = (m.decision_function(X).reshape(X.shape[0], -1) for m in (ours, theirs))
    tolerance = DECISION_TOL * max(1, np.abs(expected).max())
    leeway = np.where(pinned_intercepts(theirs, weights), 0, ours.intercept_ - theirs.intercept_)
    assert_allclose(got, expected + leeway, atol=tolerance)
    clear = (np.abs(expected) > tolerance + np.abs(leeway)).all(axis=1)
    assert_array_equal(ours.predict(X)[clear], theirs.predict(X)[clear], strict=True)


@seeded
@given(problem=problems())
def test_the_solution_is_scikit_learns(svc, problem):
    X, y, weights, parameters, layout = problem
    ours, theirs = (
        make(decision_function_shape="ovo", **parameters).fit(layout(X), y, weights)
        for make in (svc, sklearn.svm.SVC)
    )
    assert_array_equal(ours.classes_, theirs.classes_, strict=True)
    assert_allclose(ours.class_weight_, theirs.class_weight_)
    assert_allclose(ours.objective_, objectives(theirs, ours.gamma_), rtol=OBJECTIVE_TOL)
    assert_allclose(ours.objective_, objectives(ours, ours.gamma_), rtol=OBJECTIVE_TOL)

    assert_same_decisions(ours, theirs, layout(X), weights)


@seeded
@given(problem=problems())
def test_the_attributes_give_the_decision_values(svc, problem):
    X, y, weights, parameters, layout = problem
    model = svc(decision_function_shape="ovo", **parameters).fit(layout(X), y, weights)
    a, K = pair_coefficients(model), kernel(model, X.astype(float), model.gamma_)
    got = model.decision_function(layout(X)).reshape(len(X), -1)
    tolerance = 1e-5 * (1 + np.abs(K).max() * np.abs(a).sum())  # Kernel values are floats.
    assert_allclose(got, K @ a.T + model.intercept_, atol=tolerance)
    if model.kernel == "linear":
        assert_allclose(got, X @ dense(model.coef_).T + model.intercept_, atol=tolerance)


@seeded
@given(problem=problems())
def test_a_weight_of_zero_removes_its_row(svc, problem):
    X, y, _, parameters, layout = problem
    parameters |= {"gamma": 0.2, "class_weight": None}  # The others look at every row.
    weighted = svc(**parameters, decision_function_shape="ovo")
    weighted.fit(layout(X), y, np.arange(len(y)) > 0)
    without = sklearn.svm.SVC(**parameters, decision_function_shape="ovo").fit(X[1:], y[1:])
    assert_same_decisions(weighted, without, X, None)
    assert 0 not in weighted.support_
    assert_array_equal(dense(weighted.support_vectors_), X[weighted.support_])


def test_sigmoid_and_ovr_scores_are_scikit_learns(svc, iris):
    X, y = iris
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    # Nearly linear, since two solvers may end at different points on an indefinite kernel.
    parameters = {"kernel": "sigmoid", "gamma": 0.02, "class_weight": {0: 2, 2: 0.5}, "tol": TOL}
    ours, theirs = (make(**parameters).fit(X, y) for make in (svc, sklearn.svm.SVC))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=DECISION_TOL)
