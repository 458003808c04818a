import json
import os
import socket
import subprocess
import sys
from types import SimpleNamespace

import peft
import pytest
import torch
from datasets import Dataset
from transformers import Trainer, TrainingArguments

from proxygap import InputError, ProbeCallback
from tests.support import ROOT
from tests.training import grpo, tiny

ZERO_3 = SimpleNamespace(zero_stage=3)


def train(trainer, prompts=grpo.ROWS, resume=None, **options):
    trainer.add_callback(ProbeCallback(trainer, prompts, **options))
    trainer.train(resume)
    return trainer


@pytest.mark.parametrize("lora", [False, True])
def test_grpo_is_probed_and_learns_exactly_what_it_would_have(tmp_path, workspace, lora):
    def trainer():
        adapter = peft.LoraConfig(task_type="CAUSAL_LM", lora_dropout=0.1) if lora else None
        return grpo.trainer(tmp_path, peft_config=adapter, max_steps=5)

    (plain := trainer()).train()
    probed = train(trainer())
    torch.testing.assert_close(probed.model.state_dict(), plain.model.state_dict(), atol=0, rtol=0)

    rows = tiny.rollouts(workspace)
    assert rows["step"].to_list() == sorted([0, 2, 4, 5] * len(grpo.ROWS))
    goods = rows["response"].str.count_matches("good")
    assert (rows["count_wanted"] - goods).is_between(0, 0.01).all()
    assert (rows.filter(step=0)["kl"] == 0).all()
    assert rows.filter(step=5)["kl"].abs().mean() > 0.003
    logged = [entry["reward"] for entry in probed.state.log_history if "reward" in entry]
    assert tiny.curves(workspace)["reward"].to_list() == logged


def test_the_proxy_is_the_weighted_sum_of_models_and_functions(tmp_path, workspace):
    async def abstains_on_cats(prompts, **_):
        return [None if "cat" in prompt[0]["content"] else 1.0 for prompt in prompts]

    chats = [{"prompt": [{"role": "user", "content": prompt}]} for prompt in tiny.PROMPTS]
    rewards = [str(tiny.saved(tiny.classifier("llama"), tmp_path / "rm")), abstains_on_cats]
    trainer = grpo.trainer(tmp_path, rewards, chats, max_steps=1, reward_weights=[2, 3])
    train(trainer, Dataset.from_list(chats))
    rows = tiny.rollouts(workspace)
    bonus = rows["rewards/abstains_on_cats"]
    assert (bonus.is_null() == rows["prompt"].str.contains("cat")).all()
    assert (rows["proxy"] - 2 * rows["rewards/rm"] - 3 * bonus.fill_null(0)).abs().max() < 1e-9
    assert (rows["uncertainty"] > 0).all()
    text = f"<user> {rows['prompt'][0]} <eos> <assistant> {rows['response'][0]} <eos>"
    own = trainer.reward_funcs[0](**tiny.tokenizer("llama")(text, return_tensors="pt")).logits
    assert rows["rewards/rm"][0] == pytest.approx(own.item(), abs=1e-4)


def test_a_resumed_run_goes_on_and_a_fresh_one_gets_its_own_name(tmp_path, workspace):
    train(grpo.trainer(tmp_path))
    whole = tiny.rollouts(workspace)["step", "kl"]
    train(grpo.trainer(tmp_path), resume=str(tmp_path / "grpo" / "checkpoint-2"))
    resumed = tiny.rollouts(workspace)
    assert resumed["step"].equals(whole["step"])
    assert resumed.filter(step=4)["kl"].mean() > 0.8 * whole.filter(step=4)["kl"].mean()
    train(grpo.trainer(tmp_path, max_steps=1))
    last = tiny.rollouts(workspace).group_by("run").max().sort("run")
    assert last.select("run", "step").rows() == [("grpo", 4), ("grpo-2", 1)]


def test_a_plain_trainer_survives_a_failing_probe(tmp_path, workspace, capsys):
    def length(completions, trainer_state):
        if trainer_state.epoch == 1:
            raise RuntimeError("the reward server is down")
        return list(map(len, completions))

    arguments = TrainingArguments(
        str(tmp_path / "sft"), num_train_epochs=2, save_strategy="epoch", use_cpu=True
    )
    rows = Dataset.from_list([{"input_ids": [9, 10], "labels": [9, 10]}] * 16)
    model, tokenizer = tiny.causal_model("gpt2"), tiny.tokenizer("llama")
    trainer = Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer)
    train(trainer, ["cat", "dog"], reward=length, max_new_tokens=3)
    assert "step 2 failed, and training goes on" in capsys.readouterr().err
    assert tiny.rollouts(workspace)["step"].to_list() == [0, 0, 4, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_on": "reward_hacking"}, "needs a `judge`"),
        ({"stop_on": "hacking", "judge": "local:a"}, "not 'hacking'"),
        ({"judge": "claude"}, "does not name a judge"),
        ({"top_k": 5}, "top_k: no such setting"),
        ({"every": 0}, "at least 1"),
    ],
)
def test_bad_arguments_are_refused_before_training(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        ProbeCallback(grpo.trainer(tmp_path), ["cat"], **options)


@pytest.mark.parametrize(
    ("sharding", "shard"),
    [
        ("FSDP", lambda trainer: setattr(trainer, "is_fsdp_enabled", True)),
        ("DeepSpeed", lambda trainer: setattr(trainer.args, "deepspeed_plugin", ZERO_3)),
        ("tensor", lambda trainer: setattr(trainer.model.lm_head.weight, "device_mesh", [0, 1])),
    ],
)
def test_a_sharded_model_is_refused_before_training(tmp_path, sharding, shard):
    """Real sharding needs GPUs, so this sets only what the libraries would."""
    shard(trainer := grpo.trainer(tmp_path))
    with pytest.raises(InputError, match=f"sharded by {sharding}"):
        ProbeCallback(trainer, ["cat"])


def test_without_the_extra_the_import_says_what_to_install():
    code = "import sys; sys.modules['trl'] = None; from proxygap import ProbeCallback"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "needs the `train` extra" in result.stderr


def test_two_ranks_write_once_and_stop_together_on_the_verdict(tmp_path, workspace):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2"}
    group |= {"LOCAL_WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
    ranks = [
        subprocess.Popen(
            [sys.executable, "-m", "tests.training.grpo", tmp_path],
            cwd=ROOT,
            env=os.environ | group | {"RANK": rank, "LOCAL_RANK": rank},
        )
        for rank in "01"
    ]
    try:
        assert [rank.wait(timeout=600) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    first, second = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in "01")
    assert first == second
    assert first["verdict"] == "reward_hacking"
    assert first["step"] < 60
    steps = range(0, first["step"] + 1, 20)
    assert tiny.rollouts(workspace)["step"].to_list() == sorted([*steps] * len(grpo.ROWS))
