"""From a table as it was saved to a model, and from a model to a table of predictions."""

import csv
import gzip
import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics, svm
from sklearn.model_selection import KFold, LeaveOneGroupOut, cross_val_predict

from tests.python.houses import houses, regression
from tests.support.environment import real_data

LEARNERS = ["svm", "linear", "forest", "boost"]
TRAIN = "train {} houses.csv --target price -o model.hr"
TABLE, PRICE = houses()
HOUSES = TABLE.assign(price=PRICE)
CLOSE = 1e-4 * PRICE.std()  # Features are floats, and the solvers stop at 1e-6 of the spread.


def save(table, name="houses.csv"):
    table.to_csv(name, index=False)
    return name


def read(text):
    return pd.read_csv(io.StringIO(text))


def as_saved(**how):
    return HOUSES.to_csv(index=False, **how)


def with_header(header):
    return header + "\n" + as_saved(header=False)


SAVINGS = {
    "semicolons": (as_saved(sep=";", decimal=",", date_format="%d.%m.%Y").encode(), ""),
    "tabs": (as_saved(sep="\t", na_rep="NA", date_format="%m/%d/%Y").encode(), ""),
    "excel": (as_saved(lineterminator="\r\n", quoting=csv.QUOTE_ALL).encode("utf-8-sig"), ""),
    "title": (
        ("Sales of 2020\n\n" + as_saved(na_rep="?").replace("\n", "\n,,,,\n\n")).encode(),
        "",
    ),
    "spaces": (as_saved(sep="|").replace("|", " | ").encode(), ""),
    "capitals": (with_header("Town, SOLD,Area ,ROOMS,Price").encode(), ""),
    "cp1252": (as_saved().encode("cp1252"), "--encoding CP1252"),
    "colons": (as_saved(sep=":", decimal=",").encode(), "--delimiter : --decimal ,"),
}


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_file_as_people_save_it_gives_the_same_model_and_predictions(hedgerow, learner):
    def fingerprint(data, flags):
        hedgerow.ok(f"train {learner} {data} -o other.hr {flags}")
        return hedgerow.json("info other.hr")["fingerprint"]

    want = fingerprint(save(HOUSES), "--target price")
    Path("other.hr").rename("model.hr")
    predictions = hedgerow.ok("predict model.hr houses.csv")
    for name, (content, flags) in SAVINGS.items():
        Path("saved.csv.gz").write_bytes(gzip.compress(content))
        assert fingerprint("saved.csv.gz", f"--target price {flags}") == want, name
        assert hedgerow.ok(f"predict model.hr saved.csv.gz {flags}") == predictions, name
    Path("bare.csv").write_text(as_saved(header=False), encoding="utf-8")
    assert fingerprint("bare.csv", "--no-header --target 5") == want


def test_an_svm_on_a_table_equals_a_pipeline(hedgerow):
    save(HOUSES)
    hedgerow.ok(TRAIN.format("svm"), "--tol=1e-6")
    fresh, price = houses(40, seed=1)
    save(fresh.assign(extra="x", price=price).iloc[:, ::-1], "new.csv")
    want = regression(svm.SVR(tol=1e-6)).fit(TABLE, PRICE).predict(fresh)
    assert_allclose(read(hedgerow.ok("predict model.hr new.csv")).prediction, want, atol=CLOSE)
    rmse = hedgerow.json("eval model.hr new.csv")["rmse"]
    assert rmse == pytest.approx(metrics.root_mean_squared_error(price, want), abs=CLOSE)


@pytest.mark.parametrize("grouped", [False, True])
def test_cv_fits_the_transform_inside_each_fold(hedgerow, grouped):
    table, agent = TABLE.copy(), np.arange(len(TABLE)) % 3
    table.loc[1, "area"] = 1e5  # It would flatten the column in the fold that tests on it.
    save(table.assign(price=PRICE, agent=agent))
    flags = "--group agent" if grouped else "--ignore agent --no-shuffle"
    hedgerow.ok(f"cv svm houses.csv --target price --tol 1e-6 --folds 3 {flags} -o folds.csv")
    splits = LeaveOneGroupOut().split(table, groups=agent) if grouped else KFold(3)
    want = cross_val_predict(regression(svm.SVR(tol=1e-6)), table, PRICE, cv=splits)
    assert_allclose(pd.read_csv("folds.csv").prediction, want, atol=CLOSE)


@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_infers_the_task_and_can_be_told_it(hedgerow, learner):
    def task(flags):
        return hedgerow.json(f"train {learner} houses.csv -o model.hr {flags}")["task"]

    save(HOUSES.dropna().assign(price=PRICE.round()))
    assert task("--target town") == task("--target rooms") == "classify"
    assert task("--target price") == task("--target rooms --task regress") == "regress"


def test_training_says_how_it_read_each_column(hedgerow):
    shop = [f"s{row if row > 9 else 0}" for row in range(len(HOUSES))]
    save(HOUSES.assign(id=0, shop=shop, share=2.0 * (HOUSES.rooms > 0), agent="a"))
    line = TRAIN.format("svm") + " --ignore id --categorical rooms --weight share --group agent"
    want = [
        ["town", "category", "4 levels, one-hot; gaps marked"],
        ["sold", "date", "elapsed time, month, day, weekday"],
        ["area", "number", f"standardised; gaps marked and filled with {TABLE.area.mean():g}"],
        ["rooms", "category", "6 levels, one-hot"],
        ["shop", "category", "1 level and 140 rare ones pooled, one-hot"],
        ["price", "target", "standardised"],
        ["share", "weight", "each row's weight"],
        ["agent", "group", "each row's group"],
    ]
    assert [row.split(maxsplit=2) for row in hedgerow.ok(line).splitlines()[1:9]] == want
    assert [list(row.values()) for row in hedgerow.json("info model.hr")["columns"]] == want


