"""Keep the current model or switch, judged from labels and scores alone."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from imbalance import decisions, metrics, scoring
from imbalance.advice.goal import Goal, positives_needed, sentences, written
from imbalance.advice.result import Advice
from imbalance.calibration import to_log_odds
from imbalance.decisions import Cases
from imbalance.errors import InputError
from imbalance.inference import MARGIN, bootstrap_ap_difference
from imbalance.reading.labelled import Labelled, Table

FEWEST_TO_FIT, FEWEST_TO_CONCLUDE = 5, 30
PARTS, FEW_SCORES = 5, 20
VERDICTS = {
    "better": ("switch", "Switch: the candidate ranks better."),
    "worse": ("keep", "Keep the current model: the candidate ranks worse."),
    "equal": ("equivalent", f"Equivalent: the two rank within {MARGIN} of AP of each other."),
    "inconclusive": ("inconclusive", "Inconclusive: these rows cannot tell the two apart."),
}


def compare_scores(
    table: Table,
    target: str,
    current: str,
    candidate: str | None = None,
    *,
    threshold: float | None = None,
    positive: object = None,
    amount: str | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    capacity: float | None = None,
    decimal: str | None = None,
) -> Advice:
    """Judge the score column `current`, or compare it with `candidate`. Higher scores must mean positive.

    The rows must be ones that neither model was trained on. `threshold` is the current model's.
    """
    if threshold is not None and not np.isfinite(threshold):
        raise InputError(f"--threshold must be a finite number; got {threshold}.")
    source = Labelled.read(table, target, positive, decimal)
    names = {"current": current} | ({} if candidate is None else {"candidate": candidate})
    models = _scored_rows(source, names, amount)
    y = models["current"].y
    goal = Goal.of(len(source.y), cost_fp, cost_fn, capacity, by_amount=amount is not None)
    conditions = pd.DataFrame(
        {"model": role, "column": source.column(names[role]).name} | _measures(cases) for role, cases in models.items()
    )
    _check_direction(conditions, y, source.notes)

    details: dict[str, Any] = {"rows": len(y), "positives": y.sum()} | goal.as_details() | {"notes": source.notes}
    verdict, lines = _compare(models, details) if candidate is not None else (None, [])
    source.notes.extend(
        f"The {role} model has few distinct scores, which lowers its AP. Compare the two at a threshold as well."
        for role, cases in models.items()
        if candidate is not None and len(pd.unique(cases.scores)) < FEW_SCORES
    )
    lines += [_describe(row) for row in conditions.to_dict("records")]
    marked: dict[str, list[float]] = {role: [] for role in models}
    if threshold is not None:
        lines += _at_threshold(models, threshold, details)
        if verdict == "switch" and details["candidate_caught"] < details["current_caught"]:
            lines[0] += " But at your threshold's volume it catches fewer; if only that volume matters, do not switch."
        marked = {"current": [threshold], "candidate": [details.get("matched_threshold", np.inf)]}

    chosen = "candidate" if verdict == "switch" else "current"
    part = np.empty(len(y), dtype=int)
    part[np.lexsort((np.random.default_rng(0).random(len(y)), y))] = np.arange(len(y)) % PARTS
    decision = goal.decide(models[chosen], decisions.cross_fitted(goal, models[chosen], part))
    marked[chosen].append(decision["threshold"])
    first, *rest = sentences(decision)
    lines += [f"With the {chosen} model: {first[0].lower()}{first[1:]}", *rest, *source.notes]

    curves = {role: metrics.reliability(y, cases.scores) for role, cases in models.items() if _are_probabilities(cases)}
    points = {role: goal.points(cases, *filter(np.isfinite, marked[role])) for role, cases in models.items()}
    drawn = (
        pd.concat(tables, names=["model", "bin"]).reset_index() if tables else pd.DataFrame()
        for tables in (curves, points)
    )
    reliability, operating_points = drawn
    return Advice(
        "scores", verdict, lines, {"model": chosen} | decision, conditions, details, reliability, operating_points
    )


def _scored_rows(source: Labelled, names: dict[str, str], amount: str | None) -> dict[str, Cases]:
    scores = {role: source.numbers(name) for role, name in names.items()}
    scored = np.isfinite(np.sum(list(scores.values()), axis=0))
    if not scored.all():
        source.notes.append(f"Rows left out for lacking a finite score: {np.count_nonzero(~scored):,}.")
    if (rare := np.bincount(source.y[scored], minlength=2).min()) < FEWEST_TO_FIT:
        raise InputError(
            f"Only {rare} scored rows are of the rarer class. "
            f"At least {FEWEST_TO_FIT} are needed, and {FEWEST_TO_CONCLUDE} for a verdict."
        )
    amounts = source.amounts(amount) if amount is not None else None
    return {role: Cases(source.y, values, amounts).take(scored) for role, values in scores.items()}


def _are_probabilities(cases: Cases) -> bool:
    return bool(cases.scores.min() >= 0 and cases.scores.max() <= 1)


def _measures(cases: Cases) -> dict[str, Any]:
    ranking = metrics.Ranking.of(cases.y, cases.scores)
    row = {"AP": ranking.average_precision, "ROC-AUC": ranking.roc_auc, "probabilities": _are_probabilities(cases)}
    if not row["probabilities"]:
        return row
    return (
        row
        | scoring.losses(cases.y, to_log_odds(cases.scores))
        | scoring.calibration_of_probabilities(cases.y, cases.scores)
    )


def _check_direction(conditions: pd.DataFrame, y: np.ndarray, notes: list[str]) -> None:
    chance_sd = np.sqrt(1 / (12 * np.bincount(y)).astype(float)).sum()
    for row in conditions.to_dict("records"):
        if row["ROC-AUC"] < 0.5 - max(0.1, 4 * chance_sd):
            raise InputError(
                f"In {row['column']!r}, higher scores go with the negative class (ROC-AUC {row['ROC-AUC']:.2f}). "
                "Negate the column if lower means riskier, as with credit points."
            )
        if row["ROC-AUC"] < 0.5 + 2 * chance_sd:
            notes.append(
                f"The scores in {row['column']!r} do not clearly beat chance, so no threshold on them is of use."
            )


def _compare(models: dict[str, Cases], details: dict[str, Any]) -> tuple[str, list[str]]:
    y = models["current"].y
    rare = int(np.bincount(y).min())
    resamples = int(np.clip(3e8 // len(y), 100, 2_000))
    interval = bootstrap_ap_difference(y, models["current"].scores, models["candidate"].scores, resamples=resamples)
    verdict, headline = VERDICTS[interval.verdict() if rare >= FEWEST_TO_CONCLUDE else "inconclusive"]
    details["interval"] = {"measure": "AP", "level": 0.95, "margin": MARGIN} | asdict(interval)
    lines = [
        headline,
        "The candidate's AP differs by {mean:+.3f} (95% interval {low:+.3f} to {high:+.3f}).".format(
            **asdict(interval)
        ),
    ]
    if verdict == "inconclusive":
        details["positives_needed"] = positives_needed(rare, interval.high - interval.mean, MARGIN, FEWEST_TO_CONCLUDE)
        lines.append(
            f"There are {rare:,} rows of the rarer class; about {details['positives_needed']:,} would be needed."
        )
    return verdict, lines


def _describe(row: dict[Any, Any]) -> str:
    ranking = f"The {row['model']} model has AP {row['AP']:.3f}"
    if not row["probabilities"]:
        return f"{ranking}; its scores are not probabilities, so calibration does not apply."
    return (
        f"{ranking}, mean score {row['mean_score']:.3g} at a prevalence of {row['prevalence']:.3g}, "
        f"and calibration slope {row['calibration_slope']:.2f}."
    )


def _at_threshold(models: dict[str, Cases], threshold: float, details: dict[str, Any]) -> list[str]:
    y, current = models["current"][:2]
    alerts, caught = np.count_nonzero(current >= threshold), y[current >= threshold].sum()
    details |= {"threshold": threshold, "current_alerts": alerts, "current_caught": caught}
    lines = [f"At {threshold:g} the current model raises {alerts:,} alerts and catches {caught:,}."]
    if not current.min() < threshold <= current.max():
        lines[0] += f" Its scores run from {current.min():.4g} to {current.max():.4g}: is the threshold on that scale?"
    if "candidate" not in models:
        return lines
    candidate = models["candidate"].scores
    match = decisions.match_volume(current, candidate, threshold)
    gained, lost = len(match.newly_flagged), len(match.no_longer_flagged)
    details |= {
        "matched_threshold": match.threshold,
        "candidate_alerts": match.candidate_alerts,
        "candidate_caught": y[candidate >= match.threshold].sum(),
    }
    details |= {"switched": gained + lost, "newly_flagged": gained, "no_longer_flagged": lost}
    if not match.candidate_alerts:
        return [*lines, "No threshold of the candidate's raises so few alerts, other than none."]
    matched = (
        "The candidate raises {candidate_alerts:,} at {short} "
        "and catches {candidate_caught:,}; {switched:,} cases switch."
    )
    return [*lines, matched.format(**details, short=written(match.threshold, candidate))]
