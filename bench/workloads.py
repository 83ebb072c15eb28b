"""What is timed, the answers that count as right, and the times to beat."""

from dataclasses import dataclass
from typing import Any

OBJECTIVE_TOLERANCE = 1e-4  # Relative.
ACCURACY_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Workload:
    """One estimator, fitted to a data set's training rows and scored on its test rows."""

    name: str
    dataset: str
    estimator: str
    parameters: dict[str, Any]
    objective: float
    """LIBSVM's dual objective, summed over the pairs of classes."""
    accuracy: float
    fit_must: float | None = None
    """Seconds on an H100, as is `predict_must`."""
    predict_must: float | None = None
    latency: bool = False
    """Times the overhead of a call instead: many small fits, and predictions of one row."""

    def faults(self, objective: float | None, accuracy: float | None) -> list[str]:
        """How an answer is wrong. Written so that NaN is."""
        found = []
        if objective is not None and not abs(objective / self.objective - 1) <= OBJECTIVE_TOLERANCE:
            found.append(f"objective {objective:.8g}, not {self.objective:.8g}")
        if accuracy is not None and not abs(accuracy - self.accuracy) <= ACCURACY_TOLERANCE + 1e-12:
            found.append(f"accuracy {accuracy:.4f}, not {self.accuracy:.4f}")
        return found


def _rbf(C: float, gamma: float) -> dict[str, Any]:
    return {"kernel": "rbf", "C": C, "gamma": gamma, "tol": 1e-3}


WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload("a9a", "a9a", "SVC", _rbf(1, 0.05), -10725.85, 0.8509, 0.05),
        Workload("a9a-hard", "a9a", "SVC", _rbf(100, 0.5), -294310.7, 0.8270, 0.13),
        Workload("w8a", "w8a", "SVC", _rbf(8, 0.05), -7971.99, 0.9912, 0.08),
        Workload("ijcnn1", "ijcnn1", "SVC", _rbf(32, 2), -33139.9, 0.9870, 0.10),
        Workload("cod-rna", "cod-rna", "SVC", _rbf(32, 0.5), -105450.2, 0.9582, 0.30),
        Workload("connect-4", "connect-4", "SVC", _rbf(4, 0.1), -71404.4, 0.8589, 0.30),
        Workload("letter", "letter", "SVC", _rbf(16, 4), -22903.3, 0.9796, 0.025),
        Workload("fashion", "fashion", "SVC", _rbf(10, 0.01), -118153, 0.9002, 0.20, 0.03),
        Workload("small", "iris", "SVC", _rbf(1, 0.25), -25.7261, 0.9867, latency=True),
    )
}

# The whole `hedgerow train` process on this workload's text file, beyond an empty CUDA program.
PROCESS = "process"
PROCESS_WORKLOAD = WORKLOADS["a9a"]
PROCESS_MUST = 0.25

# On the CPU, the geometric mean of the speed-ups over oneDAL, none of which may be under 1.
ONEDAL_MUST = 3.0
