"""Take a run out of the lake."""

import secrets

import polars as pl

from proxygap.producers.judges.replies import journal_path
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import REMOVAL, Catalog, Key
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import JUDGE_REPLIES, ROLLOUTS
from proxygap.warehouse.workspace import Workspace


def remove_run(workspace: Workspace, run: str) -> None:
    """Record the removal. The next build that publishes deletes the rows."""
    catalog = Catalog.read(workspace)
    catalog.require_run(run)
    with Batch(workspace) as batch:
        batch.part_id(Key(REMOVAL, run))
        for (heir,), replies in _replies_still_needed(catalog, run).group_by("run"):
            key = Key(JUDGE_REPLIES.name, heir, source=f"removal {secrets.token_hex(6)}")
            batch.put(key, JUDGE_REPLIES, replies)
        batch.commit()
    journal_path(workspace, run).unlink(missing_ok=True)


def _replies_still_needed(catalog: Catalog, run: str) -> pl.DataFrame:
    """The run's judge replies about text that another run also holds, with that run's name."""
    content = ["prompt_hash", "response_hash"]
    paid_for = [part.part_id for part in catalog.of_kind(JUDGE_REPLIES.name, run)]
    others = [part.part_id for part in catalog.of_kind(ROLLOUTS.name) if part.key.run != run]
    replies = scan(catalog, JUDGE_REPLIES, paid_for)
    heirs = (
        scan(catalog, ROLLOUTS, others if paid_for else [])
        .join(replies, on=content, how="semi", nulls_equal=True)
        .group_by(content)
        .agg(pl.col("run").min())
    )
    return replies.join(heirs, on=content, nulls_equal=True).collect(engine="streaming")
