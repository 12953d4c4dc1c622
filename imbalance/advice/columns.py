"""What becomes of each column: decided once on the user's table, then applied to any rows."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from imbalance.advice.suspects import is_identifier
from imbalance.errors import InputError
from imbalance.reading.dates import date_order, read_dates
from imbalance.reading.numbers import SAMPLE, NumberReader, as_text

MOST_LEVELS, FEW_VALUES = 200, 20
MISSING, OTHER = "(missing)", "(other)"


@dataclass(frozen=True)
class Treatment:
    """`kept` holds a category's levels or a date's parts. `barred` columns are kept from a user's own estimator too."""

    words: str
    kind: Literal["number", "category", "date"] | None = None
    kept: tuple[str, ...] = ()
    order: str | None = None
    barred: bool = False

    def apply(self, column: pd.Series, reader: NumberReader, now: pd.Series | None) -> dict[str, pd.Series]:
        """The features of this column. `now` is each row's own time, if known."""
        name = str(column.name)
        if self.kind == "category":
            text = _levels(column).fillna(MISSING)
            known = text.where(text.isin(self.kept), OTHER if OTHER in self.kept else np.nan)
            return {name: known.astype(pd.CategoricalDtype(list(self.kept)))}
        if self.kind == "number" and (numbers := reader.read(column)):
            return {name: pd.Series(numbers[0])}
        if self.kind == "date" and (times := read_dates(column, self.order)) is not None:
            parts = _date_parts(times, now)
            return {f"{name} {part}": parts[part] for part in self.kept}
        if self.kind is None:
            return {}
        if as_text(column).isna().all():
            return {f"{name} {part}".strip(): pd.Series(np.nan, column.index) for part in self.kept or [""]}
        raise InputError(
            f"Column {name!r} held {self.kind}s in training, but now begins with {str(column.iloc[0])[:40]!r}."
        )


def treat(
    column: pd.Series, reader: NumberReader, *, dates: str | None, now: pd.Series | None, trusted: bool
) -> Treatment:
    """A `trusted` column is never taken for an identifier."""
    if (times := read_dates(column, dates)) is not None:
        return _date(times, now, date_order(column, dates))
    numbers = None if isinstance(column.dtype, pd.CategoricalDtype) else reader.read(column)
    if numbers and numbers[1] and len(np.unique(numbers[0])) <= FEW_VALUES:
        numbers = None  # As in 1, 2, 3, >3: the text is a level, not a gap.
    values = _levels(column) if numbers is None else pd.Series(numbers[0])
    if values.nunique(dropna=False) < 2:
        return Treatment("left out: the same in every row")
    if not trusted and is_identifier(str(column.name), values):
        repeats = "; it repeats, so consider --group" * (values.nunique() < 0.9 * len(values))
        return Treatment(f"left out: an identifier or row number{repeats}", barred=True)
    if numbers is None:
        return _category(values, trusted)
    gaps, strays = int(values.isna().sum()) - numbers[1], numbers[1]
    return Treatment(
        "number"
        + f"; missing or infinite: {gaps:,}" * bool(gaps)
        + f"; text read as missing: {strays:,}" * bool(strays),
        "number",
    )


def _levels(column: pd.Series) -> pd.Series:
    return as_text(column).str.replace(r"\s+", " ", regex=True).str.replace(r"\.0?$", "", regex=True)


def _category(text: pd.Series, trusted: bool) -> Treatment:
    counts = text.value_counts().sort_index()
    wordy = text.dropna().iloc[:SAMPLE].str.count(" ").mean() >= 4
    if not trusted and (len(counts) > max(FEW_VALUES, text.count() / 2) or (wordy and len(counts) > MOST_LEVELS)):
        return Treatment(
            "left out: free text" if wordy else "left out: nearly every value is different", barred=not wordy
        )
    pooled = len(counts) > MOST_LEVELS
    levels = [*counts.nlargest(MOST_LEVELS).index, *[OTHER] * pooled, *[MISSING] * bool(text.isna().any())]
    words = f"category with {len(counts):,} levels" + f"; all but the commonest {MOST_LEVELS} are pooled" * pooled
    return Treatment(words, "category", tuple(sorted(set(levels))))


def _date_parts(times: pd.Series, now: pd.Series | None) -> dict[str, pd.Series]:
    # The date itself would let a model learn periods that never come again.
    parts = {"weekday": times.dt.day_of_week.astype(float), "hour": times.dt.hour.astype(float)}
    return parts if now is None else parts | {"days before": (now - times) / pd.Timedelta(days=1)}


def _date(times: pd.Series, now: pd.Series | None, order: str | None) -> Treatment:
    only_months = (times.dropna().dt.day == 1).all()
    parts = [
        part
        for part, values in _date_parts(times, now).items()
        if values.nunique(dropna=False) > 1 and not (part == "weekday" and only_months)
    ]
    words = f"date, used as {' and '.join(parts)}" if parts else "left out: a date"
    return Treatment(words + "; to test on later rows, give --time" * (now is None), "date", tuple(parts), order)


def feature_table(features: list[dict[str, pd.Series]]) -> pd.DataFrame:
    """With distinct names of letters, digits and underscores, since LightGBM refuses others."""
    table: dict[str, pd.Series] = {}
    for name, values in (pair for each in features for pair in each.items()):
        name = re.sub(r"\W", "_", name)
        while name in table:
            name += "_"
        table[name] = values
    return pd.DataFrame(table)
