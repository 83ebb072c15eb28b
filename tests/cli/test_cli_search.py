"""`cv` and `tune` give what scikit-learn's splitters and metrics make of separate fits."""

import signal
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file, load_svmlight_file, make_friedman1
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.svm import SVC

GRID = "--C 0.25,4 --gamma 0.001,0.02,1"
TUNE = "tune svm train.svm -o best.hr"


def table_of(text):
    """The records of the table that a plain report starts with."""
    headings, *rows = (line.split() for line in text.split("\n\n")[0].splitlines())
    return [dict(zip(headings, row, strict=True)) for row in rows]


def options_of(report):
    return [candidate["options"] for candidate in report["grid"]]


@pytest.fixture
def values(hedgerow):
    x, y = make_friedman1(200, 5, noise=1, random_state=0)
    dump_svmlight_file(x, y, "train.svm", zero_based=False)
    return load_svmlight_file("train.svm")


@pytest.mark.parametrize(
    "learner", ["svm --C 2", "linear", "forest --n-estimators 9", "boost --budget 0.3"]
)
def test_each_fold_scores_as_train_and_eval_do(hedgerow, blobs, learner):
    x, y, *_ = blobs
    name, _, flags = learner.partition(" ")
    flags += " --seed 3"
    report = hedgerow.json(f"cv {name} train.svm --folds 2 --no-shuffle {flags}")
    apart = []
    for train, test in StratifiedKFold(2).split(x, y):
        dump_svmlight_file(x[train], y[train], "a.svm", zero_based=False)
        dump_svmlight_file(x[test], y[test], "b.svm", zero_based=False)
        hedgerow.ok(f"train {name} a.svm -o fold.hr {flags}")
        apart.append(hedgerow.json("eval fold.hr b.svm")["accuracy"])
    # Trees are the same bytes. Two solves to one tolerance may part on a row of the 150.
    slack = 1e-12 if name in ("forest", "boost") else 0.007
    accuracy = report["metrics"]["accuracy"]
    assert accuracy["scores"] == pytest.approx(apart, abs=slack)
    assert accuracy["mean"] == pytest.approx(np.mean(accuracy["scores"]))
    assert accuracy["std"] == pytest.approx(np.std(accuracy["scores"]))
    assert (report["learner"], report["task"], report["split"]) == (name, "classify", "stratified")
    assert (report["n_rows"], report["folds"]) == (300, 2)


def test_out_of_fold_labels_are_scikit_learns(hedgerow, blobs):
    x, y, *_ = blobs
    hedgerow.ok("cv svm train.svm --no-shuffle --gamma 0.02 --tol 1e-6 -o labels.txt")
    expected = cross_val_predict(SVC(gamma=0.02, tol=1e-6), x, y)
    assert Path("labels.txt").read_text().split() == [str(label) for label in expected]


def test_the_folds_of_alphas_are_not_silently_taken_for_those_of_cv(hedgerow, blobs):
    (warning,) = hedgerow.json("cv linear train.svm --n-folds 4")["warnings"]
    assert "only alphas uses it" in warning
    assert hedgerow.json("cv linear train.svm --n-folds 4 --alphas 0.1,1")["warnings"] == []


def test_out_of_fold_probabilities_give_the_reported_scores(hedgerow, blobs):
    x, y, *_ = blobs
    line = "cv linear train.svm --loss logistic --no-shuffle --scoring log_loss,roc-auc"
    report = hedgerow.json(f"{line} --proba -o p.tsv")
    assert Path("p.tsv").read_text().startswith("-3\t7\t40\t100\n")
    p = np.loadtxt("p.tsv", skiprows=1)
    tests = [test for _, test in StratifiedKFold().split(x, y)]
    assert {name: metric["scores"] for name, metric in report["metrics"].items()} == {
        "log_loss": pytest.approx([metrics.log_loss(y[t], p[t]) for t in tests]),
        "roc_auc": pytest.approx(
            [metrics.roc_auc_score(y[t], p[t], multi_class="ovr") for t in tests]
        ),
    }


@pytest.mark.parametrize(
    ("flags", "splitter"), [("--no-shuffle", KFold(4)), ("--split time", TimeSeriesSplit(4))]
)
def test_out_of_fold_values_give_the_reported_scores(hedgerow, values, flags, splitter):
    x, y = values
    weights = np.linspace(0.5, 2, len(y))
    np.savetxt("w.txt", weights)
    line = "cv forest train.svm --n-estimators 5 --folds 4 --weights w.txt -o values.txt"
    report = hedgerow.json(f"{line} {flags}")
    predicted, tests = np.loadtxt("values.txt"), [test for _, test in splitter.split(x)]
    assert np.array_equal(np.flatnonzero(~np.isnan(predicted)), np.concatenate(tests))
    for name, metric in (
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("r2", metrics.r2_score),
    ):
        expected = [metric(y[t], predicted[t], sample_weight=weights[t]) for t in tests]
        assert report["metrics"][name]["scores"] == pytest.approx(expected)


