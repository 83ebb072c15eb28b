"""Small problems for linear models, and their objectives by definition."""

import numpy as np
from scipy.special import logsumexp

# A fit to a duality gap of TOL must come within RTOL of the oracle, which has an error of its own.
TOL, RTOL = 1e-6, 1e-5


def classes(n_classes, n_rows=120, n_cols=6):
    """Overlapping classes of unequal sizes. A third of the values are 0, and all fit a float32."""
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes + 1, size=n_rows) % n_classes
    X = 0.7 * rng.normal(size=(n_classes, n_cols))[y] + rng.normal(0.3, size=(n_rows, n_cols))
    return (X * (rng.random(X.shape) > 1 / 3)).astype(np.float32).astype(float), y


def numbers():
    X, _ = classes(2)
    rng = np.random.default_rng(0)
    return X, X @ rng.normal(size=X.shape[1]) + rng.normal(2, size=len(X))


def row_weights(n_rows):
    return np.random.default_rng(1).uniform(0.2, 3, n_rows)


def huber_hinge(margins, width=0.5):
    short = np.maximum(1 + width - margins, 0)
    return np.where(short > 2 * width, 1 - margins, short**2 / (4 * width))


MARGIN_LOSSES = {
    "hinge": lambda margins: np.maximum(1 - margins, 0),
    "squared_hinge": lambda margins: np.maximum(1 - margins, 0) ** 2,
    "logistic": lambda margins: np.logaddexp(0, -margins),
}


def scores(model, X):
    return X @ np.atleast_2d(model.coef_).T + model.intercept_


def penalties(model, l1_ratio=0, scaling=None):
    """One for each row of `coef_`. With `scaling` they cover the intercept."""
    w = np.atleast_2d(model.coef_)
    if scaling:
        w = np.c_[w, np.broadcast_to(model.intercept_, len(w)) / scaling]
    return l1_ratio * abs(w).sum(axis=1) + (1 - l1_ratio) * (w**2).sum(axis=1) / 2


def liblinear_objectives(model, X, y, weights):
    """Of a model of ours or of scikit-learn's: one for each class against the rest."""
    z, loss = scores(model, X), getattr(model, "loss", "logistic")
    if loss.endswith("insensitive"):
        losses = np.maximum(abs(z - y[:, None]) - model.epsilon, 0) ** (1 + ("squared" in loss))
    else:
        own = y[:, None] == model.classes_[-z.shape[1] :]
        factors = np.array([(model.class_weight or {}).get(label, 1) for label in y])[:, None]
        losses = MARGIN_LOSSES[loss](np.where(own, z, -z))
        losses *= np.where(own | (z.shape[1] == 1), factors, 1)
    is_l1 = getattr(model, "penalty", None) == "l1"
    return penalties(model, is_l1, model.intercept_scaling) + model.C * weights @ losses


def crammer_singer_objective(model, X, y, weights):
    """Two classes keep the difference of two opposite vectors."""
    z, penalty = scores(model, X), penalties(model, 0, model.intercept_scaling).sum()
    if z.shape[1] == 1:
        z, penalty = np.c_[-z, z] / 2, penalty / 2
    own = y[:, None] == model.classes_
    return penalty + model.C * weights @ ((z + ~own).max(axis=1) - z[own])


def log_losses(model, X, y):
    z = scores(model, X)
    z = np.c_[np.zeros(len(z)), z] if z.shape[1] == 1 else z
    return logsumexp(z, axis=1) - z[y[:, None] == model.classes_]
