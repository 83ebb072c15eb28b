"""Arrays on a GPU train and predict there; models leave it behind."""

from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hedgerow
from hedgerow import SVC, DeviceError

pytestmark = pytest.mark.gpu

# For models solved to 1e-5 whose kernel values, in float, may round differently.
TOL, ATOL = 1e-5, 2e-3


class CuPy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.put = self.cupy.asarray

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.get()

    @contextmanager
    def late(self, array):
        """A copy of `array` on a side stream, which is NaN until a long kernel there ends."""
        spin = "auto start = clock64(); while (clock64() - start < 500000000) {}"
        kernel = self.cupy.RawKernel(f'extern "C" __global__ void spin() {{ {spin} }}', "spin")
        copy = self.cupy.empty_like(array)
        self.cupy.copyto(copy, array)  # Loading a kernel waits for the GPU, so load them now.
        kernel((1,), (1,), ())
        copy.fill(np.nan)
        self.cupy.cuda.Device().synchronize()
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            kernel((1,), (1,), ())
            self.cupy.copyto(copy, array)
            assert not stream.done
            yield copy


class Torch:
    def __init__(self):
        self.torch = pytest.importorskip("torch")

    def put(self, array):
        return self.torch.tensor(array, device="cuda")

    def get(self, tensor):
        assert tensor.is_cuda
        return tensor.cpu().numpy()

    @contextmanager
    def late(self, tensor):
        copy, stream = self.torch.full_like(tensor, np.nan), self.torch.cuda.Stream()
        self.torch.cuda.synchronize()
        with self.torch.cuda.stream(stream):
            self.torch.cuda._sleep(500_000_000)
            copy.copy_(tensor)
            assert not stream.query()
            yield copy


@pytest.fixture(params=[CuPy, Torch])
def library(request):
    return request.param()


