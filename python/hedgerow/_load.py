"""Makes the right estimator for a model file."""

from typing import Any

from . import boost, ensemble, linear, svm
from ._model import FilePath, Model

# The first that trains a model takes it: HuberSVC comes before LinearSVC, which trains more.
_ESTIMATORS = [
    getattr(module, name) for module in (linear, svm, ensemble, boost) for name in module.__all__
]


def load(path: FilePath) -> Any:
    """Reads a file written by an estimator's `save` or by `hedgerow train`, with or without a GPU.

    It also reads the model files of LIBSVM, ThunderSVM and LIBLINEAR. Gives an estimator of the
    class that trains such a model. Raises OSError if the file cannot be read, and ValueError if it
    is not a whole model.
    """
    return estimator_for(Model.load(path))


def estimator_for(model: Model) -> Any:
    """A fitted estimator of the class that trains such a model."""
    for kind in _ESTIMATORS:
        if kind._trains(model):
            estimator = kind()
            estimator._restore(model)
            return estimator
    raise NotImplementedError(f"the package has no estimator for a model of {model.learner!r}")
