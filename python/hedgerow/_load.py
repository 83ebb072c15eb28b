"""Makes the right estimator for a model file."""

from ._model import FilePath, Model
from .svm import SVC

_ESTIMATORS = {"svm": SVC}


def load(path: FilePath) -> SVC:
    """Reads a file written by an estimator's `save` or by `hedgerow train`, with or without a GPU.

    Raises OSError if it cannot be read, and ValueError if it is not a whole model.
    """
    model = Model.load(path)
    estimator = _ESTIMATORS[model.learner]()
    estimator._restore(model)
    return estimator
