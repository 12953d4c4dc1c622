"""From an audit's fits to its verdict, its recommendation and their figures."""

from typing import Any

import numpy as np
import pandas as pd

from imbalance import engine, metrics, scoring
from imbalance.advice import choice
from imbalance.advice.choice import Condition
from imbalance.advice.goal import Goal, positives_needed, sentences
from imbalance.advice.preparation import Prepared
from imbalance.advice.result import Advice
from imbalance.decisions import Cases
from imbalance.duplicates import duplicate_groups
from imbalance.errors import InputError
from imbalance.inference import Interval, effects, mean_interval
from imbalance.scoring import Fit
from imbalance.table import Dataset

FEWEST_TO_CONCLUDE = 100
UNMISSABLE_GAIN = 0.05
WORDS = {
    "LR-sound": "logistic regression",
    "LGBM-sound": "LightGBM",
    "own": "your estimator",
    "full": "on the full data, unweighted",
    "downsampled": "with negatives downsampled",
    "oversampled": "with positives oversampled",
    "smote": "with SMOTE",
    "weighted": "with balanced weights",
}


def advise(ready: Prepared, fits: list[Fit], goal: Goal, details: dict[str, Any]) -> Advice:
    warnings = [
        f"Column {name!r} gives the label away, so it was left out. If it is known in time, name it in --keep."
        for name in ready.leaks
    ]
    rare = _distinct_rare_rows(ready.data)
    folds = engine.tabulate(fits)
    ap = _comparable(folds)
    if len(ap) < 3 and rare >= FEWEST_TO_CONCLUDE:
        raise InputError(
            "Fewer than three folds have both classes to train and to test on. "
            "The times or groups are too coarse, or the gap is too long."
        )
    if len(ap) < 3:
        needed: int | None = positives_needed(rare, np.inf, 1, FEWEST_TO_CONCLUDE)
        line = (
            f"Inconclusive: {rare:,} rows of the rarer class cannot fill the folds. About {needed:,} would be needed."
        )
        nothing = {"model": None, "strategy": "full", "threshold": None}
        return Advice(
            "audit",
            "inconclusive",
            [line, *warnings, *ready.notes],
            nothing,
            pd.DataFrame(),
            details | {"positives_needed": needed},
        )
    if unused := folds["fold"].nunique() - len(ap):
        ready.notes.append(f"{unused} of the folds had too few positives and were left out.")

    folds = folds[folds["fold"].isin(ap.index)]
    overlap, enough = folds["test_per_train"].mean(), rare >= FEWEST_TO_CONCLUDE
    pooled = {
        condition: _pooled([fit for fit in fits if (fit.model, fit.strategy) == condition and fit.number in ap.index])
        for condition in ap
    }
    model, strategy = best = choice.pick(ap, overlap, may_correct=enough)
    picks = choice.pick_for_each_fold(ap, overlap, may_correct=enough)
    cases, part = pooled[best]
    flagged = np.empty(len(part), dtype=bool)
    for fold, condition in picks.items():
        picked = pooled[condition][0]
        flagged[part == fold] = picked.scores[part == fold] >= goal.choose(picked.take(part != fold))
    decision = goal.decide(cases, flagged)
    expected = mean_interval([ap.loc[fold, condition] for fold, condition in picks.items()], test_per_train=overlap)

    conditions = _conditions(folds, pooled)
    verdict, headline, needed = _verdict(conditions, best, rare)
    lines = [
        headline,
        f"Use {WORDS[model]} {WORDS[strategy]}: "
        f"expect an AP of {expected.mean:.3f}, where chance is {cases.y.mean():.3g}.",
    ]
    lines += _cautions(conditions, best, expected, cases.y.mean())
    if len(part) < len(ready.y):
        ready.notes.append(f"The folds test {len(part):,} of the rows, with {cases.y.sum():,} positives.")
    rounds = folds.loc[(folds["model"] == model) & (folds["strategy"] == strategy), "best_iter"].dropna().median()
    recommendation = {
        "model": model,
        "strategy": strategy,
        "AP": expected.mean,
        "AP_low": max(0, expected.low),
        "AP_high": min(1, expected.high),
        "rounds": rounds,
    }
    curves = {condition: metrics.reliability(each.y, each.scores) for condition, (each, _) in pooled.items()}
    points = {
        condition: goal.points(each, 0.5, *[decision["threshold"]] * (condition == best))
        for condition, (each, _) in pooled.items()
    }
    return Advice(
        "audit",
        verdict,
        [*lines, *sentences(decision), *warnings, *ready.notes],
        recommendation | decision,
        conditions,
        details | {"positives_needed": needed},
        *(pd.concat(tables, names=["model", "strategy", "bin"]).reset_index() for tables in (curves, points)),
    )


