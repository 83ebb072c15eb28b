"""hedgerow compare."""

import pytest


def test_the_table_holds_what_cv_gives_and_the_best_is_saved(hedgerow, blobs):
    flags = "train.svm --folds 2 --seed 5 --scoring f1,accuracy"
    report = hedgerow.json(f"compare {flags} -o best.hr")
    learners = {each["learner"]: each for each in report["learners"]}
    assert list(learners)[::4] == [report["best"], "baseline"]
    assert learners["forest"]["metrics"] == hedgerow.json(f"cv forest {flags}")["metrics"]
    assert learners["baseline"]["model_bytes"] is None

    hedgerow.ok(f"train {report['best']} train.svm --seed 5 -o alone.hr")
    saved, alone = (hedgerow.json(f"info {name}.hr") for name in ("best", "alone"))
    assert saved["fingerprint"] == alone["fingerprint"]

    heading, *lines = map(str.split, hedgerow.ok(f"compare {flags}").splitlines()[:6])
    for line, (name, each) in zip(lines, learners.items(), strict=True):
        cells = dict(zip(heading, line, strict=True))
        assert cells["learner"] == name
        assert float(cells["f1"]) == pytest.approx(each["metrics"]["f1"]["mean"], rel=1e-4)
        if name != "baseline":
            assert float(cells["model_MB"]) == pytest.approx(each["model_bytes"] / 1e6, abs=5e-4)


def test_the_task_can_be_chosen(hedgerow, blobs):
    assert hedgerow.json("compare train.svm --folds 2 --task regress")["metric"] == "rmse"


def test_a_failed_learner_is_marked(hedgerow, write):
    write(
        "gaps.svm", " / ".join(f"{i % 2} 1:{i % 2} 2:{'nan' if i == 3 else i}" for i in range(40))
    )
    result = hedgerow.run("compare gaps.svm --folds 2")
    assert result.returncode == 0
    assert "svm failed" in result.stderr
    last = result.stdout.decode().splitlines()[5].split()
    assert last == ["linear", "-", "-", "-", "-", "0", "failed"]


def test_mistakes_are_found_before_the_data_is_read(hedgerow):
    assert "rank" in hedgerow.fails("compare absent.csv --task rank", status=2)
    assert "--C" in hedgerow.fails("compare absent.csv --C 1", status=2)
    assert "cannot write" in hedgerow.fails("compare absent.csv -o nowhere/best.hr")
