"""What kernel SVMs and linear models do alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if

from ._estimator import Estimator
from ._tasks import Detector


class MarginModel(Estimator):
    """Its decision values are a weighted sum plus a constant."""

    @property
    def intercept_(self) -> Any:
        """The constant in the decision function: one, or one for each class or pair of classes."""
        return self._fitted().array("learner/intercept")

    @property
    def encoded_names_(self) -> NDArray[np.object_]:
        """After one-hot coding or scaling: what each column of `coef_` or of the vectors is."""
        return np.array(self._fitted().texts("transform/features/name"), dtype=object)

    @property
    def layout_(self) -> str:
        """The layout that the rows were held in for training."""
        return self._fitted().texts("report/layout")[0]


def _if_offered(estimator: "Probabilistic") -> bool:
    return estimator._offers_probabilities()


class Probabilistic(MarginModel):
    """One whose parameters say whether its decision values also give probabilities."""

    def _offers_probabilities(self) -> bool:
        raise NotImplementedError

    @available_if(_if_offered)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Each row's probability of each class, or of -1 and 1; on the GPU if `X` is.

        An SVM's `predict` does not use them, so its likeliest class may not be the predicted one.
        """
        return self._predict_proba(X)[0]

    @available_if(_if_offered)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba(X)`."""
        probabilities, producer = self._predict_proba(X)
        return producer.log(probabilities)


class MarginDetector(Detector, MarginModel):
    """One that has the normal rows on the positive side."""

    @property
    def offset_(self) -> NDArray[np.float64]:
        """What `decision_function` subtracts from `score_samples`."""
        return np.asarray(-self.intercept_)

    def decision_function(self, X: Any) -> Any:
        """A value for each row, positive for a normal one; on the GPU if `X` is."""
        return self._decide(X)

    def score_samples(self, X: Any) -> Any:
        """Each row's decision value without the constant, which is lower for a less normal row."""
        return self._decide(X) + float(self.offset_[0])
