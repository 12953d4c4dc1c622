"""Finding repeated rows, so that a split can keep them together."""

import numpy as np
import pandas as pd

CHANCE_REPEATS = 0.1


def duplicate_groups(X: np.ndarray) -> np.ndarray:
    """A group number for each row: the first row with the same features.

    Rows that would repeat by chance, as in a table of a few yes/no columns, are different cases that
    look alike. They keep a number of their own, or no model would ever see the patterns it is tested on.

    >>> duplicate_groups(np.vstack([np.arange(60.0).reshape(20, 3), [[3, 4, 5]]]))[-3:]
    array([18, 19,  1])
    """
    frame = pd.DataFrame(X, copy=False)
    pattern, _ = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    _, first, copies = np.unique(pattern, return_index=True, return_counts=True)
    own = np.arange(len(X))
    if copies.max() == 1:
        return own
    # How many rows would match this one, were the columns independent.
    log_expected = np.full(len(X), np.log(len(X)))
    for _, column in frame.items():
        value, _ = pd.factorize(column, use_na_sentinel=False)
        log_expected += np.log(np.bincount(value) / len(X))[value]
    return np.where(log_expected < np.log(CHANCE_REPEATS * copies[pattern]), first[pattern], own)
