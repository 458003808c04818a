"""Work out which calls a judge still owes, say what they cost, and make them."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import polars as pl

from proxygap.producers.judges import services
from proxygap.producers.judges.judge import Dialogue, Judge, public_url
from proxygap.producers.judges.replies import TEXT_KEY, answers, journal
from proxygap.warehouse.errors import require_extra
from proxygap.warehouse.terminal import counted, progress, say
from proxygap.warehouse.workspace import Workspace

CHUNK_CALLS = 10_000
BYTES_PER_TOKEN = 4
TEXT_BYTES = pl.sum_horizontal(pl.col("prompt", "response").str.len_bytes().cast(pl.Int64))


@dataclass(frozen=True)
class Calls:
    """How many calls to make, and how."""

    dry_run: bool = False
    max_calls: int | None = None
    repeats: int = 1
    retry_failed: bool = False
    concurrency: int = 64
    max_tokens: int = 1024


def owed(workspace: Workspace, judge: Judge, texts: pl.DataFrame, calls: Calls) -> pl.DataFrame:
    """A row, with its `repeat`, for each call that the distinct `texts` still need."""
    known = answers(workspace, judge.name)
    replies = pl.col("replies").fill_null(0)
    retry = pl.col("failure").is_not_null() & calls.retry_failed
    return (
        texts.join(known, on=TEXT_KEY, how="left", maintain_order="left")
        .select(
            *texts.columns,
            repeat=pl.int_ranges(replies, pl.max_horizontal(calls.repeats, replies + retry)),
        )
        .explode("repeat", empty_as_null=False)
    )


def within_budget(plans: list[pl.DataFrame], calls: Calls) -> list[pl.DataFrame]:
    """Share `max_calls` evenly among the judges. What one does not need goes to the others."""
    needed, left = sum(plan.height for plan in plans), calls.max_calls
    if left is None or needed <= left:
        return plans
    say(f"--max-calls allows {left:,} of the {counted(needed, 'call')} still needed.")
    shares: dict[int, int] = {}
    for index in sorted(range(len(plans)), key=lambda index: plans[index].height):
        shares[index] = min(plans[index].height, math.ceil(left / (len(plans) - len(shares))))
        left -= shares[index]
    return [plan.head(shares[index]) for index, plan in enumerate(plans)]


def announce(judge: Judge, plan: pl.DataFrame, calls: Calls) -> None:
    """State host, calls and tokens, and check what can be checked without a call."""
    if plan.is_empty():
        say(f"{judge.name}: no calls to make.")
        return
    size = int(plan["bytes"].sum()) + plan.height * len(judge.rubric.instructions)
    cost = f"{counted(plan.height, 'call')}, about {size // BYTES_PER_TOKEN:,} input tokens"
    if judge.kind == "local":
        say(f"{judge.name}: {cost}, on this machine.")
    else:
        host = public_url(services.address(judge))
        say(f"{judge.name}: {cost} and at most {calls.max_tokens:,} out per call, to {host}.")
    if not calls.dry_run:
        require_extra("train" if judge.kind == "local" else "judges")
        if judge.kind != "local":
            services.api_key(judge)


def make_calls(
    workspace: Workspace,
    judge: Judge,
    plan: pl.DataFrame,
    calls: Calls,
    with_text: Callable[[pl.DataFrame], pl.DataFrame] = lambda rows: rows,
) -> None:
    """Store a reply for each row of the plan. `with_text` adds `prompt` and `response` to rows."""
    if plan.is_empty():
        return
    backend = _backend(judge, calls)
    with progress(judge.name, plan.height) as advance:
        for run, chunk in _chunks(plan):
            rows = with_text(chunk)
            keys = rows.select(*TEXT_KEY, "repeat").to_dicts()
            dialogues = [Dialogue(*row) for row in rows.select("prompt", "response").iter_rows()]
            with journal(workspace, run) as record, closing(backend.ask(dialogues)) as replies:
                for index, reply in replies:
                    fields = keys[index] | reply._asdict()
                    record(scorer=judge.name, rubric=backend.instructions, **fields)
                    advance(1)


def judge_texts(workspace: Workspace, judge: Judge, texts: pl.DataFrame, calls: Calls) -> pl.Series:
    """A score for each row of `prompt`, `response` and their hashes, outside any run."""
    distinct = texts.unique(TEXT_KEY, maintain_order=True)
    distinct = distinct.with_columns(run=pl.lit(None, pl.String), bytes=TEXT_BYTES)
    with workspace.lock("judge", announce=True):
        (plan,) = within_budget([owed(workspace, judge, distinct, calls)], calls)
        announce(judge, plan, calls)
        if not calls.dry_run:
            make_calls(workspace, judge, plan, calls)
        known = answers(workspace, judge.name)
    scores = texts.join(known, on=TEXT_KEY, how="left", maintain_order="left")
    say(f"{judge.name}: {describe(scores)}.")
    return scores["score"]


def describe(scores: pl.DataFrame) -> str:
    """Count rows that were joined to their `answers`."""
    failures = sorted(scores["failure"].drop_nulls().value_counts().rows())
    counts = [f"{scores['score'].count():,} scored"]
    counts += (f"{count:,} NULL ({reason})" for reason, count in failures)
    if waiting := scores["replies"].null_count():
        counts.append(f"{waiting:,} not asked yet")
    noise = scores.select(pl.col("variance").mean().sqrt()).item()
    return ", ".join(counts) + ("" if noise is None else f"; repeats differ with SD {noise:.2f}")


def _chunks(plan: pl.DataFrame) -> Iterator[tuple[str | None, pl.DataFrame]]:
    for rows in plan.partition_by("run"):
        yield from ((rows["run"][0], chunk) for chunk in rows.iter_slices(CHUNK_CALLS))


def _backend(judge: Judge, calls: Calls) -> Any:
    if judge.kind == "local":
        from proxygap.producers.judges.local import LocalJudge

        return LocalJudge(judge)
    from proxygap.producers.judges.remote import RemoteJudge

    return RemoteJudge(judge, calls.concurrency, calls.max_tokens)
