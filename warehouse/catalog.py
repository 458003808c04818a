"""What the lake holds: its batches in order, and which of their parts are still live."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from proxygap.warehouse.errors import InputError, ProxygapError
from proxygap.warehouse.workspace import Workspace

FORMAT_VERSION = 1
FORMAT_FILE = "format.json"
MANIFEST = "batch.json"
REMOVAL = "removal"


class Key(NamedTuple):
    """A part replaces the earlier part with the same key, and dies with its run or parent."""

    kind: str
    run: str | None = None
    step: int | None = None
    source: str | None = None
    parent_id: int | None = None


class Part(NamedTuple):
    """Rows that were written together and are replaced together."""

    part_id: int
    key: Key
    digest: int
    rows: int
    batch: int


class LakeFile(NamedTuple):
    path: Path
    table: str
    rows: int
    part_ids: list[int]
    checksums: list[str]  # the file as written, then after each deletion of dead rows


def check_format(workspace: Workspace) -> None:
    marker = workspace.lake / FORMAT_FILE
    if marker.exists() and (version := read_json(marker).get("version")) != FORMAT_VERSION:
        raise InputError(
            f"{workspace.lake} has lake format {version}, and this proxygap reads format "
            f"{FORMAT_VERSION}. Upgrade proxygap. Nothing was changed."
        )


def batch_folders(workspace: Workspace) -> list[Path]:
    """The committed batches, oldest first."""
    check_format(workspace)
    return sorted((workspace.lake / "batches").glob("[0-9]*"), key=lambda folder: folder.name)


def latest_batch(workspace: Workspace) -> int:
    folders = batch_folders(workspace)
    return int(folders[-1].name) if folders else 0


def damaged(path: Path, cause: object) -> ProxygapError:
    return InputError(
        f"The lake file {path} is damaged: {cause}. Restore it from a backup, or "
        "`proxygap remove` the runs that it holds and import them again."
    )


def read_json(path: Path) -> dict:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise InputError(
            f"The lake file {path} is damaged: {error}. Restore it from a backup."
        ) from error


@dataclass
class Catalog:
    """The lake as it stood when it was read. Later writes do not change it."""

    parts: dict[Key, Part] = field(default_factory=dict)
    files: list[LakeFile] = field(default_factory=list)
    latest_batch: int = 0
    latest_removal: int = 0

    @classmethod
    def read(cls, workspace: Workspace) -> Catalog:
        catalog, removed_at = cls(), {}
        for folder in batch_folders(workspace):
            batch = catalog.latest_batch = int(folder.name)
            manifest = read_json(folder / MANIFEST)
            for entry in manifest["parts"]:
                key = Key(*(entry[name] for name in Key._fields))
                if key.kind == REMOVAL:
                    removed_at[key.run] = catalog.latest_removal = batch
                else:
                    catalog.parts[key] = Part(
                        entry["part_id"], key, entry["digest"], entry["rows"], batch
                    )
            catalog.files += (
                LakeFile(
                    folder / file["name"],
                    file["table"],
                    file["rows"],
                    file["part_ids"],
                    file["checksums"],
                )
                for file in manifest["files"]
            )
        kept = [p for p in catalog.parts.values() if p.batch > removed_at.get(p.key.run, 0)]
        parents = {None, *(part.part_id for part in kept)}
        catalog.parts = {part.key: part for part in kept if part.key.parent_id in parents}
        return catalog

    @cached_property
    def by_id(self) -> dict[int, Part]:
        return {part.part_id: part for part in self.parts.values()}

    @cached_property
    def runs(self) -> list[str]:
        return sorted({key.run for key in self.parts if key.run is not None})

    def of_kind(self, kind: str, run: str | None = None) -> Iterator[Part]:
        return (p for k, p in self.parts.items() if k.kind == kind and run in (None, k.run))

    def live_files(self, table: str | None = None) -> list[LakeFile]:
        return [
            file
            for file in self.files
            if table in (None, file.table) and not self.by_id.keys().isdisjoint(file.part_ids)
        ]

    def require_run(self, run: str) -> None:
        if run not in self.runs:
            known = ", ".join(self.runs[:20]) or "none yet"
            raise InputError(f"There is no run named {run!r}. Runs: {known}.")
