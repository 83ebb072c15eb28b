"""hedgerow explain."""

import csv
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def houses(hedgerow):
    """A price that goes by the area and, less so, by a column whose name is a formula."""
    random = np.random.default_rng(0)
    area, town = random.integers(20, 200, 300), random.integers(3, size=300)
    towns = np.array(["Oslo", "\x1b[2J", "Lima"])[town]
    rows = zip(range(300), towns, area, 3.5 * area + 40 * town, strict=True)
    with Path("houses.csv").open("w") as file:
        csv.writer(file).writerows([("id", "=town", "area", "price"), *rows])

    def train(learner):
        hedgerow.ok(f"train {learner} houses.csv --target price --ignore id -o m.hr")

    return train


def read_csv(path):
    with Path(path).open() as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows)


def test_tables_for_people_go_by_name_and_importance(hedgerow, houses):
    houses("linear")
    text = hedgerow.ok("explain m.hr houses.csv")
    importances, weights, *curves, _ = (part.splitlines() for part in text.split("\n\n"))
    assert [line.split()[0] for line in importances[1:]] == ["column", "area", "=town"]
    assert weights[2].split()[0] == "area"
    assert float(weights[2].split()[1]) == pytest.approx(3.5, rel=0.02)
    assert [line.split()[0] for line in curves[1]] == ["=town", r"\x1b[2J", "Lima", "Oslo"]
    assert "\x1b" not in text


def test_json_has_every_array(hedgerow, houses):
    houses("forest --n-estimators 5")
    report = hedgerow.json("explain m.hr houses.csv --max-rows 100 --n-repeats 3 --columns AREA")
    assert (report["n_rows"], report["n_rows_sampled"]) == (300, 100)
    assert report["columns"] == ["=town", "area"]
    assert report["permutation"]["metric"] == "rmse"
    assert np.shape(report["permutation"]["importances"]) == (2, 3)
    assert (report["shap"]["response"], report["shap"]["outputs"]) == ("prediction", ["price"])
    assert (report["dependence"]["columns"], report["dependence"]["starts"]) == ([1], [0, 20])
    assert "weights" not in report


def test_the_shap_values_of_every_row_add_up_to_its_prediction(hedgerow, houses):
    houses("boost --budget 0.3")
    hedgerow.ok("explain m.hr houses.csv --max-rows 10 --keep id -o shap.csv")
    hedgerow.ok("predict m.hr houses.csv -o predictions.csv")
    header, rows = read_csv("shap.csv")
    assert header == ["id", "'=town", "area", "base_value"]
    assert rows[:, 0].tolist() == list(map(str, range(300)))
    want = read_csv("predictions.csv")[1].astype(float).ravel()
    np.testing.assert_allclose(rows[:, 1:].astype(float).sum(axis=1), want, rtol=1e-12)


def test_classes_have_a_line_each_and_text_may_be_of_another_width(hedgerow, blobs, write):
    hedgerow.ok("train forest train.svm -o m.hr --n-estimators 5")
    for data in ["test.svm", write("narrow.svm", "7 1:2 / 40 2:-1"), write("wide.svm", "7 9:1")]:
        hedgerow.ok(f"explain m.hr {data} -o shap.csv")
        header, rows = read_csv("shap.csv")
        assert header == ["output", "1", "2", "3", "4", "5", "base_value"]
        assert rows[:4, 0].tolist() == ["-3", "7", "40", "100"]
        want = np.loadtxt(hedgerow.ok(f"predict m.hr {data} --proba").splitlines()[1:]).ravel()
        np.testing.assert_allclose(rows[:, 1:].astype(float).sum(axis=1), want, atol=1e-12)


def test_the_score_is_that_of_eval_for_a_model_of_libsvm(hedgerow, model, write):
    hedgerow.ok("export model.hr --format libsvm -o model.txt")
    for data in ["test.svm", write("wide.svm", "7 1:2 9:1 / 40 2:-1 / -3 3:4 8:2")]:
        score = hedgerow.json(f"explain model.txt {data}")["permutation"]["score"]
        assert score == hedgerow.json(f"eval model.txt {data}")["accuracy"]


def test_rows_without_a_target_get_the_rest(hedgerow, houses, write):
    houses("forest --n-estimators 5")
    write("new.csv", "area,=town / 50,Oslo / 90,Lima")
    text = hedgerow.ok("explain m.hr new.csv")
    assert "shap: " in text
    assert "needs the rows' true answers" in text
    assert "has no target" in hedgerow.fails("explain m.hr new.csv --methods permutation")


def test_mistakes_are_named(hedgerow, houses):
    houses("linear")
    line = "explain m.hr houses.csv"
    assert "need trees" in hedgerow.fails(f"{line} -o shap.csv")
    assert "must include shap" in hedgerow.fails(f"{line} -o s.csv --methods weights", status=2)
    assert "overwrite" in hedgerow.fails(f"{line} -o houses.csv", status=2)
    assert "'=town'" in hedgerow.fails(f"{line} --columns rooms", status=2)
