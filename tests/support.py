"""Helpers for tests and for fixtures of any scope."""

import io
import os
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest

from proxygap.app import cli
from proxygap.warehouse.workspace import Workspace

ROOT = Path(__file__).parents[1]


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str


def proxygap_cli(*arguments, status=0):
    """Run a command in this process and check its exit status."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        actual = cli.run([str(argument) for argument in arguments])
    assert actual == status, stdout.getvalue() + stderr.getvalue()
    return Result(actual, stdout.getvalue(), stderr.getvalue())


@contextmanager
def using_workspace(folder):
    with patch.dict(os.environ, PROXYGAP_HOME=str(folder)):
        yield Workspace.current()


def outside_data(name):
    """Other people's data is not in the repository, so a test that needs it may be skipped."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"needs the outside data set {name}")
    return path
