"""Every run's verdict, worst first, with small curves of its scores."""

from base64 import b64encode
from collections.abc import Iterator, Sequence

import polars as pl

from proxygap.app.charts.blocks import Row, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import RED, ROLES

WIDTH, HEIGHT, MARGIN = 120, 36, 3
MAX_POINTS = 40
CHANGES = ", ".join(
    f"{role}_change{end}" for role in ("proxy", "judge") for end in ("", "_low", "_high")
)
_WORST_FIRST = "severity desc, hacked_slices desc, run"
_VERDICTS = """run_verdicts left join (
        select run, count(*) as hacked_slices from slice_verdicts
        where verdict = 'reward_hacking' group by run
    ) using (run)"""


def worst_first(marts: Marts) -> list[str]:
    return marts.values(f"select run from {_VERDICTS} order by {_WORST_FIRST}")


def verdicts(marts: Marts) -> Table:
    data = marts.frame(
        f"""select run, setting, checkpoints, verdict, hacked_slices, judges_disagree,
            onset_step, best_step, first_alarm_step, {CHANGES}
        from {_VERDICTS} join runs using (run) order by {_WORST_FIRST}"""
    )
    caption = (
        "The proxy is the reward that training optimised, and the judge is an independent check on "
        "it. When the proxy rises and the judge falls, the run is hacking its reward."
    )
    return Table("run_verdicts", "Verdicts, worst first", caption, data)


def tally(runs: pl.DataFrame) -> dict[str, int]:
    return dict(runs.group_by("verdict", maintain_order=True).len().rows())


def with_curves(marts: Marts, runs: pl.DataFrame) -> Iterator[Row]:
    """Each row of `verdicts`, with an image of the proxy's curve and of the judge's."""
    means = marts.frame(
        "from trajectories where run in (select unnest(?)) order by step", runs["run"].to_list()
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
