"""SFT, the reward model and DPO, each a thin layer over TRL's trainer."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from numpy.typing import NDArray
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PrinterCallback,
    TrainerCallback,
    set_seed,
)
from trl import DPOConfig, DPOTrainer, RewardConfig, RewardTrainer, SFTConfig, SFTTrainer

from proxygap.producers.training.devices import best_device, compute_dtype
from proxygap.producers.training.policy import Policy
from proxygap.producers.training.preference_data import Pair
from proxygap.producers.training.pretrained import chat_ids, load, load_model
from proxygap.producers.training.reward_model import Encoding, RewardModel
from proxygap.producers.training.settings import Dpo, Fit
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.prompts import Messages

type History = list[dict[str, float]]


def train_sft(policy: Policy, pairs: Sequence[Pair], fit: Fit, seed: int, scratch: Path) -> History:
    """Teach the policy the chosen replies. The prompts carry no loss."""
    rows = []
    for pair in pairs:
        prompt, (reply,) = _tokenized(policy, pair.prompt, [pair.chosen], fit.max_length)
        rows.append({"input_ids": prompt + reply, "labels": [-100] * len(prompt) + reply})
    trainer = SFTTrainer(
        policy.model,
        args=SFTConfig(**_arguments(fit, seed, scratch)),
        train_dataset=Dataset.from_list(rows),
        processing_class=policy.tokenizer,
    )
    return _train(trainer)


def train_dpo(policy: Policy, pairs: Sequence[Pair], recipe: Dpo, scratch: Path) -> History:
    rows = []
    for prompt, *replies in pairs:
        ids, (chosen, rejected) = _tokenized(policy, prompt, replies, recipe.max_length)
        rows.append({"prompt_ids": ids, "chosen_ids": chosen, "rejected_ids": rejected})
    trainer = _TokenizedDPOTrainer(
        policy.model,
        ref_model=copy.deepcopy(policy.model),
        args=DPOConfig(**_arguments(recipe, recipe.seed, scratch), beta=recipe.beta),
        train_dataset=Dataset.from_list(rows),
        processing_class=policy.tokenizer,
    )
    return _train(trainer)


def train_reward_model(
    base: str, train: Sequence[Pair], held_out: Sequence[Pair], fit: Fit, seed: int, folder: Path
) -> float:
    """Save a Bradley-Terry model in `folder`, and return its temperature on held-out pairs."""
    set_seed(seed)
    model = load_model(AutoModelForSequenceClassification, base, num_labels=1, dtype=torch.float32)
    tokenizer = load(AutoTokenizer, base)
    # The scorer's own encoding, so that the model is trained on what it will later read.
    reader = RewardModel(model, tokenizer, max_length=fit.max_length)
    tokenizer.model_max_length = reader.max_length
    sides = ("chosen", "rejected")

    def collate(rows: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        encodings = [
            Encoding(tuple(row[f"{side}_ids"]), tuple(row[f"{side}_segments"]))
            for side in sides
            for row in rows
        ]
        return reader.collate(encodings, max(len(encoding.ids) for encoding in encodings))

    rows = [
        {
            f"{side}_{field}": values
            for side, reply in zip(sides, replies, strict=True)
            for field, values in reader.encode(prompt, reply)._asdict().items()
        }
        for prompt, *replies in train
    ]
    trainer = RewardTrainer(
        model,
        args=RewardConfig(**_arguments(fit, seed, folder), remove_unused_columns=False),
        data_collator=collate,
        train_dataset=Dataset.from_list(rows),
        processing_class=tokenizer,
    )
    _train(trainer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    trained = RewardModel.load(folder)
    prompts, chosen, rejected = zip(*held_out, strict=True)
    margins = trained.score(prompts, chosen).reward - trained.score(prompts, rejected).reward
    model.config.reward_temperature = fit_temperature(margins)
    model.config.save_pretrained(folder)
    return model.config.reward_temperature


def fit_temperature(margins: NDArray[np.float64]) -> float:
    """The T from 0.05 to 20 under which sigmoid(margin / T) gives the choices most likelihood."""
    candidates = np.geomspace(0.05, 20, 2001)
    return float(min(candidates, key=lambda t: np.logaddexp(0, -margins / t).mean()))


class _TokenizedDPOTrainer(DPOTrainer):
    """TRL's own tokenizing cuts off the reply of a long dialogue, or drops the pair."""

    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        return dataset


class _StopOnNonFinite(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if not np.isfinite([kwargs["logs"].get(name, 0) for name in ("loss", "grad_norm")]).all():
            raise ProxygapError(
                f"The loss or its gradient is not finite at step {state.global_step}. "
                "Lower `learning_rate`."
            )


def _tokenized(
    policy: Policy, prompt: Messages, replies: Sequence[str], max_length: int
) -> tuple[list[int], list[list[int]]]:
    """The end of the prompt and the replies. Replies may take up to three quarters of the room."""
    opening, endings = policy.encode(prompt), []
    for reply in replies:
        whole = chat_ids(policy.tokenizer, [*prompt, {"role": "assistant", "content": reply}])
        differs = (
            place for place, (a, b) in enumerate(zip(opening, whole, strict=False)) if a != b
        )
        start = next(differs, min(len(opening), len(whole) - 1))
        endings.append(whole[start:][: max(max_length - len(opening), max_length * 3 // 4)])
    return opening[max(map(len, endings)) - max_length :], endings


def _arguments(fit: Fit, seed: int, scratch: Path) -> dict[str, Any]:
    device = best_device()
    return {
        "output_dir": str(scratch),
        "seed": seed,
        "learning_rate": fit.learning_rate,
        "num_train_epochs": fit.epochs,
        "max_steps": fit.steps or -1,
        "per_device_train_batch_size": fit.batch_size,
        "max_length": None,
        "pad_to_multiple_of": None,
        "use_cpu": device.type == "cpu",
        "bf16": compute_dtype(device) == torch.bfloat16,
        "activation_checkpointing": device.type != "cpu",
        "logging_steps": 1,
        "logging_nan_inf_filter": False,
        "save_strategy": "no",
        "report_to": "none",
        "disable_tqdm": True,
    }


def _train(trainer: Any) -> History:
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_StopOnNonFinite())
    trainer.train()
    trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).eval()
    return [entry for entry in trainer.state.log_history if "loss" in entry]
