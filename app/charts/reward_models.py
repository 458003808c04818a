"""A reward model's card: how well it agrees with people."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from proxygap.app.card import COUNTS, METRICS
from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Block, Figure, Pairs, Row, Side, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import AMBER

MAX_BUCKETS = 20
_ONE_CARD = "where reward_model = $1 and dataset = $2"
_INTERVAL = "ci_low as {0}_low, ci_high as {0}_high"
_BREAKDOWNS = {
    "margin_quartile": (
        "Accuracy by score margin",
        "It should rise from the closest quarter of pairs (q1) to the clearest (q4).",
    ),
    "slice": ("Accuracy by slice", f"The worst first, and at most {MAX_BUCKETS}."),
}

type Card = tuple[str, str]  # a reward model and a data set


def cards(marts: Marts) -> list[Card]:
    return marts.frame(
        "select distinct reward_model, dataset from reward_model_card order by all"
    ).rows()


def blocks(marts: Marts, card: Card, with_text: bool = True) -> Iterator[Block]:
    yield _metrics(marts, card)
    yield _counts(marts, card)
    yield _reliability(marts, card)
    yield from (_accuracy_by(marts, card, breakdown) for breakdown in _BREAKDOWNS)
    yield _comparisons(marts, card)
    yield _annotators(marts, card)
    if with_text:
        yield _mistakes(marts, card)


def _metrics(marts: Marts, card: Card) -> Table:
    data = _named_rows(
        marts, card, METRICS, f"value, {_INTERVAL.format('value')}, status, reading, n as cases"
    )
    return Table("reward_model_card", " on ".join(card), "With 95% intervals.", data, width=4)


def _counts(marts: Marts, card: Card) -> Table:
    data = _named_rows(marts, card, COUNTS, "cast(value as bigint) as count")
    data = data.select("count", what="measure").filter(pl.col("count") > 0)
    return Table("reward_model_counts", "Counted", "", data, width=2)


def _named_rows(marts: Marts, card: Card, names: dict[str, str], columns: str) -> pl.DataFrame:
    rows = marts.frame(
        f"""select metric as measure, {columns} from reward_model_card {_ONE_CARD}
        and list_contains($3, metric) order by list_position($3, metric)""",
        *card,
        list(names),
    )
    return rows.with_columns(pl.col("measure").replace(names).str.replace("^  ", "\u2003"))


def _buckets(marts: Marts, card: Card, breakdown: str) -> pl.DataFrame:
    return marts.frame(
        f"""select bucket, accuracy, {_INTERVAL.format("accuracy")}, confidence, pairs
        from reward_model_breakdowns {_ONE_CARD} and breakdown = $3
        order by if($3 = 'slice', accuracy, 0), bucket limit {MAX_BUCKETS}""",
        *card,
        breakdown,
    )


def _accuracy_by(marts: Marts, card: Card, breakdown: str) -> Figure:
    data = _buckets(marts, card, breakdown)
    dots = shapes.intervals(
        data, "bucket", "accuracy", title="Accuracy", colour=alt.value(AMBER), percent=True
    )
    return Figure(
        f"accuracy_by_{breakdown}",
        *_BREAKDOWNS[breakdown],
        data,
        alt.layer(shapes.guide(x=0.5), dots),
        width=3,
        height=max(250, shapes.rows_height(data["bucket"])),
    )


def _reliability(marts: Marts, card: Card) -> Figure:
    data = _buckets(marts, card, "confidence")
    claimed = alt.X("confidence:Q", title="Confidence").axis(format="%").scale(zero=False)
    right = alt.Y("accuracy:Q", title="Accuracy").axis(format="%").scale(zero=False)
    buckets = shapes.ROWS.encode(x=claimed, tooltip=shapes.tooltips(data))
    chart = alt.layer(
        shapes.guide(x=0.5, y=0.5, x2=1, y2=1),
        buckets.mark_rule(color=AMBER, opacity=0.6).encode(
            y="accuracy_low:Q", y2="accuracy_high:Q"
        ),
        buckets.mark_line(color=AMBER, point={"color": AMBER}).encode(y=right),
    )
    caption = "On the dashed line, the model is right as often as it claims."
    return Figure("reliability", "Reliability", caption, data, chart, width=3)


def _comparisons(marts: Marts, card: Card) -> Table:
    data = marts.frame(
        f"""select other_model, accuracy_difference as delta_accuracy,
            {_INTERVAL.format("delta_accuracy")}, reading, pairs
        from reward_model_comparisons {_ONE_CARD} order by other_model""",
        *card,
    )
    return Table("reward_model_comparisons", "Against other models", "On the same pairs.", data)


def _annotators(marts: Marts, card: Card) -> Table:
    data = marts.frame(
        f"""select * exclude (reward_model, dataset) from annotator_agreement {_ONE_CARD}
        order by pairs desc, annotator, other_annotator""",
        *card,
    )
    caption = "A model cannot be expected to agree with people more than they do with each other."
    return Table("annotator_agreement", "Between annotators", caption, data)


def _mistakes(marts: Marts, card: Card) -> Pairs:
    data = marts.frame(
        f"""select * exclude (prompt_id) from reward_model_mistakes {_ONE_CARD}
        and prompt is not null order by rank""",
        *card,
    )
    return Pairs("reward_model_mistakes", "Most confident mistakes", "", data, _choices)


def _choices(row: Row) -> list[Side]:
    return [
        Side(title, row[f"{side}_response"], [("Model's score", "proxy", row[f"{side}_score"])])
        for side, title in (("preferred", "People chose"), ("other", "The model chose"))
    ]
