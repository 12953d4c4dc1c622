"""Columns that would flatter a model: identifiers, and those that give the label away."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from imbalance.metrics import Ranking
from imbalance.reading.names import plain

SURELY_AN_ID = re.compile(r"(\w+ )?(id|uuid|guid)|index|idx|row( ?(no|num|number))?|unnamed: \d+|level 0")
MAYBE_AN_ID = re.compile(r"(id|key|\b(no|nr|num|number|ref))$|\bid\b")
MOST_VALUES, BINS, FEWEST_POSITIVES = 200, 32, 10


def is_identifier(name: str, values: pd.Series) -> bool:
    """By its name, or by whole numbers that count the rows. Fractions are never identifiers."""
    is_number, distinct, rows = values.dtype == float, values.nunique(), len(values)
    if is_number and not (values.dropna() % 1 == 0).all():
        return False
    words = plain(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name))
    if SURELY_AN_ID.fullmatch(words) and distinct > min(MOST_VALUES, rows / 2):
        return True
    if not is_number or distinct < 20:
        return False
    span, nearly_unique = values.max() - values.min(), distinct >= 0.9 * rows
    if MAYBE_AN_ID.search(words) and (nearly_unique or (distinct > MOST_VALUES and values.min() >= 100_000)):
        return True
    counts_up = (
        nearly_unique and span < 10 * rows and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
    )
    # A third of the rows, not all: a row number survives its rows being copied.
    fills_its_range = distinct >= max(MOST_VALUES, rows / 3) and distinct >= 0.95 * span
    return bool(counts_up or fills_its_range or (distinct == rows and distinct >= span / 2))


def suspicion(values: pd.Series, y: np.ndarray) -> Literal["leak", "strong"] | None:
    """A `leak` all but separates the classes alone, or marks many positives and next to no negatives.

    Each half of the rows is scored by the rate of positives, bin by bin, in the other half.
    """
    if (rare := np.bincount(y).min()) < FEWEST_POSITIVES:
        return None
    y = y if y.mean() <= 0.5 else 1 - y
    if values.dtype == float and values.nunique() > MOST_VALUES:
        numbers = values.to_numpy()
        if abs(Ranking.of(y, np.nan_to_num(numbers, nan=values.min() - 1)).roc_auc - 0.5) >= 0.48:
            return "leak"
        present = [part[~np.isnan(part)] for part in (numbers[y == 0], numbers[y == 1])]
        edges = np.unique(
            np.concatenate(
                [np.quantile(part, np.linspace(0, 1, min(BINS, len(part) // 10 + 2))) for part in present if len(part)]
            )
        )
        bins = np.where(np.isnan(numbers), len(edges), np.searchsorted(edges[1:-1], numbers, "right"))
    else:
        bins = pd.factorize(values, use_na_sentinel=False)[0]
    half = np.empty(len(y), dtype=int)
    half[np.argsort(y, kind="stable")] = np.arange(len(y)) % 2
    cell, cells = 2 * bins + half, 2 * bins.max() + 2
    rate = (np.bincount(cell, y, cells) + y.mean()) / (np.bincount(cell, minlength=cells) + 1)
    ranking = Ranking.of(y, rate[cell ^ 1])
    above_chance = (ranking.average_precision - y.mean()) / (1 - y.mean())
    nearly_pure = ranking.precision_at_recall(0.3 if rare >= 100 else 0.5) >= 0.995 and y.mean() <= 0.25
    if ranking.roc_auc >= 0.98 or above_chance >= 0.8 or nearly_pure:
        return "leak"
    return "strong" if above_chance >= 0.5 else None
