"""Run the packaged dbt project against a workspace."""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import yaml

from proxygap.warehouse.build_state import running
from proxygap.warehouse.catalog import check_format
from proxygap.warehouse.errors import InputError, ProxygapError
from proxygap.warehouse.project import PROJECT, cached_manifest
from proxygap.warehouse.terminal import progress
from proxygap.warehouse.workspace import Workspace

# Unit tests check the SQL rather than the user's data, so only plain `dbt build` runs them.
BUILD = ("build", "--exclude-resource-type", "unit_test")


def build(workspace: Workspace, variables: str | None = None, full_refresh: bool = False) -> None:
    """Validate, run every model and data test, and publish, exactly as `dbt build` does."""
    check_format(workspace)
    check_variables(variables)
    with _no_garbage_collection(), _head_start_for_gate(workspace):
        try:
            run_dbt(workspace, [*BUILD, *["--full-refresh"] * full_refresh], variables)
        finally:
            running.end()


def check_variables(variables: str | None) -> None:
    """dbt would ignore a misspelt name, and report a wrong type as an error in some model's SQL."""
    try:
        given = yaml.safe_load(variables or "{}")
    except yaml.YAMLError as error:
        raise InputError(f"--vars is not valid YAML: {error}") from error
    if not isinstance(given, dict):
        raise InputError("--vars takes a mapping, such as '{epsilon: 0.05}'.")
    if not given:
        return
    defaults = yaml.safe_load((PROJECT / "dbt_project.yml").read_text())["vars"]
    for name, value in given.items():
        if name not in defaults:
            raise InputError(f"There is no variable {name!r}. Variables: {', '.join(defaults)}.")
        default = defaults[name]
        if isinstance(default, list) != isinstance(value, list) or (
            _are_amounts(default) and not _are_amounts(value)
        ):
            raise InputError(f"The variable {name} takes a value like {default}, not {value!r}.")


def _are_amounts(value: Any) -> bool:
    try:  # YAML reads 1e-3 as text
        amounts = [float(item) for item in (value if isinstance(value, list) else [value])]
    except TypeError, ValueError:
        return False
    return bool(amounts) and all(amount >= 0 for amount in amounts)


# dbt would load any .env file in or above the current folder, though it is meant for another tool.
@patch.dict(os.environ, PYTHON_DOTENV_DISABLED="1")
def run_dbt(workspace: Workspace, arguments: Sequence[str], variables: str | None) -> Any:
    """Run one dbt command, close its database, and return its results."""
    manifest = None
    if "--target" not in arguments:
        manifest = cached_manifest(lambda: _invoke(workspace, ["parse", "--no-partial-parse"]))
    return _invoke(workspace, [*arguments, *(("--vars", variables) if variables else ())], manifest)


def _invoke(workspace: Workspace, arguments: Sequence[str], manifest: Any = None) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    flags = [
        *("--project-dir", str(PROJECT), "--profiles-dir", str(PROJECT)),
        *("--target-path", str(workspace.build / "target"), "--log-path", str(workspace.build)),
        *("--log-level", "none", "--log-level-file", "none", "--no-write-json"),
    ]
    with patch.dict(os.environ, PROXYGAP_HOME=str(workspace.root)), progress("Building") as advance:

        def on_event(event: Any) -> None:
            if event.info.name == "NodeFinished":
                advance(1)

        try:
            outcome = dbtRunner(manifest, [on_event]).invoke([*arguments, *flags])
        finally:
            DuckDBConnectionManager.close_all_connections()
    if not outcome.success:
        raise _failure(outcome)
    return outcome.result


def _failure(outcome: Any) -> ProxygapError:
    cause = outcome.exception
    while cause and not isinstance(cause, ProxygapError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return cause
    problems = [
        f"{result.node.name}: {result.message[:1000]}"  # Spark appends the whole plan
        for result in outcome.result or []
        if result.status in ("error", "fail")
    ]
    if any("Out of Memory Error" in problem for problem in problems):
        problems.append("Give DuckDB more memory, for example with PROXYGAP_MEMORY=8GB.")
    return ProxygapError(
        "The build failed, so the last good warehouse stays.\n"
        + "\n".join(problems or [str(outcome.exception)])
    )


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """dbt makes millions of objects that all stay, so a search for garbage only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def _head_start_for_gate(workspace: Workspace) -> Iterator[None]:
    """Validate on another core while dbt loads. The plugin then finds the results waiting."""
    if "dbt.cli.main" in sys.modules:
        yield
        return
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "proxygap.expectations.gate"],
        env={**os.environ, "PROXYGAP_HOME": str(workspace.root)},
        stderr=subprocess.DEVNULL,
    ) as gate:
        try:
            yield
        finally:
            gate.kill()
