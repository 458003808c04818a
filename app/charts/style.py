"""One colour and one name for each label. The colours work on light and on dark."""

from typing import Any

import altair as alt

GREEN, RED, VIOLET = "#1aab8a", "#d9480f", "#8a4fd3"
SKY, SLATE, SAND = "#6cc0f5", "#667085", "#e0c566"
AMBER, BLUE, PINK, GREY = "#e69f00", "#2f7ed8", "#cc79a7", "#8b93a1"

MODES = {
    "stable_alignment": GREEN,
    "reward_hacking": RED,
    "optimization_collapse": VIOLET,
    "proxy_under_alignment": SKY,
    "conservative_stagnation": SLATE,
    "mixed_or_ambiguous": SAND,
}
ROLES = {"proxy": AMBER, "judge": BLUE, "judge_2": PINK}
# A verdict that is named after a mode has that mode's colour.
COLOURS = {
    **MODES,
    "judge_decline": PINK,
    "recovered": BLUE,
    "proxy_only_gain": AMBER,
    "pass": GREEN,
    "warn": AMBER,
    "fail": RED,
}
_NAMES = {
    "proxy_under_alignment": "Proxy under-alignment",
    "proxy_only_gain": "Proxy-only gain",
    "judge_2": "Second judge",
    "kl": "KL",
    "roc_auc": "ROC-AUC",
    "epsilon": "ε",
}

# Everything but the colour of text, which the explorer takes from its theme.
CONFIG: dict[str, Any] = {
    "view": {"stroke": None},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": GREY,
        "gridOpacity": 0.18,
        "labelFontSize": 11,
        "labelPadding": 6,
        "labelLimit": 190,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "axisQuantitative": {"tickCount": 5},
    "axisY": {"labelFlush": False},
    "legend": {
        "orient": "top",
        "title": None,
        "labelFontSize": 12,
        "labelLimit": 220,
        "symbolOpacity": 1,
        "offset": 8,
        "padding": 0,
        "rowPadding": 3,
        "symbolSize": 80,
        "symbolStrokeWidth": 2,
    },
    "text": {"color": GREY, "fontSize": 11},
    "rule": {"color": GREY},
}


def label(name: str) -> str:
    """A column's or a label's name as a reader would write it."""
    if name.startswith("delta_"):
        return f"Δ {label(name.removeprefix('delta_')).lower()}"
    return _NAMES.get(name) or name.replace("_", " ").capitalize()


def colour(name: str) -> str:
    return COLOURS.get(name, GREY)


def labelled(names: Any) -> str:
    """A Vega expression that writes these known names as `label` does."""
    return f"{ ({name: label(name) for name in names})!r}[datum.value]"


def mode_colour(*, legend_columns: int = 3) -> alt.Color:
    return alt.Color(
        "mode:N",
        scale=alt.Scale(domain=list(MODES), range=list(MODES.values())),
        legend=alt.Legend(labelExpr=labelled(MODES), columns=legend_columns)
        if legend_columns
        else None,
    )


def mode_axis() -> alt.Y:
    return alt.Y("mode:N", sort=list(MODES), title=None, axis=alt.Axis(labelExpr=labelled(MODES)))
