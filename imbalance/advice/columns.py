"""What becomes of each column of a user's table."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from imbalance.metrics import Ranking
from imbalance.reading.dates import read_dates
from imbalance.reading.names import plain
from imbalance.reading.numbers import SAMPLE, NumberReader, as_text

MOST_LEVELS = 200
ID_NAME = re.compile(r"(^|\W)(id|uuid|guid|key)$|^(id\W|index$|idx$|row( ?(no|num|number))?$|unnamed: \d+$|level 0$)")
LEAK_BINS, LEAK_NEEDS = 32, 10


@dataclass(frozen=True)
class Treatment:
    """The features made from one column. `barred` columns are kept from a user's own estimator too."""

    words: str
    features: dict[str, pd.Series] = field(default_factory=dict)
    barred: bool = False


def treat(
    column: pd.Series, reader: NumberReader, *, dates: str | None, now: pd.Series | None, trusted: bool
) -> Treatment:
    """`now` is each row's own time, if known. A `trusted` column is never taken for an identifier."""
    name = str(column.name)
    if (times := read_dates(column, dates)) is not None:
        return _date(name, times, now)
    numbers = reader.read(column)
    values = as_text(column).str.normalize("NFC") if numbers is None else pd.Series(numbers[0])
    distinct = values.nunique()
    if distinct + values.isna().any() < 2:
        return Treatment("left out: the same in every row")
    if not trusted and _is_identifier(name, values, distinct):
        repeats = "; it repeats, so consider --group" * (distinct < 0.9 * len(values))
        return Treatment(f"left out: an identifier or row number{repeats}", barred=True)
    if numbers is None:
        return _category(name, values, distinct, trusted)
    gaps = int(values.isna().sum()) - numbers[1]
    details = f"; {gaps:,} missing or infinite" * bool(gaps) + f"; {numbers[1]:,} cells of text read as missing" * bool(
        numbers[1]
    )
    return Treatment(f"number{details}", {name: values})


def _is_identifier(name: str, values: pd.Series, distinct: int) -> bool:
    if ID_NAME.search(plain(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name))) and distinct > min(
        MOST_LEVELS, len(values) / 2
    ):
        return True
    if values.dtype != float or distinct < 20 or not (values.dropna() % 1 == 0).all():
        return False
    counts_up = distinct >= 0.9 * len(values) and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
    # A third, not all: a row number survives its rows being copied or filtered.
    fills_its_range = distinct >= max(200, len(values) / 3) and distinct >= 0.95 * (values.max() - values.min())
    return bool(
        counts_up or fills_its_range or (distinct == len(values) and distinct >= (values.max() - values.min()) / 2)
    )


def _category(name: str, text: pd.Series, distinct: int, trusted: bool) -> Treatment:
    wordy = text.dropna().iloc[:SAMPLE].str.count(r"\s+").mean() >= 4
    if not trusted and (distinct > max(20, text.count() / 2) or (wordy and distinct > MOST_LEVELS)):
        return Treatment(
            "left out: free text" if wordy else "left out: nearly every value is different", barred=not wordy
        )
    words = f"category with {distinct:,} levels"
    if distinct > MOST_LEVELS:
        common = text.value_counts().sort_index().nlargest(MOST_LEVELS).index
        text = text.where(text.isin(common) | text.isna(), "(other)")
        words += f"; all but the commonest {MOST_LEVELS} are pooled"
    return Treatment(words, {name: text.fillna("(missing)")})


def _date(name: str, times: pd.Series, now: pd.Series | None) -> Treatment:
    # The date itself would let a model learn periods that never come again.
    parts = {"weekday": times.dt.day_of_week, "hour": times.dt.hour}
    if now is not None and now is not times:
        parts["days before"] = (now - times) / pd.Timedelta(days=1)
    parts = {part: values.astype(float) for part, values in parts.items() if values.nunique(dropna=False) > 1}
    words = f"date, used as {' and '.join(parts)}" if parts else "left out: a date"
    return Treatment(
        words + "; to test on later rows, give --time" * (now is None),
        {f"{name} ({part})": values for part, values in parts.items()},
    )


def gives_label_away(values: pd.Series, y: np.ndarray) -> bool:
    """Whether this feature alone all but separates the classes, or marks half the positives and next to no negatives.

    Each half of the rows is scored by the rate of positives, bin by bin, in the other half.
    """
    if np.bincount(y).min() < LEAK_NEEDS:
        return False
    y = y if y.mean() <= 0.5 else 1 - y
    if values.dtype == float and values.nunique() > MOST_LEVELS:
        numbers = values.to_numpy()
        present = [part[~np.isnan(part)] for part in (numbers[y == 0], numbers[y == 1])]
        edges = np.unique(
            np.concatenate(
                [
                    np.quantile(part, np.linspace(0, 1, min(LEAK_BINS, len(part) // 10 + 2)))
                    for part in present
                    if len(part)
                ]
            )
        )
        bins = np.where(np.isnan(numbers), len(edges), np.searchsorted(edges[1:-1], numbers, "right"))
        plain_ranking = Ranking.of(y, np.nan_to_num(numbers, nan=edges[0] - 1))
        if abs(plain_ranking.roc_auc - 0.5) >= 0.48:
            return True
    else:
        bins = pd.factorize(values, use_na_sentinel=False)[0]
    half = np.empty(len(y), dtype=int)
    half[np.argsort(y, kind="stable")] = np.arange(len(y)) % 2
    cell, cells = 2 * bins + half, 2 * bins.max() + 2
    rate = (np.bincount(cell, y, cells) + y.mean()) / (np.bincount(cell, minlength=cells) + 1)
    ranking = Ranking.of(y, rate[cell ^ 1])
    return ranking.roc_auc >= 0.98 or ranking.precision_at_recall(0.5) >= 0.995
