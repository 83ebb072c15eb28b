"""Every formulation, kernel and layout from the shell, against scikit-learn."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

# Two solvers that both stop at a gap of 1e-5 differ by far less than this in a decision value.
TOLERANCE = 5e-3
TRAIN = "train svm -o model.hr --tol 1e-5 --decision-function-shape ovo"
PEER = {"tol": 1e-5, "decision_function_shape": "ovo"}


@pytest.fixture
def curve(hedgerow):
    """A noisy function in train.svm and test.svm; returns x, y, x_test, y_test."""
    random = np.random.default_rng(0)
    x = random.normal(size=(400, 3))
    y = np.sin(2 * x[:, 0]) + x[:, 1] + random.laplace(scale=0.2, size=400)
    dump_svmlight_file(x[:300], y[:300], "train.svm", zero_based=False)
    dump_svmlight_file(x[300:], y[300:], "test.svm", zero_based=False)
    return x[:300], y[:300], x[300:], y[300:]


def weights_in(name, n_rows):
    weights = np.random.default_rng(n_rows).uniform(0.2, 3, n_rows)
    np.savetxt(name, weights)
    return weights


def probabilities(hedgerow, line):
    header, *rows = (row.split("\t") for row in hedgerow.ok(f"{line} --proba").splitlines())
    return header, np.array(rows, dtype=float)


@pytest.mark.parametrize(
    ("flags", "peer"),
    [("epsilon-svr --epsilon 0.2", SVR(epsilon=0.2)), ("nu-svr --nu 0.3", NuSVR(nu=0.3))],
)
def test_regression_and_its_scores(hedgerow, curve, flags, peer):
    x, y, x_test, y_test = curve
    peer.set_params(C=3, tol=1e-5).fit(x, y, sample_weight=weights_in("train.w", len(y)))
    report = hedgerow.json(f"{TRAIN} train.svm --C 3 --weights train.w --type {flags}")
    assert report["task"] == "regress"
    assert not {"classes", "n_support_per_class", "noise_scale"} & report.keys()

    lines = hedgerow.ok("predict model.hr test.svm").splitlines()
    assert lines == [repr(float(line)) for line in lines]  # Python's is the shortest exact text.
    got = np.array(lines, dtype=float)
    np.testing.assert_allclose(got, peer.predict(x_test), atol=TOLERANCE)

    weighted = {"sample_weight": weights_in("test.w", len(y_test))}
    scores = hedgerow.json("eval model.hr test.svm --weights test.w")
    for name, peer_score in [
        ("rmse", metrics.root_mean_squared_error),
        ("mae", metrics.mean_absolute_error),
        ("r2", metrics.r2_score),
    ]:
        assert scores[name] == pytest.approx(peer_score(y_test, got, **weighted), rel=1e-12)
    assert hedgerow.ok("eval model.hr test.svm").split()[:6:2] == ["rmse", "mae", "r2"]


def test_the_noise_scale_is_about_the_error_on_new_rows(hedgerow, curve):
    report = hedgerow.json(f"{TRAIN} train.svm --type epsilon-svr --probability")
    mae = hedgerow.json("eval model.hr test.svm")["mae"]
    assert report["noise_scale"] == pytest.approx(mae, rel=0.25)
    assert "noise_scale" in hedgerow.fails("predict model.hr test.svm --proba")


def test_nu_svc(hedgerow, blobs):
    x, y, x_test, _ = blobs
    hedgerow.ok(f"{TRAIN} train.svm --type nu-svc --nu 0.6")
    want = NuSVC(nu=0.6, **PEER).fit(x, y).decision_function(x_test)
    np.testing.assert_allclose(hedgerow.decisions("model.hr", "test.svm"), want, atol=TOLERANCE)


def test_an_infeasible_nu_is_a_mistake_on_the_command_line(hedgerow, write):
    data = write("few.svm", "1 1:0 / 1 1:1 / 1 1:2 / -1 1:5")
    assert "0.5" in hedgerow.fails(f"{TRAIN} {data} --type nu-svc --nu 0.6", status=2)


@pytest.mark.parametrize("data", ["bare.npy", "bare.svm", "train.svm"])
def test_one_class_needs_no_labels(hedgerow, curve, data):
    x, _, x_test, _ = curve
    np.save("bare.npy", x)
    rows = Path("train.svm").read_text().splitlines(keepends=True)
    Path("bare.svm").write_text("".join(row.split(maxsplit=1)[1] for row in rows))
    assert hedgerow.json(f"{TRAIN} {data} --type one-class --nu 0.2")["task"] == "detect"

    want = OneClassSVM(nu=0.2, tol=1e-5).fit(x).decision_function(x_test)
    values = hedgerow.decisions("model.hr", "test.svm")[:, 0]
    np.testing.assert_allclose(values, want, atol=TOLERANCE)
    lines = hedgerow.ok("predict model.hr test.svm").splitlines()
    assert lines == ["1" if value > 0 else "-1" for value in values]


def test_one_class_scores_and_probabilities(hedgerow, curve):
    x_test = curve[2]
    truth = np.where(np.linalg.norm(x_test, axis=1) < 2, 1, -1)
    np.save("x.npy", x_test)
    np.save("truth.npy", truth)
    hedgerow.ok(f"{TRAIN} train.svm --type one-class --nu 0.2 --probability")
    predicted = np.array(hedgerow.ok("predict model.hr x.npy").split(), dtype=int)

    bare = hedgerow.json("eval model.hr x.npy")
    assert (bare["outlier_fraction"], bare["warnings"]) == (np.mean(predicted < 0), [])
    assert "outlier_fraction" in hedgerow.ok("eval model.hr x.npy")
    line = "eval model.hr x.npy --labels truth.npy"
    confusion = metrics.confusion_matrix(truth, predicted).tolist()
    assert hedgerow.json(line)["confusion"] == confusion
    assert hedgerow.ok(line).split()[-3:] == ["1", *map(str, confusion[1])]

    header, p = probabilities(hedgerow, "predict model.hr x.npy")
    assert header == ["-1", "1"]
    assert p[predicted < 0, 1].max() <= 0.5 <= p[predicted > 0, 1].min()


def test_probabilities_have_one_header_spelt_as_in_training(hedgerow, blobs):
    x, y, x_test, _ = blobs
    names = np.array([{-3: "sea lion", 7: "+one", 40: "żubr", 100: "Cat"}[label] for label in y])
    Path("names.txt").write_text("\n".join(names), encoding="utf-8")
    hedgerow.ok(f"{TRAIN} train.svm --labels names.txt --probability")
    header, p = probabilities(hedgerow, "predict model.hr test.svm --chunk-size 1K")
    assert header == sorted(set(names))
    np.testing.assert_allclose(p.sum(axis=1), 1, atol=1e-12)

    # The folds differ, which moves a probability by a few hundredths.
    with pytest.warns(FutureWarning):
        peer = SVC(probability=True, random_state=0).fit(x, names)
    assert abs(p - peer.predict_proba(x_test)).mean() < 0.02


def test_probabilities_that_cannot_be_had_are_refused(hedgerow, model):
    assert "--probability" in hedgerow.fails("predict model.hr test.svm --proba -o out.tsv")
    assert "together" in hedgerow.fails("predict model.hr test.svm --proba --decision", status=2)


@pytest.mark.parametrize("kind", ["c-svc", "nu-svc", "one-class", "epsilon-svr", "nu-svr"])
def test_info_describes_every_type(hedgerow, blobs, kind):
    report = hedgerow.json(f"{TRAIN} train.svm --type {kind} --probability --precision double")
    info = hedgerow.json("info model.hr")
    del info["fingerprint"]
    assert info.items() <= report.items()
    assert (info["options"]["type"], info["precision"]) == (kind, "double")
    assert info["gap"] < 1e-5
    assert kind in hedgerow.ok("info model.hr")


def test_every_layout_gives_one_answer_and_reports_its_bytes(hedgerow):
    x = scipy.sparse.random(300, 2000, density=0.005, format="csr", random_state=0)
    y = np.arange(300) % 3
    dump_svmlight_file(x, y, "words.svm", zero_based=False)
    gram = chi2_kernel(x.toarray(), gamma=0.1)
    want = SVC(kernel="precomputed", **PEER).fit(gram, y).decision_function(gram)
    sizes = {}
    for layout in ["dense", "csr", "ellpack-r", "ertilp", "sertilp"]:
        report = hedgerow.json(f"{TRAIN} words.svm --kernel exp-chi2 --gamma 0.1 --layout {layout}")
        assert (report["layout"], report["precision"]) == (layout, "float")
        sizes[layout] = report["layout_bytes"]
        for flags in ["", "--layout auto"]:
            got = hedgerow.decisions("model.hr", "words.svm", flags)
            np.testing.assert_allclose(got, want, atol=TOLERANCE)
    assert 8 * x.nnz <= sizes["csr"] < sizes["sertilp"] < sizes["dense"]


def test_a_precomputed_kernel_as_an_array_or_as_libsvm_text(hedgerow, blobs):
    x, y, x_test, _ = blobs
    want = SVC(gamma=0.02, **PEER).fit(x, y).decision_function(x_test)
    np.save("y.npy", y)
    for name, rows in [("gram", x), ("cross", x_test)]:
        values = rbf_kernel(rows, x, gamma=0.02)
        np.save(f"{name}.npy", values)
        numbered = np.column_stack([np.arange(len(rows)) + 1, values])
        dump_svmlight_file(numbered, y[: len(rows)], f"{name}.svm")
    for suffix, flags in [("npy", "--labels y.npy"), ("svm", "")]:
        hedgerow.ok(f"{TRAIN} gram.{suffix} --kernel precomputed {flags}")
        for query in ["cross.npy", "cross.svm"]:
            np.testing.assert_allclose(hedgerow.decisions("model.hr", query), want, atol=TOLERANCE)


def test_some_lines_of_a_precomputed_kernel_keep_its_width(hedgerow, write):
    """The linear kernel of x = 1, 5, -1, without the line of 5. So w = 1."""
    line = f"{TRAIN} --kernel precomputed --C 10"
    hedgerow.ok(line, write("some.svm", "-1 0:3 1:-1 2:-5 3:1 / 1 0:1 1:1 2:5 3:-1"))
    got = hedgerow.decisions("model.hr", write("new.svm", "0 0:9 1:2 2:10 3:-2"))
    np.testing.assert_allclose(got, [[2]], atol=TOLERANCE)
    assert "index 4" in hedgerow.fails("predict model.hr", write("wide.svm", "0 0:1 4:1"))
    assert "from 1 to 3" in hedgerow.fails(line, write("past.svm", "-1 0:4 3:1 / 1 0:1 1:1"))


def test_weights_that_cannot_be_used_are_refused(hedgerow, write):
    line = f"{TRAIN} {write('four.svm', '0 1:0 / 0 1:1 / 1 1:2 / 1 1:3')} --weights"
    assert "line 2" in hedgerow.fails(line, write("negative.w", "1 / -1 / 1 / 1"))
    assert "3 weights" in hedgerow.fails(line, write("short.w", "1 / 1 / 1"))
    assert "weight" in hedgerow.fails(line, write("zero.w", "0 / 0 / 0 / 0"))


def test_prediction_stays_within_max_memory(hedgerow, write):
    if "ASAN_OPTIONS" in os.environ:
        pytest.skip("the sanitizer holds on to freed memory")
    hedgerow.ok(TRAIN, write("two.svm", "0 1:0 / 1 1:1"))
    block = b"0 1:0\n1 1:1\n" * 100_000
    with Path("labels.txt").open("wb") as labels:
        process = hedgerow.start("predict model.hr - --max-memory 16M", stdout=labels)
    process.stdin.write(block)
    started = hedgerow.peak_bytes(process)  # With the program itself, and a GPU's driver.
    process.stdin.write(block * 15)
    assert hedgerow.peak_bytes(process) - started < 16 << 20
    assert process.communicate()[1] == b""
    assert Path("labels.txt").read_bytes() == b"0\n1\n" * 1_600_000


def test_answers_wider_than_their_rows_come_in_order(hedgerow, write):
    rows = [f"{c} 1:{c}" for c in range(100)]
    hedgerow.ok(f"{TRAIN} --gamma 0.1", write("train.svm", " / ".join(rows)))
    once = hedgerow.ok("predict model.hr train.svm --decision")
    twice = write("twice.svm", " / ".join(rows * 2))  # A million values.
    assert hedgerow.ok(f"predict model.hr {twice} --decision") == once * 2
    bad = write("bad.svm", " / ".join([*rows, *rows, "0 1:nan"]))
    assert "line 201" in hedgerow.fails(f"predict model.hr {bad} --decision -o out.txt")
