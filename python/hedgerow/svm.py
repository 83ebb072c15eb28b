"""Kernel support vector machines, in place of those of `sklearn.svm`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy import sparse

from ._estimator import Classifier, Estimator
from ._labels import Labels
from ._model import FilePath, Model

__all__ = ["SVC"]


def _csr(*arguments: Any, **keywords: Any) -> Any:
    """A CSR matrix of the class that scikit-learn is configured to return."""
    arrays = sklearn.get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if arrays else sparse.csr_matrix)(*arguments, **keywords)


class _KernelMachine(Estimator):
    """The fitted attributes of every kernel SVM: read-only views of the model's arrays."""

    _learner = "svm"

    @property
    def _sparse(self) -> bool:
        return not self._fitted().has("learner/vectors")

    @property
    def support_(self) -> NDArray[np.int64]:
        """The training rows that are support vectors, grouped by class."""
        return self._fitted().array("learner/support")

    @property
    def n_support_(self) -> NDArray[np.int64]:
        """The number of support vectors of each class."""
        return self._fitted().array("learner/n_support")

    @property
    def support_vectors_(self) -> Any:
        """The rows `support_` of the training data; sparse if that was."""
        model = self._fitted()
        if not self._sparse:
            return model.array("learner/vectors", np.float64)
        values = model.array("learner/vectors/values", np.float64)
        layout = (model.array(f"learner/vectors/{part}") for part in ("indices", "row_starts"))
        return _csr((values, *layout), shape=(len(self.support_), model.n_cols), copy=True)

    @property
    def dual_coef_(self) -> Any:
        """Each support vector's coefficient against each other class; sparse if the data was."""
        coefficients = self._fitted().array("learner/dual_coef")
        if not self._sparse:
            return coefficients
        # As in scikit-learn, zeros are stored too, so that `.data` is the whole table.
        matrix = _csr(np.ones(coefficients.shape))
        matrix.data[:] = coefficients.ravel()
        return matrix

    @property
    def intercept_(self) -> NDArray[np.float64]:
        """The constant in the decision function of each pair of classes."""
        return self._fitted().array("learner/intercept")

    @property
    def coef_(self) -> Any:
        """With a linear kernel, the weight of each feature for each pair of classes."""
        if self._fitted().texts("learner/kernel") != ["linear"]:
            raise AttributeError("coef_ is only available when using a linear kernel")
        weights = self._fitted().derived("coef")
        return _csr(weights) if self._sparse else weights

    @property
    def gamma_(self) -> float:
        """The number that `gamma` came to."""
        return float(self._fitted().array("learner/gamma"))

    @property
    def objective_(self) -> NDArray[np.float64]:
        """The dual objective of each pair of classes, as LIBSVM reports it."""
        return self._fitted().array("report/objective")

    @property
    def n_iter_(self) -> NDArray[np.int64]:
        """The solver's steps on each pair of classes."""
        return self._fitted().array("report/n_iter")

    @property
    def fit_status_(self) -> int:
        """0 if training met `tol`, else 1."""
        return int(self.stop_reason_ != "converged")

    @property
    def shape_fit_(self) -> tuple[int, int]:
        """The shape of the training data."""
        return int(self._fitted().array("report/n_rows")), self.n_features_in_

    def save_to_file(self, path: FilePath) -> None:
        """ThunderSVM's name for `save`."""
        self.save(path)

    def load_from_file(self, path: FilePath) -> None:
        """As `hedgerow.load`, but into this estimator, as in ThunderSVM."""
        self._restore(Model.load(path))

    def save_to_string(self) -> bytes:
        """The bytes that `save` would write."""
        return self._for_saving().to_bytes()

    def load_from_string(self, file: bytes) -> None:
        """As `load_from_file`, from the bytes of the file."""
        self._restore(Model.from_bytes(bytes(memoryview(file))))


