"""JSON Lines, and the shapes that a table takes in a JSON document."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeGuard

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic_core import from_json

from proxygap.producers.tables.cells import JSON, Record, frame
from proxygap.producers.tables.source import (
    CHUNK_BYTES,
    CHUNK_ROWS,
    MAX_FIELD_BYTES,
    ROW,
    NotATable,
    Source,
)
from proxygap.warehouse.errors import InputError

KEY = "json_key"  # the column for the keys of an object whose values are rows
_MAX_DEPTH = 200  # the parser's own limit
_WORTH_ARROW_BYTES = 1 << 18
_SAMPLE_BYTES = 1 << 15
_ESCAPES = re.compile(rb"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def chunks(source: Source) -> Iterator[pl.DataFrame]:
    if not _is_lines(source):
        yield from map(frame, record_chunks(source))
        return
    for first, block in _blocks(source):
        rows = _uniform_rows(first, block) if len(block) > _WORTH_ARROW_BYTES else None
        yield frame(list(_line_records(source, first, block))) if rows is None else rows


def record_chunks(source: Source) -> Iterator[list[Record]]:
    """A file's objects, each with its `ROW`."""
    if _is_lines(source):
        yield from (list(_line_records(source, *block)) for block in _blocks(source))
    else:
        records = _records(source, read_document(source))
        yield from (records[at : at + CHUNK_ROWS] for at in range(0, len(records), CHUNK_ROWS))


def first_keys(source: Source) -> list[str]:
    """The keys of the first line of a JSON Lines file, or none if that line is no object."""
    with _utf8(source) as file, suppress(ValueError):
        record = parse(file.readline(MAX_FIELD_BYTES))
        return list(record) if isinstance(record, dict) else []
    return []


def read_document(source: Source) -> Any:
    content = source.read_whole()
    try:
        if (encoding := json.detect_encoding(content)) != "utf-8":
            content = content.decode(encoding).encode()
        return parse(content)
    except ValueError as error:
        raise InputError(f"{source.path} is not valid JSON: {_explained(error)}.") from error


def parse(content: bytes) -> Any:
    """JSON with Python's `NaN` and `Infinity`. Half of a cut emoji becomes U+FFFD."""
    try:
        return from_json(content)
    except ValueError:
        return from_json(_ESCAPES.sub(lambda match: match[1] or rb"\ufffd", content))


def _explained(error: ValueError) -> str:
    deep = f"it is nested deeper than the limit of {_MAX_DEPTH} levels"
    cause = str(error).replace("recursion limit exceeded", deep)
    return cause.replace("invalid unicode code point", "it is not UTF-8 text")


@contextmanager
def _utf8(source: Source) -> Iterator[Any]:
    with source.open() as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        try:
            yield file if encoding == "utf-8" else _Recoded(file, encoding)
        except UnicodeError as error:
            raise InputError(f"{source.path} is not valid {encoding} text: {error}.") from error


class _Recoded:
    def __init__(self, file: Any, encoding: str) -> None:
        self.text = io.TextIOWrapper(file, encoding)

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode()

    def readline(self, limit: int) -> bytes:
        return self.text.readline(limit).encode()


def _is_lines(source: Source) -> bool:
    """The content, not the name, tells lines from a list."""
    with _utf8(source) as file:
        lines = iter(lambda: file.readline(MAX_FIELD_BYTES + 1), b"")
        first = next(filter(bytes.strip, lines), b"").strip()
        if source.suffix == ".json" and first:
            return first[:1] + first[-1:] == b"{}" and any(map(bytes.strip, lines))
        return not first.startswith(b"[")


def _blocks(source: Source) -> Iterator[tuple[int, bytes]]:
    """Some megabytes of whole lines at a time, with the number of the first."""
    first = 1
    with _utf8(source) as file:
        while block := file.read(CHUNK_BYTES // 2):
            breaks, last = len(_line_ends(block)), block.rfind(b"\n") + 1
            block += file.readline(MAX_FIELD_BYTES + 1)
            if len(block) - last > MAX_FIELD_BYTES:
                raise source.too_long(f"line {first + breaks}")
            yield first, block
            first += breaks + 1


def _line_ends(block: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))


