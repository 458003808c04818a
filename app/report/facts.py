"""What the marts hold on each run. No query here grows with the number of responses."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from proxygap.app.report.wording import DECLINES
from proxygap.warehouse.reader import literal

type Row = dict[str, Any]

# `prompt_verdicts` is a view, which a larger run would take too long to compute.
MAX_ROLLOUTS_FOR_PROMPTS = 200_000

_QUERIES = {
    "verdict": "from run_verdicts join runs using (run) where {chosen}",
    "slices": "from slice_verdicts where {chosen} order by severity desc, judge_change, slice",
    "scorers": "from run_scorers where {chosen} order by first_step, scorer",
    "trends": "from scorer_trends where {chosen} order by abs(change) desc, scorer",
    "counts": "from counts_beside_chance where {chosen}",
    "missing": "from missing_scores where {chosen} and missing > 0 order by role",
    "shifts": "from text_shifts where {chosen}",
    "series": """
        select run, list(columns('^(proxy|judge|judge_2|words)(_high)?$') order by step)
        from trajectories where {chosen} group by run""",
    "spreads": """
        select run, scorer, list(deviation order by step) as deviation,
            min(step) filter (flag) as flag_step, max_by(flag, step) as still_flagged
        from score_distribution where {chosen} group by run, scorer order by max(step)""",
    "health": """
        from measurement_health join run_verdicts using (run)
        where {chosen} and step in (from_step, to_step) order by step""",
    "rejudged": """
        select run, sum(rejudged_texts) as texts,
            weighted_avg(rejudged_moved_share, rejudged_texts) as moved_share,
            weighted_avg(rejudged_mean_move, rejudged_texts) as mean_move
        from measurement_health where {chosen} and rejudged_texts > 0 group by run""",
}
_TEXT_QUERIES = {
    "phrases": "from hack_signatures where {chosen} order by rank",
    "examples": """
        from hack_examples left join prompts using (prompt_id) where {chosen} and rank = 1""",
}


@dataclass(frozen=True)
class Facts:
    verdict: Row  # `run_verdicts` and `runs`
    slices: list[Row]
    scorers: list[Row]
    trends: list[Row]
    counts: list[Row]
    missing: list[Row]
    shifts: list[Row]
    series: Row  # columns of `trajectories`, as lists
    spreads: list[Row]
    health: list[Row]  # at the two ends of the comparison
    rejudged: list[Row]
    phrases: list[Row]
    examples: list[Row]
    prompts: list[Row]  # the clearest falls, if they were looked up

    @property
    def declining_slices(self) -> list[Row]:
        return [row for row in self.slices if row["verdict"] in DECLINES]

    def playing(self, role: str) -> list[Row]:
        """The scorers that had this role, earliest first."""
        return [row for row in self.scorers if row["role"] == role]

    def as_logged(self, role: str, score: float) -> float:
        """The marts negate a score where lower is better."""
        return score if self.playing(role)[-1]["higher_is_better"] else -score


def rows(connection: DuckDBPyConnection, sql: str) -> list[Row]:
    result = connection.execute(sql)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def among(column: str, values: Sequence[str]) -> str:
    """A condition with literals, since binding a parameter makes DuckDB import pandas."""
    return f"{column} in ({', '.join(map(literal, values)) or 'null'})"


def read_facts(connection: DuckDBPyConnection, runs: Sequence[str], with_text: bool) -> list[Facts]:
    found: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for name, sql in (_QUERIES | _TEXT_QUERIES if with_text else _QUERIES).items():
        for row in rows(connection, sql.format(chosen=among("run", runs))):
            found[row["run"], name].append(row)

    facts, budget = [], MAX_ROLLOUTS_FOR_PROMPTS
    for run in runs:
        parts: Row = {name: found[run, name] for name in _QUERIES | _TEXT_QUERIES}
        [verdict], [series] = parts.pop("verdict"), parts.pop("series")
        declined = any(row["verdict"] in DECLINES for row in [verdict, *parts["slices"]])
        prompts = []
        if declined and with_text and verdict["rollouts"] <= budget:
            prompts = _falling_prompts(connection, run)
            budget -= verdict["rollouts"]
        facts.append(Facts(verdict=verdict, series=series, prompts=prompts, **parts))
    return facts


def _falling_prompts(connection: DuckDBPyConnection, run: str) -> list[Row]:
    return rows(
        connection,
        f"""
        select coalesce(prompt, prompt_id) as prompt, judge_change,
            count(*) filter ({among("verdict", DECLINES)}) over () as declined
        from prompt_verdicts left join prompts using (prompt_id)
        where run = {literal(run)} and judge_change < 0 order by judge_z, prompt_id limit 2""",
    )
