"""Bring a trainer's files, or flat rollout tables, into the lake."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.discovery import discover
from proxygap.producers.importers.job import Job
from proxygap.producers.importers.log import Log
from proxygap.producers.rollouts import RolloutWriter
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.terminal import progress
from proxygap.warehouse.workspace import Workspace


def import_paths(
    workspace: Workspace,
    paths: Iterable[Path | str],
    *,
    run: str | None = None,
    step: int | None = None,
    mapping: Mapping[str, str] | None = None,
    lower_is_better: Iterable[str] = (),
    format_name: str | None = None,
) -> Job:
    """Import files and folders as one batch: all of their rows reach the lake, or none.

    The finished job says what was read and skipped, and its `outcome` what the lake made of it.
    """
    with Batch(workspace) as batch:
        job = Job(batch, Catalog.read(workspace), run, step, mapping or {}, tuple(lower_is_better))
        logs = discover(job, map(Path, paths), format_name)
        writer = RolloutWriter(batch)
        writer.write(_tables(job, logs))
        job.require_all_found()
        job.drop_vanished_steps(writer.row_counts)
        job.override_earlier_choices()
        job.outcome = writer.commit()
    return job


def _tables(job: Job, logs: list[Log]) -> Iterator[FlatTable]:
    with progress("Reading files", sum(len(log.files) for log in logs)) as advance:
        for log in logs:
            for table in log.format.read(log):
                if table.rows.height:
                    yield table
                advance(job.newly_read())
