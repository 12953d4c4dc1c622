"""A labelled table in the one form that every learner and correction reads."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from imbalance.fingerprint import digest

PER_ROW = ("X", "y", "time", "group", "amount")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features as one float matrix, which worker processes share without copying.

    `X` has shape (rows, columns), with NaN where a value is missing. A categorical column
    holds positions in `levels[column]`. `time` (in days), `group` and `amount` are not
    features: splits and costs use them. `original` is what a user's own pipeline is given.
    """

    name: str
    X: np.ndarray
    y: np.ndarray
    columns: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    time: np.ndarray | None = None
    group: np.ndarray | None = None
    amount: np.ndarray | None = None
    original: pd.DataFrame | None = None

    @classmethod
    def from_frame(cls, name: str, features: pd.DataFrame, y: Any, **beside: Any) -> Self:
        """Columns that are not numeric become categories, in sorted order.

        >>> Dataset.from_frame("toy", pd.DataFrame({"pet": ["dog", "cat"]}), [0, 1]).X.ravel()
        array([1., 0.])
        """
        X = np.empty(features.shape)
        levels = {}
        for position, (column, values) in enumerate(features.items()):
            if pd.api.types.is_numeric_dtype(values):
                X[:, position] = values.to_numpy(dtype=float, na_value=np.nan)
            else:
                codes, names = pd.factorize(values.astype("string"), sort=True)
                X[:, position] = np.where(codes < 0, np.nan, codes)
                levels[str(column)] = tuple(names)
        X[np.isnan(X)] = np.nan  # One bit pattern, for the digest.
        arrays: dict[str, Any] = {
            key: np.asarray(value, dtype=float) for key, value in beside.items() if value is not None
        }
        return cls(name, X, np.asarray(y, dtype=np.int8), tuple(map(str, features.columns)), levels, **arrays)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}: {len(self.y):,} rows, {self.y.sum():,} positives, {len(self.columns)} features)"

    @cached_property
    def digest(self) -> str:
        return digest(self.columns, self.levels, *(getattr(self, name) for name in PER_ROW))

    @property
    def categorical(self) -> list[int]:
        return [position for position, column in enumerate(self.columns) if column in self.levels]

    @property
    def numeric(self) -> list[int]:
        return [position for position, column in enumerate(self.columns) if column not in self.levels]

    def frame(self, X: np.ndarray | None = None) -> pd.DataFrame:
        """The features (or another matrix with the same columns) with categories spelled out."""
        frame = pd.DataFrame(self.X if X is None else X, columns=self.columns)
        for column, levels in self.levels.items():
            frame[column] = pd.Categorical.from_codes(frame[column].fillna(-1).astype(int), pd.Index(levels))
        return frame

    def take(self, rows: np.ndarray) -> Self:
        kept = {name: values[rows] for name in PER_ROW if (values := getattr(self, name)) is not None}
        return replace(self, **kept, original=None if self.original is None else self.original.iloc[rows])
