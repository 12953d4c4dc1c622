"""The verdict on one page. The filter runs this on every page, before Quarto writes it.

Usage: python -m imbalance_site.checks ROOT PAGE < pandoc.json. It prints what is wrong, or nothing.
"""

import json
import sys
from pathlib import Path
from typing import Any

from imbalance.errors import ImbalanceError
from imbalance_site import ledger, pins, prose, source

MOST_LISTED = 25
DRIFT_REMEDY = (
    "Find out why these moved. If the change is meant, record it with: python run.py pins {page} --accept\n"
    "To try other settings without publishing them: python run.py render {page} -P NAME:VALUE"
)


def mode_file(root: Path) -> Path:
    """Exists only in scratch copies of the project, so the published site is always built strictly."""
    return root / ".build" / "mode"


def mode(root: Path) -> str:
    return mode_file(root).read_text() if mode_file(root).exists() else "strict"


def drift(root: Path, page: Path, computed: ledger.Ledger) -> list[str]:
    return [f"{key}: {how}" for key, how in pins.differences(pins.read(pins.path(root, page)), computed.pins).items()]


def broken_claims(computed: ledger.Ledger) -> list[str]:
    return [
        f"the claim {words!r} is no longer true; rewrite the sentence to say what was measured"
        for words in computed.false_claims
    ]


def report(root: Path, page: Path, document: dict[str, Any]) -> str:
    computed = ledger.read(ledger.path(root, page))
    found = prose.problems(document, computed.tokens)
    found += [f"the key {key!r} is given two different values; rename one" for key in computed.clashes]
    if (written := len(source.inline_expressions(page))) != computed.inline_calls:
        found.append(
            f"{written} inline expressions are written but {computed.inline_calls} were evaluated; each must be one "
            "pin(...) or claim(...) that runs, on one line, after a cell, not touching another, and not in an option"
        )
    moved = []
    if mode(root) == "strict":
        found += broken_claims(computed)
        moved = drift(root, page, computed)
    if not (found := found + moved):
        return ""
    name = page.relative_to(root).as_posix()
    lines = [f"{name} does not pass:", *(f"  {problem}" for problem in found[:MOST_LISTED])]
    lines += [f"  and {len(found) - MOST_LISTED} more"] * (len(found) > MOST_LISTED)
    return "\n".join(lines + [DRIFT_REMEDY.format(page=name)] * bool(moved))


if __name__ == "__main__":
    try:
        message = report(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), json.load(sys.stdin.buffer))
    except ImbalanceError as error:
        message = str(error)
    sys.stdout.buffer.write(message.encode())
