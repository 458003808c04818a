"""The same models give the same marts on Spark."""

import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from proxygap.app.demo import load_sample
from tests.support import OUTSIDE_DATA, assert_same_marts, proxygap_cli, read_marts


@pytest.mark.skipif(not (find_spec("pyspark") and shutil.which("java")), reason="needs Spark")
def test_spark_equals_duckdb_on_the_bundled_study_and_the_papers_data(workspace, tmp_path):
    """One lake holds both, since a Spark build is slow however small the data."""
    load_sample(workspace)
    if (paper := OUTSIDE_DATA / "paper_study/rollouts.csv").exists():
        proxygap_cli("import", paper)
    proxygap_cli("build")
    marts, report = read_marts(), proxygap_cli("report").stdout
    workspace.published.unlink()
    workspace.app_copy.unlink()

    (elsewhere := tmp_path / "elsewhere").mkdir()
    command = [sys.executable, "-m", "proxygap.app.cli", "build", "--target", "spark"]
    build = subprocess.run(command, cwd=elsewhere, capture_output=True, text=True)
    assert build.returncode == 0, build.stderr

    assert_same_marts(read_marts(), marts)
    assert proxygap_cli("report").stdout == report
    assert not list(elsewhere.iterdir())
