"""A lake of format 1 opens whole in every version. Never regenerate tests/data/lake_format_1."""

import csv
import io
import json
import shutil

import duckdb
import pytest
import yaml

import proxygap
from tests.support import ROOT, proxygap_cli, using_workspace

HOSTILE = "=1+1 \x1b[2J 50% & $x$"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with using_workspace(tmp_path_factory.mktemp("format_1")) as workspace:
        shutil.copytree(ROOT / "tests/data/lake_format_1", workspace.lake)
        proxygap_cli("build")
    return workspace.root


@pytest.fixture
def workspace(home):
    with using_workspace(home) as workspace:
        yield workspace


def test_its_live_rows_and_their_meaning_survive():
    """It holds a replaced step, a removed run, a judge added later and a lower-is-better score."""
    assert proxygap.query("select run, to_step, mode from row_transitions order by all").rows() == [
        ("kept", 10, "reward_hacking"),
        ("kept", 10, "stable_alignment"),
        ("kept", 20, "optimization_collapse"),
        ("kept", 20, "reward_hacking"),
        ("toxic", 10, "reward_hacking"),
    ]
    tables = ["rollouts", "judge_replies", "training_curves", "preference_votes"]
    counts = [proxygap.query(f"select count(*) from lake.{table}").item() for table in tables]
    assert counts == [8, 6, 2, 2]


def test_the_same_prompt_still_gets_the_same_id(tmp_path):
    prompts = "select prompt_id from prompts where prompt = 'Café?'"
    stored = proxygap.query(prompts).item()
    with using_workspace(tmp_path / "new") as new:
        proxygap.log([{"prompt": " Cafe\u0301?\r\n", "proxy": 1}], run="new", step=0)
    [file] = new.lake.glob("batches/*/rollouts-*")
    assert duckdb.read_parquet(str(file)).select("prompt_id").fetchall() == [(stored,)]


def test_every_column_of_every_mart_is_described():
    for path in ROOT.glob("models/marts/*/_*.yml"):
        for model in yaml.safe_load(path.read_text()).get("models", []):
            described = {column["name"] for column in model["columns"] if column["description"]}
            assert described == set(proxygap.query(f"from {model['name']}").columns), model["name"]


def test_sql_formats_keep_a_response_as_text():
    def shown(style):
        query = "select response from lake.rollouts where run = 'toxic' and step = 10"
        return proxygap_cli("sql", query, "--format", style).stdout

    assert json.loads(shown("json")) == [{"response": HOSTILE}]
    assert list(csv.reader(io.StringIO(shown("csv")))) == [["response"], [f"'{HOSTILE}"]]
    assert r"=1+1 \x1b[2J" in shown("table")
    assert r"50\% \& \$x\$" in shown("latex")


def test_sql_cannot_change_the_warehouse():
    assert "read-only" in proxygap_cli("sql", "drop table runs", status=2).stderr
