"""The parameters and the fitted attributes that all kernel SVMs have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.utils import assert_all_finite

from ._data import Features
from ._examples import Examples
from ._margins import MarginModel
from ._model import FilePath, Model

PARAMETERS = """\
kernel : str or callable, default="rbf"
    "linear", "poly", "rbf" or "sigmoid"; for histograms "chi2", "normalized-chi2" or "exp-chi2".
    With "precomputed", `X` has a kernel value for each training row. A callable gives that
    matrix from two sets of rows. "polynomial" means "poly".
degree : int, default=3
    The degree of the polynomial kernel.
gamma : {"scale", "auto"} or float, default="scale"
    The kernel's coefficient. "scale" is 1 / (n_features * X.var()), "auto" 1 / n_features.
coef0 : float, default=0.0
    The constant in the polynomial and sigmoid kernels.
tol : float, default=1e-3
    Training stops once the optimality gap is below this.
max_iter : int, default=-1
    A limit on the solver's steps, for each pair of classes. -1 is max(1e7, 100 a variable).
scale : {"auto", "none", "standard", "minmax"}, default="auto"
    How columns of numbers are scaled; a regression's target is then standardised too. "auto"
    scales a table, which is a frame with a text, category or date column, and nothing else.
precision : {"auto", "double"}, default="auto"
    "auto" computes kernel values in float, and carries on in double where that is not enough.
layout : {"auto", "dense", "csr", "ellpack-r", "ertilp", "sertilp"}, default="auto"
    How rows are held. It changes speed and memory, and the result only by rounding.
shrinking : bool, default=True
    Whether to set aside rows that have settled at a bound.
cache_size : float, default=200
    Megabytes of kernel values to keep, for each CPU thread.
random_state : int or RandomState, default=None
    Seeds the folds that `probability` fits on; None is the seed 0. Nothing else is random.
gpu_id : int, default=None
    ThunderSVM's spelling of `device="cuda:N"`.
max_mem_size : int, default=-1
    ThunderSVM's spelling of `max_memory`, in megabytes.
"""


def _csr(*arguments: Any, **keywords: Any) -> Any:
    """A CSR matrix of the class that scikit-learn is configured to return."""
    arrays = sklearn.get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if arrays else sparse.csr_matrix)(*arguments, **keywords)


def _shape(X: Any) -> tuple[int, ...]:
    """What a callable kernel takes may be any sequence, such as a list of strings."""
    return tuple(X.shape) if hasattr(X, "shape") else (len(X),)


def _call_kernel(kernel: Callable[..., Any], X: Any, training_rows: Any) -> Any:
    values, expected = kernel(X, training_rows), (_shape(X)[0], _shape(training_rows)[0])
    if (shape := tuple(np.shape(values))) != expected:
        raise ValueError(f"kernel returned shape {shape}, where {expected} is needed")
    return values


@dataclass(kw_only=True, eq=False, repr=False)
class KernelMachine(MarginModel):
    """Its fitted attributes are read-only views of the model's arrays."""

    _learner = "svm"

    kernel: str | Callable[..., Any] = "rbf"
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    max_iter: int = -1
    scale: str = "auto"
    precision: str = "auto"
    layout: str = "auto"
    shrinking: bool = True
    cache_size: float = 200
    probability: bool = False
    random_state: int | np.random.RandomState | None = None
    gpu_id: int | None = None
    max_mem_size: int = -1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.positive_only = str(self.kernel).endswith("chi2")
        return tags

    def _training_options(self, examples: Examples) -> dict[str, Any]:
        options = super()._training_options(examples)
        if options["probability"] == "deprecated":  # scikit-learn's default, from 1.9.
            options["probability"] = False
        draws = options["probability"] or is_classifier(self)
        if not draws and isinstance(self.random_state, np.random.RandomState):
            options["random_state"] = None  # scikit-learn's class would leave the generator alone.
        if callable(self.kernel):
            options["kernel"] = "precomputed"
        return options

    def _name_bad_values_first(self, X: Any, n_cols: int | None = None) -> None:
        """scikit-learn's checks expect to hear of a kernel matrix's NaN before its shape."""
        is_matrix = self.kernel == "precomputed" and isinstance(X, np.ndarray) and X.ndim == 2
        if is_matrix and X.shape[1] != (n_cols or len(X)):
            assert_all_finite(X, input_name="X")

    def _train(self, examples: Examples) -> None:
        X = examples.X
        if not callable(self.kernel):
            self._name_bad_values_first(X)
            super()._train(examples)
            return
        super()._train(examples._replace(X=_call_kernel(self.kernel, X, X)))
        self._callable = (self.kernel, X)
        del self.n_features_in_  # The model's columns are the kernel's, and not those of `X`.

    def _adopt(self, model: Model) -> None:
        self.__dict__.pop("_callable", None)
        super()._adopt(model)

    def _features_to_predict(self, X: Any) -> Features:
        if "_callable" in vars(self):
            kernel, training_rows = self._callable
            X = _call_kernel(kernel, X, training_rows)
        self._name_bad_values_first(X, self._model.n_cols)
        return super()._features_to_predict(X)

    def _for_saving(self) -> Model:
        if "_callable" in vars(self):
            raise ValueError(
                "a model file cannot hold a callable kernel; pickle the estimator, or fit it with "
                "kernel='precomputed'"
            )
        return super()._for_saving()

    @property
    def _sparse(self) -> bool:
        return self._fitted().has("learner/vectors/values")

    @property
    def support_(self) -> NDArray[np.int64]:
        """The training rows that are support vectors, grouped by class."""
        return self._fitted().array("learner/support")

    @property
    def n_support_(self) -> NDArray[np.int64]:
        """The number of support vectors: one value, or one for each class."""
        return self._fitted().array("learner/n_support")

    @property
    def support_vectors_(self) -> Any:
        """The training rows `support_`; sparse if those were, empty for a kernel matrix."""
        model = self._fitted()
        if model.has("learner/kernel_columns"):
            return np.empty((0, 0))
        if not self._sparse:
            return model.array("learner/vectors", np.float64)
        values = model.array("learner/vectors/values", np.float64)
        layout = (model.array(f"learner/vectors/{part}") for part in ("indices", "row_starts"))
        return _csr((values, *layout), shape=(self.n_support_.sum(), model.n_features), copy=True)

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
        """The dual objective as LIBSVM reports it: one value, or one for each pair of classes."""
        return self._fitted().array("report/objective")

    @property
    def n_iter_(self) -> Any:
        """The solver's steps: for a classifier, on each pair of classes."""
        steps = self._fitted().array("report/n_iter")
        return steps if hasattr(self, "classes_") else int(steps[0])

    @property
    def layout_bytes_(self) -> int:
        """The memory that the rows took in that layout."""
        return int(self._fitted().array("report/layout_bytes"))

    @property
    def precision_(self) -> str:
        """What kernel values were computed in by the end of training: "float" or "double"."""
        return self._fitted().texts("learner/precision")[0]

    @property
    def fit_status_(self) -> int:
        """0 if training met `tol`, else 1."""
        return int(self.stop_reason_ != "converged")

    @property
    def shape_fit_(self) -> tuple[int, ...]:
        """The shape of the training data."""
        if "_callable" in vars(self):
            return _shape(self._callable[1])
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