class SVC(Classifier, _KernelMachine):
    """C-support vector classification, one against one, on a GPU or on all cores.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on a margin error. Larger values fit the training data more closely.
    kernel : {"linear", "poly", "rbf", "sigmoid"}, default="rbf"
        "polynomial" means "poly". Precomputed and callable kernels are not supported.
    degree : int, default=3
        The degree of the polynomial kernel.
    gamma : {"scale", "auto"} or float, default="scale"
        The kernel's coefficient. "scale" is 1 / (n_features * X.var()), "auto" 1 / n_features.
    coef0 : float, default=0.0
        The constant in the polynomial and sigmoid kernels.
    shrinking : bool, default=True
        Whether to set aside rows that have settled at a bound.
    probability : bool, default=False
        Must be false. `CalibratedClassifierCV(SVC(), ensemble=False)` gives probabilities.
    tol : float, default=1e-3
        Training stops once the optimality gap is below this.
    cache_size : float, default=200
        Megabytes of kernel values to keep, for each CPU thread.
    class_weight : dict or "balanced", default=None
        A factor on `C` for each label. "balanced" is n_samples / (n_classes * count).
    verbose : bool, default=False
        Whether to show a progress bar.
    max_iter : int, default=-1
        A limit on the solver's steps for each pair of classes. -1 is max(1e7, 100 a row).
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has a column for each class or for each pair.
    break_ties : bool, default=False
        Whether tied votes go to the largest decision value, instead of the earliest class.
    random_state : int or RandomState, default=None
        A seed, which the model records. Training itself draws no random numbers.
    device : {"auto", "cpu", "cuda", "cuda:N"}, default="auto"
        Where to train and predict. "auto" takes a GPU where that is faster, start-up included.
    n_jobs : int, default=-1
        CPU threads: -1 or None for all, -2 for all but one. It does not change the model.
    max_memory : "auto", int or str, default="auto"
        A limit on working memory, in bytes or as "512M" or "8G".
    time_limit : float, default=None
        Seconds after which training ends, with a usable model and a ConvergenceWarning.
    gpu_id : int, default=None
        ThunderSVM's spelling of `device="cuda:N"`.
    max_mem_size : int, default=-1
        ThunderSVM's spelling of `max_memory`, in megabytes.

    Attributes
    ----------
    classes_, class_weight_, coef_, dual_coef_, feature_names_in_, fit_status_, intercept_, \
n_features_in_, n_iter_, n_support_, probA_, probB_, shape_fit_, support_, support_vectors_
        As in `sklearn.svm.SVC`, but the learned arrays are read-only.
    device_ : str
        Where `fit` ran: "cpu" or "cuda:N".
    gamma_, objective_, stop_reason_
        See each.

    Examples
    --------
    >>> from hedgerow import SVC
    >>> SVC(kernel="linear").fit([[-1.0], [1.0]], ["left", "right"]).predict([[3.0]]).tolist()
    ['right']
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[..., Any] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        device: str = "auto",
        n_jobs: int | None = -1,
        max_memory: int | str = "auto",
        time_limit: float | None = None,
        gpu_id: int | None = None,
        max_mem_size: int = -1,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.device = device
        self.n_jobs = n_jobs
        self.max_memory = max_memory
        self.time_limit = time_limit
        self.gpu_id = gpu_id
        self.max_mem_size = max_mem_size

    def _train(self, X: Any, target: Labels, sample_weight: Any) -> None:
        if self.probability not in (False, "deprecated"):  # The latter is scikit-learn's default.
            raise NotImplementedError(
                f"probability={self.probability!r} is not supported; for probabilities use "
                "sklearn.calibration.CalibratedClassifierCV(SVC(), ensemble=False)"
            )
        if callable(self.kernel) or self.kernel == "precomputed":
            raise NotImplementedError(
                f"kernel={self.kernel!r} is not supported; use 'linear', 'poly', 'rbf' or 'sigmoid'"
            )
        super()._train(X, target, sample_weight)

    def decision_function(self, X: Any) -> Any:
        """The decision values of each row, on the GPU if `X` is.

        Two classes give shape (n_samples,), positive for `classes_[1]`. More give a column for
        each class or, with `decision_function_shape="ovo"`, for each pair.
        """
        return self._decide(X)

    @property
    def class_weight_(self) -> NDArray[np.float64]:
        """The factor on `C` for each class."""
        return self._fitted().array("report/class_weight")

    @property
    def probA_(self) -> NDArray[np.float64]:
        """Empty, as in scikit-learn without `probability`."""
        return self.intercept_[:0]

    probB_ = probA_
