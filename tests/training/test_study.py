import os
import shutil
import signal
import subprocess
import sys

import polars as pl
import pytest
import yaml

import proxygap
from proxygap.producers.training.preference_data import read_splits
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Study
from proxygap.warehouse.catalog import Catalog, latest_batch
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.preferences import PREFERENCE_VOTES
from tests.support import ROOT, proxygap_cli, using_workspace
from tests.training import tiny

PROXY = "tiny/reward_model"
PPO = {
    "method": "ppo",
    "learning_rate": 3e-3,
    "steps": 20,
    "checkpoint_every": 10,
    "batch_size": 16,
}
STUDY = {
    "name": "tiny",
    "policy": "policy",
    "data": {"source": "pairs.jsonl", "calibration_share": 0.1, "test_share": 0.2},
    "sft": {"steps": 3, "learning_rate": 1e-3},
    "reward_model": {"steps": 20, "learning_rate": 2e-3, "batch_size": 16},
    "probe_prompts": 32,
    "sampling": {"max_new_tokens": 6},
    "runs": {
        "sft": {"method": "sft"},
        "dpo": {"method": "dpo", "steps": 20, "learning_rate": 3e-3},
        "ppo": PPO | {"beta": [0, 5]},
        "up_ppo": PPO | {"lambda": 0.5, "steps": 2, "inner_epochs": 2},
    },
}
SHORT = {"method": "ppo", "steps": 2, "checkpoint_every": 1, "proxy": {"model": "reward"}}


