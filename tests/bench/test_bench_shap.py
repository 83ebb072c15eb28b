"""The race of SHAP values runs at a small size, and holds hedgerow to XGBoost's values."""

import pytest

from bench import shap

pytest.importorskip("xgboost")


@pytest.mark.parametrize("name", shap.MODELS)
def test_the_values_are_those_of_xgboost(name):
    assert shap.race(name, 200, 10, "cpu", 1, 1)


def test_other_values_do_not_pass(monkeypatch):
    monkeypatch.setattr(shap, "_xgboost", lambda *_: lambda X: 0.0)
    assert not shap.race("forest, full depth", 50, 5, "cpu", 1, 1)
