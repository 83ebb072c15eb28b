"""Estimators read the models of the real LIBSVM and LIBLINEAR, and write ones that those read."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

import hedgerow

SVM, LINEAR = "svm", "liblinear"


def tool(line):
    subprocess.run(line.split(), check=True, capture_output=True)


def predicted_by(peer, flags=""):
    tool(f"{peer}-predict {flags} rows.svm peer.model answers.txt")
    return np.loadtxt("answers.txt", skiprows=int(bool(flags)))


@pytest.fixture
def rows(iris, tmp_path, monkeypatch):
    """Iris in rows.svm, with the labels 7, -2 and 3 in that order, and a last column of zeros."""
    monkeypatch.chdir(tmp_path)
    X, y = np.c_[iris[0], np.zeros(150)], np.array([7, -2, 3])[iris[1]]
    dump_svmlight_file(X, y, "rows.svm", zero_based=False)
    return X, y


@pytest.mark.parametrize(
    ("peer", "flags", "kind"),
    [
        (SVM, "-s 0", "SVC"),
        (SVM, "-s 1 -t 1", "NuSVC"),
        (SVM, "-s 2 -n 0.01 -e 0.3", "OneClassSVM"),  # Loose, so that no row is on the boundary.
        (SVM, "-s 3", "SVR"),
        (SVM, "-s 4 -t 0", "NuSVR"),
        (LINEAR, "-s 0 -B 2", "LogisticRegression"),
        (LINEAR, "-s 1", "LinearSVC"),
        (LINEAR, "-s 4", "LinearSVC"),
        (LINEAR, "-s 11 -B 1", "LinearSVR"),
    ],
)
def test_a_peers_model_predicts_as_there(rows, device, peer, flags, kind):
    X = rows[0] if peer == SVM else rows[0][:, :-1]  # Neither file knows of the last column.
    tool(f"{peer}-train {flags} rows.svm peer.model")
    model = hedgerow.load("peer.model").set_params(device=device)
    assert type(model) is getattr(hedgerow, kind)
    expected = pytest.approx(predicted_by(peer), abs=1e-9)  # Both compute in double.
    assert model.predict(X) == expected
    assert pickle.loads(pickle.dumps(model)).predict(X) == expected
    model.fit(*rows)  # Its parameters are ones that train.


@pytest.mark.parametrize(("peer", "flags"), [(SVM, "-b 1"), (LINEAR, "-s 0")])
def test_a_peers_probabilities_come_in_the_order_of_the_classes(rows, peer, flags):
    tool(f"{peer}-train {flags} rows.svm peer.model")
    model = hedgerow.load("peer.model")
    assert list(model.classes_) == [-2, 3, 7]
    expected = predicted_by(peer, "-b 1")[:, [2, 3, 1]]  # Printed with six digits.
    np.testing.assert_allclose(model.predict_proba(rows[0][:, :-1]), expected, atol=1e-6)


def test_a_peers_svm_has_its_vectors_but_no_history(rows):
    X = rows[0][:, :-1]
    tool("svm-train -s 3 -t 0 rows.svm peer.model")
    model = hedgerow.load("peer.model")
    weights = (model.dual_coef_ @ model.support_vectors_).toarray()
    assert X @ weights[0] + model.intercept_ == pytest.approx(predicted_by(SVM))
    assert not hasattr(model, "support_")
    assert not hasattr(model, "n_iter_")
    with pytest.raises(ValueError, match="X has 3 features"):
        model.predict(X[:, :3])


@pytest.mark.parametrize(
    ("kind", "peer", "format"),
    [
        ("SVC", SVM, "libsvm"),
        ("SVR", SVM, "libsvm"),
        ("LinearSVC", LINEAR, "liblinear"),
        ("LinearSVR", LINEAR, "liblinear"),
    ],
)
def test_a_peer_predicts_the_same_from_an_export(rows, device, kind, peer, format):
    model = getattr(hedgerow, kind)(device=device).fit(*rows)
    model.export(Path("peer.model"), format)
    # Our kernel values are floats, and the coefficients add up to about 100.
    assert predicted_by(peer) == pytest.approx(model.predict(rows[0]), abs=1e-4)


@pytest.mark.parametrize(
    ("parameters", "format", "error", "cause"),
    [
        ({"kernel": "chi2"}, "libsvm", NotImplementedError, "chi"),
        ({}, "liblinear", NotImplementedError, "linear"),
        ({}, "onnx", ValueError, "onnx"),
        ({"kernel": np.inner}, "libsvm", ValueError, "callable kernel"),
    ],
)
def test_an_export_that_cannot_be_made_keeps_the_old_file(rows, parameters, format, error, cause):
    Path("peer.model").write_text("old")
    with pytest.raises(error, match=cause):
        hedgerow.SVC(**parameters).fit(*rows).export("peer.model", format)
    assert Path("peer.model").read_text() == "old"
