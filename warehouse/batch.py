"""The one way to write to the lake: a batch that appears whole or not at all."""

import json
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from filelock import FileLock

from proxygap.warehouse.catalog import (
    FORMAT_FILE,
    FORMAT_VERSION,
    MANIFEST,
    REMOVAL,
    Catalog,
    Key,
    check_format,
)
from proxygap.warehouse.digests import Hashes, file_checksum, row_digests
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.files import replacing, sync
from proxygap.warehouse.tables.table import Table
from proxygap.warehouse.workspace import Workspace

# Small enough that deleting one run's rows rewrites little, large enough to scan well.
FILE_BYTES = 64 << 20


@dataclass
class Outcome:
    """What a commit did with each part."""

    added: list[Key] = field(default_factory=list)
    replaced: list[Key] = field(default_factory=list)
    unchanged: list[Key] = field(default_factory=list)


def write_parquet(rows: pl.DataFrame, path: Path) -> str:
    """Write one lake file and return its checksum."""
    try:
        rows.write_parquet(path, compression="zstd", compression_level=1, row_group_size=32_768)
    except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
        raise ProxygapError(f"Could not write {path}: {error}") from error
    sync(path)
    return file_checksum(path)


class Batch:
    """Collects parts in a draft folder. Nothing reaches the lake before `commit`.

    with Batch(workspace) as batch:
        batch.put(Key("training_curves", run, source=path), TRAINING_CURVES, rows)
        outcome = batch.commit()
    """

    def __init__(self, workspace: Workspace) -> None:
        check_format(workspace)
        self.workspace = workspace
        self.folder = workspace.lake / "drafts" / secrets.token_hex(8)
        self.part_ids: dict[Key, int] = {}
        self._digests: dict[int, int] = defaultdict(int)
        self._row_counts: dict[int, int] = defaultdict(int)
        self._buffers: dict[Table, list[pl.DataFrame]] = defaultdict(list)
        self._buffered_bytes: dict[Table, float] = defaultdict(float)
        self._files: list[dict[str, Any]] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        # The draft's lock tells a later clean-up that its writer is still alive.
        claim = self.folder.with_suffix(".lock")
        with self.workspace.lock("commit"):
            self.folder.mkdir(parents=True)
            self._cleanup.callback(claim.unlink, missing_ok=True)
            self._cleanup.enter_context(FileLock(claim, thread_local=False))
        self._cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def part_id(self, key: Key) -> int:
        """Open the part if it is new. A part with no rows empties the one that it replaces."""
        if key not in self.part_ids:
            self.part_ids[key] = secrets.randbits(62)
        return self.part_ids[key]

    def put(self, key: Key, table: Table, rows: pl.DataFrame) -> None:
        """Add rows to one part."""
        self.put_parts(table, rows.with_columns(part_id=pl.lit(self.part_id(key), pl.Int64)))

    def put_parts(self, table: Table, rows: pl.DataFrame, digests: Hashes | None = None) -> None:
        """Add rows to the parts that their `part_id` names. `digests` says what each row means."""
        rows = table.conform(rows)
        if digests is None:
            digests = row_digests(rows.drop("part_id"))
        part_ids, index, counts = np.unique(
            rows["part_id"].to_numpy(), return_inverse=True, return_counts=True
        )
        sums = np.zeros(len(part_ids), np.uint64)
        np.add.at(sums, index, digests)
        for part_id, digest, count in zip(
            part_ids.tolist(), sums.tolist(), counts.tolist(), strict=True
        ):
            self._row_counts[part_id] += count
            self._digests[part_id] = (self._digests[part_id] + digest) % 2**63
        self.put_derived(table, rows)

    def put_derived(self, table: Table, rows: pl.DataFrame) -> None:
        """Add rows whose content the parts' digests already cover."""
        self._buffers[table].append(rows := table.conform(rows))
        self._buffered_bytes[table] += rows.estimated_size()
        if self._buffered_bytes[table] > FILE_BYTES:
            self._flush(table)

    def written(self, table: Table) -> list[Path]:
        """The draft's files for one table."""
        self._flush(table)
        return [self.folder / file["name"] for file in self._files if file["table"] == table.name]

    def commit(self, check: Callable[[Catalog, Sequence[Key]], None] | None = None) -> Outcome:
        """Publish the parts that say something new. `check` sees them first, and may refuse."""
        for table in list(self._buffers):
            self._flush(table)
        with self.workspace.lock("commit"):
            catalog = Catalog.read(self.workspace)
            outcome = self._compare(catalog)
            if fresh := outcome.added + outcome.replaced:
                if check:
                    check(catalog, fresh)
                self._write_manifest(fresh)
                self._rename_into_place(catalog.latest_batch + 1)
        return outcome

    def _flush(self, table: Table) -> None:
        self._buffered_bytes.pop(table, None)
        if (frames := self._buffers.pop(table, None)) and (rows := pl.concat(frames)).height:
            path = self.folder / f"{table.name}-{len(self._files):05d}.parquet"
            self._files.append(
                {
                    "name": path.name,
                    "table": table.name,
                    "rows": rows.height,
                    "part_ids": rows["part_id"].unique().to_list(),
                    "checksums": [write_parquet(rows, path)],
                }
            )

    def _compare(self, catalog: Catalog) -> Outcome:
        # The same content under another source is the same file seen twice.
        seen = {(key._replace(source=None), part.digest) for key, part in catalog.parts.items()}
        outcome = Outcome()
        for key, part_id in self.part_ids.items():
            digest, earlier = self._digests[part_id], catalog.parts.get(key)
            content = (key._replace(source=None), digest)
            if earlier and earlier.digest != digest:
                outcome.replaced.append(key)
            elif content in seen and key.kind != REMOVAL:
                outcome.unchanged.append(key)
            else:
                outcome.added.append(key)
            seen.add(content)
        return outcome

    def _write_manifest(self, keys: Sequence[Key]) -> None:
        ids = [self.part_ids[key] for key in keys]
        parts = [
            {
                "part_id": part_id,
                **key._asdict(),
                "digest": self._digests[part_id],
                "rows": self._row_counts[part_id],
            }
            for part_id, key in zip(ids, keys, strict=True)
        ]
        with replacing(self.folder / MANIFEST) as draft:
            draft.write_text(json.dumps({"parts": parts, "files": self._files}))

    def _rename_into_place(self, number: int) -> None:
        batches, marker = self.workspace.lake / "batches", self.workspace.lake / FORMAT_FILE
        batches.mkdir(exist_ok=True)
        if not marker.exists():
            with replacing(marker) as draft:
                draft.write_text(json.dumps({"version": FORMAT_VERSION}))
        self.folder.rename(batches / f"{number:012d}")
        sync(batches)
