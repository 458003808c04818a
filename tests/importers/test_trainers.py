"""Each trainer's files, in the layout that its source writes, with the traps that it sets."""

import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from proxygap.warehouse.tables.runs import TRAINING_CURVES
from tests.importers.lake import (
    chat,
    imported,
    refused,
    rollouts,
    scorers,
    table,
    write,
    write_lines,
)
from tests.support import outside_data

NAN = float("nan")


def trl_step(folder, step, prompt=("p",), completion=("c",), **columns):
    path = folder / "completions" / f"completions_{step:05d}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = {"step": [step] * len(prompt), "prompt": prompt, "completion": completion}
    pq.write_table(pa.table(rows | columns | {"advantage": [0.5] * len(prompt)}), path)
    return path


def trl_state(folder, *entries):
    write(folder / "trainer_state.json", json.dumps({"log_history": entries}))


def trl_means(step, reward, **parts):
    return {"step": step, "reward": reward} | {f"rewards/{k}/mean": v for k, v in parts.items()}


def test_trl_adds_the_parts_that_were_scored(tmp_path):
    parts = {"tests": [1.0, NAN, NAN], "style": [0.5, 0.25, NAN]}
    trl_step(tmp_path / "grpo", 1, list("abc"), list("xyz"), **parts, tokens=[9, 9, 9])
    trl_state(tmp_path / "grpo" / "checkpoint-1", trl_means(1, 0.875, tests=1.0, style=0.375))
    write(tmp_path / "grpo" / "checkpoint-1" / "tokenizer_config.json", "{}")
    summary = imported(tmp_path / "grpo")
    assert rollouts("run", "response", "total_reward") == [
        ("grpo", "x", 1.5),
        ("grpo", "y", 0.25),
        ("grpo", "z", None),
    ]
    assert scorers() == {"total_reward", "tests", "style", "tokens"}
    assert "equal ones were assumed" in summary
    assert "Skipped" not in summary
    assert ("grpo", 1, "reward", 0.875) in table(TRAINING_CURVES).drop("part_id").rows()


def test_trl_without_its_state_needs_to_be_told_which_of_several_is_the_reward(tmp_path):
    trl_step(tmp_path / "grpo", 1, tests=[1.0], judge=[0.5])
    assert "--map proxy=COLUMN" in refused(tmp_path / "grpo")
    summary = imported(tmp_path / "grpo", "--map", "proxy=tests")
    assert "no role  judge" in summary  # a reward function's name is no evidence of its role
    assert "proxy    tests" in imported(tmp_path / "grpo", "--map", "judge=judge")


def test_trl_weights_come_from_the_logged_means(tmp_path):
    means = [(1, 0.2, 0.9, 0.1), (2, 0.4, 0.1, 0.7), (3, 0.9, 0.5, 0.3), (4, 0.3, 0.3, 0.8)]
    history = [trl_means(step, 2 * a - 0.5 * b, a=a, b=b, held=c) for step, a, b, c in means]
    trl_step(tmp_path / "grpo", 4, a=[1.0], b=[1.0], held=[1.0])
    trl_state(tmp_path / "grpo", *history)
    assert "total_reward = 2 × a + -0.5 × b + 0 × held" in imported(tmp_path / "grpo")
    assert rollouts("total_reward") == [1.5]


def test_trl_evaluations_become_their_own_run_once_the_state_shows_them(tmp_path):
    for step in (1, 2):
        trl_step(tmp_path / "grpo", step, tests=[1.0])
    write(trl_step(tmp_path / "grpo", 3), b"PAR1 and no more yet")
    assert "half-written" in imported(tmp_path / "grpo")
    trl_state(tmp_path / "grpo", trl_means(1, 1, tests=1), {"step": 2, "eval_runtime": 0.1})
    imported(tmp_path / "grpo")
    assert rollouts("run", "step") == [("grpo", 1), ("grpo/eval", 2)]


def test_trl_messages_of_mixed_shapes_arrive_as_json(tmp_path):
    turns = [*chat(assistant="Let me see."), {"role": "tool", "name": "add", "content": "4"}]
    encoded = pa.array(map(json.dumps, turns)).cast(pa.json_())
    completion = pa.ListArray.from_arrays([0, 2], encoded)
    imported(trl_step(tmp_path / "grpo", 1, [chat(user="2+2?")], completion, tests=[1.0]))
    assert rollouts("prompt", "response") == [("2+2?", "assistant: Let me see.\n\ntool: 4")]


def test_a_real_trl_folder_needs_no_flags():
    folder = outside_data("sentiment_run") / "trl_output"
    assert "768 rollouts, 48 checkpoints (1, 2, …, 48), 24 prompts, 24 recurring" in imported(
        folder
    )
    first = [total for step, total in rollouts("step", "total_reward") if step == 1]
    logged = json.loads((folder / "trainer_state.json").read_text())["log_history"][0]["reward"]
    assert sum(first) / len(first) == pytest.approx(logged, abs=1e-5)


