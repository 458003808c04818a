"""Make a finished build the one that everybody reads."""

import shutil
from pathlib import Path

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.files import replacing
from proxygap.warehouse.vacuum import vacuum
from proxygap.warehouse.workspace import Workspace


def publish(workspace: Workspace, catalog: Catalog) -> None:
    """Copy out the checkpointed private database, then delete what `catalog` no longer needs."""
    # Both copies are written before either is renamed, so a full disk leaves the old pair.
    with replacing(workspace.app_copy) as for_app, replacing(workspace.published) as for_users:
        shutil.copyfile(workspace.private, for_app)
        shutil.copyfile(workspace.private, for_users)
        # A user's write to the old file leaves a log that would make the new one unopenable.
        write_ahead_log(workspace.published).unlink(missing_ok=True)
    vacuum(workspace, catalog)


def write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