@pytest.fixture
def problem():
    """Small whole numbers, which every dtype holds exactly."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=500)
    X = rng.integers(4, size=(500, 9)) + 2.0 * np.eye(3, 9)[codes]
    return X, np.array([-3, 7, 40])[codes]


def by_pair(**parameters):
    """Its decision values, unlike those by class, do not jump where a vote changes."""
    return SVC(tol=TOL, decision_function_shape="ovo", **parameters)


def expected_decisions(X, y, weights=None, **parameters):
    return by_pair(device="cpu", **parameters).fit(X, y, weights).decision_function(X)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "uint8", "int64"])
def test_results_come_back_on_the_gpu(library, problem, dtype):
    X, y = problem
    given = library.put(X.astype(dtype))
    model = by_pair().fit(given, y)
    assert model.device_ == "cuda:0"
    assert_array_equal(model.support_vectors_, X[model.support_])
    assert_allclose(
        library.get(model.decision_function(given)), expected_decisions(X, y), atol=ATOL
    )
    assert_array_equal(library.get(model.predict(given)), model.predict(X), strict=True)
    assert_array_equal(library.get(given), X)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_any_strides(library, problem, kernel):
    X, y = problem
    expected = expected_decisions(X, y, kernel=kernel, C=0.1)
    wide = library.put(np.pad(X.repeat(2, axis=0), ((0, 0), (3, 2))))
    for given in (library.put(X.T.copy()).T, wide[::2, 3:-2]):
        got = by_pair(kernel=kernel, C=0.1).fit(given, y).decision_function(given)
        assert_allclose(library.get(got), expected, atol=ATOL)


def test_labels_and_weights_on_the_gpu(library, problem):
    X, y = problem[0], problem[1] > 0
    weights = np.linspace(0.5, 2, len(y))
    given = [library.put(array) for array in (X, y, weights)]
    model = by_pair().fit(*given)
    got = library.get(model.decision_function(given[0]))
    assert_allclose(got, expected_decisions(X, y, weights), atol=ATOL)
    assert library.get(model.predict(given[0])).dtype == bool
    assert model.score(*given) == pytest.approx(np.average((got > 0) == y, weights=weights))


@pytest.mark.parametrize("kernel", ["rbf", "exp-chi2"])
def test_every_estimator_answers_on_the_gpu(library, problem, name, kernel):
    X, y = problem[0], np.sign(problem[1]) + (problem[1] > 10)
    kind, given = getattr(hedgerow, name), library.put(X)
    # A nu that leaves a coefficient inside its bounds, and so only one optimal intercept.
    own = {"nu": 0.613, "decision_function_shape": "ovo"}
    parameters = {key: value for key, value in own.items() if hasattr(kind(), key)}
    parameters |= {"kernel": kernel, "tol": TOL, "probability": True}
    model = kind(**parameters).fit(given, library.put(y))
    assert model.device_ == "cuda:0"

    values = "predict" if name.endswith("SVR") else "decision_function"
    expected = getattr(kind(device="cpu", **parameters).fit(X, y), values)(X)
    assert_allclose(library.get(getattr(model, values)(given)), expected, atol=5 * ATOL)

    model.set_params(device="cuda")  # The same arithmetic, then, for rows from the host.
    methods = ("predict", "predict_proba", "predict_log_proba", "score_samples")
    for method in (getattr(model, m) for m in methods if hasattr(model, m)):
        got, expected = library.get(method(given)), method(X)
        assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
        # A one-class support vector may lie either side of 0 by rounding.
        assert np.isclose(got, expected, atol=ATOL).mean() >= (0.9 if name == "OneClassSVM" else 1)
    if hasattr(model, "score"):
        assert model.score(given, library.put(y)) == pytest.approx(model.score(X, y), abs=ATOL)


def test_a_kernel_matrix_stays_on_the_gpu(library, problem):
    X, y = problem
    given, expected = library.put(X), expected_decisions(X, y, kernel="linear", C=0.1)
    for kernel, rows in (("precomputed", given @ given.T), (lambda a, b: a @ b.T, given)):
        model = by_pair(kernel=kernel, C=0.1).fit(rows, y)
        assert model.device_ == "cuda:0"
        assert_allclose(library.get(model.decision_function(rows)), expected, atol=ATOL)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_forests_answer_on_the_gpu_as_on_the_cpu(library, problem, forest_name, n_outputs):
    X, y = problem[0], problem[1] if n_outputs == 1 else np.c_[problem[1], problem[0][:, 0]]
    X[::7, 1] = np.nan
    kind, given = getattr(hedgerow, forest_name), library.put(X)
    model = kind(8, random_state=0).fit(given, library.put(y))
    expected = kind(8, random_state=0, device="cpu").fit(X, y)
    assert model.fingerprint_ == expected.fingerprint_
    for method in ("predict", "apply"):
        got = library.get(getattr(model, method)(given))
        assert_array_equal(got, getattr(expected, method)(X), strict=True)
    if hasattr(model, "classes_") and n_outputs == 1:
        assert_array_equal(library.get(model.predict_proba(given)), expected.predict_proba(X))


@pytest.mark.parametrize("devices", ["cuda", "cpu,cuda:0", "cuda:0,cuda:0", "all"])
def test_any_mix_of_devices_grows_the_same_forest(problem, forest_name, devices):
    kind = getattr(hedgerow, forest_name)
    model, expected = (kind(600, random_state=0, device=d).fit(*problem) for d in (devices, "cpu"))
    assert model.fingerprint_ == expected.fingerprint_
    assert sum(count for _, count in model.trees_per_worker_) == 600


@pytest.mark.parametrize(
    ("kind", "method"),
    [("BoostClassifier", "predict_proba"), ("BoostRegressor", "predict_interval")],
)
def test_boosters_learn_and_answer_on_the_gpu_as_on_the_cpu(library, problem, kind, method):
    X, y = problem
    X[::7, 1] = np.nan

    def fit(put, **parameters):
        model = getattr(hedgerow, kind)(budget=0.5, **parameters)
        held_out = (put(X[1::2].copy()), put(y[1::2].copy()))
        groups = put(np.arange(len(X[::2])) // 2)
        return model.fit(put(X[::2].copy()), put(y[::2].copy()), groups=groups, eval_set=held_out)

    model, expected = fit(library.put), fit(np.asarray, device="cpu")
    assert model.fingerprint_ == expected.fingerprint_
    for name in ("predict", "apply", method):
        got = library.get(getattr(model, name)(library.put(X)))
        assert_array_equal(got, getattr(expected, name)(X), strict=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_linear_models_learn_and_answer_on_the_gpu(library, problem, linear, dtype):
    X, y = problem[0].astype(dtype), np.sign(problem[1]) + (problem[1] > 10)
    weights = np.linspace(0.5, 2, len(y))
    expected = linear(tol=TOL, device="cpu").fit(X, y, weights)
    wide = library.put(np.pad(X.repeat(2, axis=0), ((0, 0), (3, 2))))
    for given in (library.put(X), library.put(X.T.copy()).T, wide[::2, 3:-2]):
        model = linear(tol=TOL, device="auto").fit(given, library.put(y), library.put(weights))
        assert model.device_ == "cuda:0"
        assert_allclose(model.objective_, expected.objective_, rtol=2 * TOL)
        assert_array_equal(library.get(given), X)

        methods = ("predict", "decision_function", "predict_proba", "score_samples")
        for method in (getattr(model, m) for m in methods if hasattr(model, m)):
            got, on_host = library.get(method(given)), method(X)
            assert (got.dtype, got.shape) == (on_host.dtype, on_host.shape)
            # A row on a one-class model's plane may lie either side of it by rounding.
            assert np.isclose(got, on_host, atol=ATOL).mean() >= 0.98


def test_a_linear_model_names_a_nan_on_the_gpu(library, problem):
    X, y = problem
    model = hedgerow.LinearSVC().fit(X, y)
    X[7, 2] = np.nan
    for refuse in (lambda x: hedgerow.LinearSVC().fit(x, y), model.predict):
        with pytest.raises(ValueError, match=r"row 7.*NaN"):
            refuse(library.put(X))


def test_text_labels_come_back_on_the_host(library, problem):
    X, y = problem[0], problem[1].astype(str)
    model = SVC().fit(library.put(X), y)
    assert_array_equal(model.predict(library.put(X)), model.predict(X), strict=True)


def test_work_queued_on_the_producers_stream_is_awaited(library, problem):
    X, y = problem
    ready = library.put(X)
    expected = library.get(by_pair().fit(ready, y).decision_function(ready))
    with library.late(ready) as pending:
        model = by_pair().fit(pending, y)
    with library.late(ready) as pending:
        got = library.get(model.decision_function(pending))
    assert_array_equal(got, expected)


def test_bad_arrays_are_refused(library, problem):
    X, y = problem
    model = SVC().fit(X, y)
    with pytest.raises(ValueError, match="8 features"):
        model.predict(library.put(X[:, :8]))
    with pytest.raises(ValueError, match="2D"):
        model.predict(library.put(X[0]))
    with pytest.raises(ValueError, match="Complex"):
        model.predict(library.put(X + 1j))
    with pytest.raises(DeviceError, match="the data is on cuda:0"):
        SVC(device="cpu").fit(library.put(X), y)
    X[7, 2] = np.nan
    for refuse in (lambda x: SVC().fit(x, y), model.predict):
        with pytest.raises(ValueError, match=r"row 7.*NaN"):
            refuse(library.put(X))


def test_cupys_negative_strides(problem):
    X, y = problem
    given = CuPy().put(X[::-1, ::-1].copy())[::-1, ::-1]
    got = by_pair().fit(given, y).decision_function(given)
    assert_allclose(got.get(), expected_decisions(X, y), atol=ATOL)


def test_torchs_bfloat16_and_gradients(problem):
    X, y = problem
    for given in (Torch().put(X).bfloat16(), Torch().put(X).requires_grad_()):
        got = by_pair().fit(given, y).decision_function(given)
        assert_allclose(got.cpu().numpy(), expected_decisions(X, y), atol=ATOL)


def test_a_small_fit_does_not_start_the_driver(python):
    script = """
from sklearn.datasets import load_iris
import hedgerow
from hedgerow import SVC
X, y = load_iris(return_X_y=True)
SVC().fit(X, y).predict(X[:1])
print(open("/proc/self/maps").read())
"""
    assert "libcuda.so" not in python("-c", script).stdout


def test_torch_may_be_imported_first(python):
    """Its own OpenMP runtime is then the one that an unbundled library is bound to."""
    pytest.importorskip("torch")
    script = """
import torch
import hedgerow
from hedgerow import SVC
x = torch.arange(100.0, device="cuda")[:, None]
for given in (x, x.cpu()):
    print(SVC(C=100).fit(given, given[:, 0] > 49).predict(given[::99]).tolist())
"""
    assert python("-c", script).stdout.splitlines() == ["[False, True]"] * 2
