"""The `imbalance` command. Each verb imports what it needs when it runs, so that `--help` is instant."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from imbalance import paths
from imbalance.errors import ImbalanceError, InputError

NEEDS_OPENMP = "LightGBM needs the OpenMP runtime. Run `apt install libgomp1` (Linux) or `brew install libomp` (macOS)."


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ImbalanceError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from the fits that finished.", file=sys.stderr)
        sys.exit(130)
    except OSError as error:
        sys.exit(f"error: {NEEDS_OPENMP if 'libgomp' in str(error) or 'libomp' in str(error) else error}")


def _render(page: str | None, parameters: list[str], out: Path | None) -> None:
    from imbalance_site import build

    if parameters and not page:
        raise InputError("-P needs a page, as in: render 01 -P THRESHOLD:0.2")
    print(build.explore(page, parameters, out) if page and parameters else build.render(page, out))


def _pins(page: str | None, accept: bool) -> None:
    from imbalance_site import build

    build.review_pins(page, accept=accept)


def _reproduce() -> None:
    from imbalance_site import build

    print(f"Every model was refitted and every pin holds: {build.reproduce()}")


def _lab(options: list[str]) -> None:
    from imbalance_site import build

    sys.exit(build.lab(options))


def _run(dataset: str, data_dir: Path | None, folds: int, seed: int) -> None:
    from imbalance.studies.replication import run_dataset

    table = run_dataset(dataset, data_dir, folds, seed)
    by_condition = table.groupby(["model", "strategy"], sort=False)
    summary = by_condition.agg(
        **{"AP": ("AP", "mean"), "SD": ("AP", "std"), "ROC-AUC": ("ROC-AUC", "mean"), "rounds": ("best_iter", "mean")}
    )
    summary["health"] = by_condition["health"].agg(lambda kinds: kinds.mode().get(0, "not applicable"))
    name = table["dataset"][0]
    print(f"{name}{' (simulated)' * (name == 'Sparkov')}: the published protocol, mean of {folds} folds")
    print(summary.round({"rounds": 1}).round(3).to_string(na_rep=""))


def _report(verb: str, file: Path, out: Path, **options: Any) -> None:
    import imbalance
    from imbalance_site import reports

    reports.check_destination(out)
    advice = (imbalance.audit if verb == "audit" else imbalance.compare_scores)(file, **options)
    print(advice.summary, f"Report: {reports.save(advice, out)}", sep="\n")


def _bench(jobs: list[str]) -> None:
    sys.exit(subprocess.call([sys.executable, "-m", "benchmarks", *jobs], cwd=paths.CHECKOUT))


def _test(options: list[str]) -> None:
    from imbalance_site import build

    def step(*arguments: str) -> None:
        if code := subprocess.call([sys.executable, "-m", *arguments], cwd=paths.CHECKOUT):
            sys.exit(code)

    notebooks = paths.CHECKOUT / ".build" / "notebooks"
    build.write_notebooks(notebooks, fresh=True)
    step("ruff", "check", ".", *map(str, notebooks.glob("*.ipynb")))
    step("ruff", "format", "--check", ".")
    step("mypy")
    build.render()
    step("pytest", "--numprocesses=2", "--dist=loadgroup", *options)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="imbalance", description="Should I rebalance my classes? The study, and the same analysis for your table."
    )
    verbs = top.add_subparsers(required=True, metavar="COMMAND")

    def verb(name: str, action: Any, purpose: str, *, fits: bool = False, **defaults: Any) -> Any:
        command = verbs.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(action=action, **defaults)
        if fits:
            where = command.add_argument_group("where to fit")
            where.add_argument(
                "--jobs", dest="IMBALANCE_JOBS", type=int, metavar="N", help="worker processes (default: one a core)"
            )
            where.add_argument(
                "--scheduler", dest="IMBALANCE_SCHEDULER", metavar="ADDRESS", help="an existing Dask cluster"
            )
        return command.add_argument

    audit = verb(
        "audit", _report, "compare the corrections on your table, and choose a threshold", fits=True, verb="audit"
    )
    scores = verb("scores", _report, "judge one model, or compare two, from their scores", verb="scores")
    for add in (audit, scores):
        add("file", type=Path, metavar="FILE", help="CSV, TSV, compressed CSV, Parquet or xlsx")
        add("--target", required=True, metavar="COLUMN", help="the labels")
        add("--out", required=True, type=Path, metavar="DIR", help="where report.html and result.json go")
        add("--positive", metavar="LABEL", help="the label to find (default: 1, yes or true, else the rarer one)")
        add("--cost-fp", type=float, metavar="COST", help="what a false alarm costs")
        add("--cost-fn", type=float, metavar="COST", help="what a miss costs; with --amount, per unit of amount")
        add("--amount", metavar="COLUMN", help="what each row puts at stake")
        add("--capacity", type=float, metavar="N", help="the most you can review: a share under 1, or a number of rows")
        add("--decimal", choices=[".", ","], help="the decimal mark, where the file leaves it open")
    audit("--time", metavar="COLUMN", help="test on later rows, train on earlier ones")
    audit(
        "--gap",
        type=float,
        default=0,
        metavar="DAYS",
        help="how late labels arrive (in --time's units if it is a number)",
    )
    audit("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024, where the file leaves it open")
    audit("--group", metavar="COLUMN", help="keep each customer, card or account on one side of every split")
    audit("--drop", action="extend", nargs="+", default=[], metavar="COLUMN", help="columns to leave out")
    audit(
        "--keep",
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN",
        help="columns to use even if they look like ids or leaks",
    )
    scores("--current", required=True, metavar="COLUMN", help="scores of the model in use")
    scores("--candidate", metavar="COLUMN", help="scores of the model that might replace it")
    scores("--threshold", type=float, help="the current model's threshold")

    add = verb("render", _render, "build the site, or one page of it", fits=True)
    add("page", nargs="?", metavar="PAGE", help="a page's path, or part of its name")
    add(
        "-P",
        dest="parameters",
        action="append",
        default=[],
        metavar="NAME:VALUE",
        help="an exploratory page with this setting",
    )
    add("--out", type=Path, metavar="DIR", help="copy the site here")
    add = verb("run", _run, "the published protocol on one dataset", fits=True)
    add("dataset", metavar="DATASET", help="GMSC, Fraud, Adult, Sparkov (simulated) or Sparkov-Kaggle")
    add("--data-dir", type=Path, metavar="DIR", help="a folder with Kaggle's files (default: data/raw)")
    add("--folds", type=int, default=5)
    add("--seed", type=int, default=0)
    verb("reproduce", _reproduce, "refit everything from raw data and check every pin", fits=True)
    verb("lab", _lab, "open the chapters in JupyterLab, passing on any options", options=[])
    if (paths.CHECKOUT / "run.py").exists():
        add = verb("pins", _pins, "show what differs from the pins", fits=True)
        add("page", nargs="?", metavar="PAGE")
        add("--accept", action="store_true", help="record the differences")
        verb("test", _test, "lint, types, the build, tests and browser tests; options go to pytest", options=[])
        verb("bench", _bench, "time each job beside plain library calls")("jobs", nargs="*", metavar="JOB")
    return top


def main(arguments: Sequence[str] | None = None) -> None:
    known, others = parser().parse_known_args(arguments)
    options = vars(known)
    if "options" in options:
        options["options"] = others
    elif others:
        parser().error(f"unrecognized arguments: {' '.join(others)}")
    # Through the environment, these also reach the kernels that Quarto starts.
    for name in ("IMBALANCE_JOBS", "IMBALANCE_SCHEDULER"):
        if (value := options.pop(name, None)) is not None:
            os.environ[name] = str(value)
    with plain_errors():
        options.pop("action")(**options)
