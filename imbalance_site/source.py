"""Reading a page's .qmd source."""

import re
from pathlib import Path

FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
CELL = re.compile(r"^```\{python\}\n(.*?)\n```$", re.DOTALL | re.MULTILINE)
INLINE = re.compile(r"(?<!`)`\{python\}([^`]*)`")


def pages(root: Path) -> list[Path]:
    return [*root.glob("index.qmd"), *sorted((root / "notebooks").glob("*.qmd"))]


def inline_expressions(page: Path) -> list[str]:
    return INLINE.findall(CELL.sub("", page.read_text(encoding="utf-8")))
