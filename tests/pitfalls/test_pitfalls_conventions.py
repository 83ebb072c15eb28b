"""Classes, signs, wrappers and arrays behave as users of scikit-learn expect."""

import tempfile

import numpy as np
import pandas as pd
import pytest
from cases import MARGINS, blobs, column, only
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests.support.layouts import unsorted_csr


def test_classes_are_sorted_whichever_row_comes_first(via):
    X = column([1, -1] * 15)
    for first, second in ((5, 2), (10, 9), (1, -1), ("b", "a")):
        model = via.train(X, [first, second] * 15, probabilities=True)
        assert model.text("transform/class_names") == [str(second), str(first)]
        assert model.predict(X[:2]) == [first, second]
        assert model.proba(X[:2]).argmax(axis=1).tolist() == [1, 0]
        if via.learner != "forest":
            assert np.sign(model.decide(X[:2])).tolist() == [[1], [-1]]
        if via.name == "python":
            assert model.handle.classes_.tolist() == [second, first]


def test_the_columns_of_several_classes_are_sorted_too(via):
    X, y = blobs(60, n_classes=3, spread=0.3)
    model = via.train(X, np.array([30, 4, 200])[y], probabilities=True)
    for answers in (model.proba(X), model.scores(X)):
        assert_array_equal(answers.argmax(axis=1), np.array([1, 0, 2])[y])


@only(*MARGINS)
def test_weights_point_to_the_later_class(via):
    options = {"kernel": "linear"} if via.learner == "svm" else {"loss": "hinge", "tol": 1e-9}
    model = via.train(column([1, -1]), [5, 2], C=10, **options)
    assert_allclose(model.decide(column([0, 3])), [[0], [3]], atol=1e-4)  # The root of `tol`.
    if via.name == "python":
        assert_allclose([*model.handle.coef_[0], *model.handle.intercept_], [1, 0], atol=1e-4)


@pytest.fixture
def estimator(via):
    return via.estimator(via.options(probabilities=True))


@only("python")
def test_wrappers_give_what_the_same_steps_give_by_hand(estimator):
    X, y = blobs(90, n_classes=3, spread=2)
    scaled = StandardScaler().fit_transform(X)
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X, y)
    assert_array_equal(pipeline.predict_proba(X), estimator.fit(scaled, y).predict_proba(scaled))

    each = np.transpose([estimator.fit(X, y == k).predict_proba(X)[:, 1] for k in range(3)])
    got = OneVsRestClassifier(estimator).fit(X, y).predict_proba(X)
    assert_allclose(got, each / each.sum(axis=1, keepdims=True))


@only("python")
def test_a_search_in_two_processes_scores_as_separate_fits_do(via, estimator):
    X, y = blobs(90, spread=3)
    name = {"forest": "max_depth", "boost": "budget"}.get(via.learner, "C")
    search = GridSearchCV(estimator, {name: [1, 2]}, cv=2, n_jobs=2, scoring="neg_log_loss")
    expected = [
        cross_val_score(
            estimator.set_params(**{name: v}), X, y, cv=2, scoring="neg_log_loss"
        ).mean()
        for v in (1, 2)
    ]
    assert_allclose(search.fit(X, y).cv_results_["mean_test_score"], expected)


@only("python")
def test_an_estimator_that_is_not_fitted_says_so(estimator):
    X, y = blobs()
    unfitted = clone(estimator.fit(X, y))
    assert unfitted.get_params() == estimator.get_params()
    for method in ("predict", "predict_proba", "decision_function", "apply", "explain"):
        if hasattr(estimator, method):
            with pytest.raises(NotFittedError):
                getattr(unfitted, method)(X)
    for use in (lambda: unfitted.save("model.hr"), lambda: unfitted.score(X, y)):
        with pytest.raises(NotFittedError):
            use()


@only("python")
def test_a_refit_equals_a_fresh_fit_and_a_failed_one_changes_nothing(via, estimator):
    X, y = blobs(60, n_classes=3)
    fresh = clone(estimator).fit(X, y)
    estimator.fit(pd.DataFrame({"a": X[:, 0], "b": ["p", "q"] * 30}), y > 0).fit(X, y)
    with pytest.raises(ValueError, match="inf"):
        estimator.fit(column([np.inf, 1]), ["a", "b"])
    assert vars(estimator).keys() == vars(fresh).keys()
    assert via.dump(estimator) == via.dump(fresh)
    assert_array_equal(estimator.predict(X), fresh.predict(X))


def in_protected_memory(array):
    """A copy that the system would not let anything write to."""
    with tempfile.TemporaryFile() as file:
        array.tofile(file)
        file.flush()
        return np.asarray(np.memmap(file, array.dtype, "r", shape=array.shape))


@only("c", "python")
def test_any_layout_gives_the_tidy_result_and_is_never_written_to(via):
    X, y = blobs(200, 4, spread=2)
    table = in_protected_memory(np.column_stack([1.0 + y, y]))
    unsorted = unsorted_csr(X)
    for part in ("data", "indices", "indptr"):
        setattr(unsorted, part, in_protected_memory(getattr(unsorted, part)))
    for given, tidy in (
        (in_protected_memory(X), X),
        (in_protected_memory(X.T.copy()).T, X),
        (in_protected_memory(X.repeat(2, axis=0))[::2], X),
        (in_protected_memory(X.repeat(3, axis=1))[:, 1::3], X),
        (in_protected_memory(X[::-1, ::-1].copy())[::-1, ::-1], X),
        (unsorted, sparse.csr_array(X)),
    ):
        got, expected = (
            via.train(given, table[:, 1], table[:, 0]),
            via.train(tidy, 1.0 * y, 1.0 + y),
        )
        assert got.learned == expected.learned
        assert_array_equal(got.scores(given), expected.scores(tidy))
