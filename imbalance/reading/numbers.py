"""Numbers as people write them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from imbalance.errors import InputError

MISSING = ["", "?", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "nan", "null", "none", "nat", "<na>", "\\n"]
MISSING += ["#n/a", "#div/0!", "#value!", "#ref!", "#num!"]
TRUTH = {"true": 1.0, "t": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "f": 0.0, "no": 0.0, "n": 0.0}
CLOCK = r"(\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?"
MOSTLY = 0.9
SAMPLE = 2_000
DECORATION = "[\\s\u00a0\u202f\u2009'’$€£¥%]|^(usd|eur|gbp|chf)|(usd|eur|gbp|chf|\\+)$"


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed and in lower case, with the usual spellings of "missing" as NaN."""
    if pd.api.types.infer_dtype(column) == "bytes":
        column = column.map(bytes.hex, na_action="ignore")
    text = column.astype("str")
    text = (text if text.str.isascii().all() else text.str.normalize("NFKC")).str.strip().str.lower()
    return text.mask(text.isin(MISSING))


def _pattern(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"([1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}}|\d+)"
    return rf"[+-]?(({whole}({point}\d*)?|{point}\d+)(e[+-]?\d+)?|inf|infinity)"


def _bare(text: pd.Series) -> pd.Series:
    bare = text.str.replace(DECORATION, "", regex=True).str.replace("−", "-")
    return bare.str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True)


def _sample(text: pd.Series) -> pd.Series:
    present = text.dropna()
    return present.iloc[:: len(present) // SAMPLE + 1]


def _fits(bare: pd.Series) -> dict[str, float]:
    return {mark: float(bare.str.fullmatch(_pattern(mark)).mean()) for mark in ".,"}


def plain_floats(column: pd.Series) -> np.ndarray | None:
    """The quick way, for the usual column: digits, blanks, and points that cannot be thousands marks."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    cells = pa.array(column)
    try:
        values = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    pointed = cells.filter(pc.match_substring(cells, "."))[:SAMPLE]
    if pc.all(pc.match_substring_regex(pointed, r"^[+-]?[1-9]\d{0,2}\.\d{3}$")).as_py():
        return None
    return values.to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class NumberReader:
    """Reads a column by its own decimal mark; where 1,234 or 1.234 leaves that open, by the table's."""

    decimal: str | None
    plain_dots: bool = True

    @classmethod
    def for_table(cls, table: pd.DataFrame, decimal: str | None = None) -> "NumberReader":
        marks = set()
        for _, column in (
            table.iloc[:: len(table) // SAMPLE + 1]
            .select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
            .items()
        ):
            if plain_floats(column) is not None:
                marks |= {"."} if column.str.contains(".", regex=False).any() else set()
                continue
            fits = _fits(_bare(as_text(column).dropna()))
            if max(fits.values()) >= MOSTLY and fits["."] != fits[","]:
                marks.add(max(fits, key=fits.__getitem__))
        return cls(decimal or (marks.pop() if len(marks) == 1 else None), table.attrs.get("separator") != ";")

    def read(self, column: pd.Series) -> tuple[np.ndarray, int] | None:
        """Floats (NaN if missing or infinite) and the count of cells that were not numbers; None for other columns."""
        if pd.api.types.is_numeric_dtype(column):
            return _finite(column.to_numpy(dtype=float, na_value=np.nan)), 0
        if pd.api.types.is_timedelta64_dtype(column):
            return (column / pd.Timedelta(days=1)).to_numpy(dtype=float), 0
        if (plain := plain_floats(column)) is not None:
            return _finite(plain), 0
        text = as_text(column)
        if _sample(text).str.fullmatch(CLOCK).mean() == 1:
            hours, minutes = (text.str.extract(CLOCK)[part].astype(float) for part in (0, 1))
            return (hours + minutes / 60).to_numpy(), 0
        sample = _bare(_sample(text))
        # "F" and "N" both mean false, so a column of those two means something else.
        if text.isin(TRUTH).sum() == text.count() and not {"f", "n"} <= set(text.unique()):
            return text.map(TRUTH).to_numpy(dtype=float, na_value=np.nan), 0
        fits = _fits(sample)
        if max(fits.values()) < MOSTLY:
            return None
        if (plain := plain_floats(text)) is not None:
            return _finite(plain), 0
        bare = _bare(text)
        mark = self._mark(column, bare.dropna())
        readable = bare.where(bare.str.fullmatch(_pattern(mark)))
        values = _floats(readable.str.replace("," if mark == "." else ".", "").str.replace(",", "."))
        return _finite(np.where(text.str.endswith("%"), values / 100, values)), int(text.count() - readable.count())

    def _mark(self, column: pd.Series, bare: pd.Series) -> str:
        by_point, by_comma = (bare.str.fullmatch(_pattern(mark)) for mark in ".,")
        only_point, only_comma = bare[by_point & ~by_comma], bare[by_comma & ~by_point]
        if len(only_point) and len(only_comma):
            raise InputError(
                f"Column {column.name!r} mixes decimal marks ({only_point.iloc[0]} and {only_comma.iloc[0]}). "
                "Use one throughout."
            )
        if len(only_point) or len(only_comma):
            return "." if len(only_point) else ","
        unclear = bare[by_point & bare.str.contains("," if self.plain_dots else "[.,]")]
        if self.decimal is None and len(unclear):
            raise InputError(
                f"In column {column.name!r}, {unclear.iloc[0]} could be thousands or a decimal. "
                "Give --decimal . or --decimal ,"
            )
        return self.decimal or "."


def _floats(text: pd.Series) -> np.ndarray:
    return text.astype("float64[pyarrow]").to_numpy(dtype=float, na_value=np.nan)


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, np.nan)
