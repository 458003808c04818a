"""Delete what has been replaced or removed, and what dead writers left behind."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import polars as pl
from filelock import FileLock, Timeout

from proxygap.warehouse.batch import write_parquet
from proxygap.warehouse.catalog import MANIFEST, Catalog, LakeFile, read_json
from proxygap.warehouse.files import replacing
from proxygap.warehouse.workspace import Workspace


def vacuum(workspace: Workspace, catalog: Catalog) -> None:
    """Run under the build lock, once the published warehouse shows `catalog`."""
    live = set(catalog.by_id)
    by_batch: dict[Path, list[LakeFile]] = defaultdict(list)
    for file in catalog.files:
        if not live.issuperset(file.part_ids):
            by_batch[file.path.parent].append(file)
    for folder, files in by_batch.items():
        _shrink_batch(folder, files, live)
    _drop_abandoned_drafts(workspace)


def _shrink_batch(folder: Path, files: list[LakeFile], live: set[int]) -> None:
    """Every step leaves a manifest that accepts the files as they are, so a crash is harmless."""
    manifest = read_json(folder / MANIFEST)
    entries = {entry["name"]: entry for entry in manifest["files"]}

    def save_manifest() -> None:
        with replacing(folder / MANIFEST) as draft:
            draft.write_text(json.dumps({**manifest, "files": list(entries.values())}))

    for file in files:
        entry = entries[file.path.name]
        if kept := [part_id for part_id in file.part_ids if part_id in live]:
            rows = pl.read_parquet(file.path, glob=False).filter(pl.col("part_id").is_in(kept))
            with replacing(file.path) as draft:
                entry["checksums"].append(write_parquet(rows, draft))
                save_manifest()
            entry.update(rows=rows.height, part_ids=kept, checksums=entry["checksums"][-1:])
        else:
            file.path.unlink(missing_ok=True)
            del entries[file.path.name]
    save_manifest()


def _drop_abandoned_drafts(workspace: Workspace) -> None:
    with workspace.lock("commit"):
        for draft in workspace.lake.glob("drafts/*/"):
            claim = draft.with_suffix(".lock")
            try:
                with FileLock(claim, blocking=False):
                    shutil.rmtree(draft, ignore_errors=True)
                    claim.unlink(missing_ok=True)
            except Timeout:
                continue  # its writer is still at work
