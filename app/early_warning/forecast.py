"""Run the early-warning step on the published warehouse, and write its results as one batch."""

from collections.abc import Sequence

import polars as pl
from threadpoolctl import threadpool_limits

from proxygap.app.early_warning import experiments, rows, splits, watchlist
from proxygap.app.early_warning.models import Candidate, Fitted
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.reader import query
from proxygap.warehouse.tables import forecasts
from proxygap.warehouse.tables.table import Table
from proxygap.warehouse.terminal import progress
from proxygap.warehouse.workspace import Workspace

type Results = dict[Table, list[pl.DataFrame]]


def forecast(workspace: Workspace, max_rows: int) -> None:
    # Read first: if a build lands meanwhile, the results count as outdated.
    inputs = query("from int_forecast_inputs")
    sample, transitions = rows.sample(max_rows)
    real = sample.filter(~pl.col("shuffled"))
    results: Results = {table: [] for table in forecasts.TABLES}
    if fitted := splits.has_both_classes(real, "next_hack", splits.MIN_CASES):
        _evaluate(sample, results)
        _list_prompts(real, results)
    fit = inputs.with_columns(
        transitions=transitions,
        sampled_transitions=real.height,
        sampled_hacks=real["next_hack"].sum(),
        fitted=fitted,
    )
    results[forecasts.FITS].append(fit)
    _write(workspace, inputs["data_id"].item(), results)


def _evaluate(sample: pl.DataFrame, results: Results) -> None:
    protocols = [
        experiments.papers_protocol(sample),
        *(experiments.honest_protocol(sample, split) for split in splits.HONEST_SPLITS),
    ]
    # The matrices are narrow, so more BLAS threads only take cores from the forests.
    with progress("Fitting", experiments.EXPERIMENTS) as advance, threadpool_limits(1, "blas"):
        for experiment in (experiment for protocol in protocols for experiment in protocol):
            for table, frame in {
                forecasts.METRICS: pl.DataFrame([experiment.metrics]),
                forecasts.CURVES: experiment.curve,
                forecasts.IMPORTANCES: experiment.importances,
            }.items():
                if frame.height:
                    results[table].append(_named(frame, experiment.candidate, experiment.split))
            advance(1)


def _list_prompts(real: pl.DataFrame, results: Results) -> None:
    fitted = Fitted.on(real, watchlist.CANDIDATE)
    prevalence = int(real["next_hack"].sum()) / real.height
    results[forecasts.IMPORTANCES].append(_named(fitted.importances(), watchlist.CANDIDATE, None))
    results[forecasts.WATCHLIST].append(watchlist.watchlist(fitted, prevalence, rows.latest()))


def _named(frame: pl.DataFrame, candidate: Candidate, split: str | None) -> pl.DataFrame:
    names = {"split": split, **candidate._asdict()}
    return frame.with_columns(pl.lit(value).alias(name) for name, value in names.items())


def _write(workspace: Workspace, data_id: int, results: Results) -> None:
    """Replace all earlier results. Each run's watchlist is its own part, and is removed with it."""
    catalog = Catalog.read(workspace)
    with Batch(workspace) as batch:
        for table, frames in results.items():
            for part in catalog.of_kind(table.name):
                batch.part_id(part.key)
            for frame in frames:
                runs = frame["run"] if table is forecasts.WATCHLIST else [None] * frame.height
                part_ids = [batch.part_id(Key(table.name, run)) for run in runs]
                named = frame.with_columns(part_id=pl.Series(part_ids), data_id=pl.lit(data_id))
                batch.put_parts(table, named)
        batch.commit(_refuse_removed_runs)


def _refuse_removed_runs(catalog: Catalog, keys: Sequence[Key]) -> None:
    if gone := {key.run for key in keys} - {None, *catalog.runs}:
        raise ProxygapError(f"{gone.pop()!r} was removed meanwhile. Run `proxygap warn` again.")
