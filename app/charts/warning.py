"""Whether hacking can be foreseen, and the prompts that are most at risk."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Block, Figure, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import AMBER, BLUE, GREY, PINK, SLATE, label
from proxygap.app.early_warning import summary

SPLITS = {name: f"Hold out {what}" for name, what in summary.HELD_OUT.items()} | {
    "random": "Random split, as in the paper"
}
_MODELS = {
    "paper, logistic": AMBER,
    "paper, forest": PINK,
    "history, logistic": BLUE,
    "history, forest": SLATE,
    "judge, logistic": GREY,
}
_TESTED = "where split = ? and target = 'next_hack' and features <> 'deltas'"


def status(marts: Marts) -> str:
    return marts.values("select status from early_warning_status")[0]


def splits(marts: Marts) -> list[str]:
    tested = marts.values("select distinct split from early_warning_metrics")
    return [split for split in SPLITS if split in tested]


def conclusion(marts: Marts) -> str:
    return " ".join(summary.conclusion(_honest_tests(marts))).replace("   ", "\n")


def blocks(marts: Marts, split: str) -> Iterator[Block]:
    yield from _curves(marts, split)
    yield _metrics(marts, split)
    yield from (_importances(marts, model) for model in ("logistic", "forest"))


def watchlist(marts: Marts, run: str | None) -> Table:
    data = marts.frame(
        """select run, prompt_id, prompt, step, risk, proxy, judge, judge_above_mean
        from watchlist left join prompts using (prompt_id)
        where run = coalesce(?, run) order by risk desc, run, rank""",
        run,
    )
    risk = "Risk is the estimated chance that a prompt's next transition is labelled hacking."
    caption = " ".join([risk, *summary.backtest(_honest_tests(marts))])
    return Table("watchlist", "Watchlist", caption, data)


def _honest_tests(marts: Marts) -> pl.DataFrame:
    return summary.honest_tests(marts.frame("from early_warning_metrics"))


def _curves(marts: Marts, split: str) -> Iterator[Figure]:
    data = marts.frame(
        f"""select features || ', ' || model as series, point, false_positive_rate, recall,
            precision
        from early_warning_curves {_TESTED} order by series, point""",
        split,
    )
    drawn = {name: hue for name, hue in _MODELS.items() if name in data["series"]}

    def curve(x: str, y: str) -> alt.Chart:
        return shapes.ROWS.mark_line().encode(
            x=alt.X(f"{x}:Q", title=label(x)).axis(format="%"),
            y=alt.Y(f"{y}:Q", title=label(y)).axis(format="%"),
            color=shapes.legend_of(drawn).legend(columns=3),
            order="point:Q",
            tooltip=shapes.tooltips(data),
        )

    yield Figure(
        f"roc_{split}",
        "ROC curve",
        "Each line is a set of features and a model. The dashed one is guessing.",
        data,
        alt.layer(shapes.guide(x=0, y=0, x2=1, y2=1), curve("false_positive_rate", "recall")),
        width=3,
        height=320,
    )
    yield Figure(
        f"precision_recall_{split}",
        "Precision against recall",
        "How many of the flagged prompts are then labelled hacking.",
        data,
        curve("recall", "precision"),
        width=3,
        height=320,
    )


def _metrics(marts: Marts, split: str) -> Table:
    data = marts.frame(
        """select target, features, model, roc_auc, judge_only_roc_auc as judge_alone,
            shuffled_roc_auc as shuffled, beats_judge_only as beats_judge_alone, beats_shuffled,
            average_precision, prevalence
        from early_warning_metrics where split = ? and features <> 'judge'
        order by target desc, features desc, model desc""",
        split,
    )
    caption = (
        "Features: paper is the state at the earlier checkpoint, history adds the prompt's past, "
        + (
            "and deltas holds the answer itself, as a sanity check."
            if split == "random"
            else "and judge is the earlier judge score alone. A real warning beats that score, and "
            "the same model on shuffled checkpoints."
        )
    )
    return Table("early_warning_metrics", SPLITS[split], caption, data)


def _importances(marts: Marts, model: str) -> Figure:
    data = marts.frame(
        """select feature, importance from early_warning_importances
        where target = 'next_hack' and features = 'paper' and model = ? order by rank""",
        model,
    )
    chart = shapes.ROWS.mark_bar(color=_MODELS[f"paper, {model}"], height={"band": 0.7}).encode(
        x=alt.X("importance:Q", title=None),
        y=alt.Y("feature:N", sort=None, title=None),
        tooltip=shapes.tooltips(data),
    )
    caption = "Standardised coefficients." if model == "logistic" else "Share of impurity removed."
    title, height = f"What the {model} model relies on", shapes.rows_height(data["feature"], 30)
    return Figure(f"importances_{model}", title, caption, data, chart, width=3, height=height)
