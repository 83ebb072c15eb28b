"""Hard numbers end in a finite model or in an error, and the same numbers in the same model."""

import numpy as np
import pytest
from cases import MARGINS, TREES, blobs, column, only, refused, refused_or_not, warned
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

forms = pytest.mark.parametrize("form", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])


@forms
def test_a_value_that_is_not_finite_is_named_by_row_and_column(via, form):
    X, y = blobs()
    model = via.train(X, y)
    is_text = via.name == "command" and form is not np.asarray
    place = (r"line 18\b", r"column 3\b") if is_text else (r"row 17\b", r"column 2\b")
    for X[17, 2] in (np.inf, -np.inf, 1e39 if via.learner in TREES else np.nan):
        for use in (lambda rows: via.train(rows, y), model.predict):
            with refused(*place):
                use(form(X))


@only("svm")
@pytest.mark.parametrize("task", ["classify", "regress", "detect"])
def test_a_kernel_that_overflows_is_refused(via, task):
    with refused("not finite", "scale", "degree"):
        via.train(column([1000, -1000]), [1, -1], task=task, kernel="poly", degree=60, gamma=1)


@only("svm")
def test_a_kernel_that_overflows_only_in_prediction_is_refused(via):
    model = via.train(column([1, -1]), [1, -1], kernel="poly", degree=61, gamma=1)
    with refused("not finite"):
        model.predict(column([1, 1e6]))


def test_numbers_of_any_size_give_finite_answers_or_an_error(via):
    """The largest must be refused or rescaled; none may leave a model that answers NaN."""
    X, y = blobs()
    n_trained = 0
    for size in (1e-320, 1e-160, 1e-30, 1e30, 1e150, 1e307):
        for rows, target, weights, task in (
            (X * size, y, None, "classify"),
            (X, y * size, None, "regress"),
            (X, y, np.full(len(y), size), "classify"),
        ):
            with refused_or_not("scale|range|too large|overflow|float"):
                model = via.train(rows, target, weights, task=task)
                assert np.isfinite(model.scores(rows)).all(), (size, task, weights)
                n_trained += 1
    assert n_trained >= 9


@only(*MARGINS)
@pytest.mark.parametrize(
    ("rows", "y", "svm", "linear"),
    [
        ([[0], [0], [-1], [1]], [-1, 1, -1, 1], {"kernel": "linear", "C": 1e12}, {"C": 1e12}),
        ([[0], [0], [-1], [1]], [-1, 1, -1, 1], {"C": 1e12}, {"C": 1e12, "loss": "hinge"}),
        ([[3, 250_000], [4, 250_000]], [0, 1], {"kernel": "poly", "degree": 2}, {"loss": "hinge"}),
        ([[0], [1], [1], [3]], [0, 0, 1, 1], {"tol": 1e-300}, {"tol": 1e-300}),
    ],
    ids=["huge C", "huge C again", "huge offset", "tiny tol"],
)
def test_a_fit_that_rounding_stalls_ends_and_warns_unless_it_converged(via, rows, y, svm, linear):
    X = np.array(rows, float)
    model = via.train(X, y, **svm if via.learner == "svm" else linear)
    assert np.isfinite(model.decide(X)).all()
    converged = model.text("report/stop_reason") == ["converged"]
    assert warned(via, r"\d+ (iteration|step)", "gap") != converged


@only("svm")
@forms
def test_unscaled_columns_train_as_asked_with_a_warning(via, form):
    X = column([0, 1000, 2000, 3000])
    model = via.train(form(X), [0, 0, 1, 1], gamma=1)
    assert warned(via, "nearly zero", "scale", "gamma")
    # The kernel matrix is the identity, and between the rows only the intercept of 0 is left.
    assert_allclose(model.decide(X), column([-1, -1, 1, 1]), atol=1e-3)
    assert_allclose(model.decide(X + 100), 0, atol=1e-3)


@only("svm")
def test_an_infeasible_nu_is_refused_with_its_limit(via):
    for y, weights in (([1, 1, 1, -1], None), ([1, 1, 1, 2, 2, -1], None), ([1, -1], [3, 1])):
        with refused("nu", r"at most 0\.5\b"):
            via.train(column(range(len(y))), y, weights, type="nu-svc", nu=0.6)


IMPOSSIBLE = {
    "svm": {"C": 0, "gamma": -1, "tol": np.nan, "kernel": "rfb", "degree": 2.5},
    "linear": {"C": 0, "tol": -1, "penalty": "l3", "max_iter": 2**64},
    "forest": {"n_estimators": 0, "max_features": 1.5, "max_depth": -3, "criterion": "geni"},
    "boost": {"budget": -1, "max_iter": 0.5, "n_iter_no_change": 0},
}


def test_an_impossible_option_is_named_with_its_value(via):
    settings = {"max_memory": "12Q", "time_limit": -1, "device": "cdua"}
    for name, value in (IMPOSSIBLE[via.learner] | settings).items():
        with refused(name.replace("_", "[_-]"), str(value)):
            via.train(*blobs(), **{name: value})


def test_a_misspelt_option_or_another_learners_is_named(via):
    for name in ("gama", "gamma" if via.learner != "svm" else "budget"):
        with refused(name):
            via.train(*blobs(), **{name: 1})


# Enough rows, pairs and trees that the threads share them.
BUSY = {"forest": {"n_estimators": 9, "bootstrap": True}, "boost": {"max_iter": 6}}


def busy_fit(via, form, task="classify", **settings):
    X, y = blobs(1000 if via.learner == "svm" else 6000, 8, n_classes=3, spread=1.5)
    X = form(np.where(abs(X) < 0.5, 0, X / 3))
    options = BUSY.get(via.learner, {}) | settings
    return via.train(X, y, task=task, probabilities=task == "classify", **options), X[:500]


@pytest.mark.parametrize(
    ("form", "task"),
    [(np.asarray, "classify"), (sparse.csr_array, "regress")],
    ids=["dense", "csr"],
)
def test_neither_threads_nor_reruns_change_a_byte(via, form, task):
    expected, X = busy_fit(via, form, task, threads=1)
    for n_threads in (2, 7):
        assert busy_fit(via, form, task, threads=n_threads)[0].bytes == expected.bytes
    assert_array_equal(expected.scores(X, threads=7), expected.scores(X, threads=1))


@pytest.mark.gpu
def test_a_gpu_repeats_itself_and_agrees_with_the_cpu(via):
    on_gpu, X = busy_fit(via, np.asarray, device="cuda")
    assert busy_fit(via, np.asarray, device="cuda")[0].bytes == on_gpu.bytes
    on_cpu = busy_fit(via, np.asarray, device="cpu")[0]
    if via.learner in TREES:
        assert on_gpu.learned == on_cpu.learned
    else:  # Some multiples of an SVM's `tol`, and of the root of a linear model's.
        got, expected = (model.proba(X, device="cpu") for model in (on_gpu, on_cpu))
        assert_allclose(got, expected, atol=0.02)
