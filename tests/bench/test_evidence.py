"""The recomputed gap and the measured memory tell a right answer from a wrong one."""

import mmap
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.svm import SVC, SVR

from bench import synthetic
from bench.gap import recomputed_gap
from bench.peak import watch_memory


def solved_by_libsvm(form, layout, tol):
    """The attributes of scikit-learn's model, and its data."""
    rng = np.random.default_rng(0)
    x = rng.random((150, 6)) * (rng.random((150, 6)) < 0.7)
    y = x @ rng.normal(size=6) + 0.2 * rng.normal(size=150)
    if form != "svr":
        y = np.argsort(np.argsort(y)) * (2 if form == "binary" else 3) // 150
    kernel = (lambda a, b: chi2_kernel(a, b, gamma=0.7)) if form == "chi2" else "rbf"
    peer = (SVR if form == "svr" else SVC)(C=3, kernel=kernel, gamma=0.7, tol=tol).fit(x, y)
    own = "epsilon" if form == "svr" else "classes_"
    kept = {
        name: getattr(peer, name) for name in (own, "C", "dual_coef_", "support_", "intercept_")
    }
    model = SimpleNamespace(gamma_=0.7, kernel="exp-chi2" if form == "chi2" else "rbf", **kept)
    return model, layout(x), y


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("form", ["binary", "multiclass", "chi2", "svr"])
def test_the_gap_is_what_libsvm_stopped_at(form, layout):
    assert 0.01 < recomputed_gap(*solved_by_libsvm(form, layout, 0.1)) < 0.1
    model, x, y = solved_by_libsvm(form, layout, 1e-4)
    assert recomputed_gap(model, x, y) < 1.1e-4  # LIBSVM keeps kernel values in float.
    model.intercept_ += 0.01
    assert recomputed_gap(model, x, y) == pytest.approx(0.01, abs=2e-4)
    model.dual_coef_[0, 0] /= 2
    assert recomputed_gap(model, x, y) == np.inf


def test_memory_that_was_freed_again_counts_in_the_peak():
    figures, size = {}, 64 << 20
    with watch_memory("cpu", figures), mmap.mmap(-1, size) as memory:
        for _ in range(20):
            np.frombuffer(memory, np.uint8).fill(1)
    assert figures["host_bytes"] == pytest.approx(size, rel=0.1)


def test_text_has_unit_rows_of_about_100_positive_entries():
    x, y, *_ = synthetic.text(500)
    assert x.shape == (500, 1_000_000)
    assert x.nnz / 500 == pytest.approx(100, abs=3)
    assert x.data.min() > 0
    np.testing.assert_allclose(sparse.linalg.norm(x, axis=1), 1, rtol=1e-5)
    assert abs(y.mean()) < 0.2
