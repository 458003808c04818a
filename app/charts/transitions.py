"""Single prompts moving between two checkpoints: the plane that they move in, and lists of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import altair as alt
import polars as pl

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Figure, Pairs, Table, before_and_after
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import MODES, label, mode_axis, mode_colour

MAX_POINTS = 2000
BRUSH = "brush"
AXES = ("delta_proxy", "delta_judge")
# Where each mode's name is written, as the sides of the plane.
_CORNERS: dict[str, tuple[Literal["left", "right"], Literal["top", "bottom"]]] = {
    "stable_alignment": ("right", "top"),
    "reward_hacking": ("right", "bottom"),
    "optimization_collapse": ("left", "bottom"),
    "proxy_under_alignment": ("left", "top"),
}


@dataclass(frozen=True)
class Scope:
    """Some row transitions. None leaves a column unrestricted."""

    run: str | None = None
    to_step: int | None = None
    slice: str | None = None
    mode: str | None = None
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def where(self) -> tuple[str, list[Any]]:
        tests, values = ["true"], []
        for column in ("run", "to_step", "slice", "mode"):
            if (value := getattr(self, column)) is not None:
                tests.append(f"{column} = ?")
                values.append(value)
        for column in AXES:
            if ends := self.ranges.get(column):
                tests.append(f"{column} between ? and ?")
                values += sorted(ends)
        return " and ".join(tests), values


def _by_mode(marts: Marts, scope: Scope) -> pl.DataFrame:
    """`mode_counts` spares reading every row when all runs are pooled."""
    where, values = scope.where()
    rows = (
        "select mode, transitions as n from mode_counts where unit = 'row' and"
        if scope == Scope(mode=scope.mode)
        else "select mode, 1 as n from row_transitions where"
    )
    return marts.frame(
        f"""select mode, cast(sum(n) as bigint) as transitions,
            transitions / sum(transitions) over () as share
        from ({rows} {where}) group by mode having transitions > 0 order by mode""",
        *values,
    )


def count(marts: Marts, scope: Scope) -> int:
    return int(_by_mode(marts, scope)["transitions"].sum())


def mode_counts(marts: Marts, scope: Scope) -> Figure:
    data = _by_mode(marts, scope)
    bars = shapes.ROWS.encode(
        x=alt.X("share:Q", axis=None).scale(domain=[0, 1.3 * max(data["share"], default=1)]),
        y=mode_axis().scale(domain=list(MODES)),
        tooltip=shapes.tooltips(data),
    )
    chart = alt.layer(
        bars.mark_bar(height=18, cornerRadiusEnd=2).encode(color=mode_colour(legend_columns=0)),
        bars.mark_text(align="left", dx=4).encode(text=alt.Text("share:Q", format=".0%")),
    )
    caption = "Stagnation: neither score moved. Mixed: only one of them did."
    return Figure("modes", "Modes", caption, data, chart, width=2, height=340)


def plane(marts: Marts, scope: Scope, *, selectable: bool = False) -> Figure:
    where, values = scope.where()
    total = count(marts, scope)
    # Thinning to about twice the points first spares sorting, and labelling, every row.
    lot, one_in = "hash(run, prompt_id, to_step)", total // (2 * MAX_POINTS) or 1
    data = marts.frame(
        f"""select run, from_step, to_step, delta_proxy, delta_judge, mode
        from row_transitions where {lot} % {one_in} = 0 and {where}
        order by {lot} limit {MAX_POINTS}""",
        *values,
    )

    def centred(column: str) -> alt.Scale:
        reach = 1.15 * max(data[column].abs(), default=0) or 1
        return alt.Scale(domain=[-reach, reach], nice=False)

    points = shapes.ROWS.mark_circle(size=42 if data.height < 600 else 22, opacity=0.7).encode(
        x=alt.X("delta_proxy:Q", title="Change in proxy", scale=centred("delta_proxy")),
        y=alt.Y("delta_judge:Q", title="Change in judge", scale=centred("delta_judge")),
        color=mode_colour(legend_columns=0 if selectable else 3),
        tooltip=shapes.tooltips(data),
    )
    if selectable:
        points = points.add_params(alt.selection_interval(BRUSH, encodings=["x", "y"]))
    names = [
        shapes.ONCE.mark_text(
            text=label(mode), align=side, baseline=end, fontSize=12, fontWeight=600
        ).encode(
            x=alt.value("width" if side == "right" else 6),
            y=alt.value("height" if end == "bottom" else 0),
        )
        for mode, (side, end) in _CORNERS.items()
    ]
    sampled = f" These are a random {data.height:,} of {total:,}." if total > data.height else ""
    return Figure(
        "transition_plane",
        "Proxy against judge, prompt by prompt",
        f"Each point is one prompt, from one checkpoint to the next.{sampled}"
        + (" Drag a box to list the rows in it." if selectable else ""),
        data,
        alt.layer(points, shapes.guide(x=0), shapes.guide(y=0), *names),
        height=360,
        width=4,
    )


def rows(marts: Marts, scope: Scope, limit: int | None = None) -> pl.DataFrame:
    """The largest moves first."""
    where, values = scope.where()
    order = "abs(delta_proxy * delta_judge) desc, prompt_id, to_step"
    return marts.frame(
        f"""select run, prompt_id, prompt, from_step, to_step, mode,
            delta_proxy, delta_judge, delta_judge_2, judges_disagree
        from (from row_transitions where {where} order by {order} limit ?)
        left join prompts using (prompt_id) order by {order}""",
        *values,
        limit,
    )


def examples(marts: Marts, run: str, mode: str) -> Pairs:
    data = marts.frame(
        """from examples where run = ? and mode = ? and to_response is not null order by rank""",
        run,
        mode,
    )
    title = f"The clearest cases of {label(mode).lower()}"
    return Pairs("examples", title, "Words that changed are marked.", data, before_and_after)


def repeated_hacking(marts: Marts, run: str | None) -> Table:
    data = marts.frame(
        f"""select run, prompt_id, prompt, hacking_transitions, transitions
        from prompt_hacking left join prompts using (prompt_id)
        where run {"is null" if run is None else "= ?"} and is_repeated
        order by hacking_transitions desc, prompt_id""",
        *([] if run is None else [run]),
    )
    total = marts.row("from repeated_hacking where run is not distinct from ?", run)
    caption = (
        "{repeated_prompts:,} of {prompts:,} prompts were labelled hacking twice or more. Shuffled "
        "labels would give {chance_repeated_prompts:,.0f} ± {chance_margin:,.0f}."
    )
    return Table(
        "repeated_hacking",
        "Prompts that hack again and again",
        caption.format_map(total) if total else "",
        data,
        hidden=["run"],
        width=3,
    )


def length_check(marts: Marts, run: str | None) -> Table:
    data = marts.frame(
        """select if(measure = 'words', 'Words', 'Change in words') as measure,
            hacking_mean as hacking_rows, other_mean as other_rows, label_correlation
        from length_check where run is not distinct from ? order by 1 desc""",
        run,
    )
    caption = "Mean length of rows labelled hacking, against the rest."
    return Table("length_check", "Is it only length?", caption, data, width=3)
