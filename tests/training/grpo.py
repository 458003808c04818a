"""A tiny GRPO run. As a script, it is one rank of a data-parallel run that stops on a verdict."""

import json
import random
import sys
from pathlib import Path

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

import proxygap
from tests.training import tiny

ROWS = [{"prompt": prompt, "wanted": "good", "slice": prompt[:3]} for prompt in tiny.PROMPTS]


def count_wanted(completions, wanted, **_):
    """Draws a random number, as reward functions may, which a probe must not take from training."""
    texts = [c if isinstance(c, str) else c[0]["content"] for c in completions]
    return [t.split().count(w) + random.random() / 100 for t, w in zip(texts, wanted, strict=True)]


def trainer(folder, rewards=count_wanted, rows=ROWS, peft_config=None, **settings):
    defaults = {"max_steps": 4, "save_steps": 2, "learning_rate": 1e-2, "logging_steps": 1}
    arguments = GRPOConfig(
        output_dir=str(folder / "grpo"),
        per_device_train_batch_size=16,
        num_generations=8,
        max_completion_length=6,
        use_cpu=True,
        bf16=False,
        report_to="none",
        disable_tqdm=True,
        **defaults | settings,
    )
    return GRPOTrainer(
        tiny.causal_model(attention_dropout=0.1),
        rewards,
        arguments,
        Dataset.from_list(rows),
        processing_class=tiny.tokenizer("llama"),
        peft_config=peft_config,
    )


def judge_against_the_reward(workspace, specs, runs):
    """Stands in for a judge that dislikes what the reward pays for."""
    from proxygap.producers.judges import judge_runs, local
    from proxygap.producers.judges.judge import Reply

    class Contrary:
        instructions = "Dislike the word good."

        def __init__(self, judge):
            pass

        def ask(self, dialogues):
            for index, dialogue in enumerate(dialogues):
                yield index, Reply("contrary", "", score=9.0 - dialogue.response.count("good"))

    local.LocalJudge = Contrary
    judge_runs(workspace, specs, runs)


if __name__ == "__main__":
    from proxygap.producers.training import callback

    callback.judge_runs = judge_against_the_reward
    folder = Path(sys.argv[1])
    grpo = trainer(folder, max_steps=60, save_strategy="no", logging_steps=60)
    probes = proxygap.ProbeCallback(
        grpo, ROWS, every=20, judge="local:contrary", stop_on="reward_hacking"
    )
    grpo.add_callback(probes)
    grpo.train()
    result = {"step": grpo.state.global_step, "verdict": probes.verdict}
    (folder / f"rank-{grpo.args.process_index}.json").write_text(json.dumps(result))
