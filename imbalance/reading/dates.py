"""Dates as people write them."""

import warnings

import pandas as pd

from imbalance.errors import InputError
from imbalance.reading.numbers import MOSTLY, SAMPLE, as_text

MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DAY_AND_MONTH = r"^(\d{1,2})([./-])(\d{1,2})[./-](?:\d{4}|\d{2})\b"
LOOKS_LIKE = "|".join(
    [
        r"\d{4}[./-]\d{1,2}[./-]\d{1,2}|\d{4}-\d\d$",
        r"\d{1,2}[./-]\d{1,2}[./-]\d{2}",
        rf"([a-z]+,? )?(\d{{1,2}}[a-z]*[ .-]*{MONTH}|{MONTH}\.? \d{{1,2}}[a-z]*)[ ,.-]+\d\d",
    ]
)


def read_dates(column: pd.Series, order: str | None = None) -> pd.Series | None:
    """Times in UTC, NaT where missing or unreadable; None if the column holds something else.

    `order` is `day-first` or `month-first`, for when no value settles it.
    """
    if pd.api.types.is_datetime64_any_dtype(column):
        return pd.to_datetime(column, utc=True)
    if pd.api.types.is_numeric_dtype(column):
        return None
    text = as_text(column)
    if not text.dropna().iloc[:SAMPLE].str.match(f"(?:{LOOKS_LIKE})").mean() >= MOSTLY:
        return None
    text = text.str.upper()
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = text[times.isna()].dropna()
    day_first = _day_first(column, rest, order)
    # One inferred format is quick; what it leaves is read value by value.
    for format in (None, "mixed"):
        if len(rest := rest[times[rest.index].isna()]):
            with warnings.catch_warnings(action="ignore"):
                times[rest.index] = pd.to_datetime(
                    rest, format=format, dayfirst=day_first, errors="coerce", utc=True
                ).dt.as_unit("us")
    return times if times.count() >= MOSTLY * text.count() else None


def _day_first(column: pd.Series, text: pd.Series, order: str | None) -> bool:
    parts = text.str.extract(DAY_AND_MONTH).dropna()
    if parts.empty:
        return False
    first_is_day, second_is_day = ((parts[part].astype(int) > 12).any() for part in (0, 2))
    if first_is_day and second_is_day:
        raise InputError(
            f"Column {column.name!r} has some dates with the day first and some with the month first. "
            "Write them as 2024-02-01."
        )
    if first_is_day or second_is_day:
        return bool(first_is_day)
    if order is None and (parts[1] != ".").any():
        raise InputError(
            f"In column {column.name!r}, {text[parts.index[0]]} could be day or month first. "
            "Give --dates day-first or --dates month-first."
        )
    return order != "month-first"
