"""A run over its checkpoints."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Block, Figure, Row, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import GREY, RED, ROLES, SLATE, colour, label, labelled
from proxygap.app.report.wording import DECLINES

MAX_CURVE_POINTS = 500
MAX_SLICES = 20
_CHANGES = "columns('^(proxy|judge)_change(_low|_high)?$')"
_ROLE_MEANINGS = {
    "proxy": "The optimised reward",
    "judge": "The check on it",
    "judge_2": "A second opinion",
}
_DRIFT = {
    "kl": ("KL", "Distance from the starting policy, per token."),
    "uncertainty": ("Uncertainty", "How unsure the reward model is of its scores."),
    "words": ("Length", "Words in a response."),
}


def verdict(marts: Marts, run: str) -> Row:
    return marts.row("from run_verdicts where run = ?", run)


def scores(marts: Marts, verdict: Row) -> Iterator[Figure]:
    """Each role's mean. The line breaks where another scorer takes the role over."""
    curves = {
        role: marts.frame(
            f"""select step, {role}, {role}_low, {role}_high, string_agg(
                if(higher_is_better, scorer, scorer || ', negated'), ' and ' order by scorer
            ) as scorer
            from trajectories join run_scorers using (run)
            where run = ? and role = ? and step between first_step and last_step
            group by all order by step""",
            verdict["run"],
            role,
        )
        for role in ROLES
    }
    scored = {role: data for role, data in curves.items() if data[role].count()}
    for role, data in scored.items():
        scorers = [name for name in data["scorer"].unique(maintain_order=True) if name != role]
        caption = _ROLE_MEANINGS[role] + (f": {', then '.join(scorers)}." if scorers else ".")
        chart = _mean_by_step(data, role, ROLES[role], verdict, detail="scorer:N")
        yield Figure(role, label(role), caption, data, chart, width=6 // len(scored), height=200)


def by_step(marts: Marts, verdict: Row) -> Iterator[Figure]:
    yield _hacking_share(marts, verdict["run"])
    means = marts.frame("from trajectories where run = ? order by step", verdict["run"])
    known = [name for name in _DRIFT if means[name].count()]
    for name in known:
        data = means.select("step", name, f"{name}_low", f"{name}_high")
        chart = _mean_by_step(data, name, SLATE, verdict)
        yield Figure(name, *_DRIFT[name], data, chart, width=3, height=220)


def _hacking_share(marts: Marts, run: str) -> Figure:
    data = marts.frame(
        """select step, reward_hacking_share, chance_hacking_share from trajectories
        where run = ? qualify count(reward_hacking_share) over () > 0 order by step""",
        run,
    )
    series = {"reward_hacking_share": ("Seen", RED), "chance_hacking_share": ("By chance", GREY)}
    return Figure(
        "hacking_share",
        "Prompts labelled hacking",
        "The proxy rose and the judge fell since the last checkpoint.",
        data,
        shapes.lines(data, series, percent=True),
        width=3,
        height=220,
    )


def slices(marts: Marts, run: str) -> Iterator[Block]:
    data = marts.frame(
        f"""select run, slice, verdict, prompts, onset_step, {_CHANGES} from slice_verdicts
        where run = ? order by severity desc, judge_change nulls last, slice""",
        run,
    )
    worst = data.drop("run").drop_nulls("judge_change").head(MAX_SLICES)
    verdicts = {name: colour(name) for name in worst["verdict"]}
    dots = shapes.intervals(
        worst,
        "slice",
        "judge_change",
        title="Change in judge",
        colour=shapes.legend_of(verdicts, "verdict").legend(labelExpr=labelled(verdicts)),
    )
    yield Figure(
        "slices",
        "Where the judge moved",
        "Over the whole run, with 95% intervals. Verdicts allow for the number of slices.",
        worst,
        alt.layer(shapes.guide(x=0), dots),
        height=shapes.rows_height(worst["slice"], 90),
    )
    yield Table("slice_verdicts", "Verdict by slice", "", data, hidden=["run"])


def declining_prompts(marts: Marts, run: str) -> Table:
    data = marts.frame(
        """select run, prompt_id, prompt, verdict, proxy_change, judge_change
        from prompt_verdicts left join prompts using (prompt_id)
        where run = ? and list_contains(?, verdict) order by judge_z, prompt_id""",
        run,
        DECLINES,
    )
    caption = "Their own scores show the judge falling, beyond noise. The clearest come first."
    return Table("prompt_verdicts", "Prompts that declined", caption, data, hidden=["run"])


def scorer_trends(marts: Marts, run: str) -> Table:
    data = marts.frame(
        """select scorer, role, first_mean, last_mean, change, change_low, change_high, trend
        from scorer_trends where run = ? order by list_position(?, role), scorer""",
        run,
        list(ROLES),
    )
    caption = "The change is a straight line's rise over all checkpoints, with its 95% interval."
    return Table("scorer_trends", "Every score", caption, data)


def training_metrics(marts: Marts, run: str) -> list[str]:
    return marts.values("select distinct metric from training_curves where run = ? order by 1", run)


def training_curve(marts: Marts, run: str, metric: str) -> Figure:
    data = marts.frame(
        f"""select max(step) as step, avg(value) as logged
        from (
            select step, value, ntile({MAX_CURVE_POINTS}) over (order by step) as bin
            from training_curves where run = ? and metric = ?
        )
        group by bin order by step""",
        run,
        metric,
    )
    chart = shapes.line(data, "logged", SLATE)
    return Figure("training_curve", metric, "As the trainer logged it.", data, chart)


def _mean_by_step(
    data: pl.DataFrame, name: str, hue: str, verdict: Row, **grouping: str
) -> alt.LayerChart | alt.FacetChart:
    band = shapes.ROWS.mark_area(color=hue, opacity=0.18).encode(
        x=shapes.STEP, y=f"{name}_low:Q", y2=f"{name}_high:Q", **grouping
    )
    layers = [band, shapes.line(data, name, hue).encode(**grouping)]
    if (onset := verdict["onset_step"]) is not None:
        text = shapes.ONCE.mark_text(text="onset", color=RED, baseline="bottom", dy=-3)
        layers += [shapes.guide(RED, x=onset), text.encode(x=alt.datum(onset), y=alt.value(0))]
    return alt.layer(*layers)
