"""Classical machine learning on GPUs and CPUs, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "SVC",
    "SVR",
    "BoostClassifier",
    "BoostRanker",
    "BoostRegressor",
    "Comparison",
    "Device",
    "DeviceError",
    "Explanation",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "GridSearchCV",
    "HuberSVC",
    "LinearOneClassSVM",
    "LinearSVC",
    "LinearSVR",
    "LogisticRegression",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RankError",
    "__version__",
    "compare",
    "devices",
    "load",
    "mpi",
]

if TYPE_CHECKING:
    from ._comparison import Comparison, compare
    from ._context import Device, DeviceError, RankError, devices
    from ._explanation import Explanation
    from ._library import __version__
    from ._load import load
    from ._ranks import mpi
    from .boost import BoostClassifier, BoostRanker, BoostRegressor
    from .ensemble import (
        ExtraTreesClassifier,
        ExtraTreesRegressor,
        RandomForestClassifier,
        RandomForestRegressor,
    )
    from .linear import HuberSVC, LinearOneClassSVM, LinearSVC, LinearSVR, LogisticRegression
    from .model_selection import GridSearchCV
    from .svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM
else:
    # Imported on first use: the command starts here too, and scikit-learn takes a second to load.
    _HOMES = {
        **dict.fromkeys(["Comparison", "compare"], "._comparison"),
        **dict.fromkeys(["Device", "DeviceError", "RankError", "devices"], "._context"),
        "Explanation": "._explanation",
        "__version__": "._library",
        "load": "._load",
        "mpi": "._ranks",
        **dict.fromkeys(["SVC", "NuSVC", "OneClassSVM", "SVR", "NuSVR"], ".svm"),
        **dict.fromkeys(["RandomForestClassifier", "RandomForestRegressor"], ".ensemble"),
        **dict.fromkeys(["ExtraTreesClassifier", "ExtraTreesRegressor"], ".ensemble"),
        **dict.fromkeys(["BoostClassifier", "BoostRanker", "BoostRegressor"], ".boost"),
        **dict.fromkeys(["HuberSVC", "LinearOneClassSVM", "LinearSVC", "LinearSVR"], ".linear"),
        "LogisticRegression": ".linear_model",
        "GridSearchCV": ".model_selection",
    }

    def __getattr__(name: str) -> object:
        if not name.startswith("_") and f".{name}" in _HOMES.values():
            return import_module(f".{name}", __name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_HOMES[name], __name__), name)
        return value

    def __dir__() -> list[str]:
        return __all__
