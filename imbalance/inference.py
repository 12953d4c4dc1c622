"""Paired differences, their intervals, and a verdict against a margin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from imbalance.errors import InputError
from imbalance.metrics import Ranking, checked

MARGIN = 0.01
VERDICTS = ("better", "equal", "worse", "inconclusive")


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float

    def verdict(self, margin: float = MARGIN) -> str:
        """`equal` if all within ±margin; `better` or `worse` if it excludes 0 and the mean passes the margin.

        >>> Interval(0.004, 0.002, 0.006).verdict(), Interval(0.02, -0.01, 0.05).verdict()
        ('equal', 'inconclusive')
        """
        if -margin < self.low and self.high < margin:
            return "equal"
        if self.low > 0 and self.mean >= margin:
            return "better"
        return "worse" if self.high < 0 and self.mean <= -margin else "inconclusive"


def mean_interval(differences: ArrayLike, *, test_per_train: float = 0.0, level: float = 0.95) -> Interval:
    """A t interval. For folds that share training rows, give test rows per training row (Nadeau and Bengio, 2003)."""
    values = np.asarray(differences, dtype=float)
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Interval(mean, -np.inf, np.inf)
    half = float(stdtrit(count - 1, (1 + level) / 2) * values.std(ddof=1) * np.sqrt(1 / count + test_per_train))
    return Interval(mean, mean - half, mean + half)


def effects(
    folds: pd.DataFrame,
    measure: str = "AP",
    *,
    by: Sequence[str] = ("dataset", "model"),
    compare: str = "strategy",
    baseline: str = "full",
    margin: float = MARGIN,
    overlapping: bool = True,
    level: float = 0.95,
) -> pd.DataFrame:
    """Each value of `compare` against `baseline`, fold by fold, within each group of `by`. Higher is better.

    `overlapping=False` is for independent training sets scored on one test set. A condition that lacks
    a fold which the baseline has is `not applicable`: the folds that happened to run would flatter it.
    """
    rows = []
    for names, group in folds.groupby(list(by), sort=False):
        values = group.pivot(index="fold", columns=compare, values=measure).dropna(subset=[baseline])
        test_per_train = group["test_per_train"].mean() if overlapping else 0.0
        for other in group[compare].unique():
            if other == baseline:
                continue
            row = dict(zip(by, names, strict=True)) | {compare: other, "measure": measure}
            differences = values[other] - values[baseline]
            if differences.empty or differences.isna().any():
                rows.append(row | {"verdict": "not applicable"})
                continue
            interval = mean_interval(differences, test_per_train=test_per_train, level=level)
            found = {
                "baseline": values[baseline].mean(),
                "effect": interval.mean,
                "low": interval.low,
                "high": interval.high,
            }
            rows.append(row | found | {"sd": differences.std(), "verdict": interval.verdict(margin)})
    return pd.DataFrame(rows, columns=[*by, compare, "measure", "baseline", "effect", "low", "high", "sd", "verdict"])


def bootstrap_ap_difference(
    y: ArrayLike, first: ArrayLike, second: ArrayLike, *, resamples: int = 1_000, level: float = 0.95, seed: int = 0
) -> Interval:
    """AP of `second` minus AP of `first` on the same rows, ± a normal quantile of its bootstrap SD.

    Each class is resampled on its own. The scores are sorted once: a resample only counts its rows
    between one positive's score and the next.
    """
    if resamples < 2:
        raise InputError(f"resamples must be at least 2; got {resamples}.")
    bins, observed = [], []
    for scores in (first, second):
        positive, values = checked(y, scores)
        cuts = -np.unique(values[positive])[::-1]
        bins.append([np.searchsorted(cuts, -values[rows]).astype(np.int32) for rows in (positive, ~positive)])
        observed.append(Ranking.of(positive, values).average_precision)

    def difference(stream: np.random.SeedSequence) -> float:
        rng = np.random.default_rng(stream)
        drawn = [rng.integers(len(rows), size=len(rows)) for rows in bins[0]]
        one, other = (_ap_of_bins(positives[drawn[0]], negatives[drawn[1]]) for positives, negatives in bins)
        return other - one

    workers = Parallel(n_jobs=-1 if len(positive) > 50_000 else 1, require="sharedmem")
    spread = np.std(
        workers(delayed(difference)(stream) for stream in np.random.SeedSequence(seed).spawn(resamples)), ddof=1
    )
    mean, half = observed[1] - observed[0], float(ndtri((1 + level) / 2) * spread)
    return Interval(mean, mean - half, mean + half)


def _ap_of_bins(positives: np.ndarray, negatives: np.ndarray) -> float:
    gained = np.bincount(positives)
    caught = gained.cumsum()
    flagged = caught + np.bincount(negatives, minlength=len(gained))[: len(gained)].cumsum()
    return float((gained * caught / np.maximum(flagged, 1)).sum() / len(positives))
