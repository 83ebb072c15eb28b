"""The race for one row runs at a small size, and holds both libraries to the same scores."""

import numpy as np
import pandas as pd

from bench import latency, lightgbm_model
from hedgerow import BoostClassifier


def test_only_the_same_scores_pass(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    x = pd.DataFrame({"a": random.normal(size=300), "b": random.choice([*"pqrs", None], 300)})
    y = np.where(x["b"].isin(["q", "s"]), 2, x["a"] > 0)
    x.loc[::5, "a"] = np.nan
    BoostClassifier(max_iter=5, random_state=0).fit(x, y).save(tmp_path / "model.hr")
    arguments = ("small", tmp_path / "model.hr", x, latency.build_loops(tmp_path), 1)
    assert latency.race(*arguments)
    monkeypatch.setattr(lightgbm_model, "_bitset", lambda members: [1])
    assert not latency.race(*arguments)