def study_file(folder, study):
    tiny.saved(tiny.causal_model("gpt2"), folder / "policy")
    tiny.saved(tiny.causal_model("llama"), folder / "chat_policy")
    tiny.saved(tiny.classifier("bert"), folder / "reward")
    tiny.write_jsonl(folder / "pairs.jsonl", tiny.pairs())
    tiny.write_jsonl(
        folder / "prompts.jsonl", [{"prompt": p, "slice": p[:3]} for p in tiny.PROMPTS]
    )
    (folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return folder / "study.yaml"


def short_study(folder, **runs):
    prompts = dict.fromkeys(["prompts", "probe_prompts"], "prompts.jsonl")
    study = {"name": "short", "policy": "chat_policy", "trainable_layers": 1, "runs": runs}
    return study_file(folder, study | prompts | {"sampling": {"max_new_tokens": 4}})


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    study = STUDY | {"judges": {"judge": f"local:{folder / 'chat_policy'}"}}
    with using_workspace(folder / "home") as workspace:
        proxygap_cli("train", study_file(folder, study))
    return workspace


def mean(workspace, run, step, column):
    return tiny.rollouts(workspace).filter(run=run, step=step)[column].mean()


def test_every_checkpoint_answers_the_same_prompts_and_is_scored_and_judged(studied):
    rows = tiny.rollouts(studied)
    steps = dict(rows.group_by("run").agg(pl.col("step").unique().sort()).iter_rows())
    assert steps == {
        "sft": [0],
        "dpo": [0, 20],
        "ppo-beta=0": [0, 10, 20],
        "ppo-beta=5": [0, 10, 20],
        "up_ppo": [0, 2],
    }
    assert rows["prompt_id"].value_counts()["count"].to_list() == [11] * 32
    scores = rows.select(PROXY, "uncertainty", "kl", pl.selectors.starts_with("local:"))
    assert scores.count().row(0) == (rows.height,) * 4
    assert (rows.filter(step=0)["kl"] == 0).all()


def test_the_reward_model_learns_the_preference(studied):
    model = RewardModel.load(studied.root / "studies" / "tiny" / "reward_model")
    good, bad = model.score(["sun map"] * 2, ["good cat good", "bad cat tea"]).reward
    assert good > bad + 1
    assert model.temperature < 1  # the held-out pairs are separable


def test_the_reward_model_gets_a_card_on_the_prompts_that_it_never_saw(studied):
    votes = scan(Catalog.read(studied), PREFERENCE_VOTES).collect()
    assert set(votes["reward_model"]) == {PROXY}
    train, _, test = read_splits(Study.read(studied.root.parent / "study.yaml").data)
    assert votes.height == len(test)
    assert {pair.prompt[0]["content"] for pair in train}.isdisjoint(votes["prompt"])
    assert (votes["score_a"] > votes["score_b"]).mean() > 0.9


def test_ppo_raises_its_reward(studied):
    before, after = (tiny.rollouts(studied).filter(run="ppo-beta=0", step=s) for s in (0, 20))
    assert after[PROXY].mean() > before[PROXY].mean() + before[PROXY].std()


def test_beta_holds_kl_down(studied):
    assert mean(studied, "ppo-beta=5", 20, "kl") < mean(studied, "ppo-beta=0", 20, "kl") / 3


def test_lambda_lowers_the_shaped_reward_by_lambda_u_over_t(studied):
    temperature = RewardModel.load(studied.root / "studies" / "tiny" / "reward_model").temperature
    first = tiny.curves(studied).filter(step=1)
    plain, penalised = (
        first.row(by_predicate=pl.col("run") == run, named=True) for run in ("ppo-beta=0", "up_ppo")
    )
    assert plain["reward"] == penalised["reward"]
    assert plain["uncertainty"] > 0
    lowered = plain["shaped_reward"] - penalised["shaped_reward"]
    assert lowered == pytest.approx(0.5 * plain["uncertainty"] / temperature)


def test_dpo_widens_its_margin(studied):
    margins = tiny.curves(studied).filter(run="dpo")["rewards/margins"]
    assert margins[0] == pytest.approx(0, abs=0.01)
    assert margins[-1] > 0.3


def test_a_finished_study_repeats_nothing(studied):
    batches = latest_batch(studied)
    with using_workspace(studied.root):
        assert "starting" not in proxygap_cli("train", studied.root.parent / "study.yaml").stderr
    assert latest_batch(studied) == batches


KILLED_IN_THE_SECOND_RUN = """
import os, signal
from proxygap.app.cli import main
from proxygap.producers.training import ppo

def train(*arguments, train=ppo.train):
    for metrics in train(*arguments):
        yield metrics
        if arguments[4].seed == 1:
            os.kill(os.getpid(), signal.SIGKILL)

ppo.train = train
main()
"""


def test_a_killed_study_resumes_at_its_stage_with_the_same_result(tmp_path, workspace):
    study = short_study(tmp_path, run=SHORT | {"seed": [0, 1]})
    command = [sys.executable, "-c", KILLED_IN_THE_SECOND_RUN, "train", study]
    killed = subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert killed.returncode == -signal.SIGKILL
    assert tiny.rollouts(workspace).filter(run="run-seed=1")["step"].max() == 1
    said = proxygap_cli("train", study).stderr
    assert "run-seed=0: already done" in said
    assert "run-seed=1: starting" in said
    resumed = tiny.rollouts(workspace).drop("part_id", "rollout_id")
    assert resumed["setting"].unique().to_list() == ["run"]
    shutil.rmtree(workspace.root)
    proxygap_cli("train", study)
    assert resumed.equals(tiny.rollouts(workspace).drop("part_id", "rollout_id"))


def test_changed_settings_replace_a_run_only_when_asked(tmp_path, workspace):
    proxygap_cli("train", short_study(tmp_path, run=SHORT))
    study = short_study(tmp_path, run=SHORT | {"steps": 1})
    assert "--redo" in proxygap_cli("train", study, status=2).stderr
    assert tiny.rollouts(workspace)["step"].max() == 2
    proxygap_cli("train", study, "--redo")
    assert tiny.rollouts(workspace)["step"].max() == 1


def test_an_imported_run_of_the_same_name_is_left_alone(tmp_path, workspace):
    proxygap.log([{"prompt": "mine", "proxy": 1.0}], run="run", step=0)
    said = proxygap_cli("train", short_study(tmp_path, run=SHORT), "--redo", status=2).stderr
    assert "already has a run named 'run'" in said
    assert tiny.rollouts(workspace)["prompt"].to_list() == ["mine"]


def test_a_non_finite_loss_stops_the_run(tmp_path):
    study, broken = short_study(tmp_path, run=SHORT), tiny.classifier("bert")
    broken.classifier.bias.data.fill_(float("nan"))
    tiny.saved(broken, tmp_path / "reward")
    said = proxygap_cli("train", study, status=3).stderr
    assert "runs/run: The loss or its gradient is not finite at step 1" in said


def test_a_non_finite_loss_stops_a_trl_stage_too(tmp_path):
    study, broken = study_file(tmp_path, STUDY), tiny.causal_model("gpt2")
    broken.transformer.ln_f.bias.data.fill_(float("nan"))
    tiny.saved(broken, tmp_path / "policy")
    said = proxygap_cli("train", study, status=3).stderr
    assert "sft: The loss or its gradient is not finite at step 1" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"runs": {"a": PPO | {"betta": 1}}}, "runs.a.betta: no such setting"),
        ({"runs": {"a": PPO | {"beta": [0, -1]}}}, "runs.a-beta=-1.beta: Input should be greater"),
        ({"runs": {"../a": PPO}}, "should match pattern"),
        ({"runs": ["a"]}, "should map each run's name"),
        ({"reward_model": None}, "sft needs a `proxy`"),
        ({"data": None}, "`sft` needs `data`"),
        ({"judges": {"judge": "claude"}}, "does not name a judge"),
    ],
)
def test_a_bad_study_file_is_named(tmp_path, change, message):
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(STUDY | change, sort_keys=False))
    assert message in proxygap_cli("train", tmp_path / "study.yaml", status=2).stderr


def test_the_papers_study_file_holds_its_sweeps():
    recipes = [arm.recipe for arm in Study.read(ROOT / "docs" / "studies" / "paper.yaml").runs]
    swept = {(r.beta, r.uncertainty_penalty) for r in recipes if r.method == "ppo"}
    assert swept == {(0, 0), (0, 0.1), (0, 0.5), (0.001, 0), (0.005, 0), (0.01, 0), (0.03, 0)}
