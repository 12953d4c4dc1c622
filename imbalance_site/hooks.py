"""What happens around every Quarto render, however it was started.

While a render runs, the site's pages are held outside the output folder. They return only if it succeeds,
so a failed build leaves nothing there that could be published.
"""

import ast
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from imbalance import paths
from imbalance.errors import ImbalanceError
from imbalance_site import checks, ledger, source

STUDY_CALL = re.compile(r"experiments\.(\w+)\((\"\w+\")?\)")
PUBLISHED = (".html", ".ipynb", ".csv")


def _folders() -> tuple[Path, Path, Path]:
    root = Path(os.environ["QUARTO_PROJECT_DIR"]).resolve()
    return root, root / os.environ["QUARTO_PROJECT_OUTPUT_DIR"], root / ".build" / "held"


def _move_pages(origin: Path, target: Path, *, overwrite: bool = False) -> None:
    for file in [file for file in origin.rglob("*") if file.suffix in PUBLISHED]:
        moved = target / file.relative_to(origin)
        moved.parent.mkdir(parents=True, exist_ok=True)
        file.unlink() if moved.exists() and not overwrite else shutil.move(file, moved)


def before_render() -> None:
    root, site, held = _folders()
    pages = [root / line for line in os.environ["QUARTO_PROJECT_INPUT_FILES"].splitlines()]
    everything = bool(os.environ.get("QUARTO_PROJECT_RENDER_ALL"))
    _move_pages(site, held)
    if everything:
        shutil.rmtree(held, ignore_errors=True)
    for page in pages:
        ledger.path(root, page).unlink(missing_ok=True)
        # `quarto preview` would reuse this output of an earlier run, and so miss edits to code or data.
        shutil.rmtree(root / ".quarto" / "_freeze" / page.relative_to(root).with_suffix(""), ignore_errors=True)
        for suffix in PUBLISHED:
            (held / page.relative_to(root)).with_suffix(suffix).unlink(missing_ok=True)
    names = {page.stem for page in source.pages(root)}
    if checks.mode(root) == "strict" and (
        orphans := [file for file in (root / "pins").glob("*.json") if file.stem not in names]
    ):
        raise ImbalanceError(f"pins/{orphans[0].name} belongs to no page. Delete it, or restore the page.")
    _copy_plotly(root)
    if everything or not (paths.cache() / "tables").exists():
        _run_studies(pages)


def _copy_plotly(root: Path) -> None:
    (root / ".build").mkdir(exist_ok=True)
    shutil.copyfile(plotly_script(), root / ".build" / "plotly.min.js")


def plotly_script() -> Path:
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"


def _run_studies(pages: list[Path]) -> None:
    """Pages would do this themselves, but Quarto hides a kernel's progress and buries its errors."""
    if calls := [call for page in pages for call in STUDY_CALL.findall(page.read_text(encoding="utf-8"))]:
        import experiments

        for name, argument in dict.fromkeys(calls):
            getattr(experiments, name)(*[ast.literal_eval(argument)] if argument else [])


def after_render() -> None:
    root, site, held = _folders()
    written = {(root / line).resolve() for line in os.environ["QUARTO_PROJECT_OUTPUT_FILES"].splitlines()}
    try:
        for page in source.pages(root):
            output = (site / page.relative_to(root)).with_suffix(".html").resolve()
            if output in written and checks.mode(root) == "strict":
                _add_downloads(root, page, output, site / "results")
    except BaseException:
        _move_pages(site, held)
        raise
    # Finding no front page, Quarto will have written a redirect in its place.
    _move_pages(held, site, overwrite=True)


def _add_downloads(root: Path, page: Path, output: Path, results: Path) -> None:
    from imbalance_site import notebook

    notebook.write(root, page, output.with_suffix(".ipynb"))
    for table in ledger.downloads(root, page).glob("*.csv"):
        results.mkdir(exist_ok=True)
        shutil.move(table, results / table.name)
