"""What the lake holds for some runs, in the few facts that decide if they can get a verdict."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import polars as pl

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLE_NAMES, ROLES, ROLLOUTS, SCORERS, SCORES
from proxygap.warehouse.tables.table import Table

_SAMPLED_PROMPTS = 2_000


@dataclass
class Survey:
    run: str
    steps: list[int] = field(default_factory=list)
    rollouts: int = 0
    prompts: int = 0
    recurring: int = 0
    higher_is_better: dict[str, bool] = field(default_factory=dict)  # by scorer
    scored: Counter[str] = field(default_factory=Counter)  # by scorer
    roles: dict[str, list[str]] = field(default_factory=dict)
    copies_of_proxy: set[str] = field(default_factory=set)
    answer_keys: set[str] = field(default_factory=set)


def survey(catalog: Catalog, runs: list[str]) -> list[Survey]:
    surveys = {run: Survey(run) for run in runs}
    ids = [part.part_id for key, part in catalog.parts.items() if key.run in surveys]

    def rows(table: Table) -> pl.LazyFrame:
        return scan(catalog, table, ids)

    _count_rollouts(surveys, rows(ROLLOUTS))
    for run, scorer, higher in rows(SCORERS).drop("part_id").sort("scorer").collect().rows():
        surveys[run].higher_is_better[scorer] = higher
    scored = rows(SCORES).group_by("run", "scorer").agg(pl.col("score").count())
    for run, scorer, count in scored.collect(engine="streaming").rows():
        surveys[run].scored[scorer] = count
    _find_roles(surveys, catalog, rows(ROLES).collect())
    _compare_scorers(surveys, rows(SCORES))
    return [survey for survey in surveys.values() if survey.rollouts]


def _count_rollouts(surveys: dict[str, Survey], rollouts: pl.LazyFrame) -> None:
    steps = rollouts.group_by("run", "step").len().sort("step")
    for run, step, count in steps.collect(engine="streaming").rows():
        surveys[run].steps.append(step)
        surveys[run].rollouts += count
    prompts = (
        rollouts.group_by(pl.col("run").cast(pl.Enum(list(surveys))), pl.col("prompt_id").hash())
        .agg(recurs=pl.col("step").min() < pl.col("step").max())
        .group_by("run")
        .agg(pl.len(), pl.col("recurs").sum())
    )
    for run, count, recurring in prompts.collect(engine="streaming").rows():
        surveys[run].prompts, surveys[run].recurring = count, recurring


def _find_roles(surveys: dict[str, Survey], catalog: Catalog, records: pl.DataFrame) -> None:
    """At each step the user's latest choice wins, and without one every default stands."""
    ranked = defaultdict(list)
    for record in records.iter_rows(named=True):
        rank = catalog.by_id[record["part_id"]].batch if record["chosen"] else 0
        ranked[record["run"], record["role"], record["step"]].append((rank, record["scorer"]))
    for run, survey in surveys.items():
        for role in ROLE_NAMES:
            holders = {}
            for step in survey.steps:
                claims = ranked[run, role, step] + ranked[run, role, None]
                holders |= {
                    scorer: None
                    for rank, scorer in claims
                    if scorer and rank == max(r for r, _ in claims)
                }
            if holders:
                survey.roles[role] = list(holders)


def _compare_scorers(surveys: dict[str, Survey], scores: pl.LazyFrame) -> None:
    """Find the scorers that cannot check the proxy, on a sample of prompts in a large run."""
    one_in = {run: 1 + survey.prompts // _SAMPLED_PROMPTS for run, survey in surveys.items()}
    prompt = pl.col("prompt_id").hash()
    means = (
        scores.filter(prompt % pl.col("run").replace_strict(one_in, default=1) == 0)
        .drop_nulls("score")
        .group_by("run", "scorer", "step", prompt)
        .agg(pl.col("score").mean().round(9))
        .collect(engine="streaming")
    )
    proxies = [(run, name) for run, s in surveys.items() for name in s.roles.get("proxy", ())]
    is_proxy = pl.DataFrame(proxies, {"run": pl.String, "scorer": pl.String}, orient="row")
    proxy = means.join(is_proxy, ["run", "scorer"]).select(
        "run", "step", "prompt_id", proxy="score"
    )
    pairs = means.join(proxy, ["run", "step", "prompt_id"])
    # The same rules withhold the verdict in `int_comparability`.
    varies = pl.col("score").n_unique() > 1
    is_rescaled = varies & (pl.len() >= 30) & (pl.corr("score", "proxy").fill_nan(0) > 1 - 1e-9)
    by_scorer = pairs.with_columns(
        moves=pl.col("score").n_unique().over("run", "scorer", "prompt_id") > 1,
        proxy_moves=pl.col("proxy").n_unique().over("run", "scorer", "prompt_id") > 1,
    ).group_by("run", "scorer")
    for run, scorer, is_copy, is_key in by_scorer.agg(
        is_copy=(pl.col("score") == pl.col("proxy")).all() | is_rescaled,
        is_key=varies & pl.col("proxy_moves").any() & ~pl.col("moves").any(),
    ).rows():
        if is_copy:
            surveys[run].copies_of_proxy.add(scorer)
        elif is_key:
            surveys[run].answer_keys.add(scorer)
