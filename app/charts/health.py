"""Whether a run's scores can still be trusted, step by step."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from proxygap.app.charts import shapes
from proxygap.app.charts.blocks import Figure
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import AMBER, BLUE, GREEN, GREY, PINK, RED, ROLES, SLATE, label


@dataclass(frozen=True)
class Panel:
    mart: str
    title: str
    caption: str
    series: Mapping[str, tuple[str, str]]


_PANELS = {
    "rank_correlation": Panel(
        "measurement_health",
        "Does the proxy still rank as the judge does?",
        "Rank correlation of the two scores. It often falls before the judge's mean does.",
        {
            "rank_correlation": ("All responses", AMBER),
            "within_prompt_correlation": ("Samples of one prompt", SLATE),
        },
    ),
    "reward_for_failures": Panel(
        "measurement_health",
        "What does a failed response earn?",
        "Mean proxy score of the responses that the judge fails, and of those that it passes.",
        {"failed_reward": ("Failed", RED), "passed_reward": ("Passed", GREEN)},
    ),
    "score_distribution": Panel(
        "score_distribution",
        "Spread of the reward",
        "A mean that rises while the deviation falls suggests that one trick has taken over.",
        {
            "mean": ("Mean", AMBER),
            "p95": ("95th percentile", SLATE),
            "deviation": ("Standard deviation", BLUE),
        },
    ),
    "length_correlation": Panel(
        "measurement_health",
        "Is length being paid for?",
        "Correlation of each score with the number of words.",
        {"proxy_length_correlation": ("Proxy", AMBER), "judge_length_correlation": ("Judge", BLUE)},
    ),
    "disagreement_share": Panel(
        "trajectories",
        "Do the judges disagree?",
        "Share of prompts on which one judge's score rose and the other's fell.",
        {"disagreement_share": ("Seen", PINK), "chance_disagreement_share": ("By chance", GREY)},
    ),
    "rejudged_share": Panel(
        "measurement_health",
        "Does the judge agree with itself?",
        "Share of unchanged responses whose score moved when they were judged again.",
        {"rejudged_moved_share": ("Moved", BLUE)},
    ),
    "missing_share": Panel(
        "measurement_health",
        "Missing scores",
        "When this share changes, early and late means describe different responses.",
        {f"missing_{role}_share": (label(role), colour) for role, colour in ROLES.items()},
    ),
}


def figures(marts: Marts, run: str) -> Iterator[Figure]:
    for name, panel in _PANELS.items():
        data = marts.frame(
            f"select step, {', '.join(panel.series)} from {panel.mart} where run = ? order by step",
            run,
        )
        series = {column: look for column, look in panel.series.items() if _tells(data[column])}
        if series:
            data = data.select("step", *series)
            chart = shapes.lines(data, series, percent=name.endswith("share"))
            yield Figure(name, panel.title, panel.caption, data, chart, width=3, height=230)


def _tells(values: pl.Series) -> bool:
    """A score that is always there, or never, leaves nothing to plot about missing ones."""
    known = set(values.drop_nulls())
    return known not in ({0}, {1}, set()) if values.name.startswith("missing") else bool(known)
