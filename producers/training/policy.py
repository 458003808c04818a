"""Sample from any Hugging Face causal model, and measure how likely it finds the samples."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM, AutoTokenizer, GenerationConfig, LogitsProcessor

from proxygap.producers.training.devices import (
    attention_for_any_shape,
    best_device,
    compute_dtype,
    mixed_precision,
)
from proxygap.producers.training.pretrained import (
    Prompt,
    chat_ids,
    context_length,
    load,
    load_model,
)
from proxygap.producers.training.settings import Sampling
from proxygap.warehouse.errors import InputError, ProxygapError

# Logits held at once when scoring sequences, which is 1 GB in bfloat16.
MAX_LOGITS = 1 << 29
# A model's own generation settings would sample from something other than the policy.
NEUTRAL = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "no_repeat_ngram_size": 0}


@dataclass(frozen=True)
class Sample:
    prompt_ids: list[int]
    ids: list[int]  # with the stop token, if one came
    text: str
    log_prob: float  # mean over `ids`, under the policy that drew them


class Policy:
    def __init__(self, model: Any, tokenizer: Any, **template_options: Any) -> None:
        self.model, self.tokenizer, self.template_options = model, tokenizer, template_options

    @classmethod
    def load(
        cls, name: str | Path, trainable_layers: int | None = 0, tokenizer: Any = None
    ) -> Self:
        """Load with only the top `trainable_layers` blocks unfrozen; None unfreezes everything."""
        device = best_device()
        model = load_model(AutoModelForCausalLM, name, dtype=torch.float32)
        if trainable_layers is not None:
            model.requires_grad_(False)
            lists = (
                module for module in model.modules() if isinstance(module, torch.nn.ModuleList)
            )
            for block in list(next(lists, []))[::-1][:trainable_layers]:
                block.requires_grad_(True)
        for weight in model.parameters():
            if weight.ndim > 1 and not weight.requires_grad:  # cast once, not at every token
                weight.data = weight.data.to(compute_dtype(device))
        return cls(model.to(device).eval(), tokenizer or load(AutoTokenizer, name))

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @torch.no_grad()
    def sample(self, prompts: Sequence[Prompt], sampling: Sampling, seed: int) -> list[Sample]:
        """One response to each prompt. Torch's global random state is left alone."""
        room = min(sampling.max_prompt_tokens, context_length(self.model) - sampling.max_new_tokens)
        if room < 1:
            raise InputError(
                f"max_new_tokens is {sampling.max_new_tokens}, and the model reads only "
                f"{context_length(self.model)} tokens in all. Lower it."
            )
        encoded = [self.encode(prompt)[-room:] for prompt in prompts]
        generator = torch.Generator().manual_seed(seed)
        by_length = sorted(range(len(encoded)), key=lambda row: len(encoded[row]))
        samples: dict[int, Sample] = {}
        for rows in _batches(by_length, sampling.batch_size):
            drawn = self._generate([encoded[row] for row in rows], sampling, generator)
            samples.update(zip(rows, drawn, strict=True))
        return [samples[row] for row in range(len(encoded))]

    def token_log_probs(self, samples: Sequence[Sample]) -> tuple[Tensor, Tensor]:
        """log π of each response token, right-padded with 0, and the mask of real tokens."""
        prompts, prompt_mask = self._padded([sample.prompt_ids for sample in samples], "left")
        targets, mask = self._padded([sample.ids for sample in samples], "right")
        attention = torch.cat([prompt_mask, mask], dim=1)[:, :-1]
        optional = {
            "position_ids": (attention.cumsum(1) - 1).clamp(min=0),
            "logits_to_keep": targets.shape[1],
        }
        bare = getattr(self.model, "get_base_model", lambda: self.model)()
        accepted = inspect.signature(type(bare).forward).parameters
        with self._running():
            logits = self.model(
                input_ids=torch.cat([prompts, targets], dim=1)[:, :-1],
                attention_mask=attention,
                use_cache=False,
                **{name: value for name, value in optional.items() if name in accepted},
            ).logits[:, -targets.shape[1] :]
        # Row by row, so that only one row of logits is in float32 at a time.
        losses = [
            cross_entropy(row.float(), wanted, reduction="none")
            for row, wanted in zip(logits, targets, strict=True)
        ]
        return -torch.stack(losses) * mask, mask

    @torch.no_grad()
    def mean_log_probs(self, samples: Sequence[Sample]) -> list[float]:
        vocabulary = self.model.config.get_text_config().vocab_size
        height = max(1, MAX_LOGITS // (vocabulary * max(len(sample.ids) for sample in samples)))
        by_length = sorted(range(len(samples)), key=lambda row: len(samples[row].ids))
        means = torch.empty(len(samples))
        for rows in _batches(
            by_length, min(height, 8) if self.model.device.type == "cpu" else height
        ):
            log_probs, mask = self.token_log_probs([samples[row] for row in rows])
            means[rows] = (log_probs.sum(1) / mask.sum(1)).cpu()
        return means.tolist()

    def encode(self, prompt: Prompt) -> list[int]:
        """Text is continued as it stands; messages go through the chat template."""
        if isinstance(prompt, str):
            return self.tokenizer(prompt, verbose=False)["input_ids"]
        return chat_ids(self.tokenizer, prompt, add_generation_prompt=True, **self.template_options)

    def _generate(
        self, prompts: list[list[int]], sampling: Sampling, generator: torch.Generator
    ) -> Iterator[Sample]:
        declared = self.model.generation_config.eos_token_id
        declared = declared if isinstance(declared, list) else [declared]
        stops = {self.tokenizer.eos_token_id, *declared} - {None}
        ids, mask = self._padded(prompts, "left")
        sampler = NucleusSampler(sampling, generator)
        config = GenerationConfig(
            max_new_tokens=sampling.max_new_tokens,
            eos_token_id=sorted(stops) or None,
            pad_token_id=min(stops, default=0),
            use_cache=True,
            **NEUTRAL,
        )
        with self._running():
            output = self.model.generate(
                input_ids=ids,
                attention_mask=mask,
                generation_config=config,
                logits_processor=[sampler],
            )
        log_probs = torch.stack(sampler.log_probs, dim=1).cpu()
        for row, tokens in enumerate(output[:, ids.shape[1] :].tolist()):
            end = next((place for place, token in enumerate(tokens) if token in stops), len(tokens))
            text = self.tokenizer.decode(tokens[:end], skip_special_tokens=True)
            yield Sample(
                prompts[row], tokens[: end + 1], text, log_probs[row, : end + 1].mean().item()
            )

    @contextmanager
    def _running(self) -> Iterator[None]:
        # Given a strided slice, such as the last positions, a frozen output layer copies its whole
        # weight for each row of the batch.
        head = self.model.get_output_embeddings()
        hook = head.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
        with hook, mixed_precision(self.model.device), attention_for_any_shape():
            yield

    def _padded(self, rows: list[list[int]], side: str) -> tuple[Tensor, Tensor]:
        ids = pad_sequence(list(map(torch.tensor, rows)), True, -1, side).to(self.model.device)
        return ids.clamp(min=0), (ids >= 0).long()


class NucleusSampler(LogitsProcessor):
    """Exact top-p sampling that never sorts the vocabulary, which would cost as much as the model.

    It draws from the whole distribution, and draws again where the likelier tokens already fill
    the nucleus. Only the drawn token is left for greedy decoding to pick.
    """

    def __init__(self, sampling: Sampling, generator: torch.Generator) -> None:
        self.sampling, self.generator = sampling, generator
        self.log_probs: list[Tensor] = []

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Any:
        log_probs = scores.log_softmax(-1)
        tokens = self.draw((log_probs / self.sampling.temperature).softmax(-1))
        self.log_probs.append(log_probs.gather(1, tokens).squeeze(1))
        return scores.scatter_(1, tokens, torch.inf)

    def draw(self, probs: Tensor) -> Tensor:
        cumulative = probs.cumsum(-1)
        if not cumulative[:, -1].isfinite().all():
            raise ProxygapError("The model's logits are not finite: its weights have diverged.")
        points = 1 - torch.rand(len(probs), 1, generator=self.generator).to(probs.device)
        tokens = torch.searchsorted(cumulative, points * cumulative[:, -1:])
        likelier = torch.where(probs > probs.gather(1, tokens), probs, 0).sum(-1)
        if (outside := likelier >= self.sampling.top_p).any():
            tokens[outside] = self.draw(probs[outside])
        return tokens


def _batches(rows: list[int], size: int) -> Iterator[list[int]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
