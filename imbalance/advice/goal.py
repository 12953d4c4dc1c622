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
        threshold, low, high = (min(value, above_all) for value in (self.choose(cases), *spread))
        point = decisions.at_threshold(cases.y, flagged, 1)
        decision = {"threshold": threshold, "threshold_low": low, "threshold_high": high, "goal": self.words}
        decision |= {
            "flags_nothing": threshold == above_all,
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


def sentences(decision: dict[str, Any]) -> list[str]:
    if decision["flags_nothing"]:
        return [f"Flag nothing: no threshold does better for {decision['goal']}."]
    lines = [
        (
            "Flag scores of {threshold:.4g} or more, "
            "for {goal} (resamples give {threshold_low:.3g} to {threshold_high:.3g})."
        ).format(**decision),
        (
            "On rows that had no part in the choice, that flags {share_flagged:.1%}, "
            "with precision {precision:.1%} and recall {recall:.1%}."
        ).format(**decision),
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
