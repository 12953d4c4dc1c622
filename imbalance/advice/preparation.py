"""From a user's table to a dataset, with an account of everything that was done to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from imbalance.advice.columns import Treatment, feature_table, treat
from imbalance.advice.grouping import fold_groups
from imbalance.advice.suspects import suspicion
from imbalance.errors import InputError
from imbalance.reading.dates import date_order, read_times
from imbalance.reading.files import read_table
from imbalance.reading.labelled import Labelled, Table
from imbalance.reading.names import find_column
from imbalance.reading.numbers import NumberReader
from imbalance.table import Dataset

ENOUGH_ROWS, ENOUGH_POSITIVES = 1_000_000, 5_000
LEAK = Treatment("left out: it gives the label away", barred=True)


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """Features `X` and labels `y`; `transform` makes the same features of new rows.

    `rows` and `positives` count the whole table, of which the rest may be a sample.
    """

    data: Dataset
    own_columns: pd.DataFrame
    treatments: dict[str, Treatment]
    reader: NumberReader
    time: tuple[str, str | None] | None
    notes: list[str]
    rows: int
    positives: int

    @property
    def X(self) -> pd.DataFrame:
        return self.data.frame()

    @property
    def y(self) -> np.ndarray:
        return self.data.y

    @property
    def leaks(self) -> list[str]:
        return [name for name, treatment in self.treatments.items() if treatment is LEAK]

    def transform(self, new_rows: Table) -> pd.DataFrame:
        """A row of features for each row of a DataFrame or a file. It needs no labels."""
        used = {name: treatment for name, treatment in self.treatments.items() if treatment.kind}
        table = read_table(new_rows, next(iter(used)))
        reader = NumberReader.for_table(table, self.reader.decimal)
        columns = {name: table[find_column(name, table)].rename(name) for name in used}
        now = None
        if self.time:
            now = read_times(table[find_column(self.time[0], table)], self.time[1])
            if now is None:
                raise InputError(f"Column {self.time[0]!r} must hold dates, as it did in training.")
            columns[self.time[0]] = now.rename(self.time[0])
        return feature_table([treatment.apply(columns[name], reader, now) for name, treatment in used.items()])


def prepare(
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
    sample: bool = False,
) -> Prepared:
    """The features and labels that `audit` makes of a table. The options are `audit`'s."""
    source = Labelled.read(table, target, positive, decimal)
    rows, positives = len(source.y), int(source.y.sum())
    source = _sampled(source) if sample else source
    keep = _named(source, keep)
    time_name, group_name, amount_name = (
        "" if name is None else str(source.column(name).name) for name in (time, group, amount)
    )
    set_aside = dict.fromkeys(source.table.attrs.get("index", ()), "left out: the index")
    set_aside = {name: words for name, words in set_aside.items() if name not in keep}
    set_aside |= dict.fromkeys(_named(source, drop), "left out, as asked") | {
        source.target: "the label",
        group_name: "groups the folds",
    }
    days, now = _times(source, time_name, dates) if time_name else (None, None)

    treatments, features, own = {}, [], {}
    for name, column in source.table.items():
        if name in set_aside:
            treatment = Treatment(set_aside[name], barred=True)
        elif name == time_name:
            column = column if now is None else now.rename(name)
            calendar = (
                Treatment("") if now is None else treat(column, source.reader, dates=dates, now=now, trusted=True)
            )
            treatment = replace(
                calendar,
                words="orders the folds" + f"; {calendar.words}" * bool(calendar.kept),
                barred=name not in keep,
            )
        else:
            treatment = treat(column, source.reader, dates=dates, now=now, trusted=name in (*keep, amount_name))
        made = treatment.apply(column, source.reader, now)
        suspected = set() if name in keep else {suspicion(values, source.y) for values in made.values()}
        if "leak" in suspected:
            treatment, made = LEAK, {}
        elif "strong" in suspected:
            source.notes.append(f"Column {name!r} alone predicts the label very well. Check that it is known in time.")
        treatments[name] = treatment
        features.append(made)
        if not treatment.barred:
            # A file's cells are text, so an estimator is given the numbers that they spell.
            own[name] = (
                made[name] if treatment.kind == "number" and not isinstance(table, pd.DataFrame) else source.table[name]
            )

    X = feature_table(features)
    features.clear()  # On a large table, this copy would otherwise outlive its use.
    _note_unused(treatments, set_aside, source.notes, nothing_left=X.empty)
    data = Dataset.from_frame(
        "Your table", X, source.y, time=days, amount=source.amounts(amount_name) if amount_name else None
    )
    data = replace(data, group=fold_groups(data, source.table[group_name] if group_name else None, source.notes))
    clock = None if now is None else (time_name, date_order(source.table[time_name], dates))
    return Prepared(data, pd.DataFrame(own), treatments, source.reader, clock, source.notes, rows, positives)


def _note_unused(
    treatments: dict[str, Treatment], expected: dict[str, str], notes: list[str], *, nothing_left: bool
) -> None:
    unused = {
        name: each for name, each in treatments.items() if each.words.startswith("left out") and name not in expected
    }
    if nothing_left:
        reasons = "; ".join(f"{name!r} ({each.words})" for name, each in list(unused.items())[:6])
        raise InputError(
            f"No column is left to learn from: {reasons or 'there are only labels'}. "
            "Name any that is sound with --keep."
        )
    if names := [repr(name) for name, each in unused.items() if each is not LEAK]:
        notes.append(f"Not used as features: {', '.join(names[:8])}{' and others' * (len(names) > 8)}.")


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
    """Days and dates; or, for a number that is no date, its own values and None."""
    column = source.table[name]
    dates = read_times(column, order)
    if dates is None and source.reader.read(column) is None:
        raise InputError(
            f"Column {name!r} must hold dates or numbers to order by; it begins with {str(column.iloc[0])[:40]!r}."
        )
    if dates is None:
        source.notes.append(f"Column {name!r} is a plain number, so any gap is in its own units.")
    days = source.numbers(name) if dates is None else ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy()
    if unknown := np.count_nonzero(np.isnan(days)):
        example = str(column[np.isnan(days)].iloc[0])[:40]
        raise InputError(
            f"{unknown:,} rows have no readable time in {name!r}, such as {example!r}. Fill them in or remove them."
        )
    return days, dates
