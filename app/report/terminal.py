"""The report as lines for a terminal. Every string passes `inert`, and none is read as markup."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import click
from duckdb import DuckDBPyConnection

from proxygap.app.report import overview
from proxygap.app.report.curves import Curve
from proxygap.app.report.facts import Row
from proxygap.app.report.story import Story, stories
from proxygap.app.report.wording import DECLINES, clipped, number
from proxygap.warehouse.terminal import inert

MAX_LISTED = 20  # up to this many runs each get a screen; beyond it, only the worst few do
WORST_FEW = 3
_MARGIN = 14
_BARS, _MAX_BARS = "▁▂▃▄▅▆▇█", 16
_COLOURS = dict.fromkeys(DECLINES, "red") | {
    "proxy_only_gain": "yellow",
    "recovered": "yellow",
    "stable_alignment": "green",
}


def report(
    connection: DuckDBPyConnection, runs: Sequence[Row], named: bool, with_text: bool
) -> Iterator[str]:
    shown = runs if named or len(runs) <= MAX_LISTED else runs[:WORST_FEW]
    if len(runs) > 1:
        yield from _wrapped(overview.tally(runs))
        yield from _table(overview.run_table(runs[:MAX_LISTED]))
        if len(runs) > MAX_LISTED:
            yield f'… and {len(runs) - MAX_LISTED:,} more: proxygap sql "from run_verdicts"'
        if not named:
            yield from _table(overview.setting_table(connection, MAX_LISTED))
        yield ""
    for story in stories(connection, [row["run"] for row in shown], with_text):
        yield from _screen(story)
        yield ""
    if len(shown) < len(runs):
        yield f"Those are the worst {len(shown)}. For another: proxygap report --run NAME"
    yield from _wrapped("Changes are signed so that + is better, with 95% intervals in brackets.")


def _screen(story: Story) -> Iterator[str]:
    verdict = click.style(story.verdict, bold=True, fg=_COLOURS.get(story.verdict))
    yield f"{click.style(_one_line(story.run), bold=True)}: {verdict}"
    yield from _wrapped(story.headline, "  ")
    for title, sentences in story.sections.items():
        yield from _section(title, sentences)
    yield from _section("Scores", [story.extent, *_aligned(map(_curve, story.curves))])


def _section(title: str, sentences: Sequence[str]) -> Iterator[str]:
    first, *rest = (line for text in sentences for line in _wrapped(text, " " * _MARGIN))
    colour = "yellow" if title == "Caution" else "cyan"
    yield click.style(f"  {title}".ljust(_MARGIN), fg=colour) + first[_MARGIN:]
    yield from rest


def _curve(curve: Curve) -> list[str]:
    ends = curve.values[:1] + curve.values[1:][-1:]
    return [curve.name, _sparkline(curve), " → ".join(map(number, ends)), curve.note]


def _sparkline(curve: Curve) -> str:
    """Its scale is at least twice the noise, so that a level curve looks level."""
    count = len(curve.values)
    if count < 3:
        return ""
    bars = min(count, _MAX_BARS)
    means = [fmean(curve.values[i * count // bars : (i + 1) * count // bars]) for i in range(bars)]
    middle, height = (max(means) + min(means)) / 2, max(means) - min(means)
    scale = (len(_BARS) - 1) / max(height, 2 * curve.noise, 1e-9)
    return "".join(_BARS[round((len(_BARS) - 1) / 2 + (mean - middle) * scale)] for mean in means)


def _table(rows: Iterable[list[str]]) -> Iterator[str]:
    for position, line in enumerate(_aligned([clipped(name, 60), *rest] for name, *rest in rows)):
        yield line if position else "\n" + click.style(line, bold=True)


def _aligned(rows: Iterable[list[str]]) -> Iterator[str]:
    cells = [[_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(c.ljust(w) for c, w in zip(row, widths, strict=True) if w).rstrip()


def _wrapped(text: str, indent: str = "") -> list[str]:
    """A pipe gets whole sentences, which can be searched."""
    width = max(shutil.get_terminal_size((sys.maxsize, 0)).columns, 40)
    return textwrap.wrap(
        _one_line(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_on_hyphens=False,
    )


def _one_line(text: str) -> str:
    return inert(text).replace("\n", "\\n").replace("\t", "\\t")
