"""hedgerow inspect, and the flags for reading tables."""

import gzip
import json
from pathlib import Path

import numpy as np

HOUSES = (
    "id,town,sold,area,price / 1,Köln,2020-03-01,80.5,300 / 2,,2019-12-31 10:30,NA,150 / "
    "3,Bonn,,120,410"
)


def test_each_column_has_its_kind_range_and_gaps(hedgerow, write):
    report = hedgerow.json(f"inspect {write('a.csv', HOUSES)} --target price --group id")
    assert (report["n_rows"], report["n_cols"], report["problems"]) == (3, 3, [])
    assert [list(column.values()) for column in report["columns"]] == [
        ["town", "feature", "category", 1, 2],
        ["sold", "feature", "date", 1, "2019-12-31T10:30:00Z", "2020-03-01"],
        ["area", "feature", "number", 1, 80.5, 120],
        ["price", "target", "number", 0, 150, 410],
        ["id", "group", "category", 0, 3],
    ]
    lines = [" ".join(line.split()) for line in hedgerow.ok("inspect a.csv").splitlines()]
    assert {"town feature category 1 2 different", "area feature number 1 80.5 to 120"} < set(lines)


def test_a_table_may_be_compressed_piped_or_in_another_encoding(hedgerow, write):
    want = hedgerow.json(f"inspect {write('a.csv', HOUSES)}")
    text = Path("a.csv").read_text(encoding="utf-8")
    Path("a.tsv.gz").write_bytes(gzip.compress(text.replace(",", "\t").encode()))
    Path("wide.CSV").write_text(text, encoding="utf-16")
    assert hedgerow.json("inspect a.tsv.gz") == want
    assert hedgerow.json("inspect - --format csv", feed=text.encode()) == want
    assert hedgerow.json("inspect wide.CSV --encoding UTF-16") == want
    assert "--format csv" in hedgerow.fails("inspect -", feed=text.encode())


def test_one_pass_finds_every_problem_and_a_common_one_hides_no_other(hedgerow, write):
    rows = [f"03/04/{1900 + i},{i},a" for i in range(100)]
    rows += ["never,1,a", "05/05/2000,\x1b[2J,a", "1,2", "05/05/2000,1,"]
    write("a.csv", " / ".join(["day,x,y", *rows]))
    result = hedgerow.run("inspect a.csv --target y --json")
    assert (result.returncode, result.stderr) == (1, "hedgerow: the data has 104 problems\n")
    problems = json.loads(result.stdout)["problems"]
    lines = [int(problem.split(":")[0].split()[-1]) for problem in problems]
    assert lines == [*range(2, 22), 102, 103, 104, 105]
    assert problems[0] in hedgerow.fails(
        "train forest", write("b.csv", "day,x,y / " + rows[0]), "--target=y", "-om.hr"
    ).replace("b.csv", "a.csv")

    shown = hedgerow.run("inspect a.csv --target y").stdout.decode()
    assert "and 80 more" in shown
    assert "\x1b" not in shown


def test_arrays_and_libsvm_text_are_described_too(hedgerow, write):
    np.save("x.npy", np.array([[1, np.nan], [-2, np.nan]]))
    columns = hedgerow.json("inspect x.npy")["columns"]
    assert [(c["n_gaps"], c["min"], c["max"]) for c in columns] == [(0, -2, 1), (2, None, None)]
    report = hedgerow.json("inspect", write("a.svm", "cat 1:2 / dog 2000000000:5"))
    features, target = report["columns"]
    assert (report["n_cols"], features["min"], features["max"]) == (2_000_000_000, 0, 5)
    assert target["n_categories"] == 2


def test_training_asks_for_a_target_whose_name_is_no_file(hedgerow, write):
    write("a.csv", HOUSES)
    assert "--target" in hedgerow.fails("train forest a.csv -o price")
    write("price", "an older model")
    assert hedgerow.json("train forest a.csv --target price -o price")["n_rows"] == 3
    groups = write("groups.txt", "1 / 1 / 2")
    line = f"train forest a.csv --target price --groups {groups} -o {groups}"
    assert "overwrite" in hedgerow.fails(line, status=2)
