"""The estimators that a release leaves behind as pickles, and what each is asked."""

import numpy as np
from sklearn.base import is_classifier

import hedgerow

METHODS = ["predict", "decision_function", "predict_proba", "predict_interval"]
SMALL = {"n_estimators": 2, "max_depth": 2, "budget": 0.1, "random_state": 0, "probability": True}


def fitted_estimators(rows):
    """One of each class. The labels have a dtype that a model file would not keep."""
    X, amount = np.load(rows / "f32.npy"), np.loadtxt(rows / "amount.txt")
    labels = np.where(amount > np.median(amount), 9, -4).astype(np.int8)
    for name in hedgerow.__all__:
        kind = getattr(hedgerow, name)
        if hasattr(kind, "save"):
            estimator = kind(device="cpu")
            estimator.set_params(**{k: v for k, v in SMALL.items() if hasattr(estimator, k)})
            groups = {"groups": np.arange(len(X)) // 6} if kind is hedgerow.BoostRanker else {}
            yield name, estimator.fit(X, labels if is_classifier(estimator) else amount, **groups)


def state(estimator, rows):
    X = np.load(rows / "f32.new.npy")
    fitted = (name for name in dir(estimator) if name.endswith("_") and not name.startswith("_"))
    methods = (name for name in METHODS if hasattr(estimator, name))
    return {
        "parameters": [f"{name}={value!r}" for name, value in estimator.get_params().items()],
        "attributes": [name for name in fitted if hasattr(estimator, name)],
        "dtype": estimator.predict(X).dtype.name,
        "answers": {name: getattr(estimator, name)(X).tolist() for name in methods},
    }
