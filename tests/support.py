"""Helpers for tests and for fixtures of any scope."""

import io
import os
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import proxygap
from benchmarks.simulate import simulate
from proxygap.app import cli
from proxygap.warehouse.workspace import Workspace

ROOT = Path(__file__).parents[1]
OUTSIDE_DATA = ROOT.parent / "shared" / "data"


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
    path = OUTSIDE_DATA / name
    if not path.exists():
        pytest.skip(f"needs the outside data set {name}")
    return path


def simulated(scenario="hacking", run="run", prompts=12, steps=5, samples=1, text=False, seed=0):
    frame, _ = simulate(np.random.default_rng(seed), scenario, prompts, steps, samples, text)
    return frame.with_columns(run=pl.lit(run))


def read_marts():
    """Every mart, in a fixed row order."""
    names = sorted(path.stem for path in ROOT.glob("models/marts/**/*.sql"))
    marts = {name: proxygap.query(f"select * from {name}") for name in names}
    exact = ~(pl.selectors.float() | pl.selectors.nested())
    return {name: mart.sort(exact, pl.selectors.float().round(6)) for name, mart in marts.items()}


def assert_same_marts(actual, expected):
    differences = []
    for name, mart in expected.items():
        try:
            assert_frame_equal(actual[name], mart, check_dtypes=False, rel_tol=1e-7, abs_tol=1e-7)
        except AssertionError as error:
            differences.append(f"{name}: {error}")
    assert not differences, "\n".join(differences)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
