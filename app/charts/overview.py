"""Every run's verdict, worst first, with small curves of its scores."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from proxygap.app.charts.blocks import Row, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import RED, ROLES
from proxygap.app.report.overview import ranked_runs, run_table
from proxygap.app.report.wording import MEANINGS

WIDTH, HEIGHT, MARGIN = 120, 36, 3
MAX_POINTS = 40


def worst_first(marts: Marts) -> list[str]:
    return [row["run"] for row in ranked_runs(marts.connection)]


def verdicts(marts: Marts, named: Sequence[str] = ()) -> Table:
    ranked = ranked_runs(marts.connection, named)
    _, *lines = run_table(ranked)
    notes = pl.DataFrame([(run, note) for run, *_, note in lines], ["run", "note"], orient="row")
    details = marts.frame("from runs join run_verdicts using (run)")
    caption = (
        "The proxy is the reward that training optimised, and the judge is an independent check on "
        "it. When the proxy rises and the judge falls, the run is hacking its reward."
    )
    data = notes.join(details, on="run", maintain_order="left").select(*details.columns, "note")
    return Table("run_verdicts", "Verdicts, worst first", caption, data)


def tally(runs: pl.DataFrame) -> dict[str, int]:
    counts = Counter(runs["verdict"])
    return {verdict: counts[verdict] for verdict in MEANINGS if counts[verdict]}


def with_curves(marts: Marts, runs: pl.DataFrame) -> Iterator[Row]:
    """Each row of `verdicts`, with an image of the proxy's curve and of the judge's."""
    means = marts.frame(
        """select run, step, columns('^(proxy|judge)(_low|_high)?$') from trajectories
        where run in (select unnest(?)) order by step""",
        runs["run"].to_list(),
    )
    by_run = means.partition_by("run", as_dict=True)
    for row in runs.iter_rows(named=True):
        curves = {
            role: _sparkline(by_run[row["run"],], role, row["onset_step"])
            for role in ("proxy", "judge")
        }
        yield {**row, "curves": curves}


def _sparkline(means: pl.DataFrame, role: str, onset: int | None) -> str | None:
    """Scaled to hold the 95% band, so that noise looks like noise."""
    columns = [pl.coalesce(f"{role}{end}", role).alias(end) for end in ("", "_low", "_high")]
    points = means.select("step", *columns).drop_nulls().rows()
    if len(points) < 2:
        return None
    points = [*points[: -1 : len(points) // MAX_POINTS + 1], points[-1]]
    steps, middle, low, high = zip(*points, strict=True)
    first, last, bottom, top = steps[0], steps[-1], min(low), max(high)

    def x(step: int) -> float:
        return MARGIN + (WIDTH - 2 * MARGIN) * (step - first) / (last - first)

    def path(values: Sequence[float]) -> list[str]:
        heights = ((top - value) / (top - bottom) if top > bottom else 0.5 for value in values)
        return [
            f"{x(step):.1f},{MARGIN + (HEIGHT - 2 * MARGIN) * height:.1f}"
            for step, height in zip(steps, heights, strict=True)
        ]

    band, line = " ".join(path(low) + path(high)[::-1]), " ".join(path(middle))
    rule = "" if onset is None else f"M{x(onset):.1f} 0v{HEIGHT}"
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}">'
        f'<polygon points="{band}" fill="{ROLES[role]}" opacity=".18"/>'
        f'<polyline points="{line}" fill="none" stroke="{ROLES[role]}" stroke-width="2"/>'
        f'<path d="{rule}" stroke="{RED}" stroke-dasharray="3 2"/></svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
