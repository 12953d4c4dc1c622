"""Matching what a user typed to a column's name."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from imbalance.errors import InputError


def plain(name: object) -> str:
    """Without letter case, and with spaces, hyphens and underscores alike."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", str(name))).strip().casefold()


def find_column(name: str, columns: Iterable[str]) -> str:
    columns = list(columns)
    found = [column for column in columns if column == name] or [
        column for column in columns if plain(column) == plain(name)
    ]
    if len(found) > 1:
        raise InputError(f"{name!r} could mean any of the columns {found}. Rename one of them.")
    if not found:
        spelled = {plain(column): column for column in columns}
        near = difflib.get_close_matches(plain(name), spelled, n=1, cutoff=0.5)
        hint = (
            f"Did you mean {spelled[near[0]]!r}?"
            if near
            else f"The columns begin: {', '.join(repr(column[:40]) for column in columns[:8])}."
        )
        raise InputError(f"There is no column {name!r}. {hint}")
    return found[0]
