"""Cells as typed columns, and back. Values that fit no one type travel as JSON text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import polars as pl
from pydantic_core import from_json, to_json

JSON = pl.Extension("arrow.json", pl.String, "")
type Record = dict[str, Any]

_PLAIN_TYPES = {
    frozenset[type](): pl.Null,
    frozenset({str}): pl.String,
    frozenset({bool}): pl.Boolean,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
}


def frame(records: Sequence[Record]) -> pl.DataFrame:
    names = dict.fromkeys(chain.from_iterable(records))
    return pl.DataFrame([column(name, [row.get(name) for row in records]) for name in names])


def column(name: str, values: Sequence[Any]) -> pl.Series:
    types = frozenset(map(type, values)) - {type(None)}
    if types in _PLAIN_TYPES:
        with suppress(OverflowError, TypeError):  # an integer too long to be anything but an id
            return pl.Series(name, values, _PLAIN_TYPES[types])
    if types <= {str, bool, int, float}:
        return pl.Series(name, [_scalar_text(value) for value in values], pl.String)
    if str in types:  # pandas writes a missing text as NaN
        values = [None if value != value else value for value in values]
    return json_column(name, values)


def json_column(name: str, values: Sequence[Any]) -> pl.Series:
    encoded = [None if value is None else json_text(value) for value in values]
    return pl.Series(name, encoded, pl.String).ext.to(JSON)


def json_text(value: Any) -> str:
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str).decode()


def values(cells: pl.Series) -> list[Any]:
    """Python values, with JSON text decoded at any depth."""
    if not holds_json(cells.dtype):
        return cells.to_list()
    return [_decoded(value, cells.dtype) for value in cells.to_list()]


def holds_json(dtype: Any) -> bool:
    if isinstance(dtype, pl.Struct):
        return any(holds_json(field.dtype) for field in dtype.fields)
    return holds_json(dtype.inner) if isinstance(dtype, pl.List) else dtype == JSON


def is_compound(dtype: pl.DataType) -> bool:
    return dtype.is_nested() or dtype in (JSON, pl.Object)


def concatenated(chunks: list[pl.DataFrame]) -> pl.DataFrame:
    """One frame, although a column may be text in one chunk and JSON in the next."""
    compound = {cells.name for rows in chunks for cells in rows if cells.dtype == JSON}
    alike = (
        rows.with_columns(json_column(c.name, values(c)) for c in rows if c.name in compound)
        for rows in chunks
    )
    return pl.concat(alike, how="diagonal_relaxed")


def with_native_nesting(rows: pl.DataFrame) -> pl.DataFrame:
    """JSON columns as lists and structs, or as Python objects where rows differ in shape."""

    def native(cells: pl.Series) -> pl.Series:
        import pyarrow as pa

        try:
            return pl.Series(cells.name, pa.array(values(cells)))
        except pa.ArrowException, OverflowError:
            return pl.Series(cells.name, values(cells), pl.Object)

    return pl.DataFrame([native(cells) if holds_json(cells.dtype) else cells for cells in rows])


def _scalar_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    return None if value is None or value != value else str(value).lower()


def _decoded(value: Any, dtype: Any) -> Any:
    if value is None:
        return None
    if isinstance(dtype, pl.Struct):
        return {field.name: _decoded(value[field.name], field.dtype) for field in dtype.fields}
    if isinstance(dtype, pl.List):
        return [_decoded(item, dtype.inner) for item in value]
    return from_json(value) if dtype == JSON else value
