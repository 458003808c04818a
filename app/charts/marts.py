"""One consistent view of the last good build."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from proxygap.warehouse import reader
from proxygap.warehouse.workspace import Workspace


class Marts:
    def __init__(self, workspace: Workspace, connection: DuckDBPyConnection) -> None:
        self.workspace, self.connection = workspace, connection

    def frame(self, sql: str, *parameters: Any) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(sql, params=parameters).to_arrow_table())

    def values(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.connection.execute(sql, parameters).fetchall()]

    def row(self, sql: str, *parameters: Any) -> dict[str, Any]:
        """The first row, or an empty one."""
        return next(self.frame(sql, *parameters).iter_rows(named=True), {})

    def has_rows(self, table: str) -> bool:
        return table in self.values("show tables") and bool(self.values(f"from {table} limit 1"))


@contextmanager
def open_marts(workspace: Workspace) -> Iterator[Marts]:
    with reader.connect(workspace) as connection:
        yield Marts(workspace, connection)
