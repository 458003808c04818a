"""Table files of any common kind, as Polars frames. Nothing here knows what the columns mean."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from proxygap.warehouse.errors import InputError

SUFFIXES = (".parquet", ".csv", ".jsonl", ".json")


def read_table(
    path: Path | str, *, text: Collection[str] = (), row_column: str | None = None
) -> pl.DataFrame:
    """A whole file. Columns named in `text` are never read as numbers.

    `row_column` adds a column of that name, with the row or line where a person finds each row.
    """
    path = Path(path)
    try:
        if path.suffix == ".parquet":
            rows = pl.read_parquet(path, glob=False)
        elif path.suffix == ".csv":
            overrides = dict.fromkeys(text, pl.String)
            rows = pl.read_csv(path, infer_schema_length=None, schema_overrides=overrides)
        elif path.suffix == ".json":
            rows = pl.read_json(path, infer_schema_length=None)
        else:
            rows = pl.read_ndjson(path, infer_schema_length=None)
    except (pl.exceptions.PolarsError, FileNotFoundError) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error
    first = 2 if path.suffix == ".csv" else 1
    return rows.with_row_index(row_column, first) if row_column else rows
