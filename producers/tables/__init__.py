"""Table files of any common kind, as Polars frames. Nothing here knows what the columns mean."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.tables import json_files, parquet, sheets
from proxygap.producers.tables.cells import JSON, concatenated, with_native_nesting
from proxygap.producers.tables.source import ROW, NotATable, Source

__all__ = ["JSON", "ROW", "SUFFIXES", "NotATable", "Source", "read_chunks", "read_table"]

_READERS = {
    ".parquet": parquet.chunks,
    ".csv": sheets.csv_chunks,
    ".tsv": sheets.csv_chunks,
    ".xlsx": sheets.xlsx_chunks,
    ".json": json_files.chunks,
    ".jsonl": json_files.chunks,
    ".ndjson": json_files.chunks,
}
SUFFIXES = tuple(_READERS)


def read_chunks(source: Source) -> Iterator[pl.DataFrame]:
    """A file's rows, some megabytes at a time, each with its `ROW`."""
    if source.suffix not in _READERS:
        raise NotATable(
            f"{source.path} is not a table file: its name must end in {', '.join(SUFFIXES)}, "
            "with or without .gz."
        )
    return (rows for rows in _READERS[source.suffix](source) if rows.height)


def read_table(
    path: Path | str,
    *,
    text: Collection[str] = (),
    expected: Collection[str] = (),
    row_column: str | None = None,
) -> pl.DataFrame:
    """A whole file. Columns named in `text` are never read as numbers.

    Names in `text` and `expected` tell the header from title rows, in any letter case.
    `row_column` adds a column of that name, with the row or line where a person finds each row.
    """
    source = Source(Path(path), text=frozenset(text), expected=frozenset(expected))
    if not (chunks := list(read_chunks(source))):
        raise NotATable(f"{path} has no rows.")
    rows = with_native_nesting(concatenated(chunks))
    return rows.rename({ROW: row_column}) if row_column else rows.drop(ROW)
