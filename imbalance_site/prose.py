"""Finding numbers that reach a page without a pin, in Pandoc's syntax tree."""

import html
import re
from collections.abc import Iterator
from typing import Any

# Digits inside a name (F1, V14) are not a number.
NUMERAL = re.compile(r"(?<![^\W_])\d")
BARE_NUMBER = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*%?")
DECIMAL = re.compile(r"\d[.,]\d|\d{3}")
MARKED = {"const", "quoted"}
CHECKED_METADATA = ("title", "subtitle", "description", "abstract")
REMEDY = "print it with pin(...), or mark it as [...]{.const} or [...]{.quoted}"


def problems(document: dict[str, Any], tokens: set[str]) -> list[str]:
    front_matter = [document["meta"].get(name) for name in CHECKED_METADATA]
    return list(_walk([front_matter, document["blocks"]], tokens, in_output=False))


def _walk(node: Any, tokens: set[str], *, in_output: bool) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _walk(child, tokens, in_output=in_output)
    if not isinstance(node, dict):
        return
    kind, content = node.get("t"), node.get("c", [])
    if kind in ("Span", "Div"):
        identifier, classes, attributes = content[0]
        token = dict(attributes).get("token")
        if (token or {"pin", "pinned", "claim"} & set(classes)) and token not in tokens:
            yield "a pin or claim is typed by hand; use pin(...) or claim(...)"
        elif "claim" in classes or not (
            token or (kind == "Span" and MARKED & set(classes)) or identifier.startswith("quarto-")
        ):
            yield from _walk(
                content[1], tokens, in_output=in_output or any(name.startswith("cell-output") for name in classes)
            )
    elif kind == "Code" and content[1].startswith("{python}"):
        yield f"the inline expression {content[1][:60]!r} was not evaluated"
    elif kind == "Image" and in_output:
        yield "a cell shows a picture whose numbers cannot be checked; draw it with show(...)"
    elif kind == "Cite":
        yield from _walk(
            [[one["citationPrefix"], one["citationSuffix"]] for one in content[0]], tokens, in_output=in_output
        )
    elif (text := _text_with_number(kind, content, in_output)) is not None:
        yield f"the number in {text[:60]!r} has no pin; {REMEDY}"
    else:
        yield from _walk(content, tokens, in_output=in_output)


def _text_with_number(kind: str | None, content: Any, in_output: bool) -> str | None:
    match kind:
        case "Str" | "MetaString":
            return content if NUMERAL.search(content) else None
        case "Code":
            return content[1] if BARE_NUMBER.fullmatch(content[1].strip()) else None
        case "Math":
            return content[1] if DECIMAL.search(content[1]) else None
        case "CodeBlock":
            return content[1] if in_output and NUMERAL.search(content[1]) else None
        case "RawInline" | "RawBlock":
            visible = html.unescape(re.sub(r"<!--.*?-->|<[^>]*>", " ", content[1], flags=re.DOTALL))
            return visible.strip() if NUMERAL.search(visible) else None
    return None