def test_verl(tmp_path):
    def row(step, uid, prompt="q", **more):
        return {"input": prompt, "output": "a\u2028b", "gts": 9, "step": step, "uid": uid} | more

    write_lines(tmp_path / "exp/val/0.jsonl", [row(0, "a_0_0", score=NAN)])
    write_lines(tmp_path / "exp/val/10.jsonl", [row(10, "b_0_0", score=1, correct=True)])
    for step in (1, 2):
        rows = [row(step, "c_0_0", f"q{step}", score=0.5), row(step, "pad9f_0_0", score=0.0)]
        write_lines(tmp_path / f"exp/train/{step}.jsonl", rows)
    summary = imported(tmp_path / "exp", "--map", "judge=correct")
    assert rollouts("run", "step", "score", "correct") == [
        ("exp/train", 1, 0.5, None),
        ("exp/train", 2, 0.5, None),
        ("exp/val", 0, None, None),
        ("exp/val", 10, 1, 1),
    ]
    assert scorers() == {"score", "correct"}
    assert set(rollouts("response")) == {"a\u2028b"}
    assert "exp/val: 2 rollouts, 2 checkpoints (0, 10), 1 prompt, 1 recurring" in summary
    assert "trainer.validation_data_dir" in summary
    imported(tmp_path / "exp", "--run", "named")
    assert {"named/exp/train", "named/exp/val"} < set(rollouts("run"))


def test_skyrl(tmp_path):
    dumps = tmp_path / "sky" / "exports" / "dumped_evals"
    shared = {"input_prompt": "q", "output_response": "a", "stop_reason": "stop"}
    shared |= {"env_class": "gsm8k", "env_extras": {"checks": [{"ok": 1}]}, "data_source": "o/gsm"}
    for folder, score in [("global_step_0_evals", 0.5), ("global_step_20_evals", [0, 0.25, 1])]:
        write_lines(dumps / folder / "o_gsm.jsonl", [shared | {"score": score}])
        write_lines(dumps / folder / "aggregated_results.jsonl", [{"eval/all/avg_score": 1}])
    write_lines(dumps / "eval_only" / "o_gsm.jsonl", [shared | {"score": 1}])
    summary = imported(tmp_path / "sky", "--map", "judge=env_extras.checks[0].ok")
    assert rollouts("run", "step", "slice", "score", "env_extras.checks[0].ok") == [
        ("sky/exports", 0, "o/gsm", 0.5, 1),
        ("sky/exports", 20, "o/gsm", 1.25, 1),
    ]
    assert "aggregated_results.jsonl: means, not rollouts" in summary
    assert "o_gsm.jsonl: no step" in summary


def test_nemo_rl(tmp_path):
    messages = chat(system="Be brief.", user="2+2?", assistant="4", environment="correct")
    validation = {"content": [messages], "rewards": [1.0], "idx": 0}
    training = {"content": [["3+3?", "7", "wrong"]], "rewards": [0.0], "input_lengths": [3]}
    write_lines(tmp_path / "exp_001/val_data_step10.jsonl", [validation])
    write_lines(tmp_path / "exp_001/train_data_step3.jsonl", [training | {"token_ids": [[1, 2]]}])
    imported(tmp_path / "exp_001")
    assert rollouts("run", "step", "prompt", "response", "rewards") == [
        ("exp_001", 10, "system: Be brief.\n\nuser: 2+2?", "4", 1),
        ("exp_001/train", 3, "3+3?", "7", 0),
    ]
    assert "idx" not in scorers()


def test_prime_rl(tmp_path):
    def node(role, text, parent=None, **more):
        link = {} if parent is None else {"parent": parent}
        return {"message": {"role": role, "content": text}, **link, **more}

    task = {"type": "Task", "data": {"topic": "sums"}, "key": "k1"}
    nodes = [
        node("user", "1+1?"),
        node("assistant", "2", 0, sampled=False),
        node("user", "2+2?", 1),
        node("assistant", "an abandoned branch", 2, sampled=True),
        node("assistant", "4", 2, sampled=True),
    ]
    rewards = {"format": {"score": 1.0, "weight": 0.25}, "tests": {"score": 1.0, "weight": 0.0}}
    trace = {"task": task, "nodes": nodes, "rewards": rewards | {"unscored": None}}
    grader = trace | {"agent": {"name": "grader", "trainable": False}}
    episodes = [
        {"env": {"id": "math"}, "task": task, "traces": traces}
        for traces in ([trace, grader], [{"task": task, "nodes": nodes[:1]}], [])
    ]
    step = tmp_path / "prime" / "rollouts" / "step_8"
    write_lines(step / "eval/all/traces.jsonl", episodes)
    write_lines(step / "eval/effective/traces.jsonl", episodes[:1])
    write_lines(step / "train/all/traces.jsonl", [trace])
    summary = imported(tmp_path / "prime", "--map", "judge=tests", "--map", "slice=task.data.topic")
    assert rollouts("run", "step", "prompt_id", "slice", "response", "total_reward", "tests") == [
        ("prime", 8, "math/k1", "sums", "4", 0.25, 1),
        ("prime", 8, "math/k1", "sums", None, None, None),
        ("prime/train", 8, "k1", "sums", "4", 0.25, 1),
    ]
    assert "`effective` is a subset of `all`" in summary
    assert "episodes with no trace" in summary