def _uniform_rows(first: int, block: bytes) -> pl.DataFrame | None:
    """The quick way through lines of plain values that all have the types of the first few.

    Arrow coerces nothing, so any other block is left to be read line by line.
    """
    import pyarrow as pa
    import pyarrow.json

    starts = np.append(0, _line_ends(block)[:-1] + 1)
    if (np.frombuffer(block, np.uint8)[starts] != ord("{")).any():
        return None
    with suppress(ValueError, pa.ArrowException):
        sample = frame(list(map(from_json, io.BytesIO(block).readlines(_SAMPLE_BYTES))))
        if JSON not in sample.dtypes and sample.width:
            table = pyarrow.json.read_json(
                pa.BufferReader(block),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(block)),
                pyarrow.json.ParseOptions(sample.to_arrow().schema, False, "error"),
            )
            table.validate(full=True)  # the parser does not check UTF-8
            if table.num_rows == len(starts):
                numbers = pl.int_range(first, first + len(starts)).alias(ROW)
                return pl.DataFrame(table).with_columns(numbers)
    return None


def _line_records(source: Source, first: int, block: bytes) -> Iterator[Record]:
    for number, line in enumerate(io.BytesIO(block), first):
        try:
            record = parse(line)
        except ValueError as error:
            _pass_over(source, number, line, error)
            continue
        if not isinstance(record, dict):
            raise NotATable(f"{source.path}, line {number} is not a JSON object.")
        record[ROW] = number
        yield record


def _pass_over(source: Source, number: int, line: bytes, error: ValueError) -> None:
    """A blank line is nothing, and a last line that just stops is still being written."""
    if line.isspace():
        return
    if line.endswith(b"\n") or not str(error).startswith("EOF"):
        cause = re.sub(r"line \d+ ", "", _explained(error))
        raise InputError(
            f"{source.path}, line {number} is not valid JSON: {cause}. It starts "
            f"{line[:40].decode(errors='replace')!r}; each line must be one whole object."
        ) from error
    source.note_unfinished(number)


def _records(source: Source, document: Any) -> list[Record]:
    records = _from_object(source, document) if isinstance(document, dict) else document
    if not _are_objects(records):
        raise NotATable(
            f"{source.path} holds no table: expected a list of objects, such a list under one "
            "key, or an object of rows by their ids."
        )
    for number, record in enumerate(records, 1):
        record[ROW] = number
    return records


def _from_object(source: Source, document: Record) -> list[Record] | None:
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _zipped(source, document["columns"], document["data"])
    if source.known(document) > 1 and (by_column := _from_columns(source, document)):
        return by_column
    groups = {key: [rows] if isinstance(rows, dict) else rows for key, rows in document.items()}
    lists = [rows for rows in document.values() if rows and _are_objects(rows)]
    lists = [rows for rows in lists if source.known(rows[0])] or lists
    is_keyed = all(_are_objects(rows) for rows in groups.values())
    if len(lists) == 1 and not (is_keyed and _are_alike(groups.values())):
        # Beside the list, `"run": "ppo"` speaks for every row.
        shared = {key: value for key, value in document.items() if _is_field(source, key, value)}
        return [shared | record for record in lists[0]]
    if is_keyed:
        return [{KEY: key} | record for key, rows in groups.items() for record in rows]
    return [document] if source.known(document) > 1 else None


def _from_columns(source: Source, document: Record) -> list[Record] | None:
    """A list for each column or, as pandas writes by default, an object of cells by row."""
    columns = list(document.values())
    if all(isinstance(cells, dict) for cells in columns):
        labels = dict.fromkeys(label for cells in columns for label in cells)
        return [{name: cells.get(label) for name, cells in document.items()} for label in labels]
    if all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns):
        return _zipped(source, list(document), map(list, zip(*columns, strict=True)))
    return None


def _zipped(source: Source, names: list[Any], rows: Iterable[Any]) -> list[Record]:
    names, records = list(map(str, names)), []
    for number, cells in enumerate(rows, 1):
        if not isinstance(cells, list) or len(cells) != len(names):
            raise InputError(f"{source.path}, row {number} does not have {len(names)} cells.")
        records.append(dict(zip(names, cells, strict=True)))
    return records


def _are_objects(value: Any) -> TypeGuard[list[Record]]:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _are_alike(groups: Iterable[list[Record]]) -> bool:
    shapes = [frozenset(rows[0]) for rows in groups if rows]
    return len(shapes) > 1 and len(set(shapes)) == 1


def _is_field(source: Source, key: str, value: Any) -> bool:
    return isinstance(value, str | int | float) and source.known([key]) > 0
