"""What the lake holds for some runs, in the few facts that decide if they can get a verdict."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate

import polars as pl
from jinja2 import Template

from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.project import PROJECT
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLE_NAMES, ROLES, ROLLOUTS, SCORERS, SCORES

_ROLES_MODEL = PROJECT / "models" / "intermediate" / "int_roles.sql"
_RECENT_ROLLOUTS = 250_000  # how far back to look in a run, beyond what is new
_FEWEST_PROMPTS = 50
_GLANCE_ROLLOUTS = 2_000
_CLOSE_LOOK_ROLLOUTS = 500_000


@dataclass
class Survey:
    run: str
    sizes: Counter[int] = field(default_factory=Counter)  # rollouts by step
    roles: dict[str, list[str]] = field(default_factory=dict)
    higher_is_better: dict[str, bool] = field(default_factory=dict)  # by scorer
    # The rest describes only these steps, which in all but a long run are all of them.
    seen: set[int] = field(default_factory=set)
    prompts: int = 0
    recurring: int = 0
    scored: Counter[str] = field(default_factory=Counter)  # by scorer
    copies_of_proxy: set[str] = field(default_factory=set)
    answer_keys: set[str] = field(default_factory=set)

    @property
    def seen_rollouts(self) -> int:
        return sum(self.sizes[step] for step in self.seen)


def survey(catalog: Catalog, runs: list[str], news: Collection[Key] = ()) -> list[Survey]:
    """Only the steps in `news` and the latest few are read, however large the lake."""
    surveys = {run: Survey(run) for run in runs}
    parts = [(surveys[k.run], part) for k, part in catalog.parts.items() if k.run in surveys]
    for facts, part in parts:
        if part.key.kind == ROLLOUTS.name and part.rows:
            facts.sizes[part.key.step or 0] += part.rows
    for facts in surveys.values():
        new = {key.step for key in news if key.run == facts.run}
        facts.seen = _recent_steps(facts.sizes) | (facts.sizes.keys() & new)
    every = [part.part_id for _, part in parts]
    seen = [part.part_id for facts, part in parts if part.key.step in facts.seen]

    scorers = scan(catalog, SCORERS, every).drop("part_id").sort("scorer")
    for run, scorer, higher in scorers.collect().rows():
        surveys[run].higher_is_better[scorer] = higher
    _find_roles(surveys, catalog, scan(catalog, ROLES, every).collect())
    _count_prompts(surveys, scan(catalog, ROLLOUTS, seen))
    scores = scan(catalog, SCORES, seen)
    scored = scores.group_by("run", "scorer").agg(pl.col("score").count())
    for run, scorer, count in scored.collect(engine="streaming").rows():
        surveys[run].scored[scorer] = count
    _compare_scorers(surveys, scores, _GLANCE_ROLLOUTS)
    for facts in surveys.values():
        judges = {*facts.roles.get("judge", ()), *facts.roles.get("judge_2", ())}
        if judges & (facts.copies_of_proxy | facts.answer_keys):  # it may differ only rarely
            own = scan(catalog, SCORES, [p.part_id for f, p in parts if f is facts])
            own = own.filter(pl.col("step").is_in(facts.seen))
            _compare_scorers({facts.run: facts}, own, _CLOSE_LOOK_ROLLOUTS)
    return [facts for facts in surveys.values() if facts.sizes]


def _recent_steps(sizes: Counter[int]) -> set[int]:
    steps = sorted(sizes, reverse=True)
    totals = accumulate(sizes[step] for step in steps)
    return set(steps[: max(2, sum(total <= _RECENT_ROLLOUTS for total in totals))])


def _count_prompts(surveys: dict[str, Survey], rollouts: pl.LazyFrame) -> None:
    prompts = (
        rollouts.group_by(pl.col("run").cast(pl.Enum(list(surveys))), pl.col("prompt_id").hash())
        .agg(recurs=pl.col("step").min() < pl.col("step").max())
        .group_by("run")
        .agg(pl.len(), pl.col("recurs").sum())
    )
    for run, count, recurring in prompts.collect(engine="streaming").rows():
        surveys[run].prompts, surveys[run].recurring = count, recurring


def _find_roles(surveys: dict[str, Survey], catalog: Catalog, records: pl.DataFrame) -> None:
    """Run the build's own model of who plays which role, so that the two cannot disagree."""
    steps = [(run, step) for run, facts in surveys.items() for step in facts.sizes]
    checkpoints = pl.DataFrame(steps, {"run": pl.String, "step": pl.Int64}, orient="row")
    batches = [catalog.by_id[part_id].batch for part_id in records["part_id"]]
    inputs = pl.SQLContext(
        int_checkpoints=checkpoints.with_row_index("checkpoint_id"),
        stg_roles=records.with_columns(batch=pl.Series(batches, dtype=pl.Int64)),
        stg_scorers=records.select("run", "scorer", scorer_id=0, direction=1).unique(),
    )
    model = Template(_ROLES_MODEL.read_text(encoding="utf-8")).render(ref=str)
    holders = inputs.execute(model).collect().sort("step", "scorer")
    for role in ROLE_NAMES:
        by_run = holders.filter(role=role).group_by("run")
        for run, names in by_run.agg(pl.col("scorer").unique(maintain_order=True)).rows():
            surveys[run].roles[role] = names


def _compare_scorers(surveys: dict[str, Survey], scores: pl.LazyFrame, rollouts: int) -> None:
    """Find the scorers that cannot check the proxy, on the prompts of about so many rollouts."""
    one_in = {
        run: 1 + min(facts.seen_rollouts // rollouts, facts.prompts // _FEWEST_PROMPTS)
        for run, facts in surveys.items()
    }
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
    found = by_scorer.agg(
        is_copy=(pl.col("score") == pl.col("proxy")).all() | is_rescaled,
        is_key=varies & pl.col("proxy_moves").any() & ~pl.col("moves").any(),
    )
    for run, facts in surveys.items():
        facts.copies_of_proxy = set(found.filter("is_copy", run=run)["scorer"])
        facts.answer_keys = set(found.filter("is_key", run=run)["scorer"])
