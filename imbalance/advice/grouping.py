"""Which of a user's rows must stay in the same fold."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imbalance.duplicates import duplicate_groups
from imbalance.errors import InputError
from imbalance.reading.numbers import as_text
from imbalance.table import Dataset

LARGEST_SHARE = 0.25


def fold_groups(data: Dataset, column: pd.Series | None, notes: list[str]) -> np.ndarray:
    """Copies of a row, and rows of one group, share a number. A row with no group is a group of its own."""
    twin = duplicate_groups(data.X)
    repeated = twin != np.arange(len(twin))
    if repeated.any():
        notes.append(f"Rows that repeat an earlier row's features, and stay in its fold: {repeated.sum():,}.")
    if repeated[data.y == 1].mean() > 0.3 + repeated[data.y == 0].mean():
        notes.append(
            "The positives look oversampled already. AP and the threshold then mislead: audit the original rows."
        )
    if column is None:
        return twin
    codes, names = pd.factorize(column if pd.api.types.is_numeric_dtype(column) else as_text(column))
    groups = np.where(codes < 0, len(names) + np.arange(len(codes)), codes)
    links = coo_array((np.ones(len(twin)), (groups, groups[twin])), shape=(groups.max() + 1,) * 2)
    joined = connected_components(links, directed=False)[1][groups]
    if (share := np.bincount(joined).max() / len(joined)) > LARGEST_SHARE or len(np.unique(joined)) < 5:
        raise InputError(
            f"One group of {column.name!r}, with any that share its duplicate rows, holds {share:.0%} of the table, "
            "so five folds cannot be formed. Use a finer column, or blank out a placeholder value."
        )
    return joined
