"""Should this table's classes be rebalanced, and where should the threshold go?"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbalance import engine, paths, recipes
from imbalance.advice import snippet
from imbalance.advice.comparison import advise
from imbalance.advice.goal import Goal
from imbalance.advice.own import without_corrections
from imbalance.advice.preparation import prepare
from imbalance.advice.result import Advice
from imbalance.errors import InputError
from imbalance.reading.labelled import Table
from imbalance.scoring import Fit
from imbalance.splits import ByGroup, ByTime

FEWEST_TO_FIT = 10
VERY_LARGE_CELLS = 40_000_000


def audit(
    table: Table,
    target: str,
    *,
    estimator: Any = None,
    positive: object = None,
    time: str | None = None,
    gap: float = 0,
    group: str | None = None,
    amount: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    capacity: float | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Advice:
    """Compare the main corrections on a DataFrame or a file, and recommend a model and a threshold.

    The sound learners are used, or else `estimator`. `docs/audit.md` describes each option.
    """
    if gap and time is None:
        raise InputError("--gap needs --time.")
    reading: dict[str, Any] = {
        "positive": positive,
        "time": time,
        "group": group,
        "amount": amount,
        "drop": drop,
        "keep": keep,
        "decimal": decimal,
        "dates": dates,
    }
    ready = prepare(table, target, sample=True, **reading)
    goal = Goal.of(ready.rows, cost_fp, cost_fn, capacity, by_amount=amount is not None)
    data, learners = ready.data, recipes.learners(*recipes.SOUND)
    if estimator is not None:
        data, learners = replace(data, original=ready.own_columns), {"own": without_corrections(estimator, ready.notes)}
    ready = replace(ready, own_columns=pd.DataFrame())  # Lets go of the table as it was read.
    if very_large := data.X.size > VERY_LARGE_CELLS:
        ready.notes.append("Oversampling and SMOTE were not tried: they would double a very large table in memory.")
    corrections = recipes.corrections(*(recipes.CHEAP if very_large else recipes.MAIN))
    split = ByGroup() if time is None else ByTime(gap=gap, separate_groups=True)
    details: dict[str, Any] = {
        "rows": ready.rows,
        "positives": ready.positives,
        "folds": "by time" if time is not None else "stratified" if group is None else "by group",
    }
    columns = {name: treatment.words for name, treatment in ready.treatments.items()}
    details |= goal.as_details() | {"leaks": ready.leaks, "columns": columns, "notes": ready.notes}

    fits: list[Fit] = []
    if np.bincount(data.y).min() >= FEWEST_TO_FIT:
        # Kept only until the audit ends, so that an interrupted one can go on.
        unfinished = paths.cache() / "audits" / data.digest[:16]
        fits = engine.fits(
            engine.Study([data], learners, corrections, split),
            jobs=jobs or (1 if very_large else None),
            scheduler=scheduler,
            folder=unfinished,
        )
        for file in unfinished.glob("*.npz"):
            file.unlink(missing_ok=True)
    advice = advise(ready, fits, goal, details)
    if estimator is not None or advice.recommendation["model"] is None:
        return advice
    model, strategy, rounds, threshold = (
        advice.recommendation[name] for name in ("model", "strategy", "rounds", "threshold")
    )
    source = "table" if isinstance(table, pd.DataFrame) else repr(Path(table).name)
    return replace(advice, code=snippet.code(source, target, reading, model, strategy, rounds, threshold))
