"""Run the same dbt models on Spark, then publish their tables as any other build does."""

import glob
import os
import secrets
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb

from proxygap.warehouse.build_state import Gate, keep_database_only_for, running
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.dbt_runner import BUILD, check_variables, run_dbt
from proxygap.warehouse.errors import ProxygapError, require_extra
from proxygap.warehouse.pin import PARTS, live_parts, sql_types
from proxygap.warehouse.publish import publish
from proxygap.warehouse.reader import literal
from proxygap.warehouse.tables import TABLES
from proxygap.warehouse.workspace import Workspace

SMALL_LAKE_ROWS = 200_000
# On a small lake, compiling, replanning and scheduling cost far more than they save.
FOR_SMALL_LAKES = {
    "spark.driver.extraJavaOptions": (
        "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"
    ),
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.files.minPartitionNum": "1",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.ui.explainMode": "simple",
}


def build_on_spark(workspace: Workspace, gate: Gate, variables: str | None = None) -> None:
    """The workspace must have the same path on every node: Spark reads and writes inside it."""
    require_extra("spark")
    check_variables(variables)
    folder = workspace.build / "spark"
    catalog = running.begin(workspace, gate)
    try:
        shutil.rmtree(folder, ignore_errors=True)
        with _session(folder, catalog) as spark, _schema(spark, folder / "tables") as schema:
            _pin(spark, schema, folder / "lake", catalog)
            results = run_dbt(workspace, [*BUILD, "--target", "spark"], variables)
            models = [result.node for result in results if result.node.resource_type == "model"]
            tables = [model.alias for model in models if model.config.materialized != "view"]
            _load(workspace, folder / "tables", tables)
        # Views hold no data, so DuckDB defines its own over the loaded tables and the lake.
        run_dbt(workspace, ["run", "--select", "config.materialized:view"], variables)
        publish(workspace, catalog)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        running.end()


@contextmanager
def _session(folder: Path, catalog: Catalog) -> Iterator[Any]:
    """Spark Connect where SPARK_REMOTE is set, else a local Spark. dbt-spark picks it up."""
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    warnings.filterwarnings("ignore", "Failed to set spark.sql.catalogImplementation")  # dbt asks
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    local = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": os.environ.get("SPARK_DRIVER_MEMORY", "4g"),
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": str(2 * (os.process_cpu_count() or 1)),
        "spark.sql.warehouse.dir": str(folder),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    if sum(part.rows for part in catalog.parts.values()) < SMALL_LAKE_ROWS:
        local |= FOR_SMALL_LAKES
    try:
        settings: dict[str, Any] = {} if "SPARK_REMOTE" in os.environ else local
        spark = SparkSession.builder.appName("proxygap").config(map=settings).getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()
    except PySparkException as error:
        raise ProxygapError(f"Spark failed, so the last good warehouse stays: {error}") from error


@contextmanager
def _schema(spark: Any, folder: Path) -> Iterator[str]:
    name = f"proxygap_{secrets.token_hex(6)}"
    spark.sql(f"create schema {name} location {_location(folder)}")
    try:
        with patch.dict(os.environ, PROXYGAP_SPARK_SCHEMA=name):
            yield name
    finally:
        spark.sql(f"drop schema {name} cascade")


def _pin(spark: Any, schema: str, folder: Path, catalog: Catalog) -> None:
    """Spark reads folders, so each table gets one that links to its live files."""
    for table in (PARTS, *TABLES.values()):
        (files := folder / table.name).mkdir(parents=True)
        for number, file in enumerate(catalog.live_files(table.name)):
            (files / f"{number}.parquet").symlink_to(file.path)
        if table is PARTS:
            live_parts(catalog).write_parquet(files / "parts.parquet")
        columns = ", ".join(f"`{name}` {sql}" for name, sql in sql_types(table).items())
        stored = f"{schema}.stored_{table.name}"
        spark.sql(f"create table {stored} ({columns}) using parquet location {_location(files)}")
        spark.sql(
            f"create view {schema}.lake_{table.name} as select * from {stored} "
            f"where part_id in (select part_id from {schema}.stored_parts)"
        )


def _location(folder: Path) -> str:
    return "'file:" + str(folder).replace("\\", "\\\\").replace("'", "\\'") + "'"


def _load(workspace: Workspace, folder: Path, tables: list[str]) -> None:
    keep_database_only_for(workspace, f"spark {secrets.token_hex(6)}")
    with duckdb.connect(workspace.private) as connection:
        for table in tables:
            files = literal(glob.escape(str(folder / table)) + "/*.parquet")
            connection.execute(
                f"create table {table} as from read_parquet({files}, hive_partitioning = false)"
            )
