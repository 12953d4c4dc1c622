"""SMOTE and its relatives, from imbalanced-learn, on tables with categories and missing values."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from imbalance.corrections import ToRatio
from imbalance.errors import NotApplicable
from imbalance.task import Sample, Task

MOST_LEVELS_IN_DISTANCE = 20
GRID = 2.0**12


class ScaledNeighbours(BaseEstimator):
    """Neighbours in standard units, on a grid where distances are exact, so no BLAS kernel breaks a tie."""

    def __init__(self, n_neighbors: int, centre: np.ndarray, scale: np.ndarray) -> None:
        self.n_neighbors, self.centre, self.scale = n_neighbors, centre, scale

    def _place(self, X: np.ndarray) -> np.ndarray:
        return np.round((X - self.centre) / self.scale * GRID)

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        self.search_ = NearestNeighbors(n_neighbors=self.n_neighbors).fit(self._place(X))
        return self

    def kneighbors(self, X: np.ndarray, **options: Any) -> Any:
        return self.search_.kneighbors(self._place(X), **options)

    def kneighbors_graph(self, X: np.ndarray, **options: Any) -> Any:
        return self.search_.kneighbors_graph(self._place(X), **options)


@dataclass(frozen=True, kw_only=True)
class Smote(ToRatio):
    """New positives on the lines between neighbouring ones.

    Only numbers are interpolated. A new row takes its categories and its missing values from the
    nearer of its two parents, so every combination of categories is one that occurs.
    """

    variant: Literal["SMOTE", "Borderline-SMOTE", "ADASYN"] = "SMOTE"
    neighbours: int = 5

    def samples(self, task: Task) -> list[Sample]:
        if len(task.positives) <= self.neighbours:
            raise NotApplicable(
                f"{self.variant} needs {self.neighbours + 1} positives to train on and has {len(task.positives)}; "
                "use fewer neighbours, or weights"
            )
        if not self.positives_short(task):
            return [Sample(task.rows)]
        data = task.data
        X, positive = data.X[task.rows], data.y[task.rows] == 1
        points, centre, scale = _as_points(X, data.numeric, data.categorical)
        # imbalanced-learn does not say which rows a new one came from. So each positive carries its number in
        # binary, in columns that no distance sees; interpolated and rounded, they spell the nearer parent's.
        place_values = 2 ** np.arange(len(task.positives).bit_length())
        bits = (positive.cumsum()[:, None] - 1) & place_values > 0
        unseen = np.full(len(place_values), np.inf)
        made = self._interpolate(
            task, np.hstack([points, bits]), np.r_[centre, np.zeros_like(unseen)], np.r_[scale, unseen]
        )
        real = X[positive]
        synthetic = real[(made[:, points.shape[1] :] > 0.5) @ place_values]
        numbers = made[:, : len(data.numeric)]
        synthetic[:, data.numeric] = np.where(np.isnan(synthetic[:, data.numeric]), np.nan, numbers)
        return [Sample(task.rows, synthetic, notes={"exact_copies": int(has_twin(synthetic, real).sum())})]

    def _interpolate(self, task: Task, points: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
        from imblearn.over_sampling import (
            ADASYN,
            SMOTE,
            BorderlineSMOTE,
        )  # Slow to import, and most runs never need it.

        near = ScaledNeighbours(self.neighbours + 1, centre, scale)
        sampler = {
            "SMOTE": SMOTE(k_neighbors=near),
            "Borderline-SMOTE": BorderlineSMOTE(k_neighbors=near, m_neighbors=ScaledNeighbours(11, centre, scale)),
            "ADASYN": ADASYN(n_neighbors=near),
        }[self.variant]
        y, wanted = task.data.y[task.rows], len(task.positives) + self.positives_short(task)
        try:
            resampled, _ = sampler.set_params(sampling_strategy={1: wanted}, random_state=task.seed).fit_resample(
                points, y
            )
        except (RuntimeError, ValueError) as error:
            raise NotApplicable(f"{self.variant} made no rows: {error}") from error
        if len(resampled) == len(y):
            raise NotApplicable(f"{self.variant} made no rows: no positive lies on the border between the classes")
        return resampled[len(y) :]


def _as_points(X: np.ndarray, numeric: list[int], categorical: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Numbers with gaps filled, then indicators of the commonest levels; and each column's centre and scale."""
    numbers = X[:, numeric]
    if np.isnan(numbers).any():
        frame = pd.DataFrame(numbers)
        numbers = frame.fillna(frame.median()).fillna(0).to_numpy()
    indicators = []
    for column in categorical:
        levels, counts = np.unique(X[:, column], return_counts=True)
        indicators.append(X[:, [column]] == levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS_IN_DISTANCE]])
    points = np.hstack([numbers, *indicators])
    # A different level changes two indicators; together they count as one standard deviation.
    centre, scale = np.zeros(points.shape[1]), np.full(points.shape[1], np.sqrt(2))
    spread = numbers.std(axis=0)
    centre[: len(numeric)], scale[: len(numeric)] = numbers.mean(axis=0), np.where(spread > 0, spread, 1)
    return points, centre, scale


def has_twin(rows: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each of `rows`, whether `among` holds an identical one."""
    first, second = (pd.util.hash_pandas_object(pd.DataFrame(X), index=False) for X in (rows, among))
    return first.isin(second).to_numpy()
