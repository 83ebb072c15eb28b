"""Trees, pairs, trials and predictions that are shared out give the results of one process."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("rows")


@pytest.mark.parametrize(
    "line", ["rows.svm --oob-score", "rows.csv --target amount --ccp-alpha 0.01 --n-estimators 2"]
)
def test_a_forest(ranks, line):
    ranks.trained(0, f"forest {line}")
    want = Path("model.hr").read_bytes()
    for n_ranks in (1, 2, 3):
        ranks.trained(n_ranks, f"forest {line}")
        assert Path("model.hr").read_bytes() == want


def test_a_time_limit_keeps_the_first_trees_of_a_forest(ranks):
    cut = ranks.trained(3, "forest rows.svm --n-estimators 1000000 --time-limit 0.05")
    assert cut["stop_reason"] == "time_limit"
    fingerprint = ranks.json(0, "info model.hr")["fingerprint"]
    ranks.trained(0, f"forest rows.svm --n-estimators {cut['n_trees']}")
    assert ranks.json(0, "info model.hr")["fingerprint"] == fingerprint


@pytest.mark.parametrize(
    ("line", "asked"),
    [
        ("rows.svm --probability", "rows.svm --proba"),
        ("rows.svm --type nu-svc", "rows.svm --decision"),
        ("rows.svm --type one-class --probability", "rows.svm --proba"),
        ("rows.csv --target amount --probability", "rows.csv"),
    ],
)
def test_an_svm(ranks, line, asked):
    want = ranks.trained(0, f"svm {line} --tol 1e-5")
    answers = ranks.numbers(f"predict model.hr {asked}")
    for n_ranks in (1, 2, 3) if "--type" not in line else (2,):
        got = ranks.trained(n_ranks, f"svm {line} --tol 1e-5")
        assert got["objective"] == pytest.approx(want["objective"], rel=1e-6)
        assert got.keys() >= want.keys()
        assert ranks.numbers(f"predict model.hr {asked}") == pytest.approx(answers, abs=2e-3)


@pytest.mark.parametrize("learner", ["forest --n-estimators 9", "boost --budget 0.3"])
def test_cross_validation(ranks, learner):
    line = f"cv {learner} rows.csv --target kind --proba -o folds.csv"
    want, answers = ranks.json(0, line), Path("folds.csv").read_text()
    for n_ranks in (2, 3):
        Path("folds.csv").unlink()
        assert ranks.json(n_ranks, line)["metrics"] == want["metrics"]
        assert Path("folds.csv").read_text() == answers


@pytest.mark.parametrize(
    "line",
    [
        "svm rows.svm --C 0.01,1,30 --gamma 0.01,0.2,5",
        "svm rows.svm --type nu-svc --nu 0.3,0.999",
        "linear rows.csv --target kind --C 0.0001,1",
        "boost rows.svm --budget 0.2,0.4 --max-iter 1,2,9 --narrow --time-limit 100",
    ],
)
def test_a_search(ranks, line):
    want = ranks.json(0, f"tune {line} -o model.hr")
    for n_ranks in (2, 3):
        got = ranks.json(n_ranks, f"tune {line} -o model.hr")
        assert got["best"] == want["best"]
        for ours, theirs in zip(got["grid"], want["grid"], strict=True):
            assert (ours["state"], ours.get("message")) == (theirs["state"], theirs.get("message"))
            means = [entry["metrics"]["accuracy"]["mean"] for entry in (ours, theirs)]
            assert means[0] == pytest.approx(means[1], abs=0.002)


@pytest.mark.parametrize(
    ("line", "asked"),
    [
        ("forest rows.svm", "rows.svm --proba --chunk-size 9000"),
        ("boost rows.csv --target amount", "rows.csv --interval 0.8 --keep code"),
    ],
)
def test_prediction(ranks, line, asked):
    ranks.trained(0, line)
    want = ranks.ok(0, f"predict model.hr {asked}")
    assert ranks.ok(3, f"predict model.hr {asked}") == want
    assert not ranks.ok(2, f"predict model.hr {asked} -o answers")
    assert Path("answers").read_text() == want


def test_a_time_limit_costs_no_pair_its_rows(ranks):
    """Alone, pairs that are solved together all keep their rows, however late it is."""
    for n_ranks in (0, 2):
        ranks.trained(n_ranks, "svm rows.svm --time-limit 1e-9")
        assert ranks.json(0, "eval model.hr rows.svm")["accuracy"] > 0.7
