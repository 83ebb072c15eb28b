"""What the commands compute and report, against scikit-learn."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

# Two solvers that both stop at a gap of 1e-5 differ by far less than this in a decision value.
DECISION_TOLERANCE = 5e-3


def dual_objective(x, y, gamma):
    """LIBSVM's objective for two classes."""
    svc = SVC(gamma=gamma, tol=1e-6).fit(x, y)
    coef = svc.dual_coef_[0]
    return 0.5 * coef @ rbf_kernel(svc.support_vectors_, gamma=gamma) @ coef - abs(coef).sum()


def test_training_reports_the_fit(hedgerow, blobs):
    x, y, _, _ = blobs
    report = hedgerow.json("train svm train.svm -o model.hr --gamma 0.02 --tol 1e-5")
    classes = np.unique(y)
    pairs = [np.isin(y, [a, b]) for a in classes for b in classes if a < b]
    objective = sum(dual_objective(x[rows], y[rows], 0.02) for rows in pairs)
    assert report["objective"] == pytest.approx(objective, rel=1e-4)
    # A row on the margin may fall on either side of it.
    assert report["n_support_per_class"] == pytest.approx(
        SVC(gamma=0.02, tol=1e-5).fit(x, y).n_support_, abs=2
    )
    assert type(report["n_support"]) is int
    assert report["n_support"] == sum(report["n_support_per_class"])
    assert report["classes"] == ["-3", "7", "40", "100"]
    assert (report["n_rows"], report["n_cols"], report["gamma"]) == (300, 5, 0.02)
    assert (report["stop_reason"], report["warnings"]) == ("converged", [])
    assert report["gap"] <= 1e-5
    assert report["n_iter"] > 0
    assert report["fit_seconds"] > 0
    assert report["device"].startswith(hedgerow.device)


def test_training_says_which_device_it_chose_and_why(hedgerow, blobs):
    line = "train svm train.svm -o model.hr --device auto"
    report = hedgerow.json(line)
    assert report["device"] == "cpu"  # No GPU starts in the time that this fit takes.
    lines = dict(text.split(maxsplit=1) for text in hedgerow.ok(line).splitlines())
    assert (lines["device"], lines["device_reason"]) == ("cpu", report["device_reason"])


def test_info_repeats_what_training_reported(hedgerow, model):
    info = hedgerow.json("info model.hr")
    fingerprint = info.pop("fingerprint")
    assert info.items() <= model.items()
    assert {"objective", "n_support", "stop_reason", "classes", "options"} <= info.keys()
    assert f"{int(fingerprint, 16):016x}" == fingerprint
    assert fingerprint in hedgerow.ok("info model.hr")
    hedgerow.ok("train svm train.svm -o other.hr --C 2")
    assert hedgerow.json("info other.hr")["fingerprint"] != fingerprint


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_predictions_match_scikit_learn(hedgerow, blobs, kernel):
    x, y, x_test, _ = blobs
    svc = SVC(kernel=kernel, C=0.5, tol=1e-5, decision_function_shape="ovo").fit(x, y)
    hedgerow.ok(f"train svm train.svm -o model.hr --kernel {kernel} --C 0.5 --tol 1e-5")
    pairwise = svc.decision_function(x_test)
    got = hedgerow.decisions("model.hr", "test.svm", "--decision-function-shape ovo")
    np.testing.assert_allclose(got, pairwise, atol=DECISION_TOLERANCE, rtol=1e-3)

    clear = abs(pairwise).min(axis=1) > DECISION_TOLERANCE
    labels = np.array(hedgerow.ok("predict model.hr test.svm").splitlines(), dtype=int)
    np.testing.assert_array_equal(labels[clear], svc.predict(x_test)[clear])
    per_class = svc.set_params(decision_function_shape="ovr").decision_function(x_test)
    got = hedgerow.decisions("model.hr", "test.svm")
    np.testing.assert_allclose(got[clear], per_class[clear], atol=DECISION_TOLERANCE)


def test_class_weights_match_scikit_learn(hedgerow, blobs):
    x, y, x_test, _ = blobs
    svc = SVC(class_weight={-3: 5, 40: 0.2}, tol=1e-5, decision_function_shape="ovo").fit(x, y)
    hedgerow.ok("train svm train.svm -o model.hr --class-weight -3:5,40:0.2 --tol 1e-5")
    got = hedgerow.decisions("model.hr", "test.svm", "--decision-function-shape ovo")
    np.testing.assert_allclose(got, svc.decision_function(x_test), atol=DECISION_TOLERANCE)


