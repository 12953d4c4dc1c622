"""The published protocol."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from imbalance import datasets, engine, recipes
from imbalance.engine import Study
from imbalance.fingerprint import code_digest, digest
from imbalance.splits import Folds, Holdout, Split
from imbalance.stored import remembered
from imbalance.table import Dataset


def published(data: Sequence[Dataset], split: Split, models: Sequence[str] = ("LR", "LGBM")) -> Study:
    return Study(data, recipes.learners(*models), recipes.corrections(*recipes.PUBLISHED), split)


def _table(study: Study) -> pd.DataFrame:
    return remembered(digest(study.key, code_digest("imbalance.scoring")), lambda: engine.run(study))


def run_dataset(
    name: str, data_dir: str | Path | None = None, n_splits: int = 5, random_state: int = 0
) -> pd.DataFrame:
    """The published protocol on one dataset: a row for each fold, model and strategy."""
    return _table(published([datasets.load(name, data_dir)], Folds(n_splits, seed=random_state)))


def four_datasets() -> pd.DataFrame:
    """`run_dataset` on Adult, GMSC, the simulated Sparkov and Fraud."""
    return _table(published([datasets.load(name) for name in datasets.FOUR], Folds()))


def holdout_fits(model: str) -> pd.DataFrame:
    """The GMSC holdout: measures of `LR` or `LGBM`, indexed by strategy."""
    return _table(published([datasets.load("GMSC")], Holdout(), [model])).set_index("strategy")


def holdout_scores(model: str) -> pd.DataFrame:
    """The GMSC holdout: the label `y`, and a column of probabilities for each strategy."""
    fits = engine.fits(published([datasets.load("GMSC")], Holdout(), [model]))
    return pd.DataFrame({"y": fits[0].y} | {fit.strategy: fit.probability for fit in fits})


def describe(*names: str) -> pd.DataFrame:
    """Rows, positives, prevalence and features of each dataset."""
    rows = {
        data.name: (len(data.y), int(data.y.sum()), data.y.mean(), len(data.columns))
        for data in map(datasets.load, names)
    }
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["rows", "positives", "prevalence", "features"]
    ).rename_axis("dataset")
