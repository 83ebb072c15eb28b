"""The search workloads run at a small size, and are held to the scores of separate fits."""

from dataclasses import replace

from bench import search
from bench.measure import Job, Result
from bench.report import Report
from bench.workloads import WORKLOADS
from tests.support.environment import DEVICE

TOY = replace(WORKLOADS["search-letter"], dataset="iris")


def run(library, tmp_path):
    return TOY.procedures[library](TOY, Job(library, DEVICE, tmp_path))


def test_the_batch_the_loop_and_scikit_learn_agree(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Workers would take longer to start than this.
    report = Report("cpu", [], [], None)
    for library in ("hedgerow", "sklearn"):
        report.add(run(library, tmp_path))
    assert [result.faults for result in report.results] == [[], []]
    assert report.results[0].figures["accuracy"] > 0.95  # Iris is all but separable.
    assert "Speed-up of fit over scikit-learn on search-letter" in report.markdown()


def test_one_score_that_differs_fails_the_run(tmp_path, monkeypatch):
    def one_off(*arguments, separate_fits=search.separate_fits):
        seconds, scores = separate_fits(*arguments)
        scores[7, 3] -= 0.003
        return seconds, scores

    monkeypatch.setattr(search, "separate_fits", one_off)
    report = Report("cpu", [], [], None)
    assert "WRONG: difference" in report.add(run("hedgerow", tmp_path))
    assert report.failed


def test_the_speed_up_over_separate_fits_is_the_right_way_up():
    report = Report("cuda", [], [], None)
    report.add(Result("hedgerow", "search-a9a", fit=2, figures={"loop_seconds": 5}))
    (line,) = (line for line in report.markdown().split("\n") if "Speed-up of search-a9a" in line)
    assert [cell.strip() for cell in line.split("|")[2:-1]] == ["2.5", "3", "no"]
