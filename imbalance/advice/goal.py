"""What the user wants of a threshold, and how well it is met."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from imbalance import decisions
from imbalance.decisions import BestF1, Capacity, Cases, Costs
from imbalance.errors import InputError


@dataclass(frozen=True)
class Goal:
    """The lowest cost, within capacity. With neither stated, the best F1."""

    costs: Costs | None = None
    capacity: Capacity | None = None

    @classmethod
    def of(
        cls, rows: int, cost_fp: float | None, cost_fn: float | None, capacity: float | None, *, by_amount: bool
    ) -> Self:
        cost_fn = 1 if cost_fn is None and by_amount else cost_fn
        if (cost_fp is None) != (cost_fn is None):
            raise InputError("Give --cost-fp, the cost of a false alarm, together with --cost-fn or --amount.")
        if capacity is not None and not 0 < capacity <= rows:
            raise InputError(f"--capacity is a share under 1, or a number of rows up to {rows:,}; got {capacity:g}.")
        return cls(
            None
            if cost_fp is None or cost_fn is None
            else Costs(false_alarm=cost_fp, miss=cost_fn, by_amount=by_amount),
            None if capacity is None else Capacity(capacity if capacity < 1 else capacity / rows),
        )

    @property
    def words(self) -> str:
        within = f"at most {100 * self.capacity.share:.3g}% of rows flagged" if self.capacity else ""
        if self.costs:
            return "the lowest cost" + f" with {within}" * bool(within)
        return within or "the best F1, as no costs or capacity were given"

    def choose(self, cases: Cases) -> float:
        floor = self.capacity.choose(cases) if self.capacity else decisions.FLAG_ALL
        if self.costs:
            # Rows past capacity cannot be flagged, so the cheapest cut is sought among the others.
            allowed = cases.take(cases.scores >= floor)
            if allowed.y.all() or not allowed.y.any():
                return floor if allowed.y.any() else decisions.FLAG_NONE
            return self.costs.choose(allowed)
        return floor if self.capacity else BestF1().choose(cases)

    def decide(self, cases: Cases, flagged: np.ndarray) -> dict[str, Any]:
        """The threshold from all of `cases`, with the figures of `flagged`, which thresholds from other rows gave."""
        above_all = float(np.nextafter(max(1.0, cases.scores.max()), np.inf))
        spread = decisions.threshold_spread(self, cases, resamples=int(np.clip(4e7 // len(cases.y), 20, 200)))
        chosen = self.choose(cases)
        threshold, low, high = (written(min(value, above_all), cases.scores) for value in (chosen, *spread))
        point = decisions.at_threshold(cases.y, flagged, 1)
        decision: dict[str, Any] = {
            "threshold": threshold,
            "threshold_low": low,
            "threshold_high": high,
            "goal": self.words,
        }
        decision |= {
            "flags_nothing": chosen == decisions.FLAG_NONE,
            "share_at_top_score": np.mean(cases.scores == cases.scores.max()),
            "share_flagged": flagged.mean(),
            "precision": point["precision"],
            "recall": point["recall"],
        }
        if self.costs:
            spent = {"cost": self.costs.total(cases, flagged)} | {
                f"cost_{name}": cost for name, cost in decisions.yardsticks(self.costs, cases).items()
            }
            decision |= {name: 1_000 * cost / len(cases.y) for name, cost in spent.items()}
        return decision

    def points(self, cases: Cases, *thresholds: float) -> pd.DataFrame:
        """Operating points for the threshold lab."""
        points = decisions.operating_points(cases.y, cases.scores, including=thresholds)
        if self.costs and self.costs.by_amount and cases.amount is not None:
            positives = cases.take(cases.y == 1)
            in_order = cases.amount[cases.y == 1][np.argsort(positives.scores)]
            points["missed_amount"] = np.r_[0, in_order.cumsum()][points["missed"]]
        return points

    def as_details(self) -> dict[str, Any]:
        costs = self.costs and {
            "false_alarm": self.costs.false_alarm,
            "miss": self.costs.miss,
            "by_amount": self.costs.by_amount,
        }
        return {"costs": costs, "capacity": self.capacity and self.capacity.share}


def written(threshold: float, scores: np.ndarray) -> float:
    """The threshold in as few digits as flag the same rows, or all but one in a thousand of them."""
    alerts = np.count_nonzero(scores >= threshold)
    for digits in range(3, 17):
        unit = 10.0 ** (np.floor(np.log10(abs(threshold) or 1)) + 1 - digits)
        for short in (float(f"{value:.{digits}g}") for value in (threshold, threshold - unit / 2)):
            if 0 <= alerts - np.count_nonzero(scores >= short) <= alerts // 1_000:
                return short
    return threshold


def sentences(decision: dict[str, Any]) -> list[str]:
    if decision["flags_nothing"]:
        tied = " The top score alone covers {share_at_top_score:.0%} of rows." * bool(
            decision["share_at_top_score"] > 0.01
        )
        return [("Flag nothing: no threshold does better for {goal}." + tied).format(**decision)]
    outcome = (
        "{share_flagged:.1%}, with precision {precision:.1%} and recall {recall:.1%}"
        if decision["share_flagged"]
        else "none"
    )
    lines = [
        "Flag scores of {threshold} or more, for {goal} (resamples give {threshold_low} to {threshold_high}).".format(
            **decision
        ),
        f"On rows that had no part in the choice, that flags {outcome.format(**decision)}.",
    ]
    if "cost" in decision:
        lines.append(
            (
                "It costs {cost:,.1f} per 1,000 rows, "
                "against {cost_flag_none:,.1f} for flagging none and {cost_flag_all:,.1f} for flagging all."
            ).format(**decision)
        )
    return lines


def positives_needed(positives: int, half_width: float, wanted: float, least: int) -> int:
    """Roughly how many positives would bring an interval to ± `wanted`, as it narrows with their square root."""
    needed = positives * (half_width / wanted) ** 2 if np.isfinite(half_width) else 0
    return int(float(f"{max(least, needed, 1.5 * positives):.2g}"))
