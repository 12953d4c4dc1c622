"""What a page calls to show a number, a claim, a table or a figure.

Under Quarto each call is recorded and then checked against the page's pins.
In a notebook nothing is checked, so a reader who changes a setting simply sees new numbers.
"""

import html
import math
import os
import platform
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from IPython.display import HTML, Markdown, display

from dvq_theme import label
from imbalance.fingerprint import library_versions
from imbalance_site import figures, ledger, widgets
from imbalance_site.pins import Pin
from imbalance_site.prose import DECIMAL, NUMERAL

PRINTED_NUMBER = re.compile(r"\d+(?:[.,]\d+)*%?")

_tolerances: dict[str, tuple[float, str]] = {}


def tolerate(pattern: str, width: float, *, why: str) -> None:
    """Let the pins whose keys match `pattern` (with `*`) move by `width`, for a stated reason."""
    _tolerances[pattern] = width, why


def pin(key: str, value: float, format: str = ".3f") -> Markdown:
    """A number in prose."""
    number = _pin(key, float(value), format)
    if number.value is None:
        raise ValueError(f"{key} is not a finite number.")
    return Markdown(f'[{number.shown}]{{.pin token="{_record({key: number}, inline=True)}"}}')


def claim(words: str, holds: Any) -> Markdown:
    """Words that rest on a comparison. With several comparisons (a Series), all must hold, and there must be some."""
    comparisons = pd.Series(holds).to_numpy()
    true = comparisons.dtype == bool and comparisons.size > 0 and comparisons.all()
    return Markdown(f'[{words}]{{.claim token="{_record({}, inline=True, false_claim=None if true else words)}"}}')


def table(key: str, frame: pd.DataFrame, formats: str | Mapping[str, str] = ".3f") -> None:
    """A table, pinned whole. `formats` is one format, or one for each column that differs from `.3f`."""
    cells = _cells(key, frame, formats)
    numeric = [pd.api.types.is_numeric_dtype(frame[column]) for column in frame]
    texts = iter(cells.values())
    rows = [[""] * frame.index.nlevels + [label(column) for column in frame]]
    previous: tuple[Any, ...] = ()
    for name in frame.index:
        names = name if isinstance(name, tuple) else (name,)
        stub = [label(part) if names[: depth + 1] != previous[: depth + 1] else "" for depth, part in enumerate(names)]
        rows.append(stub + [next(texts).shown for _ in frame])
        previous = names
    rows[0][: frame.index.nlevels] = [str(name or "row").replace("_", " ").capitalize() for name in frame.index.names]
    lines = ["| " + " | ".join(re.sub(r"([\\|*_`<\[\]$@])", r"\\\1", text) for text in row) + " |" for row in rows]
    lines.insert(1, "|" + ":--|" * frame.index.nlevels + "".join("--:|" if right else ":--|" for right in numeric))
    _display_block("\n".join(lines), cells, f'.scrolls tabindex="0" role="group" aria-label="Table: {key}"')


def show(key: str, figure: go.Figure, alt: str) -> None:
    """A figure, with the numbers that it prints pinned. `alt` says what it shows, without numbers."""
    if NUMERAL.search(alt) or not alt:
        raise ValueError(f"Figure {key!r} needs alt text that holds no number, since none there can be checked.")
    if not _ledger():
        display({"application/vnd.plotly.v1+json": figures.as_json(figure), "text/plain": alt}, raw=True)
        return
    numbers, formats = figures.numbers_of(figure)
    cells = _cells(key, numbers, formats)
    pinned = {number for name, cell in cells.items() for number in PRINTED_NUMBER.findall(f"{name} {cell.shown}")}
    for text in figures.printed_text(figure):
        if stray := [n for n in PRINTED_NUMBER.findall(text) if DECIMAL.search(n) and n not in pinned]:
            raise ValueError(
                f"Figure {key!r} prints {stray[0]}, which is not among its numbers; see figures.with_numbers."
            )
    _display_block(f"```{{=html}}\n{figures.as_html(figure, alt)}\n```", cells)


def control(key: str, widget: widgets.Widget) -> None:
    """A threshold lab or the sandbox, with a summary of what it can show pinned."""
    if _ledger():
        _display_block(f"```{{=html}}\n{widget.html}\n```", _cells(key, widget.numbers, ".3f"))
    else:
        content = html.escape(widgets.standalone(widget))
        display(HTML(f'<div><iframe title="{key}" srcdoc="{content}" width="100%" frameborder="0"></iframe></div>'))


def printout(key: str, lines: pd.Series) -> None:
    """What a command printed, pinned line by line."""
    text = "\n".join(lines := lines.dropna())
    _display_block(f"```{{.printout}}\n{text}\n```", _cells(key, lines.to_frame(), ""))


def environment() -> None:
    """The versions that built this page. They are facts about the machine, so they have no pins."""
    versions = {"Python": platform.python_version()} | library_versions()
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    _display_block(f"This copy was built on {platform.system()} {platform.machine()} with {listed}.", {})


def offer_downloads(tables: Mapping[str, pd.DataFrame]) -> None:
    """Links to these tables, as CSV files in the site's `results` folder."""
    if file := _ledger():
        folder = ledger.downloads(file.parents[2], file)
        folder.mkdir(parents=True, exist_ok=True)
        for name, frame in tables.items():
            frame.to_csv(folder / f"{name}.csv", index=False)
    _display_block("\n".join(f"- [`{name}.csv`](/results/{name}.csv)" for name in tables), {}, ".downloads")


def _pin(key: str, value: Any, format: str) -> Pin:
    if isinstance(value, str):
        return Pin(value)
    if pd.isna(value) or not math.isfinite(value):
        return Pin(None)
    wider = next((found for pattern, found in _tolerances.items() if fnmatchcase(key, pattern)), (None, None))
    return Pin(float(f"{value:.8g}"), format, *wider)


def _cells(key: str, frame: pd.DataFrame, formats: str | Mapping[str, str]) -> dict[str, Pin]:
    if not (frame.index.is_unique and frame.columns.is_unique):
        raise ValueError(f"The rows and columns of {key!r} need distinct names to be pinned.")
    cells = {}
    for row, values in zip(frame.index, frame.to_numpy(dtype=object), strict=True):
        for column, value in zip(frame.columns, values, strict=True):
            name = f"{key} | {label(row)} | {label(column)}"
            cells[name] = _pin(name, value, formats if isinstance(formats, str) else formats.get(column, ".3f"))
    return cells


def _ledger() -> Path | None:
    root, page = os.environ.get("QUARTO_PROJECT_ROOT"), os.environ.get("QUARTO_DOCUMENT_FILE")
    return _emptied(ledger.path(Path(root), Path(page))) if root and page else None


@cache
def _emptied(file: Path) -> Path:
    # `quarto preview` can run a page again without the hook that clears its ledger.
    file.unlink(missing_ok=True)
    return file


def _record(pins: dict[str, Pin], *, inline: bool, false_claim: str | None = None) -> str:
    file = _ledger()
    return ledger.append(file, pins, inline=inline, false_claim=false_claim) if file else ""


def _display_block(markdown: str, cells: dict[str, Pin], attributes: str = "") -> None:
    token = _record(cells, inline=False)
    display(Markdown(f'::: {{.pinned token="{token}" {attributes}}}\n{markdown}\n:::' if token else markdown))
