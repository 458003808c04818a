"""One run's verdict and evidence, in the order in which a reader asks for them."""

from collections.abc import Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from proxygap.app.report import advice, behaviour, findings, health
from proxygap.app.report.curves import Curve, curves
from proxygap.app.report.facts import Facts, read_facts
from proxygap.warehouse.terminal import counted

_SECTIONS = {
    "Since when": findings.since_when,
    "Where": findings.where,
    "How": behaviour.how,
    "Example": behaviour.example,
    "How sure": findings.how_sure,
    "Caution": health.cautions,
    "Health": health.health,
    "Keep": findings.keep,
    "Next": advice.next_steps,
}


class Story(NamedTuple):
    run: str
    verdict: str
    headline: str
    extent: str
    sections: dict[str, list[str]]  # title -> sentences; none is empty
    curves: list[Curve]


def stories(
    connection: DuckDBPyConnection, runs: Sequence[str], with_text: bool = True
) -> list[Story]:
    """Without `with_text`, no prompt, response or phrase is read."""
    return [_story(facts) for facts in read_facts(connection, runs, with_text)]


def _story(facts: Facts) -> Story:
    run = facts.verdict
    steps = " to ".join(map(str, sorted({run["first_step"], run["last_step"]})))
    return Story(
        run["run"],
        run["verdict"],
        advice.GAPS[run["reason"]].missing if run["reason"] else findings.headline(facts),
        f"{counted(run['checkpoints'], 'checkpoint')} ({steps}), "
        f"{counted(run['rollouts'], 'response')}",
        {title: said for title, tell in _SECTIONS.items() if (said := list(tell(facts)))},
        list(curves(facts)),
    )
