"""What the early-warning step writes. The marts of models/marts/early_warning explain each column.

`data_id` names the data that a row was computed from, so that the marts can drop outdated ones.
"""

import polars as pl

from proxygap.warehouse.tables.table import Table

_EXPERIMENT = {
    "data_id": pl.Int64,
    **dict.fromkeys(("split", "target", "features", "model"), pl.String),
}
SHARES = (
    *("prevalence", "average_precision", "precision", "recall", "f1"),
    *(
        f"{control}{metric}"
        for control in ("", "judge_only_", "shuffled_")
        for metric in ("roc_auc", "caught_top_10", "caught_top_25")
    ),
)

FITS = Table(
    "forecast_fits",
    {
        "data_id": pl.Int64,
        "epsilon": pl.Float64,
        "transitions": pl.Int64,
        "sampled_transitions": pl.Int64,
        "sampled_hacks": pl.Int64,
        "fitted": pl.Boolean,
    },
)

METRICS = Table(
    "forecast_metrics",
    {
        **_EXPERIMENT,
        "cases": pl.Int64,
        "prompts": pl.Int64,
        **dict.fromkeys(SHARES, pl.Float64),
        "judge_only_gain_error": pl.Float64,
        "shuffled_gain_error": pl.Float64,
    },
)

CURVES = Table(
    "forecast_curves",
    {
        **_EXPERIMENT,
        "point": pl.Int32,
        "false_positive_rate": pl.Float64,
        "recall": pl.Float64,
        "precision": pl.Float64,
    },
)

IMPORTANCES = Table(
    "forecast_importances", {**_EXPERIMENT, "feature": pl.String, "importance": pl.Float64}
)

WATCHLIST = Table(
    "forecast_watchlist",
    {
        "data_id": pl.Int64,
        "run": pl.String,
        "step": pl.Int64,
        "prompt_id": pl.String,
        "rank": pl.Int64,
        **dict.fromkeys(("risk", "top_share", "proxy", "judge", "judge_above_mean"), pl.Float64),
    },
)

TABLES = (FITS, METRICS, CURVES, IMPORTANCES, WATCHLIST)
