"""From a user's table to a dataset, with an account of everything that was done to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from imbalance.advice.columns import Treatment, gives_label_away, treat
from imbalance.duplicates import duplicate_groups
from imbalance.errors import InputError
from imbalance.reading.dates import read_dates
from imbalance.reading.labelled import Labelled, Table
from imbalance.reading.numbers import as_text
from imbalance.table import Dataset

ENOUGH_ROWS, ENOUGH_POSITIVES = 1_000_000, 5_000
LEAK = "left out: it gives the label away"


@dataclass(frozen=True, eq=False)
class Prepared:
    """`rows` and `positives` count the whole table; `data` may be a sample of it."""

    data: Dataset
    own_columns: pd.DataFrame
    columns: dict[str, str]
    notes: list[str]
    rows: int
    positives: int

    @property
    def leaks(self) -> list[str]:
        return [name for name, words in self.columns.items() if words == LEAK]


def prepare(table: Table, target: str, **options: Any) -> tuple[pd.DataFrame, pd.Series]:
    """The features and labels that `audit` makes of a table, for every row. The options are `audit`'s."""
    data = prepared(table, target, sample=False, **options).data
    return data.frame(), pd.Series(data.y, name=target)


def prepared(
    table: Table,
    target: str,
    *,
    positive: object = None,
    time: str | None = None,
    group: str | None = None,
    amount: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    decimal: str | None = None,
    dates: str | None = None,
    sample: bool = True,
) -> Prepared:
    whole = Labelled.read(table, target, positive, decimal)
    rows, positives = len(whole.y), int(whole.y.sum())
    source = _sampled(whole) if sample else whole
    del whole
    dropped, trusted = (_named(source, names) for names in (drop, keep))
    trusted += _named(source, [amount] if amount else [])
    fixed = {source.target: Treatment("the label", barred=True)} | dict.fromkeys(
        dropped, Treatment("left out, as asked", barred=True)
    )
    days, now, groups = None, None, None
    if time:
        days, now = _times(source, time, dates)
        fixed.setdefault(str(source.column(time).name), Treatment("orders the folds", barred=now is None))
    if group:
        groups = _groups(source.column(group))
        fixed[str(source.column(group).name)] = Treatment("groups the folds", barred=True)

    treatments = {}
    for name, column in source.table.items():
        treatment = fixed.get(name) or treat(column, source.reader, dates=dates, now=now, trusted=name in trusted)
        if treatment.words == "orders the folds" and now is not None:
            calendar = treat(now.rename(name), source.reader, dates=dates, now=now, trusted=True)
            treatment = Treatment(
                "orders the folds" + f"; {calendar.words}" * bool(calendar.features), calendar.features
            )
        if name not in _named(source, keep) and any(
            gives_label_away(values, source.y) for values in treatment.features.values()
        ):
            treatment = Treatment(LEAK, barred=True)
        treatments[name] = treatment
    features = pd.DataFrame({name: values for each in treatments.values() for name, values in each.features.items()})
    if features.empty:
        reasons = "; ".join(
            f"{name!r} ({each.words})" for name, each in list(treatments.items())[:6] if name != source.target
        )
        raise InputError(
            f"No column is left to learn from: {reasons or 'there are only labels'}. "
            "Name any that is sound with --keep."
        )

    data = Dataset.from_frame(
        "Your table", features, source.y, time=days, amount=source.amounts(amount) if amount else None
    )
    data = replace(data, group=_with_duplicates(data, groups, source.notes))
    own = source.table[[name for name, each in treatments.items() if not each.barred]]
    return Prepared(data, own, {name: each.words for name, each in treatments.items()}, source.notes, rows, positives)


def _named(source: Labelled, names: Sequence[str]) -> list[str]:
    """Columns named one by one, or in lists with commas."""
    names = [names] if isinstance(names, str) else names
    parts = [part for name in map(str, names) for part in ([name] if name in source.table else name.split(","))]
    return [str(source.column(part).name) for part in parts]


def _sampled(source: Labelled) -> Labelled:
    """More rows would narrow no interval that matters. Prevalence is kept: thinning negatives is a correction."""
    share = max(ENOUGH_ROWS / len(source.y), ENOUGH_POSITIVES / np.bincount(source.y).min())
    if share >= 1:
        return source
    rows = np.flatnonzero(np.random.default_rng(0).random(len(source.y)) < share)
    source.notes.append(
        f"Compared on a random {len(rows):,} of the {len(source.y):,} rows, with {source.y[rows].sum():,} positives."
    )
    return replace(source, table=source.table.iloc[rows].reset_index(drop=True), y=source.y[rows])


def _times(source: Labelled, name: str, order: str | None) -> tuple[np.ndarray, pd.Series | None]:
    """Days (or the column's own units, if it is a number), and the dates if it holds dates."""
    column = source.column(name)
    dates = read_dates(column, order)
    if dates is None and source.reader.read(column) is None:
        raise InputError(
            f"Column {column.name!r} must hold dates or numbers to order by; "
            f"it begins with {str(column.iloc[0])[:40]!r}."
        )
    days = source.numbers(name) if dates is None else ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy()
    if unknown := np.count_nonzero(np.isnan(days)):
        example = str(column[np.isnan(days)].iloc[0])[:40]
        raise InputError(
            f"{unknown:,} rows have no readable time in {column.name!r}, "
            f"such as {example!r}. Fill them in or remove them."
        )
    return days, dates


def _groups(column: pd.Series) -> np.ndarray:
    """A row with no group is a group of its own."""
    codes, _ = pd.factorize(column if pd.api.types.is_numeric_dtype(column) else as_text(column))
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def _with_duplicates(data: Dataset, groups: np.ndarray | None, notes: list[str]) -> np.ndarray:
    own = np.arange(len(data.y))
    twin = duplicate_groups(data.X)
    if repeats := np.count_nonzero(twin != own):
        notes.append(f"{repeats:,} rows repeat an earlier row's features; copies stay in one fold.")
    if groups is None:
        return twin
    links = coo_array((np.ones(len(own)), (groups, groups[twin])), shape=(groups.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][groups]
