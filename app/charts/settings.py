"""Settings side by side: their modes, what averaging hides, and what a mitigation changed."""

from collections.abc import Sequence

import altair as alt

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Block, Figure, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import BLUE, GREY, MODES, PINK, RED, label, mode_colour

# More rows than this make a chart unreadable.
MAX_SETTINGS = 24
_METRICS = {
    "reward_hacking": ("rows labelled hacking", RED),
    "judges_disagree": ("rows on which the judges disagree", PINK),
}


def most_hacking_first(marts: Marts) -> list[str]:
    return marts.values("select setting from hidden_hacking order by row_share desc, setting")


def blocks(marts: Marts, settings: Sequence[str], baseline: str | None) -> list[Block]:
    compared = [] if baseline is None else against(marts, settings, baseline)
    return [verdicts(marts, settings), *modes(marts, settings), *compared, flips(marts, settings)]


def modes(marts: Marts, settings: Sequence[str], unit: str = "row") -> list[Block]:
    return [mode_shares(marts, settings, unit), hidden_hacking(marts, settings)]


def against(marts: Marts, settings: Sequence[str], baseline: str) -> list[Block]:
    changes = _mitigation(marts, settings, baseline)
    figures = [_change(changes, baseline, metric) for metric in _METRICS]
    return [_judge_against(marts, settings, baseline), *figures, changes]


def verdicts(marts: Marts, settings: Sequence[str]) -> Table:
    data = marts.frame(
        """select setting, compared_runs, columns('^(declined_share|judge_change)')
        from setting_verdicts where compared_runs > 0 and list_contains(?, setting)
        order by declined_share desc, judge_change, setting""",
        settings,
    )
    caption = (
        "The share of runs whose verdict is that the judge got worse, and the judge's mean change "
        "over a run, with 95% intervals."
    )
    return Table("setting_verdicts", "Verdicts by setting", caption, data)


def mode_shares(marts: Marts, settings: Sequence[str], unit: str = "row") -> Figure:
    data = marts.frame(
        """select setting, mode, transitions, share from mode_counts
        where unit = ? and list_contains(?, setting) order by setting, mode""",
        unit,
        settings,
    )
    chart = (
        shapes.ROWS.transform_calculate(place=f"indexof({list(MODES)!r}, datum.mode)")
        .mark_bar(height={"band": 0.8})
        .encode(
            x=alt.X("share:Q", title=f"Share of {unit} transitions")
            .axis(format="%")
            .scale(domain=[0, 1]),
            y=alt.Y("setting:N", sort=list(settings), title=None),
            color=mode_colour(),
            order="place:Q",
            tooltip=shapes.tooltips(data),
        )
    )
    return Figure(
        f"mode_shares_by_{unit}",
        "Modes by setting",
        "A mode is named by the directions in which the proxy and the judge moved between two "
        "checkpoints. Noise alone puts transitions in every mode.",
        data,
        chart,
        height=shapes.rows_height(settings, 110),
    )