def test_a_label_that_no_split_tested_is_nan(hedgerow, blobs):
    hedgerow.ok("cv svm train.svm --split time --folds 2 -o labels.txt")
    labels = Path("labels.txt").read_text().split()
    assert (set(labels[:100]), set(labels[100:])) == ({"nan"}, {"-3", "7", "40", "100"})


def test_rows_of_one_query_stay_in_one_fold(hedgerow):
    """Each group is one point ten times, with a coin for its label: only a leak can predict it."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 10)
    x, y = random.normal(size=(60, 4))[groups], random.integers(2, size=60)[groups]
    dump_svmlight_file(x, y, "train.svm", zero_based=False, query_id=groups)
    line = "cv svm train.svm --gamma 10 --scoring accuracy"
    grouped, leaky = hedgerow.json(line), hedgerow.json(f"{line} --split stratified")
    assert grouped["split"] == "grouped"
    assert grouped["metrics"]["accuracy"]["mean"] < 0.75
    assert leaky["metrics"]["accuracy"]["mean"] == 1


def test_a_table_is_searched_with_its_names_categories_and_groups(hedgerow, write):
    rows = (
        f"{row % 7},{'pqr'[row % 3]},c{row // 6},{'yes' if row % 3 else 'no'}" for row in range(60)
    )
    write("visits.csv", " / ".join(["age,kind,customer,bought", *rows]))
    flags = "forest visits.csv --target bought --group customer --n-estimators 5 --max-features 2"
    assert hedgerow.json(f"cv {flags} -o labels.txt")["split"] == "grouped"
    assert Path("labels.txt").read_text().split() == ["prediction", *["no", "yes", "yes"] * 20]
    depth = hedgerow.json(f"tune {flags} --max-depth 1,2 -o best.hr")["best"]["max_depth"]
    hedgerow.ok(f"train {flags} --max-depth {depth} -o trained.hr")
    assert Path("best.hr").read_bytes() == Path("trained.hr").read_bytes()


def test_the_seed_settles_the_folds(hedgerow, blobs):
    first, again, other = (
        hedgerow.json(f"cv svm train.svm --seed {seed}")["metrics"] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_plain_report_of_cv_has_the_numbers_of_the_json(hedgerow, blobs):
    reported = hedgerow.json("cv svm train.svm")["metrics"]
    table = table_of(hedgerow.ok("cv svm train.svm"))
    assert [row["metric"] for row in table] == list(reported)
    for row in table:
        for key in ("mean", "std"):
            assert float(row[key]) == pytest.approx(reported[row["metric"]][key], rel=1e-4)


def test_a_grid_is_scikit_learns_and_its_best_is_saved(hedgerow, blobs):
    x, y, *_ = blobs
    report = hedgerow.json(f"{TUNE} {GRID} --tol 1e-6 --no-shuffle")
    peer = GridSearchCV(SVC(tol=1e-6), {"C": [0.25, 4], "gamma": [0.001, 0.02, 1]}).fit(x, y)
    assert options_of(report) == peer.cv_results_["params"]
    means = [candidate["metrics"]["accuracy"]["mean"] for candidate in report["grid"]]
    assert means == pytest.approx(peer.cv_results_["mean_test_score"])
    assert report["best"] == peer.best_params_ | {"tol": 1e-6}
    assert (report["metric"], report["score"]) == ("accuracy", pytest.approx(peer.best_score_))
    assert (report["narrowed"], report["out_of_time"]) == (False, False)

    flags = " ".join(f"--{name} {value}" for name, value in report["best"].items())
    hedgerow.ok(f"train svm train.svm -o trained.hr {flags}")
    assert Path("best.hr").read_bytes() == Path("trained.hr").read_bytes()


def test_the_plain_report_of_tune_has_a_line_for_each_candidate(hedgerow, blobs):
    grid = hedgerow.json(f"{TUNE} {GRID}")["grid"]
    for row, candidate in zip(table_of(hedgerow.ok(f"{TUNE} {GRID}")), grid, strict=True):
        scores = candidate["metrics"]["accuracy"]
        expected = {"accuracy": scores["mean"], "std_accuracy": scores["std"]}
        expected |= candidate["options"] | {"rank": candidate["rank"]}
        assert {key: float(cell) for key, cell in row.items()} == pytest.approx(expected, rel=1e-4)


def test_the_lowest_error_wins(hedgerow, values):
    report = hedgerow.json("tune forest train.svm -o best.hr --n-estimators 5 --max-depth 1,6,2")
    errors = [candidate["metrics"]["rmse"]["mean"] for candidate in report["grid"]]
    assert (report["metric"], report["score"]) == ("rmse", min(errors))
    assert report["best"] == {"n_estimators": 5, "max_depth": 6}


@pytest.mark.parametrize(
    ("learner", "searched"),
    [
        ("svm", {"C", "gamma"}),
        ("svm --gamma 0.02", {"C"}),
        ("linear", {"C"}),
        ("forest --n-estimators 5", {"max_features", "min_samples_leaf"}),
        ("boost --max-iter 5", {"budget"}),
    ],
)
def test_the_default_search_leaves_out_what_was_given(hedgerow, blobs, learner, searched):
    report = hedgerow.json(f"tune {learner} train.svm -o best.hr --folds 2")
    assert set(report["grid"][0]["options"]) == searched
    assert report["best"].items() <= hedgerow.json("info best.hr")["options"].items()


@pytest.mark.parametrize(
    ("flags", "name", "tried"),
    [
        ("--C 1,2 --C 3", "C", [1, 2, 3]),
        ("--shrinking --no-shrinking", "shrinking", [True, False]),
        ("--kernel rbf,poly", "kernel", ["rbf", "poly"]),
        ("--gamma scale,0.5", "gamma", ["scale", 0.5]),
        ("--class-weight 7:2,40:3 --class-weight none", "class_weight", ["7:2,40:3", "none"]),
    ],
)
def test_lists_are_made_by_commas_and_by_repeating(hedgerow, blobs, flags, name, tried):
    report = hedgerow.json(f"{TUNE} --folds 2 {flags}")
    assert options_of(report) == [{name: value} for value in tried]


def test_a_list_may_have_spaces_after_its_commas(hedgerow, blobs):
    assert options_of(hedgerow.json(TUNE, "--C", "1, 2")) == [{"C": 1}, {"C": 2}]


def test_a_candidate_that_fails_is_marked_and_the_rest_go_on(hedgerow, write):
    write("train.svm", " / ".join(f"{int(row < 6)} 1:{row}" for row in range(40)))
    report = hedgerow.json(f"{TUNE} --type nu-svc --nu 0.9,0.1 --folds 2")
    failed, scored = report["grid"]
    assert (failed["state"], scored["state"], report["best"]["nu"]) == ("failed", "scored", 0.1)
    assert failed["metrics"]["accuracy"]["mean"] is None
    assert "infeasible" in failed["message"]
    assert any("infeasible" in warning for warning in report["warnings"])


def test_a_narrowed_search_says_so(hedgerow, blobs):
    np.save("x.npy", np.vstack(blobs[::2]))
    np.save("y.npy", np.concatenate(blobs[1::2]))
    line = f"tune svm x.npy --labels y.npy -o best.hr {GRID} --narrow"
    report = hedgerow.json(line)
    assert report["narrowed"]
    for candidate in report["grid"]:
        assert (candidate["n_rows"] < 500) == (candidate["state"] == "dropped")
    assert "narrowed: 4 of 6 candidates" in hedgerow.ok(line)


def test_a_slow_corner_does_not_cost_the_rest_their_turn(hedgerow):
    """No solve of noise at such a C ends, while the other candidate takes milliseconds."""
    random = np.random.default_rng(0)
    np.save("x.npy", random.normal(size=(400, 3)))
    np.save("y.npy", random.integers(2, size=400))
    line = "tune svm x.npy --labels y.npy -o best.hr --kernel linear --folds 2 --time-limit 2"
    report = hedgerow.json(f"{line} --C 1e12,0.01 --max-iter 2000000000")
    assert [candidate["state"] for candidate in report["grid"]] == ["out_of_time", "scored"]
    assert report["out_of_time"]
    assert hedgerow.json("info best.hr")["options"]["C"] == report["best"]["C"] == 0.01


def test_ctrl_c_keeps_the_old_model(hedgerow, long_fit):
    Path("model.hr").write_text("old")
    process, terminal = hedgerow.start_on_terminal(long_fit.replace("train", "tune"), "stderr")
    terminal.read_until(b"%")
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    assert Path("model.hr").read_text() == "old"


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("tune svm absent.svm -o best.hr --C 1,-2", 2, "-2"),
        ("tune svm absent.svm -o best.hr --C 1,,2", 2, "C"),
        ("tune svm absent.svm -o best.hr --seed 1,2", 2, "seed"),
        ("tune svm absent.svm -o nowhere/best.hr", 1, "nowhere"),
        ("tune svm train.svm", 2, "-o MODEL is missing"),
        ("tune svm train.svm -o train.svm", 2, "train.svm"),
        ("tune svm train.svm -o best.hr --scoring rmse", 2, "rmse"),
        ("cv svm absent.svm --C 1,2", 2, "1,2"),
        ("cv svm absent.svm --folds 1", 2, "folds"),
        ("cv svm absent.svm --scoring acuracy", 2, "acuracy"),
        ("cv svm absent.svm --narrow", 2, "narrow"),
        ("cv svm absent.svm --proba", 2, "--proba needs -o"),
        ("cv svm absent.svm -o -", 2, "standard output"),
        ("cv svm train.svm --folds 301", 1, "301"),
        ("cv svm train.svm --split grouped", 1, "group"),
        ("cv svm train.svm --proba -o best.hr", 1, "--probability"),
        ("cv linear train.svm --loss epsilon-insensitive --proba -o best.hr", 1, "no classes"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(hedgerow, blobs, line, status, cause):
    Path("best.hr").write_text("old")
    assert cause in hedgerow.fails(line, status=status)
