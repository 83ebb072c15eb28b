"""Logistic regression, where `sklearn.linear_model` has it."""

from .linear import LogisticRegression

__all__ = ["LogisticRegression"]
