"""Show one state of the lake to dbt, as the schema `lake`, for the length of a build."""

import glob

import duckdb
import polars as pl

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.reader import literal
from proxygap.warehouse.tables import TABLES
from proxygap.warehouse.tables.table import Table

SQL_TYPES = {
    pl.Boolean: "boolean",
    pl.Float64: "double",
    pl.Int32: "integer",
    pl.Int64: "bigint",
    pl.String: "string",
}
PARTS = Table(
    "parts",
    {
        "kind": pl.String,
        "run": pl.String,
        "step": pl.Int64,
        "source": pl.String,
        "parent_id": pl.Int64,
        "batch": pl.Int64,
        "row_count": pl.Int64,
    },
)


def sql_types(table: Table) -> dict[str, str]:
    return {name: SQL_TYPES[type(dtype)] for name, dtype in table.schema.items()}


def live_parts(catalog: Catalog) -> pl.DataFrame:
    rows = [(part.part_id, *part.key, part.batch, part.rows) for part in catalog.parts.values()]
    return pl.DataFrame(rows, PARTS.schema, orient="row")


def pin(connection: duckdb.DuckDBPyConnection, catalog: Catalog) -> None:
    connection.execute("create schema if not exists lake")
    connection.register("live_parts", live_parts(catalog).to_arrow())
    connection.execute("create or replace table lake.parts as select * from live_parts")
    connection.unregister("live_parts")
    connection.execute(
        f"create or replace table lake.pin as select {catalog.latest_batch} as batch"
    )
    for table in TABLES.values():
        connection.execute(f"create or replace view lake.{table.name} as {_rows(catalog, table)}")


def _rows(catalog: Catalog, table: Table) -> str:
    types = sql_types(table)
    files = catalog.live_files(table.name)
    if not files:
        nulls = ", ".join(f'cast(null as {sql}) as "{name}"' for name, sql in types.items())
        return f"select {nulls} where false"
    # A stated schema gives NULL for a column that is newer than a file.
    schema = ", ".join(
        f"'{name}': {{name: '{name}', type: '{sql}', default_value: null}}"
        for name, sql in types.items()
    )
    paths = ", ".join(literal(glob.escape(str(file.path))) for file in files)
    options = f"schema = map {{{schema}}}, hive_partitioning = false"
    rows = f"select * from read_parquet([{paths}], {options})"
    if any(part_id not in catalog.by_id for file in files for part_id in file.part_ids):
        rows += " where part_id in (select part_id from lake.parts)"
    return rows
