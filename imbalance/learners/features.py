"""Turning a dataset's matrix into numbers that a linear or neural model can use."""

from typing import Any, Literal

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, QuantileTransformer, RobustScaler, StandardScaler

from imbalance.table import Dataset

Scaling = Literal["none", "standard", "robust", "log", "rank", "normal"]


def signed_log(X: np.ndarray) -> np.ndarray:
    return np.sign(X) * np.log1p(np.abs(X))


def _scalers(scaling: Scaling, rows: int) -> list[Any]:
    ranks = {"n_quantiles": min(200, rows), "subsample": 20_000, "random_state": 0}
    steps: dict[Scaling, list[Any]] = {
        "none": ["passthrough"],
        "standard": [StandardScaler()],
        "robust": [RobustScaler()],
        "log": [FunctionTransformer(signed_log), StandardScaler()],
        "rank": [QuantileTransformer(**ranks), StandardScaler()],
        "normal": [QuantileTransformer(**ranks, output_distribution="normal"), StandardScaler()],
    }
    return steps[scaling]


def encoder(data: Dataset, rows: int, scaling: Scaling, most_levels: int | None) -> ColumnTransformer:
    """Median for missing numbers, then `scaling`; the commonest level for missing categories, then one-hot.

    With `most_levels`, a column's rarer levels share one indicator.
    """
    # The imputer sorts every column, so it is left out where it would change nothing.
    has_gaps = np.isnan(data.X).any(axis=0)
    numbers = [SimpleImputer(strategy="median", keep_empty_features=True)] * bool(has_gaps[data.numeric].any())
    levels = [SimpleImputer(strategy="most_frequent", keep_empty_features=True)] * bool(
        has_gaps[data.categorical].any()
    )
    one_hot = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=most_levels)
    return ColumnTransformer(
        [
            ("numbers", make_pipeline(*numbers, *_scalers(scaling, rows)), data.numeric),
            ("levels", make_pipeline(*levels, one_hot), data.categorical),
        ],
        sparse_threshold=0.15,
    )
