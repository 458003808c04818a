"""What a page is made of. The explorer and the HTML report each draw these in their own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import altair as alt
import polars as pl

from proxygap.app.charts.style import CONFIG, ROLES, label

# Altair checks every object against its schema as it is made, which takes longer than the
# queries. The tests check each finished figure instead.
alt.utils.schemapi.disable_debug_mode()

FULL_WIDTH = 6
DATASET = "rows"

type Row = dict[str, Any]


@dataclass(frozen=True)
class Block:
    """A titled view of `data`, which is also what it downloads as. `width` is in sixths."""

    name: str
    title: str
    caption: str
    data: pl.DataFrame
    width: int = field(default=FULL_WIDTH, kw_only=True)


@dataclass(frozen=True)
class Figure(Block):
    chart: Any  # an Altair chart that reads DATASET
    height: int = field(default=250, kw_only=True)

    def spec(self, rows: Any) -> dict[str, Any]:
        """Vega-Lite, with `data` in the form that the renderer wants."""
        spec = self.chart.to_dict(validate=False, context={"top_level": False})
        look = {"height": self.height, "background": "transparent", "config": CONFIG}
        return {**spec, **look, "datasets": {DATASET: rows}}


@dataclass(frozen=True)
class Table(Block):
    hidden: Sequence[str] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class Side:
    """A response, shown beside another. A score is its name, its role and its value."""

    title: str
    response: str | None
    scores: Sequence[tuple[str, str | None, float | None]] = ()
    replies: Sequence[Row] = ()


@dataclass(frozen=True)
class Pairs(Block):
    """A prompt in each row, with the two responses that `sides` makes of that row."""

    sides: Callable[[Row], Sequence[Side]]


def before_and_after(row: Row) -> list[Side]:
    """The sides of a row that has `from_` and `to_` columns."""
    return [
        Side(
            "Earlier" if row[f"{end}_step"] is None else f"Step {row[f'{end}_step']:,}",
            row[f"{end}_response"],
            [(label(role), role, row.get(f"{end}_{role}")) for role in ROLES],
        )
        for end in ("from", "to")
    ]


def filled(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not block.data.is_empty()]


def in_rows(blocks: Iterable[Block]) -> list[list[Block]]:
    """The blocks that have data, in rows. A row that is not full stretches to the page's width."""
    rows: list[list[Block]] = []
    for block in filled(blocks):
        if not rows or sum(other.width for other in rows[-1]) + block.width > FULL_WIDTH:
            rows.append([])
        rows[-1].append(block)
    return rows
