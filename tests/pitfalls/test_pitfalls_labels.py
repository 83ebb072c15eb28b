"""Labels come back as they were given, and weights mean what they say."""

import numpy as np
import pytest
from cases import MARGINS, TREES, blobs, column, only, refused, refused_or_not, warned
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse


def test_any_whole_numbers_or_words_are_predicted_as_given(via):
    for labels in ([40, -3, 7], [2**31, 2**53 - 1, -(2**40)], ["dog", "cat"], ["猫", "Zebra", "a"]):
        X, y = blobs(n_classes=len(labels), spread=0.3)
        y = np.array(labels)[y]
        for rows in (X, sparse.csr_array(X)):
            assert via.train(rows, y).predict(rows) == y.tolist()


def test_labels_that_hardly_recur_are_warned_of(via):
    y = np.arange(1001)
    for n_times in (2, 1):
        with refused_or_not("memory"):  # The warning comes first, whatever follows.
            via.train(column(np.tile(y, n_times)), np.tile(y, n_times), max_memory="400K")
        assert warned(via, "1001 classes", "regress") == (n_times == 1)


def test_a_fraction_as_a_class_points_to_regression(via):
    for y in ([0.5, 1.7], [0, 1, 1, 2.5]):
        with refused("regress"):
            via.train(column(range(len(y))), y)


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_a_label_that_is_not_finite_is_named_by_its_row(via, task):
    X, y = blobs()
    for bad in (np.nan, np.inf, -np.inf):
        with refused(r"row 17\b"):
            via.train(X, np.where(np.arange(len(y)) == 17, bad, y), task=task)


@only(*MARGINS)
def test_a_margin_needs_two_classes(via):
    for y in ([7, 7], ["seven"] * 2, [7]):
        with refused("2 classes", f"only {y[0]}"):
            via.train(column(range(len(y))), y)
    with refused("2 classes", "weight"):
        via.train(column(range(3)), [7, 7, 8], [1, 1, 0])


@only(*TREES)
@pytest.mark.parametrize("n_rows", [1, 2, 100])
def test_trees_always_predict_the_only_class(via, n_rows):
    model = via.train(column(range(n_rows)), [7] * n_rows)
    assert model.predict(column([-1, 500])) == [7, 7]
    assert model.proba(column([-1, 500])).tolist() == [[1], [1]]


def test_a_regression_learns_a_constant(via):
    X = column([-1, 1] * 100)
    # The margins' `epsilon` is up to 0.1, and a linear model's penalty draws its intercept to 0.
    assert_allclose(via.train(X, [7] * 200, task="regress").predict(X), 7, atol=0.15)


@only(*MARGINS)
def test_one_class_models_need_no_second_label(via):
    X = blobs(60, n_classes=1)[0]
    model = via.train(X, [7] * 60, task="detect", nu=0.2)
    assert model.predict(np.array([[4.5, 0, 0], [-50, 0, 0]])) == [1, -1]


@pytest.mark.parametrize("n_rows", [6, 60])
def test_a_class_of_one_row_has_probabilities(via, n_rows):
    X, y = column(range(n_rows)), [0] * (n_rows - 1) + [1]
    model, grid = via.train(X, y, probabilities=True), column(np.linspace(-3, n_rows + 3, 50))
    shares = model.proba(grid)
    assert shares.shape == (50, 2)
    assert (shares >= 0).all()
    assert_allclose(shares.sum(axis=1), 1)
    assert (np.diff(shares[np.argsort(model.scores(grid)[:, -1]), 1]) >= 0).all()
    if via.learner == "svm":  # Only its probabilities come from folds of each class.
        assert warned(via, "class 1 has 1 row")


def test_a_class_of_one_row_is_cross_validated_with_a_warning(via):
    X, y = column(range(6)), [0, 0, 0, 0, 0, 1]
    assert np.isfinite(via.cross_validate(X, y, probabilities=True))
    # In Python the folds are scikit-learn's, and so is the warning.
    assert warned(via, "only 1 member" if via.name == "python" else "class 1 has 1 row")


@pytest.mark.parametrize("task", ["classify", "regress"])
def test_a_row_of_weight_zero_has_no_say(via, task):
    X, y = blobs(spread=2)
    options = {"svm": {"gamma": 0.2, "tol": 1e-8}, "linear": {"tol": 1e-12}}.get(via.learner, {})
    expected = via.train(X, y, task=task, **options).scores(X)
    with_outlier = np.vstack([X, [-90, 70, 3]]), [*y, 1], [1] * len(y) + [0]
    got = via.train(*with_outlier, task=task, **options).scores(X)
    assert_allclose(got, expected, atol=1e-4)  # Kernel values are floats.


@only("svm")
def test_support_vectors_are_numbered_among_all_rows(via):
    model = via.train(column(range(4)), [0, 0, 1, 1], [0, 1, 1, 1], kernel="linear", C=10)
    assert_array_equal(model.arrays["learner/support"], [1, 2])


def test_unusable_weights_are_refused(via):
    for weights, causes in (
        ([0, 0, 0, 0], ["zero"]),
        ([1, 1, -1, 1], ["-1", "row 2|line 3"]),
        ([1, 1, np.nan, 1], ["(?i)nan", "row 2|line 3"]),
        ([1, 1, np.inf, 1], ["inf", "row 2|line 3"]),
        ([1, 1, 1], ["3", "4"]),
        ([1, 1, 1, 1, 1], ["5", "4"]),
    ):
        with refused("weight", *causes):
            via.train(column(range(4)), [0, 0, 1, 1], weights)


def test_labels_that_do_not_match_the_rows_are_refused(via):
    for y in ([0, 1, 1], [0, 1, 1, 0, 1]):
        with refused(str(len(y)), "4"):
            via.train(column(range(4)), y)


@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_without_weight_keeps_its_probability_column(via, absent):
    X, y = blobs(90, n_classes=3, spread=0.5)
    model = via.train(X, y, (y != absent) * 1.0, probabilities=True)
    shares, kept = model.proba(X), y != absent
    assert shares.shape == (90, 3)
    assert_allclose(shares.sum(axis=1), 1)
    assert_array_equal(shares[kept].argmax(axis=1), y[kept])
    # Against the rest, its score may be the highest where those of all others are low.
    assert absent not in model.predict(X[kept] if via.learner == "linear" else X)
