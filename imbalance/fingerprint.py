"""Digests of values and of code, from which the keys of stored results are made."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from imbalance.errors import ImbalanceError

PACKAGE = Path(__file__).parent
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "imbalanced-learn", "lightgbm")
# These move work and bytes about but decide no number. Data has a digest of its own.
PLUMBING = {"cluster", "engine", "errors", "fingerprint", "paths", "store", "stored"}
PLUMBING |= {"datasets", "download", "published", "sources"}


def _edit_times() -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in PACKAGE.rglob("*.py")}


_AT_IMPORT = _edit_times()


def check_code_is_current() -> None:
    """Code that was edited under a running process would store its results under the wrong key."""
    if edited := [file for file, time in _edit_times().items() if _AT_IMPORT.get(file, time) != time]:
        raise ImbalanceError(
            f"{edited[0].name} was edited after this process started. Restart it, or the notebook's kernel."
        )


def digest(*parts: object) -> str:
    """SHA-256 of arrays (by content) and of anything else (by `repr`)."""
    sha = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            sha.update(f"{part.dtype.str}{part.shape}".encode())
            sha.update(np.ascontiguousarray(part).data)
        else:
            sha.update(repr(part).encode())
        sha.update(b"\0")
    return sha.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


@cache
def code_digest(*modules: str) -> str:
    """Digest of these modules and of the parts of this package that they import.

    Comments, docstrings and layout do not count, nor does the version of Python.
    """
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name], imported = _read_module(name)
            waiting += imported
    return digest(sorted(found.items()))


def has_source(module: str) -> bool:
    """False for code typed into a notebook or a prompt, whose results cannot be keyed."""
    return str(getattr(sys.modules.get(module), "__file__", "")).endswith(".py")


def syntax_digest(source: str) -> str:
    return digest(list(_tokens(ast.parse(source))))


@cache
def _read_module(name: str) -> tuple[str, list[str]]:
    source = (_own_file(name) or Path(str(sys.modules[name].__file__))).read_text(encoding="utf-8")
    mentioned = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module:
            mentioned += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Import):
            mentioned += [alias.name for alias in node.names]
    return syntax_digest(source), [m for m in mentioned if _own_file(m) and m.split(".")[-1] not in PLUMBING]


def _own_file(module: str) -> Path | None:
    top, *rest = module.split(".")
    if top != PACKAGE.name or not rest or not module.islower():
        return None
    base = PACKAGE.joinpath(*rest)
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


def _tokens(node: object) -> Iterator[str]:
    # `ast.dump` will not do: it changes with the version of Python.
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Constant):
        if node.value != "":
            yield repr(node.value)
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for field, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield field
                yield from _tokens(value)
        yield ")"
    elif isinstance(node, list):
        for item in node:
            yield from _tokens(item)
    else:
        yield repr(node)
