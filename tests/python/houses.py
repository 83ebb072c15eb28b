"""A table with every kind of column, and its transform restated in pandas and scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

TOWNS = ["Köln", "Lima", "Oslo", "Washington, D.C."]


def houses(n_rows=150, seed=0):
    """The columns town, sold, area and rooms, with gaps in two of them, and each row's price."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "town": random.choice(TOWNS, n_rows),
            "sold": pd.Timestamp("2019-01-01")
            + pd.to_timedelta(random.integers(800, size=n_rows), "D"),
            "area": random.lognormal(4.5, 0.5, n_rows).round(2),
            "rooms": random.integers(1, 7, n_rows),
        }
    )
    price = 3 * table.area + 40 * table.rooms + 200 * (table.town == "Oslo")
    price += 5 * table.sold.dt.month + random.normal(0, 60, n_rows)
    table.loc[::17, "area"] = np.nan
    table.loc[5::23, "town"] = None
    return table, price.round(1).rename("price")


class Encoder(TransformerMixin, BaseEstimator):
    """The features that SVMs and linear models should see, though in another order."""

    def __init__(self, scale="standard"):
        self.scale = scale

    @staticmethod
    def _numbers(table):
        days = (table.sold - pd.Timestamp(0)).dt.days
        return np.column_stack([days, table.sold.dt.day, table.area, table.rooms])

    @staticmethod
    def _levels(table):
        sold = table.sold.dt
        return pd.concat(
            [table.town.fillna("(gap)"), sold.month, sold.day_of_week], axis=1
        ).to_numpy()

    def fit(self, table, _target=None):
        numbers = self._numbers(table)
        # The scaler goes first, since the fills count in neither the mean nor the spread.
        scaler = {"standard": StandardScaler, "minmax": MinMaxScaler}[self.scale]()
        self.numbers_ = make_pipeline(scaler, SimpleImputer(add_indicator=True)).fit(numbers)
        self.levels_ = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        self.levels_.fit(self._levels(table))
        return self

    def transform(self, table):
        numbers, levels = self._numbers(table), self._levels(table)
        return np.hstack([self.numbers_.transform(numbers), self.levels_.transform(levels)])


def regression(estimator, scale="standard"):
    pipeline = make_pipeline(Encoder(scale), estimator)
    return TransformedTargetRegressor(pipeline, transformer=StandardScaler())
