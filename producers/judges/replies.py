"""Every reply that was paid for: at once in a journal, then in the lake."""

import hashlib
import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import JUDGE_REPLIES
from proxygap.warehouse.workspace import Workspace

TEXT_KEY = ["prompt_hash", "response_hash"]
_REPLY_KEY = ["scorer", *TEXT_KEY, "repeat"]


def journal_path(workspace: Workspace, run: str | None) -> Path:
    """The file of a run's replies that are not in the lake yet."""
    name = "no-run" if run is None else hashlib.sha256(run.encode()).hexdigest()[:16]
    return workspace.root / "journals" / f"judge-{name}.jsonl"


@contextmanager
def journal(workspace: Workspace, run: str | None) -> Iterator[Callable[..., None]]:
    """Yield a function that records one reply. The caller holds the `judge` lock."""
    commit_journals(workspace)  # also clears away a line that a killed job left unfinished
    path = journal_path(workspace, run)
    path.parent.mkdir(exist_ok=True)
    try:
        with path.open("a", encoding="ascii") as file:
            yield lambda **reply: print(json.dumps({"run": run, **reply}), file=file, flush=True)
    finally:
        commit_journals(workspace)


def commit_journals(workspace: Workspace) -> None:
    for path in _journals(workspace):
        rows, catalog = _read(path), Catalog.read(workspace)
        # A run that was removed meanwhile stays removed.
        if rows.height and (run := rows["run"][0]) in (None, *catalog.runs):
            stored = scan(catalog, JUDGE_REPLIES).select(_REPLY_KEY)
            rows = rows.lazy().join(stored, on=_REPLY_KEY, how="anti").collect()
            if rows.height:
                with Batch(workspace) as batch:
                    key = Key(JUDGE_REPLIES.name, run, source=secrets.token_hex(8))
                    batch.put(key, JUDGE_REPLIES, rows)
                    batch.commit()
        path.unlink(missing_ok=True)


def answers(workspace: Workspace, scorer: str) -> pl.DataFrame:
    """One row for each text that the scorer has answered. Its first readable reply is its score."""
    sources = [scan(Catalog.read(workspace), JUDGE_REPLIES)]
    sources += (_read(path).lazy() for path in _journals(workspace))
    score = pl.col("score").sort_by("repeat").drop_nulls().first()
    return (
        pl.concat(rows.select(*_REPLY_KEY, "score", "failure") for rows in sources)
        .filter(scorer=scorer)
        .group_by(TEXT_KEY)
        .agg(
            score,
            failure=pl.when(score.is_null()).then(pl.col("failure").sort_by("repeat").last()),
            replies=pl.col("repeat").max() + 1,
            variance=pl.col("score").var(),
        )
        .collect()
    )


def _journals(workspace: Workspace) -> list[Path]:
    return sorted(journal_path(workspace, None).parent.glob("judge-*.jsonl"))


def _read(path: Path) -> pl.DataFrame:
    *whole_lines, _unfinished = path.read_bytes().split(b"\n")
    records: list[dict[str, Any]] = [json.loads(line) for line in whole_lines]
    return pl.DataFrame(records, {"run": pl.String, **JUDGE_REPLIES.columns})