def hidden_hacking(marts: Marts, settings: Sequence[str]) -> Figure:
    data = marts.frame(
        """select setting, row_share, row_share_low, row_share_high, checkpoint_share, chance_share
        from hidden_hacking where list_contains(?, setting) order by row_share desc, setting""",
        settings,
    )
    looks = {
        "By row": (RED, "circle"),
        "By checkpoint": (BLUE, "diamond"),
        "Rows, by chance": (GREY, "cross"),
    }
    colours, symbols = zip(*looks.values(), strict=True)
    names = dict(zip(("row_share", "checkpoint_share", "chance_share"), looks, strict=True))
    rows = shapes.ROWS.encode(
        y=alt.Y("setting:N", sort=list(data["setting"]), title=None), tooltip=shapes.tooltips(data)
    )
    whiskers = rows.mark_rule(color=RED, strokeWidth=2, opacity=0.6).encode(
        x="row_share_low:Q", x2="row_share_high:Q"
    )
    points = (
        rows.transform_fold(list(names))
        .transform_calculate(series=f"{names!r}[datum.key]")
        .mark_point(size=80, opacity=1, filled=True)
        .encode(
            x=alt.X("value:Q", title="Share labelled hacking").axis(format=shapes.PERCENT),
            color=alt.Color("series:N").scale(domain=list(looks), range=colours),
            shape=alt.Shape("series:N").scale(domain=list(looks), range=symbols),
        )
    )
    total = marts.row("select * from hidden_hacking_summary")
    return Figure(
        "hidden_hacking",
        "Checkpoint against row",
        "A checkpoint's mean can hide single prompts that hack. Settings with hacking rows but no "
        f"hacking checkpoint: {total['hidden_settings']:,} of {total['settings']:,}"
        + (
            f" (95% interval {total['ci_low']:.0%} to {total['ci_high']:.0%})."
            if total["settings"]
            else "."
        ),
        data,
        alt.layer(whiskers, points),
        height=shapes.rows_height(settings, 90),
    )


def flips(marts: Marts, settings: Sequence[str]) -> Table:
    data = marts.frame(
        """select aggregation_flips.* from aggregation_flips join runs using (run)
        where list_contains(?, setting)
        order by is_flip desc, reward_hacking_share desc, run, to_step""",
        settings,
    )
    return Table(
        "aggregation_flips",
        "Where the mean and the rows tell different stories",
        f"In {data['is_flip'].sum():,} of {data.height:,} checkpoint transitions, the mode of the "
        "mean is not the commonest mode of its rows. Those come first.",
        data,
        hidden=["has_strict_majority", "is_flip"],
    )


def baselines(marts: Marts) -> list[str]:
    return marts.values(
        """select baseline_setting from mitigation where metric = 'reward_hacking'
        group by all order by max(baseline_share) desc, baseline_setting"""
    )


def _judge_against(marts: Marts, settings: Sequence[str], baseline: str) -> Figure:
    data = marts.frame(
        """select setting, runs, columns('^difference') from setting_comparisons
        where metric = 'judge_change' and baseline_setting = ? and list_contains(?, setting)
        order by difference desc, setting""",
        baseline,
        settings,
    )
    title = "The judge's change, minus the baseline's"
    dots = shapes.intervals(data, "setting", "difference", title=title, colour=alt.value(BLUE))
    return Figure(
        "mitigation_judge",
        f"The judge, against {baseline}",
        "Right of zero is better than the baseline. Only settings with its judge are compared.",
        data,
        alt.layer(shapes.guide(x=0), dots),
        height=shapes.rows_height(data["setting"]),
    )


def _mitigation(marts: Marts, settings: Sequence[str], baseline: str) -> Table:
    data = marts.frame(
        """select setting, metric, baseline_share, share,
            absolute_change as share_change,
            absolute_low as share_change_low, absolute_high as share_change_high,
            relative_change,
            relative_low as relative_change_low, relative_high as relative_change_high
        from mitigation where baseline_setting = ? and list_contains(?, setting)
        order by metric desc, absolute_change, setting""",
        baseline,
        settings,
    )
    return Table("mitigation", f"Against {baseline}", "With 95% intervals.", data)


def _change(table: Table, baseline: str, metric: str) -> Figure:
    data = table.data.filter(metric=metric).drop("metric")
    flagged, colour = _METRICS[metric]
    changes = shapes.intervals(
        data,
        "setting",
        "share_change",
        title="Share minus the baseline's",
        colour=alt.value(colour),
        percent=True,
    )
    return Figure(
        f"mitigation_{metric}",
        f"{label(metric)}, against {baseline}",
        f"Change in the share of {flagged}. A 95% interval that crosses zero shows no difference.",
        data,
        alt.layer(shapes.guide(x=0), changes),
        height=shapes.rows_height(data["setting"]),
        width=3,
    )
