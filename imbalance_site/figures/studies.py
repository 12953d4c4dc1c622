"""Figures of cross-validated studies."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dvq_theme import MUTED, label
from imbalance.inference import MARGIN
from imbalance_site.figures.charts import dots, draw_lines
from imbalance_site.figures.embed import with_numbers
from imbalance_site.figures.panels import Panels


def forest(
    effects: pd.DataFrame,
    row: str = "dataset",
    *,
    panel: str | None = "model",
    title: str = "Change in AP",
    **options: Any,
) -> go.Figure:
    """Paired effects with their intervals, over the band in which a difference does not matter."""
    return dots(effects, "effect", row, panel=panel, interval=("low", "high"), title=title, margin=MARGIN, **options)


def slopes(folds: pd.DataFrame) -> go.Figure:
    """Mean AP ± SD from one model to the next, a panel for each dataset."""
    summary = folds.groupby(["dataset", "strategy", "model"], sort=False)["AP"].agg(["mean", "std"])
    models, strategies = (list(folds[column].unique()) for column in ("model", "strategy"))
    x_axis = {
        "tickvals": list(range(len(models))),
        "ticktext": [label(model) for model in models],
        "range": [-0.3, len(models) - 0.7],
    }
    panels = Panels(list(folds["dataset"].unique()), 170, x_axis, {"title": "AP"}, shared_rows=False)
    for (dataset, strategy), rows in summary.groupby(["dataset", "strategy"], sort=False):
        x = np.arange(len(models)) + 0.05 * (strategies.index(strategy) - 1)
        panels.add(
            dataset,
            strategy,
            x=x.tolist(),
            y=rows["mean"].tolist(),
            error_y={"array": rows["std"].tolist()},
            mode="lines+markers",
            hovertemplate="%{y:.3f}",
        )
    return with_numbers(panels.figure(), summary)


def effect_grid(effects: pd.DataFrame, rounds: pd.Series) -> go.Figure:
    """Changes in AP and in ROC-AUC, ± one SD, on one scale. `rounds` is indexed by dataset and strategy."""
    table = effects.assign(low=effects["effect"] - effects["sd"], high=effects["effect"] + effects["sd"])
    table["panel"] = table["model"].map(label) + ": " + table["measure"]
    figure = dots(
        table, "effect", "dataset", panel="panel", interval=("low", "high"), title="Change from full data", margin=0
    )
    boosted = table[table["panel"] == "LightGBM: ROC-AUC"]
    axis = list(table["panel"].unique()).index("LightGBM: ROC-AUC") + 1
    for row, dataset in enumerate(boosted["dataset"].unique()):
        words = " / ".join(f"{count:.0f}" for count in rounds[dataset]) + " rounds"
        figure.add_annotation(
            text=words,
            x=0,
            y=row,
            xref=f"x{axis} domain",
            yref=f"y{axis}",
            xanchor="left",
            showarrow=False,
            font={"color": MUTED, "size": 12},
        )
    numbers = table.set_index(["dataset", "model", "strategy", "measure"])[["effect", "sd"]]
    counted = pd.concat({("LGBM", "rounds"): rounds}, names=["model", "measure"]).reorder_levels(numbers.index.names)
    return with_numbers(figure, pd.concat([numbers, counted.to_frame("rounds")]), {"rounds": ".0f"})


def reliability(curves: pd.DataFrame, *, series: str = "strategy", panel: str | None = None) -> go.Figure:
    """Observed rate against mean score, on log axes. Calibrated scores lie on the dotted line."""
    curves = curves[(curves["observed"] > 0) & (curves["score"] > 0)]
    axis = {"type": "log", "dtick": 1, "tickformat": "~g"}
    titles = list(curves[panel].unique()) if panel else [""]
    x_axis, y_axis = axis | {"title": "Mean score"}, axis | {"title": "Observed rate"}
    panels = Panels(titles, 220 if panel else 300, x_axis, y_axis, shared_rows=False, shared_x=False)
    draw_lines(panels, curves, "score", "observed", series, panel, "lines+markers", ".3~g")
    for title in titles:
        own = curves[curves[panel] == title] if panel else curves
        lowest = float(np.clip(own[["score", "observed"]].min(axis=None) / 2, 1e-6, 0.05))
        panels.mark(title, x=(lowest, 1), y=(lowest, 1), line={"color": MUTED, "dash": "dot", "width": 1})
        for name in "xy":
            panels.set_axis(title, name, range=[np.log10(lowest), 0.1])
    return with_numbers(
        panels.figure(), curves.set_index([*filter(None, [panel]), series, "bin"])[["score", "observed"]]
    )


def error_trade(levels: pd.DataFrame, plain: pd.DataFrame) -> go.Figure:
    """Misses against false alarms: balancing levels at one threshold, over the plain model at every threshold."""
    reach = [0, 1.1 * levels["false_alarms"].max()]
    panels = Panels([""], 320, {"title": "False alarms", "range": reach}, {"title": "Misses", "rangemode": "tozero"})
    panels.add(
        "",
        "full",
        x=plain["false_alarms"].tolist(),
        y=plain["missed"].tolist(),
        mode="lines",
        name="Full data, threshold moved",
        hoverinfo="x+y",
    )
    ratios = [f"{ratio:.2f}" for ratio in levels["ratio"]]
    marks = {
        "mode": "markers+text",
        "text": ratios,
        "textposition": "top right",
        "marker": {"size": 11},
        "hoverinfo": "x+y",
        "cliponaxis": False,
    }
    panels.add(
        "",
        "oversampled",
        x=levels["false_alarms"].tolist(),
        y=levels["missed"].tolist(),
        name="Oversampled, threshold fixed",
        **marks,
    )
    numbers = levels[["ratio", "false_alarms", "missed"]].reset_index(drop=True)
    return with_numbers(panels.figure(), numbers, {"ratio": ".2f", "false_alarms": ",.0f", "missed": ",.0f"})
