"""Read live rows straight from the lake, for producers and the gate."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.tables.table import Table


def scan_files(table: Table, paths: list[Path], part_ids: Iterable[int]) -> pl.LazyFrame:
    if not paths:
        return pl.LazyFrame(schema=table.schema)
    rows = pl.scan_parquet(
        paths, schema=table.schema, glob=False, missing_columns="insert", extra_columns="ignore"
    )
    return rows.filter(pl.col("part_id").is_in(list(part_ids)))


def scan(catalog: Catalog, table: Table, part_ids: Iterable[int] | None = None) -> pl.LazyFrame:
    """The table's live rows, or those of some parts. Only the files that hold them are opened."""
    wanted = set(catalog.by_id if part_ids is None else part_ids)
    files = [
        file for file in catalog.live_files(table.name) if not wanted.isdisjoint(file.part_ids)
    ]
    return scan_files(table, [file.path for file in files], wanted)
