"""The few kinds of chart that the figures are drawn with."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import polars as pl

from proxygap.app.charts.blocks import DATASET
from proxygap.app.charts.style import GREY, label

DASHED = [4, 3]
PERCENT, NUMBER = ".1~%", ".3~r"
STEP = alt.X("step:Q", title="Step", axis=alt.Axis(grid=False, tickMinStep=1)).scale(
    nice=False, zero=False
)
# Every layer starts from one of these: a mark for each of the figure's rows, or a single mark.
ROWS = alt.Chart(alt.NamedData(DATASET))
ONCE = alt.Chart(alt.sequence(0, 1))


def guide(colour: str = GREY, /, **place: float) -> alt.Chart:
    """A dashed line across the chart at `x` or `y`."""
    channels = {channel: alt.datum(value) for channel, value in place.items()}
    return ONCE.mark_rule(color=colour, strokeDash=DASHED).encode(**channels)


def tooltips(data: pl.DataFrame) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{name}:Q", title=label(name), format=PERCENT if "share" in name else NUMBER)
        if kind.is_float()
        else alt.Tooltip(f"{name}:N", title=label(name))
        for name, kind in data.schema.items()
    ]


def legend_of(colours: Mapping[str, str], field: str = "series") -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color(f"{field}:N", scale=scale)


def line(data: pl.DataFrame, column: str, colour: str) -> alt.Chart:
    return ROWS.mark_line(color=colour, point=_dots(data, color=colour)).encode(
        x=STEP, y=alt.Y(f"{column}:Q", title=None).scale(zero=False), tooltip=tooltips(data)
    )


def lines(
    data: pl.DataFrame,
    series: Mapping[str, tuple[str, str]],
    *,
    x: alt.X = STEP,
    title: str | None = None,
    percent: bool = False,
) -> alt.Chart:
    """A line for each column of `series`, which gives its name and colour. Grey ones are dashed."""
    names = {column: name for column, (name, _) in series.items()}
    dashes = [DASHED if colour == GREY else [1, 0] for _, colour in series.values()]
    return (
        ROWS.transform_fold(list(series))
        .transform_calculate(series=f"{names!r}[datum.key]")
        .mark_line(point=_dots(data))
        .encode(
            x=x,
            y=alt.Y("value:Q", title=title)
            .scale(zero=percent)
            .axis(format=PERCENT if percent else alt.Undefined),
            color=legend_of(dict(series.values())),
            strokeDash=alt.StrokeDash("key:N", legend=None).scale(
                domain=list(series), range=dashes
            ),
            tooltip=tooltips(data),
        )
    )


def intervals(
    data: pl.DataFrame,
    row: str,
    value: str,
    *,
    title: str,
    colour: Any,
    percent: bool = False,
) -> alt.LayerChart | alt.FacetChart:
    """A dot for each row, on a line from `value`_low to `value`_high."""
    axis = alt.Axis(format=PERCENT if percent else alt.Undefined, grid=True)
    base = ROWS.encode(
        y=alt.Y(f"{row}:N", sort=data[row].to_list(), title=None),
        color=colour,
        tooltip=tooltips(data),
    )
    return alt.layer(
        base.mark_rule(strokeWidth=2, opacity=0.6).encode(x=f"{value}_low:Q", x2=f"{value}_high:Q"),
        base.mark_circle(size=70, opacity=1).encode(x=alt.X(f"{value}:Q", title=title, axis=axis)),
    )


def rows_height(rows: Sequence[Any] | pl.Series, around: int = 70) -> int:
    """Room for a chart that has a row for each distinct value."""
    return around + 26 * max(len(set(rows)), 2)


def _dots(data: pl.DataFrame, **look: Any) -> Any:
    """Where dots would crowd a line they are hidden, but still answer the pointer."""
    return {"size": 24, "opacity": int(data.height <= 40), **look}
