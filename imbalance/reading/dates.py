"""Dates as people write them."""

import warnings

import pandas as pd

from imbalance.errors import InputError
from imbalance.reading.numbers import MOSTLY, SAMPLE, as_text, plain_floats

MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DAY_AND_MONTH = r"^(\d{1,2})([./-])(\d{1,2})[./-](?:\d{4}|\d{2})\b"
# Each covers about 1980 to 2100.
NUMBERED_TIMES = {"D": (29_000, 73_000, "1899-12-30"), "s": (3e8, 4e9, "unix"), "ms": (3e11, 4e12, "unix")}
LOOKS_LIKE = "|".join(
    [
        r"\d{4}[./-]\d{1,2}[./-]\d{1,2}",
        rf"(\d{{4}}[/-]\d\d|\d\d/\d{{4}}|\d{{4}}q\d|{MONTH}[ -](\d{{4}}|\d\d))$|\d\d{MONTH}\d{{4}}",
        r"\d{1,2}[./-]\d{1,2}[./-]\d{2}",
        rf"([a-z]+,? )?(\d{{1,2}}[a-z]*[ .-]*{MONTH}|{MONTH}\.? \d{{1,2}}[a-z]*)[ ,.-]+\d\d",
    ]
)


def read_dates(column: pd.Series, order: str | None = None) -> pd.Series | None:
    """Times, NaT where missing or unreadable; None if the column holds something else. Offsets in text become UTC.

    `order` is `day-first` or `month-first`, for when no value settles it.
    """
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.tz_localize(None)
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_timedelta64_dtype(column):
        return None
    if plain_floats(column) is not None:
        return None
    text = as_text(column)
    if not text.dropna().iloc[:SAMPLE].str.match(f"(?:{LOOKS_LIKE})").mean() >= MOSTLY:
        return None
    # "Jan-23" would otherwise be read as the 23rd.
    text = text.str.replace(rf"^({MONTH}[ -]\d+)$", r"1-\1", regex=True).str.upper()
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = text[times.isna()].dropna()
    day_first = date_order(rest, order) == "day-first" or bool(rest.str.match(r"1-[A-Z]").any())
    # One inferred format is quick; what it leaves is read value by value.
    for format in (None, "mixed"):
        if len(rest := rest[times[rest.index].isna()]):
            with warnings.catch_warnings(action="ignore"):
                times[rest.index] = pd.to_datetime(
                    rest, format=format, dayfirst=day_first, errors="coerce", utc=True
                ).dt.as_unit("us")
    return times.dt.tz_localize(None) if times.count() >= MOSTLY * text.count() else None


def read_times(column: pd.Series, order: str | None = None) -> pd.Series | None:
    """For a column known to be a time: dates, also as 20240201, 202402, Unix time or a spreadsheet's serial."""
    if (dates := read_dates(column, order)) is not None:
        return dates
    numbers = pd.to_numeric(as_text(column), errors="coerce").astype(float)
    low, high = numbers.min(), numbers.max()
    for digits, format in ((100, "%Y%m"), (10_000, "%Y%m%d")):
        if 1900 * digits < low and high < 2100 * digits:
            dates = pd.to_datetime(numbers.map("{:.0f}".format), format=format, errors="coerce")
            return dates if dates.count() == numbers.count() else None
    for unit, (first, last, origin) in NUMBERED_TIMES.items():
        if first <= low and high <= last:
            return pd.to_datetime(numbers, unit=unit, origin=origin).dt.round("ms")
    return None


def date_order(column: pd.Series, order: str | None) -> str | None:
    """`day-first` or `month-first`, as the values settle it or else as `order` says; None where it does not arise."""
    if not pd.api.types.is_string_dtype(column.dtype):
        return order
    text = as_text(column).dropna().drop_duplicates()
    parts = text[text.str.match(DAY_AND_MONTH)].str.extract(DAY_AND_MONTH)
    if parts.empty:
        return order
    first_is_day, second_is_day = ((parts[part].astype(int) > 12).any() for part in (0, 2))
    if first_is_day and second_is_day:
        raise InputError(
            f"Column {column.name!r} has some dates with the day first and some with the month first. "
            "Write them as 2024-02-01, or leave the column out with --drop."
        )
    if first_is_day or second_is_day:
        return "day-first" if first_is_day else "month-first"
    if order is None and (parts[1] != ".").any():
        raise InputError(
            f"In column {column.name!r}, {text[parts.index[0]]} could be day or month first. "
            "Give --dates day-first or --dates month-first."
        )
    return order or "day-first"
