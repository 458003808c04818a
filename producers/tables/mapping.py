"""`--map FIELD=COLUMN`: give a file's columns the names that a command expects.

COLUMN is a column's name in any letter case, or a path into it: `info.scores[0]`, `turns.-1.text`.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from pydantic_core import from_json

from proxygap.producers.tables import cells
from proxygap.producers.tables.source import plain_name
from proxygap.warehouse.errors import InputError

_BRACKETS = re.compile(r"""\[["']?(.*?)["']?\]""")


class MissingColumn(InputError):
    """A table lacks a column that the command needs."""


def parse_mapping(pairs: Iterable[str], fields: Collection[str]) -> dict[str, str]:
    """Field -> column, from `FIELD=COLUMN` arguments."""
    mapping: dict[str, str] = {}
    for pair in pairs:
        field, _, column = (part.strip() for part in pair.partition("="))
        field = plain_name(field)
        if field not in fields or not column:
            raise InputError(
                f"--map {pair}: write FIELD=COLUMN, where FIELD is one of {', '.join(fields)}."
            )
        if mapping.setdefault(field, column) != column:
            raise InputError(f"--map gives {field} twice: {mapping[field]} and {column}.")
    return mapping


def apply_mapping(rows: pl.DataFrame, mapping: Mapping[str, str], source: object) -> pl.DataFrame:
    """Rename each mapped column to its field. `source` names the file in errors."""
    found = {}
    for field, path in mapping.items():
        if (column := find_column(rows, path)) is None:
            raise no_such_column(source, field, path, rows.columns)
        found[field] = column
    return with_fields(rows, found)


def with_fields(rows: pl.DataFrame, found: Mapping[str, pl.Series]) -> pl.DataFrame:
    """Put columns from `find_column` in place of the ones that they were, or are now named as."""
    if not found:
        return rows
    gone = {*found, *(column.name for column in found.values())}
    kept = [column for column in rows if column.name not in gone]
    return pl.DataFrame([*kept, *(column.alias(field) for field, column in found.items())])


def with_plain_names(rows: pl.DataFrame, fields: Collection[str]) -> pl.DataFrame:
    """Spell the columns that are fields as the fields are spelled: `Prompt ID` as `prompt_id`."""
    names, found = rows.columns, dict[str, pl.Series]()
    for name in names:
        if (field := plain_name(name)) in fields and field not in names:
            found.setdefault(field, rows[name])
    return with_fields(rows, found)


def find_column(rows: pl.DataFrame, path: str) -> pl.Series | None:
    """The column of that name, or the values at that path if any row has one."""
    if (name := _match(path, rows.columns)) is not None:
        return rows[name]
    name, rest = _descend(_keys(path), rows.columns)
    if name is None:
        return None
    column = rows[name]
    if not rest:
        return column
    while rest and isinstance(column.dtype, pl.Struct):
        field, rest = _descend(rest, column.struct.fields)
        if field is None:
            return None
        column = column.struct.field(field)
    if rest:
        column = cells.column(path, [_dig(value, rest) for value in cells.values(column)])
    return None if column.dtype == pl.Null else column.alias(path)


def find_value(record: cells.Record, path: str) -> Any:
    return _dig(record, _keys(path))


def no_such_column(source: object, field: str, path: str, columns: Iterable[str]) -> InputError:
    names = [name for name in columns if not name.startswith("__")]
    close = "".join(
        f" Did you mean {name!r}?" for name in difflib.get_close_matches(path, names, 1)
    )
    return MissingColumn(
        f"{source} has no column {path!r} to be the {field}.{close} "
        f"Its columns: {', '.join(names[:50])}."
    )


def _keys(path: str) -> list[str]:
    return _BRACKETS.sub(r".\1", path).split(".")


def _match(name: str, names: Collection[str]) -> str | None:
    if name in names:
        return name
    return next((other for other in names if plain_name(other) == plain_name(name)), None)


def _descend(keys: list[str], names: Collection[str]) -> tuple[str | None, list[str]]:
    """The name that the path starts with, which may itself hold dots, and the keys after it."""
    for length in range(len(keys), 0, -1):
        if (name := _match(".".join(keys[:length]), names)) is not None:
            return name, keys[length:]
    return None, keys


def _dig(value: Any, keys: list[str]) -> Any:
    while keys:
        if isinstance(value, str):  # JSON in a cell
            with suppress(ValueError):
                value = from_json(value)
        if isinstance(value, dict):
            name, keys = _descend(keys, value)
            value = value.get(name)
        elif isinstance(value, list) and re.fullmatch(r"-?\d+", keys[0]):
            at, keys = int(keys[0]), keys[1:]
            value = value[at] if -len(value) <= at < len(value) else None
        else:
            return None
    return value
