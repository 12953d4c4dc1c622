"""Arrays and tables on disk. A file is written whole or not at all; a damaged one reads as absent."""

import io
import json
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbalance.errors import ImbalanceError
from imbalance.fingerprint import digest

TABLE_FORMAT = 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block finishes."""
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise ImbalanceError(
            f"Cannot write {path}: {error.strerror}. Free some space or check the folder's permissions, then run again."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()


def write_arrays(path: Path, arrays: Mapping[str, Any], notes: Mapping[str, Any]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, notes=json.dumps(notes), **arrays)


def read_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]] | None:
    # Each member is read to its end, so that the archive's CRC is checked.
    try:
        with zipfile.ZipFile(path) as archive:
            arrays = {name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name))) for name in archive.namelist()}
        return arrays, json.loads(str(arrays.pop("notes")))
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile):
        return None


def write_table(path: Path, key: str, table: pd.DataFrame) -> pd.DataFrame:
    """CSV under one comment line that holds the format, the key and a checksum.

    Returns the table as it will read, so that a cold and a warm run give the same digits and types.
    """
    body = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
    with replacing(path) as scratch:
        scratch.write_text(f"{_header(key, body)}\n{body}", encoding="utf-8")
    return _parse(body)


def read_table(path: Path, key: str) -> pd.DataFrame | None:
    try:
        header, _, body = path.read_text(encoding="utf-8").partition("\n")
    except (OSError, UnicodeDecodeError):
        return None
    return _parse(body) if header == _header(key, body) else None


def _parse(body: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(body), keep_default_na=False, na_values=[""], low_memory=False)


def _header(key: str, body: str) -> str:
    return f"# format={TABLE_FORMAT} key={key} checksum={digest(body)}"
