"""The libraries that can be timed: hedgerow and its peers."""

from dataclasses import dataclass
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import Any

from .workload import Workload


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

    @property
    def package(self) -> str:
        return next(iter(self.estimators.values())).partition(".")[0]

    @property
    def installed(self) -> bool:
        return find_spec(self.package) is not None

    @property
    def version(self) -> str:
        if self.distribution:
            return metadata.version(self.distribution)
        return getattr(import_module(self.package), "__version__", "")

    def make(self, workload: Workload, device: str) -> Any:
        parameters = dict(workload.parameters)
        if self is HEDGEROW and not workload.latency:  # Latency is that of the default device.
            parameters.update(workload.settings, device=device)
        module = import_module(self.estimators[workload.estimator])
        return getattr(module, workload.estimator)(**parameters)


def _svms(module: str) -> dict[str, str]:
    return dict.fromkeys(("SVC", "SVR"), module)


HEDGEROW = Library("hedgerow", "hedgerow", _svms("hedgerow"), ("cpu", "cuda"))
ONEDAL = Library("onedal", "oneDAL", _svms("sklearnex.svm"), ("cpu",), True, "daal")
SKLEARN = Library("sklearn", "scikit-learn", _svms("sklearn.svm"), ("cpu",), True)
CUML = Library("cuml", "cuML", _svms("cuml.svm"), ("cuda",))
THUNDERSVM = Library("thundersvm", "ThunderSVM", _svms("thundersvm"), ("cuda",), True)

PEERS = {peer.name: peer for peer in (ONEDAL, SKLEARN, CUML, THUNDERSVM)}
LIBRARIES = {HEDGEROW.name: HEDGEROW, **PEERS}