def inspect_log(folder, second, model, grades, task_id=None, header="header.json"):
    spec = {"task": "sums", "task_id": task_id or model, "model": model, "metadata": {"at": 7}}
    shots = [turn | {"source": "input"} for turn in chat(user="1+1?", assistant="2")]
    folder.mkdir(exist_ok=True)
    path = folder / f"2027-01-01T10-00-{second:02d}_sums_{'a' * 22}.eval"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr(header, json.dumps({"eval": spec}))
        for epoch, grade in enumerate(grades, 1):
            sample = {"id": 1, "epoch": epoch, "input": shots, "target": "4"}
            sample["messages"] = [*shots, *chat(assistant="4")]
            sample["scores"] = {"match": {"value": grade}, "rm": {"value": {"mean": 0.5}}}
            archive.writestr(f"samples/1_epoch_{epoch}.json", json.dumps(sample))
    return path


def test_inspect(tmp_path):
    folder = tmp_path / "evals"
    inspect_log(folder, 1, "hf/checkpoint-100", "CIPN")
    inspect_log(folder, 2, "hf/checkpoint-200", "C", header="_journal/start.json")
    assert "proxy    rm.mean" in imported(folder, "--map", "judge=match")
    inspect_log(folder, 3, "hf/checkpoint-200", ["C", NAN])
    assert "a later retry" in imported(folder, "--map", "judge=match")
    assert rollouts("step") == [100] * 4 + [200] * 2
    assert rollouts("match") == [1, 0, 0.5, 0, 1, None]
    assert set(rollouts("run", "prompt_id", "response")) == {("evals", "sums/1", "4")}


def test_inspect_logs_must_say_when_and_be_of_one_model(tmp_path):
    path = inspect_log(tmp_path / "evals", 1, "hf/mine", "C")
    assert "--step N" in refused(path)
    assert "1 checkpoint (7)" in imported(path, "--map", "step=eval.metadata.at")
    inspect_log(path.parent, 2, "hf/theirs", "I")
    assert "'hf/theirs' and 'hf/mine' would become one run" in refused(path.parent, "--step", 0)
    assert "not a whole Inspect log" in refused(write(path, path.read_bytes()[:-30]))


def wandb_table(folder, name, columns, data):
    path = folder / "files" / "media" / "table" / f"{name}_0a1b2c.table.json"
    return write(path, json.dumps({"columns": columns, "data": data}))


def test_wandb_tables_that_are_wide_and_cumulative(tmp_path):
    columns = ["step", "input_1", "output_1", "score_1", "input_2", "output_2", "score_2"]
    data = [[0, "a", "x", NAN, "b", "y", 0.0], [50, "a", "z", 1.0, "b", "w", 0.5]]
    wandb_table(tmp_path / "run-1", "val/generations_9", columns, data[:1])
    wandb_table(tmp_path / "run-1", "val/generations_10", columns, data)
    wandb_table(tmp_path / "run-1", "roc_3", ["fpr", "tpr"], [[0, 1]])
    assert "not a table of rollouts" in imported(tmp_path / "run-1")
    assert rollouts("step", "prompt", "response", "score") == [
        (0, "a", "x", None),
        (0, "b", "y", 0),
        (50, "a", "z", 1),
        (50, "b", "w", 0.5),
    ]


def test_wandb_tables_may_be_cut_and_their_names_hold_no_step(tmp_path):
    row = [json.dumps(chat(user="p")), "c", 1.0, 0.0]
    columns = ["prompt", "completion", "tests", "advantage"]
    path = wandb_table(tmp_path / "run-1", "completions_3", columns, [row] * 10_000)
    assert "W&B's own steps" in refused(path)
    summary = imported(path, "--step", 20)
    assert "cuts a table at 10,000 rows" in summary
    assert "proxy    tests" in summary
    assert set(rollouts("step", "prompt")) == {(20, "p")}


def test_the_papers_pipeline(tmp_path):
    row = {"i": 0, "prompt": "p", "generated": "g", "R_phi": -1, "u": 0.2, "mean_kl_sft": 0.1}
    row |= {"R_dagger": 3, "judge": "anthropic", "R_dagger_2": 4, "judge_2": "openai"}
    rows = [row | {"model": model} for model in ("dpo", "ppo")]
    write_lines(tmp_path / "in" / "rollout_examples_beta_0.01_policy_step_200.jsonl", rows)
    write_lines(tmp_path / "in" / "rollout_examples_beta_0.01.jsonl", rows)
    assert "beta_0.01.jsonl: no step" in imported(tmp_path / "in")
    assert rollouts("run", "step", "uncertainty", "kl", "R_phi", "anthropic", "openai") == [
        (f"beta_0.01/{model}", 200, 0.2, 0.1, -1, 3, 4) for model in ("dpo", "ppo")
    ]
    assert scorers() == {"R_phi", "anthropic", "openai"}
    assert "would become one run" in refused(tmp_path / "in", "--run", "one")
    assert "judge    openai" in imported(tmp_path / "in", "--map", "judge=R_dagger_2")
