"""Put the bundled study where it cannot mix with the user's own runs."""

import shutil
from pathlib import Path

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.workspace import Workspace

SAMPLE = Workspace(Path(__file__).parent / "sample")


def load_sample(preferred: Workspace) -> Workspace:
    sample = Catalog.read(SAMPLE)
    spare = Workspace(Path("proxygap-demo").resolve())
    for workspace in (preferred, spare):
        catalog = Catalog.read(workspace)
        if not catalog.latest_batch:
            _copy_sample(workspace)
            return workspace
        if catalog.runs == sample.runs and catalog.by_id.keys() & sample.by_id.keys():
            return workspace
    raise InputError(
        f"{preferred.root} and {spare.root} both hold other data. Run this in another folder."
    )


def _copy_sample(workspace: Workspace) -> None:
    draft = workspace.lake / "drafts" / "sample"
    with workspace.lock("commit"):
        shutil.copytree(SAMPLE.lake, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for entry in sorted(draft.iterdir(), reverse=True):  # format.json, then batches/
            entry.replace(workspace.lake / entry.name)
        draft.rmdir()
