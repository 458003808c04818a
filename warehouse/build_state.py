"""What one build holds from its start to its end: the lock, and the lake as it then stood."""

from collections.abc import Callable
from contextlib import ExitStack

from proxygap.warehouse.catalog import Catalog, check_format
from proxygap.warehouse.project import SQL_FILES, files_version
from proxygap.warehouse.publish import write_ahead_log
from proxygap.warehouse.workspace import Workspace

type Gate = Callable[[Workspace, Catalog], None]


class BuildState:
    """dbt creates its plugin out of our reach, so the running build is found through `running`."""

    def __init__(self) -> None:
        self._held = ExitStack()
        self._catalog: Catalog | None = None

    def begin(self, workspace: Workspace, gate: Gate) -> Catalog:
        """Take the lock and validate, unless this build already has. Exiting frees the lock too."""
        if self._catalog is None:
            check_format(workspace)
            with ExitStack() as held:
                held.enter_context(workspace.lock("build", announce=True))
                workspace.build.mkdir(exist_ok=True)
                catalog = Catalog.read(workspace)
                gate(workspace, catalog)
                # A removed run's text could otherwise linger in the database's free blocks.
                version = f"{files_version(*SQL_FILES)} {catalog.latest_removal}"
                keep_database_only_for(workspace, version)
                self._held, self._catalog = held.pop_all(), catalog
        return self._catalog

    def end(self) -> None:
        self._catalog = None
        self._held.close()


running = BuildState()


def keep_database_only_for(workspace: Workspace, version: str) -> None:
    """Discard the private database, with its incremental tables, if it was built otherwise."""
    stamp = workspace.build / "database.version"
    if not stamp.exists() or stamp.read_text() != version:
        for path in (workspace.private, write_ahead_log(workspace.private)):
            path.unlink(missing_ok=True)
        stamp.write_text(version)
