"""How far the two judges agree, and how far the labels depend on ε."""

import altair as alt

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Figure, Table
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import MODES, mode_axis, mode_colour

UNITS = ("row", "checkpoint")


def disagreement(marts: Marts, unit: str = "row") -> list[Figure]:
    data = disagreement_table(marts, unit).data

    def bars(column: str, title: str, number_format: str) -> alt.Chart:
        return shapes.ROWS.mark_bar(height={"band": 0.7}, cornerRadiusEnd=2).encode(
            x=alt.X(f"{column}:Q", title=title).axis(format=number_format),
            y=mode_axis(),
            color=mode_colour(legend_columns=0),
            tooltip=shapes.tooltips(data),
        )

    return [
        Figure(
            f"judge_disagreement_by_{unit}",
            "How often the judges disagree",
            "They disagree when one score rose and the other fell.",
            data,
            bars("share", f"Share of {unit} transitions", shapes.PERCENT),
            width=3,
        ),
        Figure(
            f"judge_gap_by_{unit}",
            "How far apart they move",
            "The mean distance between the two judges' changes.",
            data,
            bars("mean_gap", "Judge points", "~r"),
            width=3,
        ),
    ]


def disagreement_table(marts: Marts, unit: str) -> Table:
    data = marts.frame(
        """select * exclude (unit) from judge_disagreement where unit = ? and share is not null
        order by list_position(?, mode)""",
        unit,
        list(MODES),
    )
    return Table("judge_disagreement", "By mode", "", data)


def disagreement_by_setting(marts: Marts) -> Table:
    data = marts.frame(
        """select setting, hits as disagreements, transitions,
            share, ci_low as share_low, ci_high as share_high, chance_share
        from setting_shares where metric = 'judges_disagree' order by share desc, setting"""
    )
    caption = "Chance is the share of rows on which two unrelated judges would disagree."
    return Table("disagreement_by_setting", "By setting", caption, data)


def epsilons(marts: Marts) -> list[float]:
    return marts.values("select distinct epsilon from epsilon_sensitivity order by 1")


def sensitivity(marts: Marts, unit: str = "row", chosen: float | None = None) -> Figure:
    data = marts.frame(
        """select epsilon, mode, transitions from epsilon_sensitivity where unit = ?
        qualify sum(transitions) over () > 0 order by epsilon, mode""",
        unit,
    )
    x = alt.X("epsilon:O", title="ε").axis(labelAngle=0, format="~g")
    counts = shapes.ROWS.mark_line(point={"size": 36}).encode(
        x=x,
        y=alt.Y("transitions:Q", title="Transitions").axis(tickMinStep=1),
        color=mode_colour(legend_columns=2),
        tooltip=shapes.tooltips(data),
    )
    marker = shapes.ROWS.transform_filter(alt.datum.epsilon == chosen)
    marker = marker.mark_rule(strokeDash=shapes.DASHED).encode(x=x)
    return Figure(
        f"epsilon_sensitivity_by_{unit}",
        f"Modes of {unit} transitions as ε grows",
        "A change of at most ε counts as no change.",
        data,
        counts if chosen is None else alt.layer(counts, marker),
        height=330,
        width=3,
    )


def sensitivity_table(marts: Marts, unit: str, epsilon: float) -> Table:
    data = marts.frame(
        """select mode, transitions, changed_labels as relabelled, disagreements
        from epsilon_sensitivity where unit = ? and epsilon = ? order by list_position(?, mode)""",
        unit,
        epsilon,
        list(MODES),
    )
    return Table(
        f"{unit}_modes_at_epsilon",
        f"{unit.capitalize()} transitions at ε = {epsilon:g}",
        f"{data['relabelled'].sum():,} of {data['transitions'].sum():,} have another mode than at "
        "the ε that the warehouse was built with.",
        data,
        width=3,
    )
