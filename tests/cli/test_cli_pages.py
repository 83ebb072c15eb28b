"""--report: plots are read back by their own ticks, and held to scikit-learn's numbers."""

import csv
import io
import re
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics import confusion_matrix, roc_auc_score, roc_curve

PIXELS = 1e-3  # Of an axis: places are written to a tenth of a pixel, of 240 or more.


class Page(HTMLParser):
    """Reads page.html, whose tags must nest and must neither run nor fetch anything."""

    def __init__(self):
        super().__init__()
        self.builder, self.open = TreeBuilder(), []
        self.feed(Path("page.html").read_text(encoding="utf-8"))
        assert not self.open
        self.root = self.builder.close()
        self.figures = {each.findtext("h2"): each for each in self.root.iter("figure")}
        self.text = "\n".join(self.root.itertext())

    def handle_starttag(self, tag, attrs):
        assert tag not in ("script", "img", "link", "iframe", "a")
        for name, value in attrs:
            assert not re.match("on|src|href", name)
            assert not re.search(r"\b(nan|inf)\b", value)
        self.builder.start(tag, dict(attrs))
        self.open.append(tag)
        if tag == "meta":
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)

    def rows(self, title):
        return [[cell.text for cell in row] for row in self.figures[title].iter("tr")]

    def bars(self, title):
        return {name: float(value) for name, _, value in self.rows(title) if value != "-"}

    def values(self, title, places):
        """What the plot's labelled grid lines make of places on it."""
        parts, ticks = list(self.figures[title].find("svg")), {"x": [], "y": []}
        for line, label in pairwise(parts):
            if line.get("class") == "grid":
                axis = "x" if line.get("x1") == line.get("x2") else "y"
                ticks[axis].append((float(line.get(f"{axis}1")), float(label.text)))
        places = np.array(places, float).T
        return [
            np.polyval(np.polyfit(*np.transpose(marks), 1), along)
            for marks, along in zip(ticks.values(), places, strict=True)
        ]

    def line(self, title, index=0):
        points = list(self.figures[title].iter("polyline"))[index].get("points")
        return self.values(title, [point.split(",") for point in points.split()])

    def dots(self, title):
        circles = self.figures[title].iter("circle")
        return self.values(title, [(each.get("cx"), each.get("cy")) for each in circles])


def numbers(text, **options):
    return np.loadtxt(io.StringIO(text), **options)


def test_a_classifier_gets_its_matrix_and_curves(hedgerow, blobs):
    y = blobs[3]
    hedgerow.ok("train forest train.svm -o model.hr --n-estimators 17")  # So rows tie.
    report = hedgerow.json("eval model.hr test.svm --report page.html")
    page = Page()
    assert f"{report['accuracy']:.5f}" in page.text
    matrix = np.array(page.rows("Confusion matrix")[2:], int)
    predicted = numbers(hedgerow.ok("predict model.hr test.svm"))
    np.testing.assert_array_equal(matrix[:, 1:], confusion_matrix(y, predicted))
    probabilities = numbers(hedgerow.ok("predict model.hr test.svm --proba"), skiprows=1)
    for index, (label, chance) in enumerate(zip(matrix[:, 0], probabilities.T, strict=True)):
        assert f"{label} (AUC {roc_auc_score(y == label, chance):.4f})" in page.text
        false, true, _ = roc_curve(y == label, chance)
        drawn = page.line("ROC", index)
        want = np.interp(np.linspace(0, 2, 201), false + true, true)
        np.testing.assert_allclose(drawn, [np.linspace(0, 2, 201) - want, want], atol=PIXELS)
        want = calibration_curve(y == label, chance, n_bins=10)[::-1]
        np.testing.assert_allclose(page.line("Calibration", index), want, atol=PIXELS)


def test_two_classes_get_one_curve_by_weight(hedgerow, blobs):
    y, weights = blobs[1] > 10, np.arange(300) % 4
    dump_svmlight_file(blobs[0], y, "two.svm", zero_based=False)
    np.savetxt("weights.txt", weights)
    hedgerow.ok("train svm two.svm -o model.hr")
    hedgerow.ok("eval model.hr two.svm --weights weights.txt --report page.html")
    area = roc_auc_score(y, hedgerow.decisions("model.hr", "two.svm"), sample_weight=weights)
    page = Page()
    assert re.findall(r"(\S+) \(AUC (.*)\)", page.text) == [("1", f"{area:.4f}")]
    assert "Calibration" not in page.figures


def test_a_regression_gets_its_residuals(hedgerow, blobs):
    y = blobs[3]
    hedgerow.ok("train linear train.svm -o model.hr --task regress")
    hedgerow.ok("eval model.hr test.svm --report page.html")
    predicted, page = numbers(hedgerow.ok("predict model.hr test.svm")), Page()
    near = 200 * PIXELS  # No axis spans more.
    np.testing.assert_allclose(page.dots("Targets"), [predicted, y], atol=near)
    np.testing.assert_allclose(page.dots("Residuals"), [predicted, y - predicted], atol=near)
    title = "Spread of the residuals"
    corners = [(each.get("x"), each.get("y")) for each in page.figures[title].iter("rect")]
    counts, edges = np.histogram(y - predicted, 40)
    np.testing.assert_allclose(page.values(title, corners), [edges[:-1], counts], atol=near)


