"""Building the site: strictly, with other parameters, or to review the pins."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from imbalance import paths
from imbalance.errors import ImbalanceError, InputError
from imbalance_site import checks, ledger, pins, source, toolchain

PACKAGE = Path(__file__).parent
SOURCES = ("_quarto.yml", "index.qmd", "references.yml", "notebooks", "pins")
MADE_HERE = ".nojekyll"


def project() -> Path:
    """The checkout; for an installed package, a working copy of the pages that it carries."""
    home, carried = paths.home(), PACKAGE / "project"
    if carried.exists() and not (home / "run.py").exists():
        shutil.copytree(carried / "data", home / "data", dirs_exist_ok=True)
        copy_project(carried, home / ".pages")
        return home / ".pages"
    return home


def copy_project(origin: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for path in filter(Path.exists, (origin / name for name in SOURCES)):
        if path.is_dir():
            shutil.rmtree(target / path.name, ignore_errors=True)
            shutil.copytree(path, target / path.name)
        else:
            shutil.copyfile(path, target / path.name)
    # Without `__init__.py`, this copy of the styles and scripts does not shadow the package.
    unneeded = shutil.ignore_patterns("__*", "project")
    for folder in ("quarto", "figures", "widgets"):
        shutil.copytree(PACKAGE / folder, target / PACKAGE.name / folder, ignore=unneeded, dirs_exist_ok=True)


def find_page(root: Path, name: str) -> Path:
    """A page by its path, or by a part of its name that only it has."""
    pages = source.pages(root)
    found = [page for page in pages if Path(name).stem == page.stem] or [
        page for page in pages if Path(name).stem in page.stem
    ]
    if len(found) != 1:
        raise InputError(
            f"{name!r} does not name one page. Choose from {', '.join(page.stem for page in found or pages)}."
        )
    return found[0]


def _quarto_render(root: Path, page: Path | None) -> None:
    program, variables = toolchain.quarto()
    target = [str(page.relative_to(root))] if page else []
    if subprocess.call([program, "render", *target], cwd=root, env=os.environ | variables):
        raise ImbalanceError("The build failed, for the reason above. No page was published.")


@contextmanager
def _scratch_copy(root: Path, mode: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        copy_project(root, scratch)
        checks.mode_file(scratch).parent.mkdir()
        checks.mode_file(scratch).write_text(mode)
        yield scratch


def _check_replaceable(out: Path) -> None:
    if out.exists() and not (out.is_dir() and ((out / MADE_HERE).exists() or not any(out.iterdir()))):
        raise InputError(f"{out} holds other files. Give --out a new or empty folder.")


def _deliver(site: Path, out: Path) -> None:
    shutil.copytree(site, out, dirs_exist_ok=True)
    (out / MADE_HERE).touch()


def render(page_name: str | None = None, out: Path | None = None) -> Path:
    root = project()
    if out:
        _check_replaceable(out)
    page = find_page(root, page_name) if page_name else None
    _quarto_render(root, page)
    if out and out.resolve() != root / "_site":
        _deliver(root / "_site", out)
    return (out or root / "_site") / (page.relative_to(root).with_suffix(".html") if page else "index.html")


def explore(page_name: str, parameters: Sequence[str], out: Path | None = None) -> Path:
    """Render one page with `NAME:VALUE` settings, marked as exploratory, outside the published site."""
    root = project()
    out = out or root / "_explore"
    _check_replaceable(out)
    with _scratch_copy(root, "explore") as scratch:
        page = find_page(scratch, page_name)
        text = page.read_text(encoding="utf-8")
        for parameter in parameters:
            text = _with_setting(text, *parameter.partition(":")[::2])
        page.write_text(text, encoding="utf-8")
        _quarto_render(scratch, page)
        _deliver(scratch / "_site", out)
        return out / page.relative_to(scratch).with_suffix(".html")


def _with_setting(text: str, name: str, value: str) -> str:
    settings = re.findall(r"^([A-Z_]+) = [\d.]+", text, flags=re.MULTILINE)
    if name not in settings:
        raise InputError(f"This page has no setting {name!r}. It has: {', '.join(settings) or 'none'}.")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e-?\d+)?", value):
        raise InputError(f"{name} takes a number, as in -P {name}:0.2; got {value!r}.")
    return re.sub(rf"^{name} = [\d.]+", f"{name} = {float(value)!r}", text, count=1, flags=re.MULTILINE)


def review_pins(page_name: str | None = None, *, accept: bool = False) -> None:
    """List what differs from the pins, and with `accept` record it. A false claim fails either way."""
    root = project()
    moved, false = [], []
    with _scratch_copy(root, "pins") as scratch:
        only = find_page(scratch, page_name) if page_name else None
        _quarto_render(scratch, only)
        for page in [only] if only else source.pages(scratch):
            computed, file = ledger.read(ledger.path(scratch, page)), pins.path(root, page)
            moved += [f"{page.stem}: {line}" for line in checks.drift(root, page, computed)]
            false += [f"{page.stem}: {line}" for line in checks.broken_claims(computed)]
            if accept:
                pins.write(file, pins.accepted(pins.read(file), computed.pins))
    print(*moved, f"{len(moved)} pins {'recorded' if accept else 'differ'}.", sep="\n")
    if false:
        raise ImbalanceError("\n".join(false))
    if moved and not accept:
        raise ImbalanceError("Find out why they moved, then record them with --accept.")


def reproduce() -> Path:
    """Render with an empty store and without the committed tables, so that every model is fitted again."""
    wheels = paths.cache() / "wheels"
    paths.cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="reproduce-", dir=paths.cache()) as empty:
        if wheels.exists():
            shutil.copytree(wheels, Path(empty) / "wheels")  # The raw data, checked again on opening.
        os.environ.update(IMBALANCE_CACHE=empty, IMBALANCE_REFIT="1")
        return render()


def write_notebooks(folder: Path, *, fresh: bool) -> None:
    """The pages as notebooks. Unless `fresh`, one that exists is kept: it may hold a reader's changes."""
    from imbalance_site import notebook

    root = project()
    for page in source.pages(root):
        if fresh or not (folder / f"{page.stem}.ipynb").exists():
            notebook.write(root, page, folder / f"{page.stem}.ipynb")


def lab(options: Sequence[str]) -> int:
    from importlib.util import find_spec

    if not find_spec("jupyterlab"):
        raise ImbalanceError('JupyterLab is not installed. In the project\'s folder, run: pip install ".[lab]"')
    folder = (paths.CHECKOUT if (paths.CHECKOUT / "run.py").exists() else Path.cwd()) / "lab"
    write_notebooks(folder, fresh=False)
    print(f"The notebooks are in {folder}. Delete one to get it afresh.", file=sys.stderr)
    return subprocess.call([sys.executable, "-m", "jupyterlab", *options], cwd=folder)
