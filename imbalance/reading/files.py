"""A file as a table. Cells of a text file stay text here; `values` interprets them."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv
from pyarrow import parquet
from python_calamine import CalamineError

from imbalance.errors import InputError
from imbalance.reading.names import plain

MOST_ROWS, MOST_COLUMNS, MOST_CELLS, MOST_BYTES = 20_000_000, 5_000, 250_000_000, 3_000_000_000
HEADER_WITHIN_ROWS = 50
UNREADABLE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    pa.ArrowException,
    CalamineError,
    csv.Error,
)


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"The table has about {rows:,} rows and {columns:,} columns; the limits are {MOST_ROWS:,} rows, "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Take a random sample, or fewer columns."
        )


def read_table(source: pd.DataFrame | str | Path, target: str) -> pd.DataFrame:
    """The table with distinct text column names. The header is the first row that names `target`."""
    if isinstance(source, pd.DataFrame):
        check_size(*source.shape)
        table = source
    else:
        table = _read_file(Path(source), target)
    # A named index can then serve as the time or the group. It is still no feature.
    index = [name for name in table.index.names if isinstance(name, str) and name not in table.columns]
    table = (table.reset_index(index) if index else table).reset_index(drop=True)
    table.attrs["index"] = [name.strip() for name in index]
    if table.empty:
        raise InputError("The table has no rows. Check that the right file was given, and that it was saved whole.")
    names = pd.Series([str(name).strip() or f"Unnamed: {position}" for position, name in enumerate(table.columns)])
    if (names.map(plain) == plain(target)).sum() > 1 and (names == target).sum() != 1:
        raise InputError(f"More than one column is called {target!r}. Rename all but the labels.")
    repeat = names.groupby(names).cumcount()
    return table.set_axis(
        names.where(repeat == 0, names + " (" + (repeat + 1).astype(str) + ")").tolist(), axis="columns"
    )


def _read_file(path: Path, target: str) -> pd.DataFrame:
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is not a file. Check the path.")
    try:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                metadata = parquet.read_metadata(path)
                check_size(metadata.num_rows, metadata.num_columns)
                return pd.read_parquet(path)
            case ".xlsx" | ".xlsm" | ".xls" | ".ods":
                return _read_workbook(path, target)
            case _:
                return _read_delimited(_utf8(path), target)
    except UNREADABLE as error:
        reason = " ".join(str(error).split())[:150]
        raise InputError(f"{path.name} cannot be read ({reason}). Save it again as CSV, Parquet or xlsx.") from error


def _header_row(rows: Sequence[Sequence[Any]], target: str) -> int | None:
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2] if filled else 0
    naming = (number for number, row in enumerate(rows) if plain(target) in map(plain, row))
    # A title such as "Target, fraud" names it too, but is narrower than the table.
    return next((number for number in naming if filled[number] >= max(2, usual - 1)), None)


def _fullest_row(rows: Sequence[Sequence[Any]]) -> int:
    """The likely header when no row names the target, so that the error can suggest a column."""
    words = [sum(any(map(str.isalpha, str(cell))) for cell in row) for row in rows]
    return words.index(max(words))


def _read_workbook(path: Path, target: str) -> pd.DataFrame:
    book = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")
    sheets = {name: cells.to_numpy().tolist() for name, cells in book.items() if not cells.empty}
    if not sheets:
        return pd.DataFrame()
    headers = {
        name: row
        for name, rows in sheets.items()
        if (row := _header_row(rows[:HEADER_WITHIN_ROWS], target)) is not None
    }
    if len(headers) > 1:
        raise InputError(
            f"The sheets {list(headers)} each have a column {target!r}. Save the one you mean as its own file."
        )
    name = next(iter(headers or sheets))
    header = headers.get(name, _fullest_row(sheets[name][:HEADER_WITHIN_ROWS]))
    check_size(len(sheets[name]), len(sheets[name][header]))
    return pd.DataFrame(sheets[name][header + 1 :], columns=sheets[name][header])


def _open_only_member(path: Path, mode: str) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(members) != 1:
        raise InputError(f"{path.name} holds {len(members)} files. Unpack it and name the one to read.")
    return archive.open(members[0])


def _utf8(path: Path) -> bytes:
    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zip": _open_only_member}
    too_large = InputError(
        f"{path.name} holds over {MOST_BYTES / 1e9:g} GB of text. Save it as Parquet, or take a random sample."
    )
    if path.stat().st_size > MOST_BYTES:
        raise too_large
    with openers.get(path.suffix.lower(), open)(path, "rb") as file:
        raw = file.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise too_large
    text = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False).best()
    if text is None or "\0" in str(text)[:4096]:
        raise InputError(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 CSV, Parquet or xlsx."
        )
    return str(text).encode()


def _read_delimited(content: bytes, target: str) -> pd.DataFrame:
    lines = list(islice(io.StringIO(content[:1_000_000].decode(errors="ignore"), newline=""), HEADER_WITHIN_ROWS))
    if not "".join(lines).strip():
        return pd.DataFrame()
    # Line by line, so that a stray quote in a title cannot swallow the header.
    splits = {
        mark: [next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for line in lines] for mark in ",;\t|"
    }
    headers = {mark: row for mark, rows in splits.items() if (row := _header_row(rows, target)) is not None}
    headers = headers or {mark: _fullest_row(rows) for mark, rows in splits.items()}
    separator = max(headers, key=lambda mark: len(splits[mark][headers[mark]]))
    header = headers[separator]
    names = splits[separator][header]
    check_size(content.count(b"\n") - header - 1, len(names))
    body = pa.py_buffer(content).slice(len("".join(lines[: header + 1]).encode()))
    if not body.size:
        return pd.DataFrame()
    # Some programs end every data row, but not the header, with a separator.
    rows = [row for row in splits[separator][header + 1 :] if len(row) > 1]
    names = names + [""] * (bool(rows) and all(len(row) == len(names) + 1 and not row[-1].strip() for row in rows))
    table = _parse(body, separator, len(names)).set_axis(names, axis="columns")
    table.attrs["separator"] = separator
    return table


def _parse(body: pa.Buffer, separator: str, width: int) -> pd.DataFrame:
    ragged = []

    def on_ragged(row: Any) -> str:
        if row.text.strip(f"{separator} \t\x1a") and not row.text.startswith("#"):
            ragged.append(row)
            return "error"
        return "skip"

    positions = [str(position) for position in range(width)]
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=positions, block_size=1 << 23),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.large_string())),
        ).to_pandas()
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise InputError(
            f"The row {ragged[0].text[:60]!r} has {ragged[0].actual_columns} cells and the header has {width}. "
            f"Remove it if it is a note, or put quotes around values that contain {separator!r}."
        ) from None
