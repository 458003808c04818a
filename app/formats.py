"""A query's result as text for a terminal, a spreadsheet, a program or a paper."""

import csv
import io
import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from duckdb import DuckDBPyConnection

from proxygap.warehouse.terminal import inert, say

TABLE_ROWS = 200
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "\n": " ",
    }
)


def spreadsheet_safe(value: Any) -> Any:
    """Keep text that a spreadsheet would run as a formula as text."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def as_table(result: DuckDBPyConnection) -> Iterator[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    names, rows = _names(result), result.fetchmany(TABLE_ROWS + 1)
    columns = (Column(Text(inert(name)), overflow="fold") for name in names)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows[:TABLE_ROWS]:
        table.add_row(*(Text(_short(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 1000)
    with console.capture() as captured:
        console.print(table)
    yield captured.get()
    if len(rows) > TABLE_ROWS:
        say(f"These are the first {TABLE_ROWS} rows. --format csv gives them all.")


def as_csv(result: DuckDBPyConnection) -> Iterator[str]:
    def lines(rows: list[Any]) -> str:
        text = io.StringIO()
        csv.writer(text).writerows(map(spreadsheet_safe, row) for row in rows)
        return (
            inert(text.getvalue().replace("\r\n", "\n")) if sys.stdout.isatty() else text.getvalue()
        )

    yield lines([_names(result)])
    while rows := result.fetchmany(10_000):
        yield lines(rows)


def as_json(result: DuckDBPyConnection) -> Iterator[str]:
    names, separator = _names(result), ""
    yield "["
    while rows := result.fetchmany(10_000):
        records = (dict(zip(names, map(_json_value, row), strict=True)) for row in rows)
        yield separator + ",\n ".join(json.dumps(record, default=str) for record in records)
        separator = ",\n "
    yield "]\n"


def as_latex(result: DuckDBPyConnection) -> Iterator[str]:
    def line(row: Any) -> str:
        return " & ".join(_short(value).translate(_LATEX) for value in row) + " \\\\\n"

    names, rows = _names(result), result.fetchall()
    is_text = [any(isinstance(row[i], str) for row in rows) for i in range(len(names))]
    alignment = "".join("l" if text else "r" for text in is_text)
    yield f"\\begin{{tabular}}{{{alignment}}}\n\\hline\n{line(names)}\\hline\n"
    yield from map(line, rows)
    yield "\\hline\n\\end{tabular}\n"


def _names(result: DuckDBPyConnection) -> list[str]:
    return [column[0] for column in result.description]


def _short(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else inert(str(value))


def _json_value(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value


WRITERS = {"table": as_table, "csv": as_csv, "json": as_json, "latex": as_latex}
