"""A chapter as a Jupyter notebook whose prose shows the published values."""

import ast
import re
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from imbalance.errors import ImbalanceError
from imbalance_site import pins, source

PREFACE = "*The text quotes the published values. The cells compute afresh: change a setting and run them again.*"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write(root: Path, page: Path, target: Path) -> None:
    text = page.read_text(encoding="utf-8")
    front = source.FRONT_MATTER.match(text)
    heading = yaml.safe_load(front[1]) if front else {}
    cells = [new_markdown_cell(f"# {heading.get('title', page.stem)}\n\n{heading.get('subtitle', '')}\n\n{PREFACE}")]
    pinned, works = pins.read(pins.path(root, page)), _works(root)
    for position, part in enumerate(source.CELL.split(source.FRONT_MATTER.sub("", text))):
        if position % 2:
            cells.append(new_code_cell(_lesson(part)))
        elif words := _plain(part, pinned, works):
            cells.append(new_markdown_cell(words))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": KERNEL, "language_info": {"name": "python"}}), target
    )


def _lesson(code: str) -> str:
    """Without Quarto's options, or the imports that only the prose used."""
    code = re.sub(r"^#\|.*\n", "", code, flags=re.MULTILINE)
    return re.sub(
        r"(?m)^from imbalance_site\.page import .*", lambda line: re.sub(r"\b(claim|pin), ", "", line[0]), code
    )


def _plain(prose: str, pinned: dict[str, pins.Pin], works: dict[str, tuple[str, int]]) -> str:
    def published(expression: re.Match[str]) -> str:
        call: Any = ast.parse(expression[1].strip(), mode="eval").body
        first = ast.literal_eval(call.args[0])
        if call.func.id == "pin" and first not in pinned:
            raise ImbalanceError(f"{first} has no pin yet. Run: python run.py pins --accept")
        return pinned[first].shown if call.func.id == "pin" else first

    def citation(match: re.Match[str]) -> str:
        return "(" + "; ".join("{}, {}".format(*works[key]) for key in re.findall(r"@(\w+)", match[0])) + ")"

    prose = source.INLINE.sub(published, prose)
    prose = re.sub(r"\[([^\[\]]*)\]\{\.(const|quoted)\}", r"\1", prose)
    prose = re.sub(r"\[@[^\]]*\]", citation, prose)
    for key, (authors, year) in works.items():
        prose = re.sub(rf"@{key}\b", f"{authors} ({year})", prose)
    prose = re.sub(r"\((?:notebooks/|\.\./)?([\w-]+)\.qmd(#[\w-]+)?\)", r"(\1.ipynb)", prose)
    return re.sub(r"^:::.*\n?| \{[#.][^}]*\}$", "", prose, flags=re.MULTILINE).strip()


def _works(root: Path) -> dict[str, tuple[str, int]]:
    """Authors and year for each citation key."""
    works = {}
    for file in root.glob("references.yml"):
        for work in yaml.safe_load(file.read_text(encoding="utf-8"))["references"]:
            names = [
                " ".join(filter(None, (who.get("non-dropping-particle"), who["family"]))) for who in work["author"]
            ]
            works[work["id"]] = (
                " and ".join(names) if len(names) < 3 else f"{names[0]} et al.",
                work.get("issued", "n.d."),
            )
    return works
