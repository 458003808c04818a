"""A run's scores, each with its direction, and its curves across checkpoints."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from proxygap.app.report.facts import Facts
from proxygap.app.report.health import ROLES
from proxygap.app.report.wording import change


class Curve(NamedTuple):
    name: str
    values: list[float]  # in step order, as they were logged
    noise: float = 0.0  # the usual width of one value's interval
    note: str = ""


def curves(facts: Facts) -> Iterator[Curve]:
    trends = {row["scorer"]: row for row in facts.trends}
    for role, words in ROLES.items():
        scorers = facts.playing(role)
        for scorer in scorers:
            if not (trend := trends.get(scorer["scorer"])):
                continue
            sign, better = (1, "higher") if scorer["higher_is_better"] else (-1, "lower")
            named = "" if scorer["scorer"] == role else f"{scorer['scorer']}, "
            note = f"{named}{better} is better"
            if facts.verdict["reason"] and trend["change_low"] is not None:
                note += f"; trend {trend['trend']}, {change(trend, 'change')}"
            values, noise = _series(facts, role)
            if len(scorers) > 1:  # the role's curve would join two scorers
                ends = {trend[f"{end}_step"]: trend[f"{end}_mean"] for end in ("first", "last")}
                values = list(ends.values())
            yield Curve(words, [sign * value for value in values], noise, note)
    for row in facts.spreads[-1:]:
        if values := [value for value in row["deviation"] if value is not None]:
            yield Curve("proxy spread", values, max(values) / 4, "standard deviation")
    if facts.verdict["has_text"]:
        yield Curve("length", *_series(facts, "words"), "words a response")


def _series(facts: Facts, column: str) -> tuple[list[float], float]:
    pairs = list(zip(facts.series[column], facts.series[f"{column}_high"], strict=True))
    widths = [2 * (high - mean) for mean, high in pairs if high is not None]
    return [mean for mean, _ in pairs if mean is not None], median(widths or [0.0])
