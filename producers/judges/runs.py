"""Judge the rollouts of runs in the lake, and give each judge its role."""

from collections.abc import Mapping, Sequence
from functools import partial

import polars as pl

from proxygap.producers.judges.calls import (
    TEXT_BYTES,
    Calls,
    announce,
    describe,
    make_calls,
    owed,
    within_budget,
)
from proxygap.producers.judges.judge import Judge
from proxygap.producers.judges.replies import TEXT_KEY, answers, commit_journals
from proxygap.producers.judges.rubric import Rubric
from proxygap.producers.roles import assign_role, declare_scorers
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLES, ROLLOUTS, SCORES
from proxygap.warehouse.terminal import counted, say
from proxygap.warehouse.workspace import Workspace

_HAS_TEXT = pl.all_horizontal(pl.col(TEXT_KEY).is_not_null())


def judge_runs(
    workspace: Workspace,
    specs: Mapping[str, str],
    runs: Sequence[str] | None = None,
    *,
    rubric: Rubric | None = None,
    calls: Calls | None = None,
) -> dict[str, str]:
    """Score the runs (all, by default) with a SPEC for each role. Returns each role's scorer."""
    calls = calls or Calls()
    judges = {role: Judge.parse(spec, rubric or Rubric()) for role, spec in specs.items()}
    names = {role: judge.name for role, judge in judges.items()}
    if len(set(names.values())) < len(names):
        raise InputError("Both judges are the same. To measure one judge's noise, use --repeats 2.")
    runs = _judgeable(Catalog.read(workspace), runs)
    if calls.dry_run:
        _plans(workspace, judges, runs, calls)
        return names
    with workspace.lock("judge", announce=True):
        commit_journals(workspace)
        for role, plan in _plans(workspace, judges, runs, calls).items():
            try:
                make_calls(workspace, judges[role], plan, calls, partial(_with_text, workspace))
            finally:
                _write_scores(workspace, role, names[role], runs)
    return names


def _part_ids(catalog: Catalog, runs: Sequence[str], kind: str = ROLLOUTS.name) -> list[int]:
    return [part.part_id for part in catalog.of_kind(kind) if part.key.run in runs]


def _judgeable(catalog: Catalog, runs: Sequence[str] | None) -> list[str]:
    for run in runs or ():
        catalog.require_run(run)
    counts = (
        scan(catalog, ROLLOUTS, _part_ids(catalog, runs or catalog.runs))
        .group_by("run")
        .agg(with_text=_HAS_TEXT.sum(), without=(~_HAS_TEXT).sum())
        .sort("run")
        .collect(engine="streaming")
    )
    for run, _, without in counts.filter(pl.col("without") > 0).iter_rows():
        say(f"{run}: skipping {counted(without, 'rollout')} with no prompt or response text.")
    if not counts["with_text"].sum():
        raise InputError(
            "There is nothing to judge. `proxygap import` a run with prompts and responses first."
        )
    return counts.filter(pl.col("with_text") > 0)["run"].to_list()


def _rollouts(catalog: Catalog, runs: Sequence[str], scorer: str) -> pl.LazyFrame:
    """Those with text, unless they were imported with this scorer's score."""
    part_ids = _part_ids(catalog, runs)
    imported = scan(catalog, SCORES, part_ids).filter(scorer=scorer).select("rollout_id")
    rollouts = scan(catalog, ROLLOUTS, part_ids).filter(_HAS_TEXT)
    return rollouts.join(imported, on="rollout_id", how="anti")


def _plans(
    workspace: Workspace, judges: Mapping[str, Judge], runs: Sequence[str], calls: Calls
) -> dict[str, pl.DataFrame]:
    catalog, plans = Catalog.read(workspace), {}
    for role, judge in judges.items():
        # Whole prompts go first, the most recurring ahead, so a capped job yields transitions.
        texts = (
            _rollouts(catalog, runs, judge.name)
            .select(*TEXT_KEY, "run", "step", "part_id", "rollout_id", bytes=TEXT_BYTES)
            .with_columns(steps=pl.col("step").n_unique().over("prompt_hash"))
            .sort(-pl.col("steps").cast(pl.Int64), "prompt_hash", "run", "step", "rollout_id")
            .unique(TEXT_KEY, keep="first", maintain_order=True)
            .collect(engine="streaming")
        )
        plans[role] = owed(workspace, judge, texts, calls)
    plans = dict(zip(plans, within_budget(list(plans.values()), calls), strict=True))
    for role, plan in plans.items():
        announce(judges[role], plan, calls)
    return plans


def _with_text(workspace: Workspace, rows: pl.DataFrame) -> pl.DataFrame:
    catalog = Catalog.read(workspace)
    texts = (
        scan(catalog, ROLLOUTS, catalog.by_id.keys() & set(rows["part_id"]))
        .filter(pl.col("rollout_id").is_in(rows["rollout_id"].implode()))
        .select("rollout_id", "prompt", "response")
    )
    return rows.join(texts.collect(engine="streaming"), on="rollout_id", maintain_order="left")


def _write_scores(workspace: Workspace, role: str, scorer: str, runs: Sequence[str]) -> None:
    catalog, known = Catalog.read(workspace), answers(workspace, scorer)
    with Batch(workspace) as batch:
        for run in runs:
            scores = (
                _rollouts(catalog, [run], scorer)
                .select("part_id", "rollout_id", "run", "step", "prompt_id", *TEXT_KEY)
                .join(known.lazy(), on=TEXT_KEY, how="left")
                .collect(engine="streaming")
            )
            _put_changed(batch, catalog, run, scorer, scores.drop_nulls("replies"))
            if scores.height:
                say(f"{run}, {scorer}: {describe(scores)}.")
            # A judge that has scored nothing does not displace the run's earlier one.
            if run in catalog.runs and (scores["score"].count() or scores.is_empty()):
                _take_role(batch, catalog, run, role, scorer)
        batch.commit()


def _put_changed(
    batch: Batch, catalog: Catalog, run: str, scorer: str, scores: pl.DataFrame
) -> None:
    stored = scan(catalog, SCORES, _part_ids(catalog, [run], SCORES.name)).filter(scorer=scorer)
    news = scores.lazy().join(stored, on=["rollout_id", "score"], how="anti", nulls_equal=True)
    parts = {
        parent: batch.part_id(Key(SCORES.name, run, step, scorer, parent))
        for parent, step in news.select("part_id", "step").unique().collect().iter_rows()
    }
    if parts:
        rows = scores.filter(pl.col("part_id").is_in(list(parts)))
        rows = rows.with_columns(pl.col("part_id").replace_strict(parts), scorer=pl.lit(scorer))
        batch.put_parts(SCORES, rows)


def _take_role(batch: Batch, catalog: Catalog, run: str, role: str, scorer: str) -> None:
    holders = scan(catalog, ROLES).filter(run=run, role=role).collect()
    if (whole_run := holders.filter(pl.col("step").is_null())).height:
        holders = whole_run
    if earlier := sorted(set(holders["scorer"].drop_nulls()) - {scorer}):
        say(f"{run}: {scorer} is now the {role}. The scores of {', '.join(earlier)} are kept.")
    declare_scorers(batch, {(run, scorer): True})
    assign_role(batch, run, role, scorer)
