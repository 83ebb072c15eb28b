"""The libraries that can be timed: hedgerow and its peers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from .datasets import Dataset, categorical, one_hot
from .workload import Workload

_FORESTS = ("RandomForestClassifier", "RandomForestRegressor")


@dataclass(frozen=True)
class Library:
    name: str
    title: str
    estimators: dict[str, str]
    """The module that holds each estimator it has."""
    devices: tuple[str, ...]
    """Where it is a peer by default."""
    slow: bool = False
    """Timed once, instead of repeatedly."""
    distribution: str | None = None
    """Whose version counts, if not the package's own `__version__`."""
    forest_parameters: dict[str, Any] = field(default_factory=dict)
    """What makes its forests use all cores, and grow to any depth."""
    prepare: Callable[[Dataset], Dataset] = one_hot
    """Puts data in the form that it takes, before the clock starts."""

    @property
    def package(self) -> str:
        return next(iter(self.estimators.values()), self.name).partition(".")[0]

    @property
    def installed(self) -> bool:
        return find_spec(self.package) is not None

    @property
    def version(self) -> str:
        if self.distribution:
            return metadata.version(self.distribution)
        return getattr(import_module(self.package), "__version__", "")

    def make(self, workload: Workload, device: str, **changes: Any) -> Any:
        parameters = workload.parameters | changes
        if workload.estimator in _FORESTS:
            parameters |= self.forest_parameters
        if self is HEDGEROW and not workload.latency:  # Latency is that of the default device.
            parameters |= {"device": device, **workload.settings}
        module = import_module(self.estimators[workload.estimator])
        return getattr(module, workload.estimator)(**parameters)


def _svms(module: str) -> dict[str, str]:
    return dict.fromkeys(("SVC", "SVR"), module)


def _both(svms: str, forests: str) -> dict[str, str]:
    return _svms(svms) | dict.fromkeys(_FORESTS, forests)


def _as_given(data: Dataset) -> Dataset:
    return data


_ALL_CORES = {"n_jobs": -1}
_ANY_DEPTH = {"max_depth": 1000}  # cuML's default was 16 until 26.08.

_EITHER = ("cpu", "cuda")
_OURS = _both("hedgerow", "hedgerow") | dict.fromkeys(
    ("LinearSVC", "LogisticRegression", "HuberSVC", "BoostClassifier", "BoostRegressor"), "hedgerow"
)

HEDGEROW = Library("hedgerow", "hedgerow", _OURS, _EITHER, prepare=_as_given)
ONEDAL = Library(
    "onedal",
    "oneDAL",
    _both("sklearnex.svm", "sklearnex.ensemble"),
    ("cpu",),
    True,
    "daal",
    _ALL_CORES,
)
SKLEARN = Library(
    "sklearn",
    "scikit-learn",
    _both("sklearn.svm", "sklearn.ensemble"),
    ("cpu",),
    True,
    None,
    _ALL_CORES,
)
CUML = Library(
    "cuml",
    "cuML",
    _both("cuml.svm", "cuml.ensemble") | {"LinearSVC": "cuml.svm"},
    ("cuda",),
    forest_parameters=_ANY_DEPTH,
)
THUNDERSVM = Library("thundersvm", "ThunderSVM", _svms("thundersvm"), ("cuda",), True)
LIBLINEAR = Library("liblinear", "LIBLINEAR", {"LinearSVC": "sklearn.svm"}, _EITHER, True)

# These run by the recipes in boosters.py.
_BOOSTERS = (
    Library("perpetual", "Perpetual", {}, _EITHER, True, "perpetual", prepare=categorical),
    Library("xgboost", "XGBoost", {}, _EITHER, prepare=categorical),
    Library("lightgbm", "LightGBM", {}, ("cpu",), True, prepare=categorical),
    # CatBoost refuses a missing category.
    Library("catboost", "CatBoost", {}, ("cpu",), True, prepare=partial(categorical, gaps="(gap)")),
)

PEERS = {peer.name: peer for peer in (ONEDAL, SKLEARN, CUML, THUNDERSVM, LIBLINEAR, *_BOOSTERS)}
LIBRARIES = {HEDGEROW.name: HEDGEROW, **PEERS}
