"""Picking a condition from cross-validated folds, without being fooled by the number tried."""

import pandas as pd

from imbalance.inference import MARGIN, mean_interval

Condition = tuple[str, str]


def pick(ap: pd.DataFrame, test_per_train: float, *, may_correct: bool = True) -> Condition:
    """The best uncorrected model, unless a corrected one is better than it after a Bonferroni adjustment.

    `ap` has a row for each fold and a column for each (model, strategy).
    """
    means = ap.mean()
    plain: Condition = max((condition for condition in ap if condition[1] == "full"), key=means.__getitem__)
    corrected = [condition for condition in ap if condition[1] != "full" and may_correct]
    level = 1 - 0.05 / max(1, len(corrected))
    winners = [
        condition
        for condition in corrected
        if mean_interval(ap[condition] - ap[plain], test_per_train=test_per_train, level=level).verdict(MARGIN)
        == "better"
    ]
    return max(winners, key=means.__getitem__, default=plain)


def pick_for_each_fold(ap: pd.DataFrame, test_per_train: float, *, may_correct: bool = True) -> dict[int, Condition]:
    """What the other folds would pick. A fold's own luck then has no part in the figure reported for it."""
    return {fold: pick(ap.drop(fold), test_per_train, may_correct=may_correct) for fold in ap.index}
