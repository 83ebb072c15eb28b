"""hedgerow's GridSearchCV gives what scikit-learn's does with its loop of separate fits."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.svm
from scipy import sparse
from sklearn import model_selection
from sklearn.datasets import make_classification, make_friedman1
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import hedgerow
from hedgerow import GridSearchCV

GRID = {"C": [0.1, 3], "gamma": [0.01, "scale", 2]}
TIGHT = 1e-7  # A `tol` at which two solves put every test row on the same side.
SMALL = {"n_estimators": 6, "random_state": 0}


def classes(n_classes=3, n_rows=150):
    return make_classification(
        n_rows, 6, n_informative=4, n_classes=n_classes, flip_y=0.1, random_state=1
    )


def numbers():
    return make_friedman1(150, 5, noise=1, random_state=0)


def assert_same(ours, peer, atol=1e-12):
    assert ours.cv_results_.keys() == peer.cv_results_.keys()
    for key, expected in peer.cv_results_.items():
        found = ours.cv_results_[key]
        assert np.shape(found) == np.shape(expected)
        if key.startswith("param"):
            assert list(map(str, found)) == list(map(str, expected))
        elif not key.endswith("_time"):
            np.testing.assert_allclose(found, expected, rtol=0, atol=atol, err_msg=key)
    for name in ("best_index_", "best_params_", "n_splits_", "multimetric_"):
        assert getattr(ours, name, None) == getattr(peer, name, None)
    assert getattr(ours, "best_score_", 0) == pytest.approx(
        getattr(peer, "best_score_", 0), abs=atol
    )


def compare(estimator, grid, X, y, *, fit=None, atol=1e-12, **settings):
    """Gives the batched search, once it has matched the loop."""
    ours, peer = (
        kind(estimator, grid, **{"cv": 3} | settings).fit(X, y, **fit or {})
        for kind in (GridSearchCV, model_selection.GridSearchCV)
    )
    assert ours.batched_, ours.loop_reason_
    assert_same(ours, peer, atol)
    if ours.refit:
        assert ours.best_estimator_.fingerprint_ == peer.best_estimator_.fingerprint_
    return ours


def test_a_change_of_imports_gives_the_same_search(svc):
    X, y = classes()
    ours = GridSearchCV(svc(tol=TIGHT), GRID).fit(X, y)
    peer = model_selection.GridSearchCV(sklearn.svm.SVC(tol=TIGHT), GRID).fit(X, y)
    assert ours.batched_
    assert_same(ours, peer)
    assert np.array_equal(pickle.loads(pickle.dumps(ours)).predict(X), peer.predict(X))
    assert ours.score(X, y) == peer.score(X, y)
    assert ours.cv_results_["mean_fit_time"].min() > 0


@pytest.mark.parametrize(
    ("name", "parameters", "grid"),
    [
        ("NuSVC", {"tol": TIGHT}, {"nu": [0.2, 0.5]}),
        ("SVC", {"tol": TIGHT}, [{"kernel": ["linear"]}, {"kernel": ["poly"], "degree": [2, 3]}]),
        ("SVC", {"tol": TIGHT}, {"class_weight": [None, "balanced", {0: 5, 2: 0.5}]}),
        ("LinearSVC", {"tol": 1e-10}, {"C": [0.001, 1], "multi_class": ["ovr", "ovo"]}),
        ("LogisticRegression", {"tol": 1e-10}, {"C": [0.01, 1], "l1_ratio": [0, 0.5]}),
        ("HuberSVC", {"tol": 1e-10}, {"alphas": [(1, 0.1), (0.01, 0.001)]}),
        ("RandomForestClassifier", SMALL, {"max_features": [1, 1.0, None], "max_depth": [2, 5]}),
        ("ExtraTreesClassifier", SMALL, {"n_estimators": [2, 7]}),
        ("BoostClassifier", {}, {"budget": [0.1, 0.3]}),
    ],
)
def test_classifiers(device, name, parameters, grid):
    compare(getattr(hedgerow, name)(device=device, **parameters), grid, *classes())


@pytest.mark.parametrize(
    ("name", "parameters", "grid", "atol"),
    [
        # Solvers stop anywhere within their `tol`, which moves R² in its fifth digit at most.
        ("SVR", {"tol": TIGHT}, {"C": [1, 10], "epsilon": [0.1, 2]}, 1e-4),
        ("NuSVR", {"tol": TIGHT}, {"nu": [0.2, 0.7]}, 1e-4),
        ("LinearSVR", {"tol": 1e-9}, {"C": [0.1, 1]}, 1e-4),
        ("RandomForestRegressor", SMALL, {"min_samples_leaf": [1, 0.1]}, 1e-12),
        ("BoostRegressor", {"budget": 0.2}, {"monotonic_cst": [None, [0, 0, 0, 1, 1]]}, 1e-12),
    ],
)
def test_regressors(device, name, parameters, grid, atol):
    compare(getattr(hedgerow, name)(device=device, **parameters), grid, *numbers(), atol=atol)


@pytest.mark.parametrize(
    ("name", "data", "scoring"),
    [
        ("Classifier", classes(2), ["f1", "roc_auc", "average_precision", "neg_log_loss"]),
        ("Classifier", classes(3), ["balanced_accuracy", "f1_macro", "accuracy", "neg_log_loss"]),
        ("Regressor", numbers(), ["neg_mean_squared_error", "neg_root_mean_squared_error"]),
        ("Regressor", numbers(), {"r": "r2", "error": "neg_mean_absolute_error"}),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_scorers(device, name, data, scoring, weighted):
    forest = getattr(hedgerow, f"RandomForest{name}")(device=device, min_samples_leaf=3, **SMALL)
    fit = {"sample_weight": np.arange(150) % 4 / 2} if weighted else {}
    refit = list(scoring)[1]
    ours = compare(forest, {"max_depth": [1, 4]}, *data, scoring=scoring, refit=refit, fit=fit)
    assert list(ours.scorer_) == list(scoring)


def test_the_curve_of_an_svm_is_that_of_its_decision_values(svc):
    X, y = classes(2)
    compare(svc(tol=TIGHT), GRID, X, np.array(["yes", "no"])[y], scoring="roc_auc", atol=1e-3)


@pytest.mark.parametrize(
    "cv",
    [
        model_selection.KFold(3, shuffle=True, random_state=0),
        model_selection.GroupKFold(3),
        model_selection.TimeSeriesSplit(3, gap=5),
        model_selection.ShuffleSplit(3, train_size=0.4, test_size=0.3, random_state=0),
        model_selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
        model_selection.PredefinedSplit(np.arange(150) % 3 - 1),
        [(np.arange(150) < 100, np.arange(-70, 0))],
        [(np.arange(200) % 120, np.arange(120, 150))],
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_splitters(svc, cv):
    fit = {"groups": np.arange(150) % 7} if isinstance(cv, model_selection.GroupKFold) else {}
    compare(svc(tol=TIGHT), GRID, *classes(), cv=cv, fit=fit)


def test_a_forest_meets_its_rows_in_the_splitters_order(device):
    cv = model_selection.ShuffleSplit(2, test_size=0.3, random_state=0)
    forest = hedgerow.RandomForestRegressor(device=device, **SMALL)
    compare(forest, {"max_depth": [2, 4]}, *numbers(), cv=cv)


@pytest.mark.parametrize("form", [sparse.csr_array, pd.DataFrame, np.ndarray.tolist, np.float32])
def test_forms_of_rows(svc, form):
    X, y = classes()
    compare(svc(tol=TIGHT), GRID, form(X), y)


def test_a_kernel_matrix_is_cut_by_rows_and_columns(svc):
    X, y = classes()
    compare(svc(kernel="precomputed", tol=TIGHT), {"C": [0.1, 10]}, rbf_kernel(X), y)


def test_a_frame_with_categories_and_gaps(device):
    X, y = classes()
    frame = pd.DataFrame({"a": np.where(X[:, 0] > 1, np.nan, X[:, 0]), "b": X[:, 1]})
    frame["kind"] = np.array(["p", "q", "r"])[(y + (X[:, 2] > 1)) % 3]
    forest = hedgerow.RandomForestClassifier(device=device, **SMALL)
    ours = compare(forest, {"max_depth": [1, 4]}, frame, pd.Series(y).astype(str))
    assert list(ours.feature_names_in_) == ["a", "b", "kind"]


def test_a_ranker_is_scored_by_whole_queries(ranker):
    X, y = numbers()
    queries = np.arange(150) % 30
    search = GridSearchCV(ranker(), {"budget": [0.1, 0.3]}, cv=2).fit(X, y, groups=queries)
    for k, (a, b) in enumerate(model_selection.GroupKFold(2).split(X, y, queries)):
        apart = ranker(budget=0.3).fit(X[a], y[a], groups=queries[a])
        expected = apart.score(X[b], y[b], groups=queries[b])
        assert search.cv_results_[f"split{k}_test_score"][1] == pytest.approx(expected)
    with pytest.raises(ValueError, match="needs `groups`"):
        search.fit(X, y)


@pytest.mark.parametrize("refit", [False, lambda results: 3])
def test_refit(svc, refit):
    ours = compare(svc(tol=TIGHT), GRID, *classes(), refit=refit)
    assert hasattr(ours, "best_estimator_") == bool(refit)


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize("error_score", [np.nan, 0])
def test_failed_candidates_get_the_error_score(device, error_score):
    """The library refuses a `nu` of 7 as an option, and one of 0.9 only once it meets the rows."""
    X, y = classes()
    machine, grid = hedgerow.NuSVC(device=device, tol=TIGHT), {"nu": [7, 0.2, 0.9, -1, 0.3]}
    with pytest.warns(FitFailedWarning) as caught:
        compare(machine, grid, X, y == 0, error_score=error_score)
    (ours,) = (warning for warning in caught if "candidates failed" in str(warning.message))
    assert ours.category is FitFailedWarning
    assert "3 of 5 candidates failed" in str(ours.message)
    assert "infeasible" in str(ours.message)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("grid", "settings", "cause"),
    [
        ({"C": [1, -1]}, {"error_score": "raise"}, "-1"),
        ({"C": [0, -1]}, {}, "every candidate failed"),
        ({"c": [1]}, {}, "Invalid parameter 'c'"),
        ([], {}, "no candidates"),
        (GRID, {"cv": iter([])}, "no splits"),
        (GRID, {"scoring": "acuracy"}, "acuracy"),
        (GRID, {"scoring": ["accuracy", "f1_macro"]}, "refit must be set"),
        (GRID, {"narrow": "maybe"}, "maybe"),
        (GRID, {"time_limit": -1}, "time_limit"),
        (GRID, {"time_limit": 9, "return_train_score": True}, "time_limit needs.*train_score"),
        (None, {"scoring": "jaccard_macro"}, "param_grid=None needs.*jaccard"),
    ],
)
def test_a_mistake_is_named(svc, grid, settings, cause):
    with pytest.raises(ValueError, match=cause):
        GridSearchCV(svc(), grid, **settings).fit(*classes())


@pytest.mark.parametrize(
    ("estimator", "grid", "settings", "reason"),
    [
        (sklearn.svm.SVC(), {"C": [1, 2]}, {}, "SVC is not one of hedgerow's"),
        (make_pipeline(StandardScaler(), hedgerow.SVC()), {"svc__C": [1, 2]}, {}, "Pipeline"),
        (hedgerow.SVC(), {"kernel": ["rbf", rbf_kernel]}, {}, "kernel is a callable"),
        (hedgerow.SVC(), {"n_jobs": [1, 2]}, {}, "differ in device, n_jobs"),
        (hedgerow.SVC(), {"C": [1, 2]}, {"scoring": make_scorer(accuracy_score)}, "callable"),
        (hedgerow.SVC(), {"C": [1, 2]}, {"scoring": "precision_macro"}, "precision_macro"),
        (hedgerow.SVC(), {"C": [1, 2]}, {"return_train_score": True}, "return_train_score"),
    ],
)
def test_what_cannot_be_a_batch_goes_by_the_loop_and_says_why(estimator, grid, settings, reason):
    ours, peer = (
        kind(estimator, grid, cv=2, **settings).fit(*classes())
        for kind in (GridSearchCV, model_selection.GridSearchCV)
    )
    assert not ours.batched_
    assert reason in ours.loop_reason_
    assert_same(ours, peer)


def test_callbacks_need_the_loop(svc):
    monitor = pytest.importorskip("sklearn.callback").ScoringMonitor(scoring="accuracy")
    search = GridSearchCV(svc(), {"C": [1, 2]}, cv=2).set_callbacks(monitor).fit(*classes())
    assert search.loop_reason_ == "the search has callbacks"


@pytest.mark.parametrize(
    ("name", "given", "searched"),
    [
        ("SVC", {"tol": TIGHT}, {"C", "gamma"}),
        ("SVC", {"tol": TIGHT, "gamma": 0.3, "class_weight": {0: 4}}, {"C"}),
        ("LogisticRegression", {"tol": 1e-10}, {"C"}),
        ("RandomForestClassifier", SMALL, {"max_features", "min_samples_leaf"}),
        ("BoostClassifier", {"budget": 0.1}, set()),
    ],
)
def test_the_default_search_is_a_grid_of_what_was_not_given(device, name, given, searched):
    estimator = getattr(hedgerow, name)(device=device, **given)
    ours = GridSearchCV(estimator, cv=2).fit(*classes())
    assert set(ours.best_params_) == searched
    grid = [{key: [v] for key, v in point.items()} for point in ours.cv_results_["params"]]
    assert_same(ours, model_selection.GridSearchCV(estimator, grid, cv=2).fit(*classes()))


def test_candidates_dropped_on_a_sample_rank_last(svc):
    X, y = classes(n_rows=600)
    results = GridSearchCV(svc(tol=TIGHT), GRID, cv=3, narrow=True).fit(X, y).cv_results_
    in_full = GridSearchCV(svc(tol=TIGHT), GRID, cv=3).fit(X, y).cv_results_
    kept, ranks = results["state"] == "scored", results["rank_test_score"]
    assert kept.sum() == 2
    assert np.array_equal(results["n_rows"] == 600, kept)
    assert ranks[kept].max() < ranks[~kept].min()
    assert results["mean_test_score"][kept] == pytest.approx(in_full["mean_test_score"][kept])


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_time_limit_gives_the_best_so_far(svc):
    """No solve of noise at the first C ends."""
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 3)), random.integers(2, size=400)
    machine = svc(kernel="linear", max_iter=2 * 10**9)
    with pytest.warns(Warning, match="time"):
        search = GridSearchCV(machine, {"C": [1e12, 0.01]}, cv=2, time_limit=1).fit(X, y)
    assert list(search.cv_results_["state"]) == ["out_of_time", "scored"]
    assert search.best_params_ == {"C": 0.01}
    assert search.best_estimator_.stop_reason_ == "converged"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["SVC", "SVR"])
def test_no_check_fails_that_scikit_learns_own_search_passes(device, name):
    def failed(kind):
        search = kind(
            getattr(hedgerow, name)(device=device), {"C": [1, 9]}, cv=2, error_score="raise"
        )
        results = check_estimator(search, on_fail=None, on_skip=None)
        return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}

    ours = failed(GridSearchCV)
    excused = failed(model_selection.GridSearchCV) if ours else {}
    assert {check: error for check, error in ours.items() if check not in excused} == {}
