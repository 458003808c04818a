"""Training curves: whatever numbers a trainer logs by step."""

import polars as pl

from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Key
from proxygap.warehouse.tables.runs import TRAINING_CURVES


def put_curves(batch: Batch, run: str, source: str, history: pl.DataFrame) -> None:
    """Store a `step` column and one column per metric, in place of the source's earlier curves."""
    points = (
        history.select("step", pl.selectors.numeric().exclude("step").cast(pl.Float64))
        .unpivot(index="step", variable_name="metric", value_name="value")
        .filter(pl.col("value").is_finite())
        .unique(["step", "metric"], keep="last", maintain_order=True)
        .with_columns(run=pl.lit(run))
    )
    batch.put(Key(TRAINING_CURVES.name, run, source=source), TRAINING_CURVES, points)
