"""What the installed TRL really writes."""

import json

import pytest

from tests.importers.lake import chat, imported, rollouts

pytest.importorskip("trl")


def test_a_grpo_run_imports_with_no_flags(tmp_path):
    from datasets import Dataset

    from tests.training import grpo

    def letters(completions, **_):
        return [float(len(completion[0]["content"])) for completion in completions]

    rows = [row | {"prompt": chat(user=row["prompt"])} for row in grpo.ROWS[:2]]
    rewards = [grpo.count_wanted, letters]
    settings = {
        "reward_weights": [1, 0.1],
        "log_completions": True,
        "per_device_eval_batch_size": 16,
    }
    trainer = grpo.trainer(tmp_path, rewards, rows, **settings)
    trainer.train()
    trainer.evaluate(Dataset.from_list(rows))
    trainer.save_state()

    summary = imported(tmp_path / "grpo")
    assert "grpo: 48 rollouts, 3 checkpoints (1, 2, 3), 2 prompts, 2 recurring" in summary
    assert "grpo/eval: 16 rollouts, 1 checkpoint (4)" in summary
    history = json.loads((tmp_path / "grpo" / "trainer_state.json").read_text())["log_history"]
    totals = rollouts("step", "total_reward")
    for logged in history[:3]:
        mean = sum(total for step, total in totals if step == logged["step"]) / 16
        assert mean == pytest.approx(logged["reward"], abs=1e-3)
