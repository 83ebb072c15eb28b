"""Input files are read as they were meant, or refused. The estimators read none."""

import io
import locale
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cases import MARGINS, TREES, blobs, column, only, refused, write
from interfaces import libsvm_text
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from tests.support.environment import DEVICE

readers = only("c", "command")


def text_of(X, y=None, base=1):
    return libsvm_text(sparse.csr_array(X), y, base)


@readers
@pytest.mark.parametrize("n_with_zero", [30, 1], ids=["in every row", "in the last row"])
def test_index_zero_is_a_column_and_shifts_no_later_file(via, n_with_zero):
    X, y = blobs()
    X[:-n_with_zero, 0] = 0
    model = via.train(write("zero.svm", text_of(X, y, base=0)))
    assert model.learned == via.train(write("one.svm", text_of(X, y))).learned
    lacking = X * [0, 1, 1]
    for same in (model, via.load(model.bytes)):
        got = same.scores(write("new.svm", text_of(lacking, base=0)))
        assert_allclose(got, model.scores(lacking), atol=1e-5)  # Sparse sums round otherwise.


@readers
def test_index_zero_is_refused_by_a_model_that_counts_from_one(via):
    model = via.train(write("one.svm", text_of(*blobs())))
    for row in ("0:1", "2:1 0:1", "0:0"):
        with refused("new.svm, line 2", "index 0"):
            model.predict(write("new.svm", f"1 1:1 / 1 {row}"))


@readers
@only(*TREES)
def test_a_warm_start_reads_text_as_the_earlier_model_does(via):
    X, y = blobs()
    more = {"n_estimators": 8} if via.learner == "forest" else {}
    from_zero = via.train(write("zero.svm", text_of(X, y, base=0)))
    for kept in ([0, 1, 1], [1, 1, 0], [0, 1, 0]):
        expected = via.train(X * kept, y, warm_start=from_zero, **more)
        text = write("more.svm", text_of(X * kept, y, base=0))
        assert via.train(text, warm_start=from_zero, **more).bytes == expected.bytes
        assert_array_equal(expected.scores(text), expected.scores(X * kept))
    with refused("zero.svm, line 1", "index 0"):
        via.train(Path("zero.svm"), warm_start=via.train(X, y), **more)
    with refused("number of columns"):
        via.train(write("more.svm", text_of(X, y)), warm_start=from_zero, **more)


@readers
def test_untidy_text_gives_the_model_and_the_answers_of_tidy_text(via):
    tidy = text_of(*blobs())
    expected = via.train(write("tidy.svm", tidy))
    answers = expected.scores(Path("tidy.svm"))
    for untidy in (
        re.sub(r"(?m)^(\S+) (\S+) (.*)$", r"\1 \3 \2", tidy),  # Indices out of order.
        "# note\n" + re.sub(r"(?m)^(\S+)(.*)$", r"\1 qid:4\2 # 9:9", tidy),
        tidy.replace("\n", "\r\n").rstrip(),
        tidy.replace("\n", "\r"),
        "\ufeff" + tidy.replace(" ", " \t").replace("\n", " \n\n"),
    ):
        assert via.train(write("untidy.svm", untidy)).bytes == expected.bytes
        assert_array_equal(expected.scores(Path("untidy.svm")), answers)


@readers
def test_a_row_with_only_a_label_is_all_zeros(via):
    model = via.train(write("rows.svm", "-1 / 1 1:2 / " * 10))
    assert model.arrays["report/n_rows"] == 20
    assert model.predict(write("new.svm", "1 / 1 1:2 / 1 # none")) == [-1, 1, -1]
    assert model.predict(write("bare.svm", "1 / 1")) == [-1, -1]


@readers
@only("svm")
def test_a_row_with_only_a_label_takes_part_in_the_margin(via):
    model = via.train(write("rows.svm", "-1 / 1 1:2"), kernel="linear", C=10)
    assert_allclose(model.decide(column([0, 1, 2])), column([-1, 0, 1]), atol=1e-3)  # `tol`.


@readers
def test_malformed_text_is_quoted_with_its_line(via):
    model = via.train(*blobs())
    tokens = "1:0.5x 2: :2 -3:1 99999999999999999999:1 1.5:1 1:1e999 1:0,5 1:0x10 1:2:3 seven"
    causes = {token: re.escape(token) for token in tokens.split()}
    causes |= dict.fromkeys(["2:1 2:5", "2:0 1:1 2:0"], "index 2 appears twice")
    for row, cause in causes.items():
        bad = write("bad.svm", f"# first / 0 1:1 / 1 {row} / 1 1:2")
        for use in (via.train, model.predict):
            with refused("bad.svm, line 3", cause):
                use(bad)


