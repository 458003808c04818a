"""Bring a trainer's files, or flat rollout tables, into the lake."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import LABELS, SOURCE, SOURCE_ROW, TEXTS, FlatTable
from proxygap.producers.rollouts import RolloutWriter
from proxygap.producers.tables import SUFFIXES, read_table
from proxygap.producers.tables.mapping import apply_mapping
from proxygap.warehouse.batch import Batch, Outcome
from proxygap.warehouse.tables.runs import ROLE_NAMES
from proxygap.warehouse.workspace import Workspace


def import_paths(
    workspace: Workspace,
    paths: Iterable[Path | str],
    *,
    run: str | None = None,
    step: int | None = None,
    mapping: Mapping[str, str] | None = None,
    lower_is_better: Iterable[str] = (),
) -> Outcome:
    """Import files and folders as one batch."""
    roles = {field: name for field, name in (mapping or {}).items() if field in ROLE_NAMES}
    renames = {field: name for field, name in (mapping or {}).items() if field not in roles}

    def tables() -> Iterator[FlatTable]:
        for path in (Path(path).resolve() for path in paths):
            inside = sorted(file for file in path.rglob("*") if file.suffix in SUFFIXES)
            for file in inside if path.is_dir() else [path]:
                rows = read_table(file, text=(*LABELS, *TEXTS), row_column=SOURCE_ROW)
                constants = {"run": run, "step": step, SOURCE: str(file)}
                rows = apply_mapping(rows, renames, file).with_columns(
                    pl.lit(v).alias(name) for name, v in constants.items() if v is not None
                )
                yield FlatTable(rows, {}, roles, frozenset(lower_is_better))

    with Batch(workspace) as batch:
        writer = RolloutWriter(batch)
        writer.write(tables())
        return writer.commit()
