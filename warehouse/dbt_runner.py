"""Run the packaged dbt project against a workspace."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import xxhash

from proxygap.warehouse.catalog import Catalog, check_format
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.publish import write_ahead_log
from proxygap.warehouse.terminal import progress
from proxygap.warehouse.workspace import Workspace

# The checkout's root, or the installed package: both hold dbt_project.yml beside warehouse/.
PROJECT = Path(__file__).resolve().parents[1]

# What the dbt plugin holds for the length of a build. Plain `dbt` frees it by exiting.
held_by_build = ExitStack()


def build(workspace: Workspace, variables: str | None = None, full_refresh: bool = False) -> None:
    """Validate, run every model and data test, and publish, exactly as `dbt build` does."""
    check_format(workspace)
    arguments = ["build", "--exclude-resource-type", "unit_test"]
    if full_refresh:
        arguments.append("--full-refresh")
    with _closing_database():
        run_dbt(workspace, arguments, variables)


def run_dbt(workspace: Workspace, arguments: Sequence[str], variables: str | None) -> None:
    from dbt.cli.main import dbtRunner

    flags = [
        *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)),
        *("--target-path", str(workspace.build / "target"), "--log-path", str(workspace.build)),
        *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
        *(("--vars", variables) if variables else ()),
    ]
    with patch.dict(os.environ, PROXYGAP_HOME=str(workspace.root)), progress("Building") as advance:

        def on_event(event: Any) -> None:
            if event.info.name == "NodeFinished":
                advance(1)

        outcome = dbtRunner(callbacks=[on_event]).invoke([*arguments, *flags])
    if not outcome.success:
        raise _failure(outcome)


def _failure(outcome: Any) -> ProxygapError:
    cause = outcome.exception
    while cause and not isinstance(cause, ProxygapError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return cause
    problems = [
        f"{result.node.name}: {result.message}"
        for result in outcome.result or []
        if result.status in ("error", "fail")
    ]
    return ProxygapError(
        "The build failed, so the last good warehouse stays.\n"
        + "\n".join(problems or [str(outcome.exception)])
    )


@contextmanager
def _closing_database() -> Iterator[None]:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager

    with held_by_build:
        try:
            yield
        finally:
            DuckDBConnectionManager.close_all_connections()


def discard_outdated_database(workspace: Workspace, catalog: Catalog) -> None:
    """Start afresh when the models changed, or when a removed run's text may sit in free blocks."""
    sql = sorted([*PROJECT.glob("models/**/*.sql"), *PROJECT.glob("warehouse/macros/**/*.sql")])
    models = xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sql))
    version, stamp = f"{models} {catalog.latest_removal}", workspace.build / "database.version"
    if not stamp.exists() or stamp.read_text() != version:
        for path in (workspace.private, write_ahead_log(workspace.private)):
            path.unlink(missing_ok=True)
        stamp.write_text(version)
