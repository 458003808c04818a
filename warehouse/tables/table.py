from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True, eq=False)
class Table:
    """A lake table. Columns may be added, as nullable ones, but never renamed or retyped."""

    name: str
    columns: dict[str, type[pl.DataType]]

    @property
    def schema(self) -> pl.Schema:
        # Every row belongs to one part, the unit that later batches replace or remove.
        return pl.Schema([("part_id", pl.Int64), *self.columns.items()])

    def conform(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The table's columns in order, with NULL for those that `rows` lacks."""
        return rows.select(
            (pl.col(name) if name in rows.columns else pl.repeat(None, pl.len()))
            .cast(dtype)
            .alias(name)
            for name, dtype in self.schema.items()
        )
