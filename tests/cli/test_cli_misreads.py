"""Tables that could be misread stop the command, or bring a warning that names the cause."""

from pathlib import Path

import pandas as pd
import pytest

import hedgerow as package

TRAIN = "train linear t.csv --target y -o model.hr"
AGES = "".join(f"{i},{i + 10}\n" for i in range(60))
VISITS = "zip,day,y\n" + "".join(f"0123{i % 2},01/{13 + i}/2020,{i}.5\n" for i in range(12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'amount,picks,y\n"1,234","1,2",1\n900,3,2\n',
            "line 2: '1,234' in the column 'amount' is ambiguous",
        ),
        (
            "amount;release;y\n1.234;2.1;1\n900;2.1;2\n",
            "line 2: '1.234' in the column 'amount' is ambiguous",
        ),
        (f"x,y\n{AGES}5,07\n", "line 62: '07' in the target column 'y' has a leading zero"),
        ("town,y\nOslo,1\nLima,3\nTotal,4\nAverage,2\n", "line 4: the row looks like totals"),
    ],
)
def test_what_stops_training(hedgerow, text, cause):
    Path("t.csv").write_text(text)
    assert cause in hedgerow.fails(TRAIN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,Yes\n2,No\n3,yes\n", "in the target, 'yes' is not taken for 'Yes'"),
        ("x,y\na,cat\nx,y\nb,dog\n", "if the header is repeated"),
    ],
)
def test_what_training_warns_of(hedgerow, text, cause):
    Path("t.csv").write_text(text)
    (warning,) = hedgerow.json(TRAIN)["warnings"]
    assert cause in warning


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("01230,01/14/2020\n", None),
        ("1230,01/14/2020\n", "column 'zip' has categories that the model lacks, such as '1230'"),
        ("01230,14/01/2020\n", "'14/01/2020' has its day first, unlike the dates in training"),
        (",\n01230,01/14/2020\n", "line 2: rows like this, whose cells are all empty"),
    ],
)
def test_what_prediction_warns_of(hedgerow, rows, cause):
    Path("t.csv").write_text(VISITS)
    hedgerow.ok(TRAIN)
    Path("new.csv").write_text(f"zip,day\n{rows}")
    result = hedgerow.run("predict model.hr new.csv")
    assert result.returncode == 0
    assert cause in result.stderr if cause else not result.stderr


def test_truth_values_of_a_frame_are_read_from_its_file(hedgerow):
    frame = pd.DataFrame({"town": ["Oslo", "Lima"] * 3, "paid": [True, True, False] * 2})
    model = package.LinearSVR().fit(frame, frame["paid"] * 9.0)
    model.save("model.hr")
    frame.to_csv("new.csv", index=False)
    got = [float(line) for line in hedgerow.ok("predict model.hr new.csv").split()[1:]]
    assert got == pytest.approx(model.predict(frame))


def test_dates_that_a_frame_holds_as_text_get_a_warning():
    frame = pd.DataFrame({"sold": [f"2020-03-{1 + i % 25:02}" for i in range(100)]})
    with pytest.warns(UserWarning, match="'sold' holds dates as text"):
        package.LinearSVR().fit(frame, range(100))