def _distinct_rare_rows(data: Dataset) -> int:
    """Copies of a row are no further evidence."""
    rare = data.X[data.y == np.bincount(data.y).argmin()]
    return len(np.unique(duplicate_groups(rare)))


def _cautions(conditions: pd.DataFrame, best: Condition, expected: Interval, prevalence: float) -> list[str]:
    plain = conditions.set_index(["model", "strategy"]).loc[best[0], "full"]
    cautions = {
        "No model clearly beats chance on this table, so put no weight on the threshold.": expected.low <= prevalence
        or conditions["ROC-AUC"].max() < 0.55,
        "That is close to perfect. Check that no column, or pair of columns, records the outcome.": expected.mean
        > 0.97,
        "This model's scores are not probabilities. Calibrate them before using them as such.": best[1] != "full",
        "Your estimator's scores run high even here, so it may rebalance inside; if so, this is no fair test.": best[0]
        == "own"
        and plain["mean_score"] > 1.5 * prevalence,
    }
    return [words for words, applies in cautions.items() if applies]


def _comparable(folds: pd.DataFrame) -> pd.DataFrame:
    """AP by fold and condition: the folds that every plain model could use, and the conditions that ran on them all."""
    if "AP" not in folds:
        return pd.DataFrame()
    ap = folds.pivot(index="fold", columns=["model", "strategy"], values="AP")
    return ap.dropna(subset=[condition for condition in ap if condition[1] == "full"]).dropna(axis="columns")


def _pooled(fits: list[Fit]) -> tuple[Cases, np.ndarray]:
    """A condition's out-of-fold scores, and each row's fold."""
    data, rows = fits[0].data, np.concatenate([fit.fold.test for fit in fits])
    cases = Cases(
        data.y[rows],
        np.concatenate([fit.probability for fit in fits]),
        None if data.amount is None else data.amount[rows],
    )
    return cases, np.repeat([fit.number for fit in fits], [len(fit.y) for fit in fits])


def _conditions(folds: pd.DataFrame, pooled: dict[Condition, tuple[Cases, np.ndarray]]) -> pd.DataFrame:
    by_condition = folds.groupby(["model", "strategy"], sort=False)
    table = by_condition[["AP", "ROC-AUC", "log_loss", "brier", "mean_score", "prevalence"]].mean(skipna=False)
    table["health"] = by_condition["health"].agg(lambda kinds: ", ".join(sorted(set(kinds.dropna()) - {"ok"})) or "ok")
    table["skipped"] = by_condition["skipped"].first()
    lines = {
        condition: scoring.calibration_of_probabilities(cases.y, cases.scores)
        for condition, (cases, _) in pooled.items()
    }
    table = table.join(pd.DataFrame(lines).T.rename_axis(table.index.names))
    paired = effects(folds, by=["model"]).set_index(["model", "strategy"])[["effect", "low", "high", "verdict"]]
    return table.join(paired).reset_index()


def _verdict(conditions: pd.DataFrame, best: Condition, rare: int) -> tuple[str, str, int | None]:
    tried = conditions[conditions["model"] == best[0]].dropna(subset="effect").set_index("strategy")
    if best[1] != "full":
        return (
            "rebalance",
            "Rebalance: it raises AP by {effect:.3f} (95% interval {low:.3f} to {high:.3f}).".format(
                **tried.loc[best[1]]
            ),
            None,
        )
    if tried.empty:
        return "inconclusive", "Inconclusive: no correction could be applied to this model.", None
    closest = tried.loc[tried["high"].idxmax()]
    if rare >= FEWEST_TO_CONCLUDE and closest["high"] < UNMISSABLE_GAIN:
        bound = f"none adds more than {closest['high']:.3f}" if closest["high"] > 0 else "each one lowers it"
        return (
            "do not rebalance",
            f"Do not rebalance: no correction clearly improves AP, and at 95% confidence {bound}.",
            None,
        )
    needed = positives_needed(rare, closest["high"] - closest["effect"], UNMISSABLE_GAIN / 2, FEWEST_TO_CONCLUDE)
    return (
        "inconclusive",
        f"Inconclusive: {rare:,} rows of the rarer class are too few to tell; "
        f"about {needed:,} would be needed. Until then, do not rebalance.",
        needed,
    )
