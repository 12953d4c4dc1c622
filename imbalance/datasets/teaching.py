"""The two datasets of Jeon's lecture: Gaussian clouds, and scikit-learn's digits."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

from imbalance.table import Dataset

TRAINING_SETS, TRAINING_ROWS = 20, 5_000
TEST_SEED, TEST_ROWS = 99, 200_000


def draw(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Eight features and 2% positives, which are shifted in three features and wider in a fourth."""
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.02
    X = rng.standard_normal((rows, 8))
    X[y, :3] += 1.2
    X[y, 3] *= 1.8
    return X.round(8), y  # The last bits of a normal draw depend on the platform.


def clouds() -> Dataset:
    """Every training set and the test set in one table; `group` is the seed that drew the row."""
    sizes = dict.fromkeys(range(TRAINING_SETS), TRAINING_ROWS) | {TEST_SEED: TEST_ROWS}
    X, y = (np.concatenate(parts) for parts in zip(*(draw(rows, seed) for seed, rows in sizes.items()), strict=True))
    return Dataset.from_frame("Clouds", pd.DataFrame(X), y, group=np.repeat(list(sizes), list(sizes.values())))


def digits() -> Dataset:
    """Is it an 8?"""
    X, digit = load_digits(return_X_y=True)
    return Dataset.from_frame("Digits", pd.DataFrame(X), digit == 8)
