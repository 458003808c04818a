"""`--map FIELD=COLUMN`: give a file's columns the names that a command expects."""

from collections.abc import Collection, Iterable, Mapping

import polars as pl

from proxygap.warehouse.errors import InputError


def parse_mapping(pairs: Iterable[str], fields: Collection[str]) -> dict[str, str]:
    """Field -> column, from `FIELD=COLUMN` arguments."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        field, _, column = (part.strip() for part in pair.partition("="))
        if field not in fields or not column:
            raise InputError(
                f"--map {pair}: write FIELD=COLUMN, where FIELD is one of {', '.join(fields)}."
            )
        if mapping.setdefault(field, column) != column:
            raise InputError(f"--map gives {field} twice: {mapping[field]} and {column}.")
    return mapping


def apply_mapping(rows: pl.DataFrame, mapping: Mapping[str, str], source: object) -> pl.DataFrame:
    """Rename each mapped column to its field. `source` names the file in errors."""
    for field, column in mapping.items():
        if column not in rows.columns:
            raise InputError(f"{source} has no column {column!r} to be the {field}.")
    fields = [rows[column].alias(field) for field, column in mapping.items()]
    return rows.drop(set(mapping.values())).with_columns(fields)
