"""What a page computed during this render: written by its kernel, read by the checks."""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from imbalance_site.pins import Pin


@dataclass
class Ledger:
    """`tokens` are the unguessable marks of the spans and blocks that the page's calls really produced."""

    pins: dict[str, Pin] = field(default_factory=dict)
    false_claims: list[str] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)
    tokens: set[str] = field(default_factory=set)
    inline_calls: int = 0


def path(root: Path, page: Path) -> Path:
    return root / ".build" / "ledger" / f"{page.stem}.jsonl"


def append(file: Path, pins: dict[str, Pin], *, inline: bool, false_claim: str | None = None) -> str:
    token = secrets.token_hex(8)
    entry = {
        "pins": {key: asdict(pin) for key, pin in pins.items()},
        "inline": inline,
        "false_claim": false_claim,
        "token": token,
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as ledger:
        print(json.dumps(entry), file=ledger)
    return token


def read(file: Path) -> Ledger:
    ledger = Ledger()
    for entry in map(json.loads, file.read_text(encoding="utf-8").splitlines() if file.exists() else ()):
        for key, fields in entry["pins"].items():
            if ledger.pins.setdefault(key, Pin(**fields)) != Pin(**fields):
                ledger.clashes.append(key)
        ledger.false_claims += [entry["false_claim"]] if entry["false_claim"] is not None else []
        ledger.tokens.add(entry["token"])
        ledger.inline_calls += entry["inline"]
    return ledger


def downloads(root: Path, page: Path) -> Path:
    """Tables that the page offers as files. They join the site when the render has passed."""
    return path(root, page).with_suffix("")
