"""Figures as SVG and PNG, and any block's data as CSV."""

import csv
import io

import polars as pl
import vl_convert

from proxygap.app.charts.blocks import Figure
from proxygap.app.charts.style import CONFIG
from proxygap.app.formats import spreadsheet_safe
from proxygap.warehouse.terminal import inert

INK = "#374151"


def as_svg(figure: Figure, width: int = 640, ink: str = INK, paper: str = "white") -> str:
    config = {**CONFIG, "font": "Helvetica, Arial, sans-serif", "aria": False}
    for guide in ("axis", "legend"):
        config[guide] = {**config[guide], "labelColor": ink, "titleColor": ink}
    rows = [
        {name: inert(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        for row in figure.data.iter_rows(named=True)
    ]
    spec = figure.spec(rows) | {
        "config": config,
        "width": width,
        "autosize": {"type": "fit", "contains": "padding"},
        "background": paper,
    }
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def as_png(figure: Figure) -> bytes:
    return vl_convert.svg_to_png(as_svg(figure), ppi=300)


def as_csv(data: pl.DataFrame) -> bytes:
    """For spreadsheets, which need the byte-order mark to read UTF-8."""
    text = io.StringIO()
    rows = (map(spreadsheet_safe, row) for row in data.iter_rows())
    csv.writer(text).writerows([data.columns, *rows])
    return text.getvalue().encode("utf-8-sig")
