"""Rows that are spread over ranks give the model of one process."""

import gzip
from pathlib import Path

import numpy as np
import pytest

BOOST = "boost --budget 0.4"
UNEVEN = (slice(0, 30), slice(30, 700), slice(700, None))


def assert_same_trees(ranks, line, counts=(3,), alone=None):
    """The whole file is compared: the fingerprint's arrays, and labels and calibration too."""
    ranks.trained(0, alone or line)
    file = Path("model.hr").read_bytes()
    for n_ranks in counts:
        Path("model.hr").unlink()
        ranks.trained(n_ranks, line)
        assert Path("model.hr").read_bytes() == file


@pytest.mark.usefixtures("rows")
@pytest.mark.parametrize("data", ["rows.svm", "rows.csv --target kind", "rows.csv --target amount"])
def test_one_file(ranks, data):
    assert_same_trees(ranks, f"{BOOST} {data}", counts=(1, 2, 3))


def test_uneven_files_of_their_own(ranks, rows):
    for rank, part in enumerate(UNEVEN):
        rows.libsvm(f"part-{rank}.svm", part)
        rows.table(f"part-{rank}.csv", part)
    assert len(set(rows.y[UNEVEN[0]])) == 1
    assert_same_trees(ranks, f"{BOOST} part-{{rank}}.svm", alone=f"{BOOST} rows.svm")
    table = f"{BOOST} --target kind"
    assert_same_trees(ranks, f"{table} part-{{rank}}.csv", alone=f"{table} rows.csv")


@pytest.mark.parametrize("order", "CF")
def test_arrays_with_weights(ranks, rows, order):
    np.save("x.npy", np.asarray(rows.X, order=order))
    np.save("y.npy", rows.y)
    np.save("w.npy", (np.arange(len(rows.y)) > 400) * 1.5)
    Path("x.npy.gz").write_bytes(gzip.compress(Path("x.npy").read_bytes()))
    for name in ("x.npy", "x.npy.gz"):
        assert_same_trees(ranks, f"{BOOST} {name} --labels y.npy --weights w.npy")


@pytest.mark.usefixtures("rows")
def test_compressed_and_recoded_text(ranks):
    Path("rows.svm.gz").write_bytes(gzip.compress(Path("rows.svm").read_bytes()))
    Path("wide.csv").write_text(Path("rows.csv").read_text(), encoding="utf-16")
    assert_same_trees(ranks, f"{BOOST} rows.svm.gz")
    assert_same_trees(ranks, f"{BOOST} wide.csv --target kind --encoding UTF-16")


def test_no_query_is_cut(ranks, rows):
    random = np.random.default_rng(1)
    rows.libsvm("q.svm", target=random.permutation(rows.y), queries=np.arange(len(rows.y)) // 41)
    assert_same_trees(ranks, f"{BOOST} q.svm --task rank", counts=(2, 3))


def test_an_eval_set_and_a_warm_start(ranks, rows):
    rows.table("valid.csv", slice(None, None, 7))
    line = f"{BOOST} rows.csv --target kind --valid valid.csv --max-iter 3"
    assert_same_trees(ranks, line)
    Path("model.hr").rename("first.hr")
    assert_same_trees(ranks, f"{line} --init first.hr")


def test_the_task_is_inferred_from_all_parts(ranks, rows):
    """Each part has under 50 values, and the whole has more."""
    rows.libsvm("steps.svm", target=np.arange(len(rows.y)) // 10)
    assert ranks.trained(3, f"{BOOST} steps.svm")["task"] == "regress"


def test_what_only_late_rows_show_of_a_table_holds_for_all(ranks):
    """Past the sample come the first decimal comma, day over 12 and word."""
    early = [f"{i % 9},{i % 1000:03};0{1 + i % 9}/0{1 + i % 4}/2020;;{i % 2}" for i in range(40000)]
    late = [f"{i},5;25/01/2020;word;{i % 2}" for i in range(50)]
    Path("late.csv").write_text("\n".join(["x;day;note;y", *early, *late]))
    assert_same_trees(ranks, "boost late.csv --target y --max-iter 2 --no-early-stopping")


@pytest.mark.usefixtures("rows")
@pytest.mark.parametrize(
    "line",
    [
        "rows.svm --loss logistic --multi-class multinomial",
        "rows.svm --multi-class ovo --standardize --alphas 0.1,0.001 --loss huber-hinge",
        "rows.svm --loss hinge --class-weight balanced",
        "rows.csv --target kind",
        "rows.csv --target amount --loss squared-epsilon-insensitive",
    ],
)
def test_linear_objectives_agree(ranks, line):
    line = f"linear {line} --tol 1e-6"
    want = ranks.trained(0, line)
    for n_ranks in (1, 2, 3) if "multinomial" in line else (3,):
        got = ranks.trained(n_ranks, line)
        assert got["objective"] == pytest.approx(want["objective"], rel=2e-6)
        assert got.get("columns") == want.get("columns")


def test_a_warning_about_another_rank_s_rows_is_printed_once(ranks):
    codes = ["EU", "AS"] * 400 + ["NA"] * 5
    Path("codes.csv").write_text(
        "region,y\n" + "".join(f"{c},{i % 3}\n" for i, c in enumerate(codes))
    )
    warnings = ranks.trained(3, "linear codes.csv --target y")["warnings"]
    assert sum("is read as a gap" in warning for warning in warnings) == 1


def test_columns_are_judged_on_all_parts(ranks):
    """Each of two parts has one class. A category is called Total, also in the last row."""
    noise = np.random.default_rng(0).random(400).round(3)
    lines = [
        f"{'Total' if i % 399 == 0 else 'shop'},{i // 200 + noise[i]},{i // 200}"
        for i in range(400)
    ]
    Path("leak.csv").write_text("\n".join(["place,leak,y", *lines]))
    want = ranks.trained(0, "linear leak.csv --target y")["warnings"]
    assert "gives the target away" in want[0]
    assert ranks.trained(2, "linear leak.csv --target y")["warnings"] == want