def test_predictions_do_not_depend_on_how_rows_arrive_or_leave(hedgerow, model):
    whole = hedgerow.ok("predict model.hr test.svm")
    assert len(whole.splitlines()) == 200
    assert hedgerow.ok("predict model.hr test.svm --chunk-size 1K") == whole
    assert hedgerow.ok("predict model.hr - -o -", feed=Path("test.svm").read_bytes()) == whole
    assert hedgerow.ok("predict model.hr test.svm -o labels.txt") == ""
    assert Path("labels.txt").read_text() == whole


def test_predictions_flow_before_the_input_ends(hedgerow, model):
    process = hedgerow.start("predict model.hr - --chunk-size 1K")
    process.stdin.write(Path("test.svm").read_bytes())
    process.stdin.flush()
    assert process.stdout.readline().decode().strip() in model["classes"]


def test_scores_match_scikit_learn(hedgerow, blobs, model):
    y_test = blobs[3]
    predicted = np.array(hedgerow.ok("predict model.hr test.svm").splitlines(), dtype=int)
    report = hedgerow.json("eval model.hr test.svm")
    assert 0.5 < report["accuracy"] < 1
    assert report["accuracy"] == np.mean(predicted == y_test)
    assert report["confusion"] == confusion_matrix(y_test, predicted).tolist()
    figures = precision_recall_fscore_support(y_test, predicted)
    for name, want in zip(["precision", "recall", "f1", "support"], figures, strict=True):
        assert report[name] == pytest.approx(want)

    table = hedgerow.ok("eval model.hr test.svm").split("predicted across)\n")[1].splitlines()
    assert table[0].split() == report["classes"]
    assert [[int(n) for n in line.split()[1:]] for line in table[1:]] == report["confusion"]


def test_eval_matches_labels_by_value_and_counts_new_ones_as_mistakes(hedgerow, write):
    hedgerow.ok("train svm -o model.hr", write("train.svm", "-1 1:-1 / +1 1:1"))
    write("test.svm", "-1.0 1:-1 / 1 1:1 / 1e0 1:1 / 5 1:1")
    report = hedgerow.json("eval model.hr test.svm")
    assert (report["accuracy"], report["classes"]) == (0.75, ["-1", "+1", "5"])
    assert report["confusion"] == [[1, 0, 0], [0, 2, 0], [0, 1, 0]]
    assert hedgerow.ok("eval model.hr test.svm").count("(not in the model)") == 1


def test_eval_explains_labels_that_it_cannot_use(hedgerow, blobs, model, write):
    np.save("x.npy", blobs[2])
    assert "label" in hedgerow.fails("eval model.hr x.npy")
    assert "line 2" in hedgerow.fails("eval model.hr", write("nan.svm", "7 1:1 / nan 1:1"))
    message = hedgerow.fails("eval model.hr", write("words.svm", "7 1:1 / cat 1:1"))
    assert "words.svm, line 2: the label 'cat'" in message


def test_hundreds_of_classes_give_a_list_of_mistakes(hedgerow, write):
    rows = " / ".join(f"{c} 1:{c}" for c in range(200))
    text = hedgerow.ok("train svm -o model.hr --gamma 0.1", write("train.svm", rows))
    assert "(200 in all)" in text
    write("test.svm", f"{rows} / 3 1:9 / 150 1:20 / 150 1:20")
    lines = hedgerow.ok("eval model.hr test.svm").splitlines()
    assert max(len(line) for line in lines if not line.startswith("device")) <= 80
    assert [line.split() for line in lines[-2:]] == [["2", "150", "20"], ["1", "3", "9"]]
    assert np.shape(hedgerow.json("eval model.hr test.svm")["confusion"]) == (200, 200)


def test_devices_lists_the_cpu_first(hedgerow):
    report = hedgerow.json("devices")
    cpu, *gpus = report["devices"]
    assert cpu["name"] == "cpu"
    assert cpu["n_cores"] > 0
    assert cpu["memory_bytes"] > 0
    assert [gpu["name"] for gpu in gpus] == [f"cuda:{i}" for i in range(len(gpus))]
    assert (report["no_gpu_reason"] is None) == bool(gpus)
    assert cpu["description"] in hedgerow.ok("devices")


@pytest.mark.parametrize(
    "env", [{"CUDA_VISIBLE_DEVICES": ""}, {"HEDGEROW_CUDA_MODULE": "/absent/module.so"}]
)
def test_without_a_gpu_only_asking_for_one_fails(hedgerow, model, env):
    reason = hedgerow.json("devices", env=env)["no_gpu_reason"]
    assert reason in hedgerow.ok("devices", env=env)
    assert reason in hedgerow.fails("train svm train.svm -o new.hr --device cuda", env=env)
    report = hedgerow.json("eval model.hr test.svm --device auto", env=env)
    assert report["device"] == "cpu"
    assert report["confusion"] == hedgerow.json("eval model.hr test.svm")["confusion"]
