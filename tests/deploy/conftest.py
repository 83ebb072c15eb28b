"""Rows that put an exported model to the test."""

import numpy as np
import pandas as pd
import pytest

from tests.cli.conftest import gpus, hedgerow, write  # noqa: F401


def _table(n_rows, seed):
    random = np.random.default_rng(seed)
    area, hours = (
        random.uniform(0, 4, n_rows).astype(np.float32),
        random.integers(20000, size=n_rows),
    )
    town = random.choice(["Oslo", "Köln", "Kyiv", 'a "b"', "Lima", None], n_rows)
    street = random.integers(np.where(random.random(n_rows) < 0.5, 4, 100000))
    sold = pd.Series(pd.Timestamp("2019-06-01") + pd.to_timedelta(hours, "h"))
    price = area + np.isin(town, ["Köln", "Lima", None]) + (street > 3) + (hours % 24 < 9)
    price += np.isin(sold.dt.month, [2, 3]) + (sold.dt.day > 27) + (sold.dt.day_of_week == 6)
    columns = {
        "area": np.where(area < 0.3, np.nan, area),
        "town": town,
        "sold": sold.mask(hours < 1000),
        "street": [f"street {number}" for number in street],
    }
    return pd.DataFrame(columns), price.to_numpy()


@pytest.fixture(scope="session")
def table():
    """Training rows, their prices, and new rows. There are gaps, and unseen and pooled levels."""
    new, _ = _table(300, 1)
    new.loc[::9, "town"] = "Unseen"
    new.loc[::11, "street"] = None
    return *_table(600, 0), new


@pytest.fixture(scope="session")
def matrix():
    """Rows with gaps, one of whose thresholds is 0, and a target."""
    random = np.random.default_rng(0)
    x = random.normal(size=(300, 3)).astype(np.float32)
    x[:, 0] = np.sign(x[:, 0])
    x[::7, 1] = np.nan
    return x, x[:, 0] + np.nan_to_num(x[:, 1], nan=3) + x[:, 2] ** 2


@pytest.fixture
def at_every_threshold(matrix):
    """Rows with each of a model's thresholds and its two neighbours, both zeros, and gaps."""

    def rows_for(estimator):
        splits = estimator._model.array("learner/splits")
        cuts, columns = splits[:, 0].view(np.float32), splits[:, 1] // 2
        cuts = np.where(cuts == np.finfo(np.float32).max, 0, cuts)
        below, above = (np.nextafter(cuts, np.float32(end)) for end in (-np.inf, np.inf))
        values = np.concatenate([below, cuts, above, cuts * 0, cuts * -0.0, cuts * np.nan])
        rows = np.resize(matrix[0], (len(values), 3))
        rows[np.arange(len(values)), np.tile(columns, 6)] = values
        return np.concatenate([matrix[0], rows])

    return rows_for


@pytest.fixture(autouse=True)
def _seeded():
    np.random.seed(0)  # noqa: NPY002 (estimators draw their seeds from it)
