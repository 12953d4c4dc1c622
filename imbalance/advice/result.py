"""What `audit` and `compare_scores` return."""

import html
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

FORMAT_VERSION = 1


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not np.isfinite(value) else value


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """`lines` is the verdict in words, and `details` holds the other entries of `result.json`.

    `reliability` and `points` are curves for drawing. None of it holds a row of the table.
    """

    command: str
    verdict: str | None
    lines: list[str]
    recommendation: dict[str, Any]
    conditions: pd.DataFrame
    details: dict[str, Any]
    reliability: pd.DataFrame = field(default_factory=pd.DataFrame)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    code: str = ""

    @property
    def summary(self) -> str:
        return "\n".join(self.lines)

    def to_dict(self) -> dict[str, Any]:
        head = {
            "format_version": FORMAT_VERSION,
            "command": self.command,
            "verdict": self.verdict,
            "summary": self.lines,
        }
        return _plain(
            head
            | self.details
            | {"recommendation": self.recommendation, "conditions": self.conditions, "code": self.code}
        )

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self.lines)
        shown = self.conditions.filter(
            ["model", "strategy", "AP", "effect", "low", "high", "verdict", "ROC-AUC", "log_loss", "mean_score"]
        )
        table = shown.to_html(index=False, na_rep="", float_format="{:.3f}".format, border=0) if len(shown) else ""
        code = f"<pre>{html.escape(self.code)}</pre>" if self.code else ""
        return f"<p><b>{first}</b></p>{''.join(f'<p>{line}</p>' for line in rest)}{table}{code}"
