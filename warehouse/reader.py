"""Read the last good build. Readers never block a build, and always see the newest one."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from proxygap.warehouse.catalog import latest_batch
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

type Parameters = Sequence[Any] | Mapping[str, Any] | None


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


@contextmanager
def connect(workspace: Workspace) -> Iterator[duckdb.DuckDBPyConnection]:
    """A read-only connection on which marts have their bare names."""
    built, checked = workspace.app_copy.exists(), workspace.expectation_results.exists()
    if not (built or checked):
        raise _not_built(workspace)
    # connect(path) would reuse a replaced file while any older connection is open; ATTACH does not.
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        if built:
            connection.execute(f"attach {literal(workspace.app_copy)} as warehouse (read_only)")
            connection.execute("use warehouse")
        if checked:  # read from its file, so that a build that the gate stopped can be explained
            results = literal(glob.escape(str(workspace.expectation_results)))
            connection.execute(
                f"create temp view expectation_results as from read_parquet({results})"
            )
        try:
            yield connection
        except duckdb.CatalogException as error:
            raise InputError(str(error)) if built else _not_built(workspace) from error
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise InputError(str(error)) from error


# Quoted, so that `inspect.signature` works although Polars loads late.
def query(sql: str, parameters: Parameters = None) -> "pl.DataFrame":  # noqa: UP037
    """Run SQL on the current workspace's marts. Pass values as `?` or `$name` parameters."""
    with connect(Workspace.current()) as connection:
        return connection.sql(sql, params=parameters).pl()


def is_stale(workspace: Workspace) -> bool:
    """Whether the lake has been written to since the published build read it."""
    if not workspace.app_copy.exists():
        return True
    with connect(workspace) as connection:
        return connection.execute("select batch from lake.pin").fetchall() != [
            (latest_batch(workspace),)
        ]


def _not_built(workspace: Workspace) -> InputError:
    return InputError(
        f"There is no warehouse in {workspace.root} yet. Run `proxygap import PATH` and "
        "`proxygap build`, or try `proxygap demo`."
    )