@pytest.mark.parametrize("target", ["0", "5.5", "1e30"])
def test_a_constant_target_can_be_drawn(hedgerow, write, target):
    write("flat.svm", f"{target} 1:1 / {target} 1:2 / {target} 1:3")
    hedgerow.ok("train forest flat.svm -o model.hr --task regress --n-estimators 1")
    hedgerow.ok("eval model.hr flat.svm --report page.html")
    assert len(list(Page().figures["Residuals"].iter("circle"))) == 3


def test_of_many_classes_the_commonest_are_shown(hedgerow, write):
    write("many.svm", " / ".join(f"{c} 1:{c}" for c in [*range(40), *range(10, 40)]))
    hedgerow.ok("train svm many.svm -o model.hr")
    hedgerow.ok("eval model.hr many.svm --report page.html")
    page = Page()
    assert page.rows("Confusion matrix")[1][1:] == [str(c) for c in range(10, 40)]
    assert "the 30 commonest of 40 classes" in page.text


def test_the_map_holds_the_best_score_of_each_c_and_gamma(hedgerow, blobs):
    grid = "--C 0.1,1,10 --gamma 0.01,0.1 --kernel sigmoid,rbf --folds 2"
    report, page = hedgerow.json(f"tune svm train.svm -o m.hr {grid} --report page.html"), Page()
    _, (_, *gammas), *rows = page.rows("C by gamma")
    assert (len(rows), len(gammas)) == (3, 2)
    for cost, *cells in rows:
        for gamma, cell in zip(gammas, cells, strict=True):
            want = max(
                each["metrics"]["accuracy"]["mean"]
                for each in report["grid"]
                if (each["options"]["C"], each["options"]["gamma"]) == (float(cost), float(gamma))
            )
            assert float(cell) == pytest.approx(want, rel=1e-4)
    [best] = [each for each in page.root.iter("td") if "best" in each.get("class", "")]
    assert float(best.text) == pytest.approx(report["score"], rel=1e-4)
    assert len(page.rows("Candidates")) == 1 + 12


def test_one_option_gets_a_line_for_each_value(hedgerow, blobs):
    report = hedgerow.json("tune svm train.svm -o m.hr --type nu-svc --nu 0.5,1 --report page.html")
    page = Page()
    assert page.bars("nu") == pytest.approx({"0.5": report["score"]}, rel=1e-4)
    assert f"Warning: {report['warnings'][0]}" in page.text


def test_a_comparison_shows_each_learner(hedgerow, blobs):
    learners = hedgerow.json("compare train.svm --folds 2 --report page.html")["learners"]
    page = Page()
    scores = {each["learner"]: each["metrics"]["accuracy"]["mean"] for each in learners}
    assert page.bars("accuracy") == pytest.approx(scores, rel=1e-4)
    sizes = {each["learner"]: each["model_bytes"] for each in learners[:4]}
    assert page.bars("Model size") == sizes
    widths = [float(each.get("width")[:-1]) for each in page.figures["Model size"].iter("rect")]
    assert widths == pytest.approx(
        [100 * n / max(sizes.values()) for n in sizes.values()], abs=0.01
    )


def test_an_explanation_shows_importances_and_dependence(hedgerow, blobs):
    hedgerow.ok("train forest train.svm -o forest.hr --n-estimators 9")
    report, page = hedgerow.json("explain forest.hr test.svm --report page.html"), Page()
    for title, sizes in {
        "Permutation importance": report["permutation"]["mean"],
        "SHAP values": np.mean(report["shap"]["mean_abs"], axis=0),
    }.items():
        want = dict(zip(report["columns"], sizes, strict=True))
        assert page.bars(title) == pytest.approx(want, rel=1e-4)
    curves = report["dependence"]
    first, end = map(int, curves["starts"][1:3])
    x, y = page.line(f"Dependence on {report['columns'][int(curves['columns'][1])]}", 2)
    np.testing.assert_allclose(x, curves["grid"][first:end], atol=np.ptp(x) * PIXELS)
    np.testing.assert_allclose(y, np.array(curves["values"])[first:end, 2], atol=PIXELS)


def test_the_users_text_stays_text(hedgerow):
    labels = ["<script>a</script>", '" onclick="b']
    columns = ["</svg><img src=c>", "R&amp;D's %s"]
    categories, data = ["</th><a href=d>", "<!--"], "<i>&.csv"
    with Path(data).open("w", newline="") as file:
        rows = [(i % 2 + i / 100, categories[i % 3 % 2], labels[i % 2]) for i in range(40)]
        csv.writer(file).writerows([(*columns, "y"), *rows])
    hedgerow.ok("train linear --target y --loss logistic -o model.hr", data)
    for command, texts in {"eval": labels, "explain": [*columns, *categories, labels[0]]}.items():
        hedgerow.ok(f"{command} model.hr --report page.html", data)
        shown = Page().text
        assert [text for text in (data, *texts) if text not in shown] == []


def test_control_characters_are_spelt_out(hedgerow, odd_labels):
    hedgerow.ok("explain model.hr x.npy --report page.html")
    assert "\\x1b[2Jgone" in Page().text


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("eval model.hr test.svm --report ./model.hr", 2, "overwrite the input"),
        ("eval model.hr test.svm --report -", 2, "cannot share standard output"),
        ("eval model.hr test.svm --report=", 2, "is empty"),
        ("tune svm train.svm -o new --report ./new", 2, "name the same file"),
        ("compare absent.svm --report nowhere/page.html", 1, "cannot write nowhere/page.html"),
        ("eval model.hr absent.svm --report page.html", 1, "absent.svm"),
    ],
)
def test_no_file_is_lost_to_a_page(hedgerow, model, line, status, message):
    assert message in hedgerow.fails(line, status=status)
