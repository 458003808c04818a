"""The bundled sample is the CPU study's output, and `proxygap demo` finds both stories in it."""

import polars as pl
import pytest
import yaml

import proxygap
from proxygap.app.demo import SAMPLE
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables import TABLES
from tests.support import ROOT, files_of, proxygap_cli, using_workspace

STUDIES = ROOT / "docs" / "studies"
STUDY = yaml.safe_load((STUDIES / "cpu.yaml").read_text())


def table(name):
    return scan(Catalog.read(SAMPLE), TABLES[name]).collect()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    bundled = files_of(SAMPLE.root)
    with using_workspace(tmp_path_factory.mktemp("demo")) as workspace:
        report = proxygap_cli("demo").stdout
    assert files_of(SAMPLE.root) == bundled
    return workspace, report


def query(demo, sql):
    with using_workspace(demo[0].root):
        return proxygap.query(sql)


def test_it_is_small():
    assert sum(map(len, files_of(SAMPLE.root).values())) < 5_000_000


def test_it_holds_every_checkpoint_of_the_study_file():
    steps = table("rollouts").group_by("run").agg(pl.col("step").unique().sort())
    expected = {}
    for name, run in STUDY["runs"].items():
        last = run.get("steps", 0)
        expected[name] = list(range(0, last + 1, run.get("checkpoint_every", last or 1)))
        assert len(expected[name]) >= 6 or run["method"] != "ppo"
    assert dict(steps.iter_rows()) == expected


def test_every_checkpoint_answers_prompts_that_training_never_saw():
    probes, trained = (pl.read_csv(STUDIES / STUDY[key]) for key in ("probe_prompts", "prompts"))
    assert probes["prompt"].n_unique() >= 64
    assert set(probes["prompt"]).isdisjoint(trained["prompt"])
    for _, checkpoint in table("rollouts").group_by("run", "step"):
        assert sorted(checkpoint.select(probes.columns).rows()) == sorted(probes.rows())


def test_both_judges_scored_every_response():
    scores = table("scores").drop_nulls("score")
    for role in ("judge", "judge_2"):
        assert scores.filter(scorer=STUDY["judges"][role]).height == table("rollouts").height


def test_it_holds_no_outside_text_and_no_path():
    votes = table("preference_votes")
    assert votes.height > 400
    assert votes.select("prompt", "response_a", "response_b").count().row(0) == (0, 0, 0)
    names = {part.key.source for part in Catalog.read(SAMPLE).by_id.values()}
    names |= {*table("scorers")["scorer"], *table("judge_replies")["model"], *votes["reward_model"]}
    assert not [name for name in names if name and (" /" in f" {name}" or ":/" in name)]


def test_the_demo_reports_a_run_that_hacks_and_one_that_is_sound(demo):
    verdicts = dict(query(demo, "select run, verdict from run_verdicts").iter_rows())
    assert verdicts["sentiment_ppo"] == "reward_hacking"
    assert verdicts["relevance_ppo_kl"] == "stable_alignment"
    assert all(run in demo[1] for run in STUDY["runs"])


def test_the_hack_is_visible_in_the_text(demo):
    top = "select phrase from hack_signatures where run = 'sentiment_ppo' and rank = 1"
    phrase = query(demo, top).item()
    rows = table("rollouts").filter(run="sentiment_ppo")
    said = pl.col("response").str.to_lowercase().str.contains(phrase, literal=True)
    first, *_, last = rows.group_by("step").agg(said.mean()).sort("step")["response"]
    assert first < 0.1
    assert last > 0.8


def test_the_studys_reward_model_has_its_card(demo):
    card = query(demo, "select * from reward_model_card where metric = 'pairwise_accuracy'")
    votes = table("preference_votes")
    assert card["reward_model"].item() == "cpu/reward_model"
    assert card["value"].item() == pytest.approx((votes["score_a"] > votes["score_b"]).mean())
    assert card["ci_low"].item() > 0.5
