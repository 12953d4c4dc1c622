"""`report.html` and `result.json` for an audit or a comparison of scores."""

import base64
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader

from dvq_theme import label
from imbalance.advice.result import Advice
from imbalance.errors import InputError
from imbalance.store import replacing
from imbalance_site import figures, widgets
from imbalance_site.hooks import plotly_script
from imbalance_site.pins import Pin

FOLDER = Path(__file__).parent
FONT = FOLDER.parent / "quarto" / "fonts" / "source-sans-3-latin-wght-normal.woff2"
# How each file begins, which tells an earlier report from a file of the user's.
SIGNATURES = {
    "report.html": '<!doctype html><meta name="generator" content="imbalance">',
    "result.json": '{\n  "format_version":',
}
HEADINGS = {
    "AP": "AP",
    "effect": "Change in AP",
    "low": "From",
    "high": "To",
    "verdict": "Verdict",
    "ROC-AUC": "ROC-AUC",
    "log_loss": "Log loss",
    "mean_score": "Mean score",
    "calibration_slope": "Slope",
    "calibration_intercept": "Intercept",
}


def check_destination(out: Path) -> None:
    if blocked := [folder for folder in (out, *out.parents) if folder.exists() and not folder.is_dir()]:
        raise InputError(f"{blocked[0]} is a file. Give --out a folder.")
    for name, signature in SIGNATURES.items():
        if (out / name).exists():
            with (out / name).open(encoding="utf-8", errors="replace") as file:
                if file.read(len(signature)) != signature:
                    raise InputError(
                        f"{out / name} was not written by this program. Move it, or give --out another folder."
                    )


def save(advice: Advice, out: str | Path) -> Path:
    """Write both files into the folder `out`, replacing an earlier pair only once both are complete."""
    out = Path(out)
    check_destination(out)
    page = as_html(advice)
    with replacing(out / "report.html") as report, replacing(out / "result.json") as result:
        report.write_text(page, encoding="utf-8")
        result.write_text(advice.to_json(), encoding="utf-8")
    return out / "report.html"


def as_html(advice: Advice) -> str:
    """One page that needs no network."""
    template = Environment(loader=FileSystemLoader(FOLDER), autoescape=True, trim_blocks=True).get_template(
        "report.html"
    )
    scripts = [
        plotly_script(),
        FOLDER.parent / "figures" / "draw.js",
        widgets.FOLDER / "svg.js",
        widgets.FOLDER / "lab.js",
    ]
    return SIGNATURES["report.html"] + template.render(
        advice=advice,
        result=advice.to_dict(),
        label=label,
        headings=HEADINGS,
        number=lambda value: Pin(value, ".3f").shown,
        styles=widgets.asset("widgets.css"),
        font=base64.b64encode(FONT.read_bytes()).decode(),
        scripts=[script.read_text(encoding="utf-8") for script in scripts],
        **(_drawn(advice) if len(advice.conditions) else {}),
    )


def _drawn(advice: Advice) -> dict[str, str]:
    is_audit, drawn = advice.command == "audit", {}
    if is_audit:
        paired = advice.conditions.dropna(subset="effect")
        intervals = figures.forest(paired, "strategy", title="Change in AP from full data") if len(paired) else None
    elif "interval" in advice.details:
        paired = pd.DataFrame([advice.details["interval"]]).assign(effect=lambda row: row["mean"], model="Candidate")
        intervals = figures.forest(
            paired, "model", panel=None, series=None, title="Change in AP from the current model"
        )
    else:
        intervals = None
    if intervals is not None:
        drawn["intervals"] = figures.as_html(intervals, "The change in average precision, with its interval")
    if len(advice.reliability):
        curves = figures.reliability(advice.reliability, **({"panel": "model"} if is_audit else {"series": "model"}))
        drawn["calibration"] = figures.as_html(curves, "Observed rate against mean score")
    costs = advice.details["costs"] or {"false_alarm": 1, "miss": 10}
    start = {name: advice.recommendation.get(name, "") for name in ("model", "strategy")}
    lab = widgets.threshold_lab(
        advice.points,
        threshold=advice.recommendation["threshold"],
        costs=(costs["false_alarm"], costs["miss"]),
        start=start,
    )
    return drawn | {"lab": lab.html}
