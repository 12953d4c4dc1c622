"""Average precision. It stands apart from the other metrics because early stopping depends on it."""

import numpy as np


def average_precision(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The mean, over the positives, of the precision at their score. Tied rows are flagged together.

    >>> round(average_precision(np.array([0.9, 0.5]), np.array([0.7, 0.3, 0.1])), 4)
    0.8333
    """
    positives = np.sort(positives)
    negatives = np.sort(negatives[negatives >= positives[0]])
    caught = len(positives) - np.searchsorted(positives, positives)
    false_alarms = len(negatives) - np.searchsorted(negatives, positives)
    return float(np.mean(caught / (caught + false_alarms)))
