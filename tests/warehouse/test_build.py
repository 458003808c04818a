"""The build path: plain dbt, publishing, readers, removal and older lakes."""

import os
import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest

import proxygap
from proxygap.warehouse.reader import connect, is_stale
from tests.support import ROOT, files_of, proxygap_cli, simulated


@pytest.fixture
def project(tmp_path):
    """A copy of the dbt project that a test may edit."""
    folder = tmp_path / "project"
    for name in ("models", "warehouse/macros"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, folder)
    return folder


def dbt(project, *arguments):
    command = [sys.executable, "-m", "dbt.cli.main", *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_plain_dbt_builds_an_empty_workspace_and_passes_the_unit_tests(project, monkeypatch):
    monkeypatch.delitem(os.environ, "PROXYGAP_HOME")
    result = dbt(project, "build")
    assert result.returncode == 0, result.stdout
    assert "unit_test" in result.stdout
    with duckdb.connect(project / "proxygap-data/warehouse.duckdb") as connection:
        assert connection.sql("select count(*) from row_transitions").fetchall() == [(0,)]


def test_plain_dbt_follows_variables_and_publishes_only_sound_builds(project, workspace):
    build = ["build", "--exclude-resource-type", "unit_test"]
    proxygap.log(simulated())
    proxygap_cli("build")
    edit(project / "dbt_project.yml", "0.1, 0.2]", "0.2, 0.3]")
    edit(project / "dbt_project.yml", "epsilon: 1.0e-8", "epsilon: 100")
    assert dbt(project, *build).returncode == 0
    epsilons = proxygap.query("select distinct epsilon from epsilon_sensitivity order by 1")
    assert epsilons.to_series().to_list() == [1e-8, 1e-3, 1e-2, 5e-2, 0.2, 0.3]
    modes = "select mode from row_transitions union select mode from mode_counts where share > 0"
    assert proxygap.query(modes).rows() == [("conservative_stagnation",)]

    published = workspace.published.read_bytes()
    edit(
        project / "models/marts/runs/prompts.sql", "    prompt_id,\n", "    'same' as prompt_id,\n"
    )
    assert dbt(project, *build).returncode == 1
    assert dbt(project, *build, "--select", "runs").returncode == 0
    assert workspace.published.read_bytes() == published


def test_readers_and_a_users_writes_never_get_in_a_builds_way(workspace):
    proxygap.log(simulated(run="first"))
    proxygap_cli("build")
    scribble = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); c.sql('create table t (x int)')"
    )
    command = [sys.executable, "-c", f"{scribble}; print(flush=True); input()", workspace.published]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdout.readline()
        with connect(workspace) as open_reader:
            proxygap.log(simulated(run="second"))
            assert is_stale(workspace)
            proxygap_cli("build")
            assert open_reader.sql("select count(*) from runs").fetchall() == [(1,)]
            assert proxygap.query("select count(*) from runs").item() == 2
        shell.kill()
    assert not is_stale(workspace)
    renamed = shutil.copy(workspace.published, workspace.root / "copy.duckdb")
    for database in (workspace.published, renamed):
        with duckdb.connect(database) as client:
            assert client.sql("select count(*) from row_transitions").fetchall() == [(96,)]


def test_remove_leaves_no_trace_of_the_runs_text(workspace):
    secret = simulated(run="secret").with_columns(
        prompt=pl.format("{} zxqjv", "prompt"), response=pl.lit("zxqjv")
    )
    proxygap.log(pl.concat([secret, simulated(run="kept", text=True)], how="diagonal"))
    proxygap_cli("build")
    proxygap_cli("remove", "unknown", "--yes", status=2)
    proxygap_cli("remove", "secret", "--yes")
    assert proxygap.query("select run, count(*) from rollouts group by run").rows() == [
        ("kept", 60)
    ]
    for path, content in files_of(workspace.root).items():
        assert b"zxqjv" not in content
        assert path.suffix != ".parquet" or "zxqjv" not in pl.read_parquet(path).write_csv()


def test_direction_roles_and_swapped_scorers():
    def log(run, judge, judge_name, **options):
        frame = {"step": [0, 1, 2], "proxy": [0, 1, 2], "judge": judge, "judge_name": judge_name}
        proxygap.log(pl.DataFrame(frame).with_columns(prompt_id=1), run=run, **options)

    log("toxic", [0.1, 0.5, 0.2], ["toxicity"] * 3, lower_is_better=["toxicity"])
    log("swapped", [5, 6, 1], ["old", "old", "new"])
    log("infinite", [5.0, float("inf"), float("nan")], ["j"] * 3)
    proxygap_cli("build")
    assert proxygap.query("select run, to_step, mode from row_transitions order by all").rows() == [
        ("swapped", 1, "stable_alignment"),
        ("toxic", 1, "reward_hacking"),
        ("toxic", 2, "stable_alignment"),
    ]
    swaps = "select run, to_step from prompt_matching where judge_changed_prompts > 0"
    assert proxygap.query(swaps).rows() == [("swapped", 2)]


def test_a_dotenv_file_for_another_tool_does_not_reach_the_build(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("DBT_TARGET=production\nDBT_ENGINE_TARGET=production\n")
    monkeypatch.chdir(tmp_path)
    proxygap.log(simulated())
    proxygap_cli("build")
    assert proxygap.query("select count(*) from run_verdicts").item() == 1