@readers
def test_a_file_without_rows_is_refused(via):
    model = via.train(*blobs())
    for text in ("", " /  / ", "# note", "\ufeff"):
        for use in (via.train, model.predict):
            with refused("empty.svm", "no rows"):
                use(write("empty.svm", text))
    for text in ("", "y,a,b / "):
        with refused("empty.csv", "no rows"):
            via.train(write("empty.csv", text))


@readers
def test_the_dialects_of_csv_give_one_model(via):
    X, y = blobs(n_cols=2)
    body = "".join(f"{label},{a},{b}\n" for label, (a, b) in zip(y, X, strict=True))
    expected = via.train(write("plain.csv", f'y,"a,b",c / {body}'))
    assert expected.text("transform/column_names") == ["a,b", "c"]
    for dialect in (
        f'\ufeffy,"a,b",c / {body}',
        '\ufeff"y","a,b","c"\r\n' + re.sub(r"[^,\n]+", r'"\g<0>"', body).replace("\n", "\r\n"),
        "y;a,b;c / " + body.replace(",", ";").replace(".", ","),
        "y\ta,b\tc / " + body.replace(",", "\t").rstrip(),
    ):
        path = write("dialect.csv", dialect)
        assert via.train(path).bytes == expected.bytes
        assert_array_equal(expected.scores(path), expected.scores(Path("plain.csv")))


@readers
def test_a_ragged_row_is_named_with_both_counts(via):
    good = '\ufeffy,"a,b",c / 1,2,3 / '
    model = via.train(write("good.csv", good + "0,4,5"))
    for rest, count in (("0,4", 2), ("0,4,5,6", 4), ("0,4 / 1,2,3", 2), ('0,"4,5"', 2)):
        for use in (via.train, model.predict):
            with refused("bad.csv, line 3", rf"\b{count} (fields|cells)", r"\b3\b.*\b3\b"):
                use(write("bad.csv", good + rest))


def npy(array, cut=0):
    whole = io.BytesIO()
    np.save(whole, array)
    Path("x.npy").write_bytes(whole.getvalue()[: -cut or None])
    return Path("x.npy")


@readers
def test_npy_variants_hold_the_same_rows(via):
    X, y = blobs()
    X = np.round(X)
    expected = via.train(X, y).scores(X)
    for dtype, order in (("<f8", "F"), (">f8", "C"), (">f4", "F"), ("<i8", "C"), (">i2", "F")):
        path = npy(X.astype(dtype, order=order))
        # A linear model of floats stops elsewhere within its `tol`; its weights, within the root.
        assert_allclose(via.train(path, y).scores(path), expected, atol=1e-2)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@readers
def test_unusable_npy_files_are_explained(via):
    X, y = blobs()
    for use in (lambda path: via.train(path, y), via.train(X, y).predict):
        with refused("x.npy", f"{X.nbytes}|{X.nbytes + 128}", f"{X.nbytes - 1}|{X.nbytes + 127}"):
            use(npy(X, cut=1))
        with refused("x.npy", "object"):
            use(npy(np.full(X.shape, Trap())))
        with refused("x.npy", "complex|c16"):
            use(npy(X + 1j))
    assert not Path("unpickled").exists()


@pytest.fixture(scope="session")
def locales(tmp_path_factory):
    """A folder with de_DE, in the character set that is quickest to compile."""
    if DEVICE != "cpu":
        pytest.skip("only the host reads and writes text")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return folder


@pytest.fixture
def speak_german(locales, monkeypatch):
    """Switches this process and its children to a locale with a decimal comma."""

    def switch():
        monkeypatch.setenv("LOCPATH", str(locales))
        monkeypatch.setenv("LC_ALL", "de_DE")
        locale.setlocale(locale.LC_ALL, "")

    before = locale.setlocale(locale.LC_ALL)
    yield switch
    monkeypatch.undo()
    locale.setlocale(locale.LC_ALL, before)


def test_a_decimal_comma_in_the_locale_changes_nothing(via, speak_german):
    X, y = blobs()
    option = (
        "C" if via.learner in MARGINS else {"forest": "max_features"}.get(via.learner, "budget")
    )
    format_ = {"svm": "libsvm", "linear": "liblinear"}.get(via.learner, "xgboost")
    table = "y,a,b,c\n" + re.sub(r" \d:", ",", text_of(X + 1 / 16, y))
    files = [(write("rows.svm", text_of(X, y)), None), (write("rows.csv", table), None)]

    def work():
        results = []
        for rows, labels in [(X, y), *files * via.reads_files]:
            model = via.load(via.train(rows, labels, **{option: 0.75}).bytes)
            results += [model.bytes, model.scores(rows).tolist()]
        exported = via.train(X, y).export(format_)
        if via.learner in MARGINS:
            results.append(via.load(exported).decide(X).tolist())
        return [*results, exported]

    expected = work()
    speak_german()
    assert work() == expected
    with refused(r"-0\.5"):
        via.train(X, y, np.full(len(y), -0.5))
    assert locale.localeconv()["decimal_point"] == ","
