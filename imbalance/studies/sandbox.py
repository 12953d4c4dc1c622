"""Two clouds of points in the plane, small enough to draw every row."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from imbalance import recipes
from imbalance.decisions import at_threshold
from imbalance.learners.logistic import Logistic
from imbalance.metrics import Ranking
from imbalance.table import Dataset
from imbalance.task import Task

PREVALENCES = (0.02, 0.05, 0.1, 0.25)
TRAINING_ROWS, TEST_ROWS = 400, 20_000


def _task(prevalence: float) -> Task:
    y = np.concatenate([np.arange(rows) < prevalence * rows for rows in (TRAINING_ROWS, TEST_ROWS)])
    X = np.random.default_rng(0).standard_normal((len(y), 2)) + np.outer(y, [1.6, 1.2])
    rows = np.arange(len(y))
    return Task(
        Dataset.from_frame("Sandbox", pd.DataFrame(X.round(2)), y),
        rows[:TRAINING_ROWS],
        rows[:0],
        rows[TRAINING_ROWS:],
        0,
    )


def sandbox() -> list[dict[str, Any]]:
    """For each prevalence and correction: the weighted points, the line where the score is 0.5, the test figures."""
    scenes = []
    for prevalence in PREVALENCES:
        task = _task(prevalence)
        data, fit = task.data, Logistic(scaling="none").fitter(task)
        for strategy, correction in recipes.corrections(*recipes.MAIN).items():
            sample = correction.samples(task)[0]
            fitted, y = fit(sample), data.y[task.test]
            probability = expit(fitted.log_odds)
            ranking = Ranking.of(y, probability)
            figures = at_threshold(y, probability, 0.5)[["recall", "precision"]].to_dict()
            scenes.append(
                {
                    "prevalence": prevalence,
                    "strategy": strategy,
                    "points": data.X[task.rows],
                    "labels": data.y[task.rows],
                    "weights": np.bincount(sample.rows, minlength=TRAINING_ROWS)
                    * np.where(data.y[task.rows], sample.weight, 1),
                    "synthetic": np.empty((0, 2)) if sample.synthetic is None else sample.synthetic,
                    "line": (*fitted.model.coef_[0], fitted.model.intercept_[0]),
                    "figures": figures
                    | {"AP": ranking.average_precision, "ROC-AUC": ranking.roc_auc, "mean_score": probability.mean()},
                }
            )
    return scenes