@pytest.mark.parametrize(
    ("extra", "target", "warning"),
    [
        (np.arange(150)[::-1], "price", "looks like an identifier"),
        ([f"c{row}" for row in range(150)], "price", "looks like an identifier"),
        (-np.log(PRICE), "price", "gives the target away"),
        (TABLE.rooms.map("abcabcd".__getitem__) + TABLE.rooms.astype(str), "rooms", "gives the"),
        (np.random.default_rng(1).normal(size=150), "price", None),
        (PRICE + np.random.default_rng(1).normal(0, PRICE.std() / 2, 150), "price", None),
    ],
)
def test_identifiers_and_leaks_get_a_warning_and_good_columns_none(
    hedgerow, extra, target, warning
):
    line = f"train forest {save(HOUSES.assign(extra=extra))} --target {target} -o model.hr"
    found = [
        text.startswith("column 'extra' ") and warning in text
        for text in hedgerow.json(line)["warnings"]
    ]
    assert found == ([True] if warning else [])
    assert hedgerow.json(line, "--ignore=extra")["warnings"] == []


def test_predictions_are_csv_in_which_a_formula_stays_text(hedgerow):
    formulas = ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", '=HYPERLINK("a","b")']
    others = ["-3.5", "007", 'say "hi", twice', "two\nlines", "a;=1", "NA", ""]
    notes = np.resize(formulas + others, len(HOUSES))
    dear = np.where(PRICE > 500, "=dear()", "cheap")
    save(TABLE.assign(**{"=note": notes, "price": dear}))
    hedgerow.ok(TRAIN.format("forest"), "--ignore==note")
    text = hedgerow.ok("predict model.hr houses.csv --proba --keep =note,rooms")
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["prediction", "probability_=dear()", "probability_cheap", "'=note", "rooms"]
    labels, of_dear, _, kept, rooms = map(list, zip(*rows, strict=True))
    assert labels == ["'=dear()" if label == "=dear()" else label for label in dear]
    assert [float(p) > 0.5 for p in of_dear] == list(PRICE > 500)
    assert kept == ["'" + note if note in formulas else note for note in notes]
    assert rooms == list(map(str, TABLE.rooms))


def test_prediction_streams_a_table_in_constant_memory(hedgerow):
    if "ASAN_OPTIONS" in os.environ:
        pytest.skip("the sanitizer holds on to freed memory")
    save(HOUSES)
    hedgerow.ok(TRAIN.format("linear"))
    n_rows, rest = 40_000, ",Oslo,2020-01-31,80.5,3\n"

    def feed(blocks):
        for block in blocks:  # Every row has a text of its own, which must not pile up.
            ids = range(block * n_rows, (block + 1) * n_rows)
            process.stdin.write("".join(f"house {i:09}{rest}" for i in ids).encode())
        return hedgerow.peak_bytes(process)

    line = "predict model.hr - --format csv --keep id --chunk-size 256K -o out.csv"
    process = hedgerow.start(line)
    process.stdin.write(b"id,town,sold,area,rooms\n")
    started = feed(range(2))
    assert feed(range(2, 14)) - started < 4 << 20  # Those ids alone take 7 MB.
    assert process.communicate() == (b"", b"")
    written = pd.read_csv("out.csv")
    assert written.prediction.nunique() == 1
    assert list(written.id) == [f"house {i:09}" for i in range(14 * n_rows)]


def test_new_rows_that_do_not_suit_the_model_are_refused_with_the_cause(hedgerow, write):
    save(HOUSES)
    hedgerow.ok(TRAIN.format("boost"))
    lacking = write("lacking.csv", "town,area / Oslo,1")
    assert "needs the columns 'sold', 'rooms'" in hedgerow.fails("predict model.hr", lacking)
    wordy = write("wordy.csv", "town,sold,area,rooms / Oslo,2020-01-01,big,1")
    assert "line 2: 'big' in the column 'area'" in hedgerow.fails("predict model.hr", wordy)


@pytest.mark.parametrize(
    ("learner", "least_accuracy", "most_rmse"),
    [
        ("svm", 0.845, 57_000),
        ("linear", 0.845, 70_000),
        ("forest", 0.845, 48_500),
        ("boost", 0.868, 48_500),
    ],
)
def test_real_tables_need_no_flag_but_the_target(hedgerow, learner, least_accuracy, most_rmse):

    def scores(name, target):
        stem = real_data(name)
        line = f"train {learner} --target {target} -o model.hr"
        assert hedgerow.json(line, f"{stem}.train.csv.xz")["warnings"] == []
        return hedgerow.json("eval model.hr", f"{stem}.test.csv.xz")

    assert scores("adult", "income")["accuracy"] >= least_accuracy
    assert scores("california", "median_house_value")["rmse"] < most_rmse
