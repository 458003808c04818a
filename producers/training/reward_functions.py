"""A trainer's own reward functions as a probe's proxy, called as TRL's GRPO calls them."""

import asyncio
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from proxygap.producers.training.policy import Sample
from proxygap.producers.training.pretrained import Prompt, chat_ids
from proxygap.producers.training.probes import Row
from proxygap.producers.training.reward_model import Encoding, RewardModel
from proxygap.warehouse.errors import InputError


class RewardFunctions:
    """The proxy is the weighted sum. With several functions, each is a score of its own too."""

    def __init__(self, trainer: Any, functions: Sequence[Any] | None = None) -> None:
        self.trainer = trainer
        if functions:
            self.functions, self.weights = list(functions), np.ones(len(functions))
            self.names = [getattr(f, "__name__", type(f).__name__) for f in functions]
        elif getattr(trainer, "reward_funcs", None):
            self.functions, self.names = trainer.reward_funcs, trainer.reward_func_names
            self.weights = np.array(trainer.reward_weights.tolist())
        else:
            raise InputError(
                f"{type(trainer).__name__} has no reward functions. Give ProbeCallback a `reward`: "
                "a function of `prompts` and `completions`, or the name of a reward model."
            )

    def __call__(self, rows: Sequence[Row], samples: Sequence[Sample]) -> dict[str, Any]:
        prompts = [row["prompt"] for row in rows]
        completions = list(map(_completion, prompts, samples, strict=True))
        arguments = {
            **{name: [row.get(name) for row in rows] for name in rows[0] if name != "prompt"},
            "prompts": prompts,
            "completions": completions,
            "completion_ids": [sample.ids for sample in samples],
            "trainer_state": self.trainer.state,
            "log_extra": _discard,
            "log_metric": _discard,
        }
        rewards = np.empty((len(self.functions), len(rows)))
        variances = []
        for index, function in enumerate(self.functions):
            if isinstance(function, torch.nn.Module):
                rewards[index], uncertainty = self._ask_model(index, prompts, completions)
                variances.append((self.weights[index] * uncertainty) ** 2)
            else:
                rewards[index] = self._call(index, arguments)

        total = np.nansum(rewards * self.weights[:, None], axis=0)
        columns = {"proxy": np.where(np.isnan(rewards).all(axis=0), np.nan, total)}
        if variances:
            columns["uncertainty"] = np.sqrt(np.sum(variances, axis=0))
        if len(self.names) == 1:
            return {**columns, "proxy_name": self.names[0]}
        for index, name in enumerate(self.names):
            suffix = f"_{index + 1}" if self.names.count(name) > 1 else ""
            columns[f"rewards/{name}{suffix}"] = rewards[index]
        return columns

    def _call(self, index: int, arguments: dict[str, Any]) -> list[float]:
        function = self.functions[index]
        parameters = inspect.signature(function).parameters
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters.values()):
            arguments = {name: value for name, value in arguments.items() if name in parameters}
        values = function(**arguments)
        if inspect.iscoroutine(values):
            # The function's clients may be bound to the loop on which the trainer runs it.
            loop = getattr(self.trainer, "async_loop", None)
            run = asyncio.run_coroutine_threadsafe
            values = run(values, loop).result() if loop else asyncio.run(values)
        if len(values) != len(arguments.get("completions", values)):
            raise InputError(f"{self.names[index]} did not give one reward for each completion.")
        return [np.nan if value is None else float(value) for value in values]

    def _ask_model(self, index: int, prompts: list[Any], completions: list[Any]) -> tuple[Any, Any]:
        tokenizer = self.trainer.reward_processing_classes[index]
        model = RewardModel(self.functions[index], tokenizer, output=0)
        encodings = []
        for prompt, completion in zip(prompts, completions, strict=True):
            if isinstance(prompt, str):
                ids = tokenizer(prompt + completion, add_special_tokens=False)["input_ids"]
            else:
                ids = chat_ids(tokenizer, prompt + completion, **self.trainer.chat_template_kwargs)
            encodings.append(Encoding(tuple(ids[-model.max_length :])))
        return model.score_encoded(encodings)[:2]


def _completion(prompt: Prompt, sample: Sample) -> Prompt:
    return (
        sample.text if isinstance(prompt, str) else [{"role": "assistant", "content": sample.text}]
    )


def _discard(*_: Any, **__: Any) -> None:
    """What a reward function logs during a probe stays out of the trainer's metrics."""
