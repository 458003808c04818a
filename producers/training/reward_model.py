"""Score responses with any sequence-classification model, with head-dropout uncertainty."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from proxygap.producers.training.devices import attention_for_any_shape, best_device, compute_dtype
from proxygap.producers.training.pretrained import (
    Prompt,
    as_messages,
    chat_ids,
    context_length,
    load,
    load_model,
)
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import as_text

DROPOUT, DROPOUT_SAMPLES = 0.1, 4
WIDTH_STEP = 8
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 512, 4096


class Encoding(NamedTuple):
    """What the model reads. Two inputs that truncation made the same have equal encodings."""

    ids: tuple[int, ...]
    segments: tuple[int, ...] = ()  # which text of a pair each token is from, if the model asks


class Scores(NamedTuple):
    reward: NDArray[np.float64]
    uncertainty: NDArray[np.float64]
    encodings: list[Encoding]


class RewardModel:
    """The reward is the model's one output, the log-odds of the second of two, or `output`."""

    def __init__(
        self,
        model: Any,
        tokenizer: Any,
        *,
        max_length: int | None = None,
        response_only: bool = False,
        output: int | None = None,
    ) -> None:
        self.model, self.tokenizer, self.response_only = model, tokenizer, response_only
        limits = (max_length, tokenizer.model_max_length, context_length(model))
        self.max_length: int = min(filter(None, limits))
        self.temperature: float = getattr(model.config, "reward_temperature", 1.0)
        on_cpu = model.device.type == "cpu"
        self.batch_tokens = CPU_BATCH_TOKENS if on_cpu else GPU_BATCH_TOKENS
        self._head = [m for m in model.modules() if isinstance(m, torch.nn.Linear)][-1]
        if output is None and self._head.out_features > 2:
            raise InputError(
                f"{model.name_or_path} has {self._head.out_features} outputs. "
                "A reward model has one, or two where the second means better."
            )
        self._output = 0 if self._head.out_features == 1 else output

    @classmethod
    def load(cls, name: str | Path, **options: Any) -> Self:
        """From a hub name or a folder, such as the one that `proxygap train` leaves."""
        device = best_device()
        model, report = load_model(
            AutoModelForSequenceClassification,
            name,
            dtype=compute_dtype(device),
            output_loading_info=True,
        )
        if untrained := sorted(report["missing_keys"]):
            raise InputError(
                f"{name} is not a trained reward model: it has no weights for {untrained[0]}."
            )
        return cls(model.to(device).eval(), load(AutoTokenizer, name), **options)

    def score(
        self,
        prompts: Sequence[Prompt],
        responses: Sequence[str],
        advance: Callable[[int], None] = lambda count: None,
    ) -> Scores:
        """Score each response to its prompt. `advance` hears how many more are done."""
        return self.score_encoded(list(map(self.encode, prompts, responses, strict=True)), advance)

    def score_encoded(
        self, encodings: list[Encoding], advance: Callable[[int], None] = lambda count: None
    ) -> Scores:
        # Rounding depends on a batch's shape and on whether it is padded. Both follow from the
        # text alone here, so a text gets the very same score whatever it is scored beside.
        shapes: dict[tuple[int, bool], dict[Encoding, list[int]]] = defaultdict(dict)
        for row, encoding in enumerate(encodings):
            length = len(encoding.ids)
            width = min(length + WIDTH_STEP - length % WIDTH_STEP, self.max_length)
            shapes[width, width == length].setdefault(encoding, []).append(row)
        samples = np.empty((len(encodings), 1 + DROPOUT_SAMPLES))
        for (width, _), rows in shapes.items():
            distinct, height = list(rows), max(1, self.batch_tokens // width)
            for start in range(0, len(distinct), height):
                batch = distinct[start : start + height]
                filled = batch + batch[:1] * (height - len(batch))
                for encoding, values in zip(batch, self._forward(filled, width), strict=False):
                    samples[rows[encoding]] = values
                    advance(len(rows[encoding]))
        return Scores(samples[:, 0], samples[:, 1:].std(axis=1, ddof=1), encodings)

    def encode(self, prompt: Prompt, response: str) -> Encoding:
        """Tokenize one exchange. What does not fit is dropped from the start of the prompt."""
        tokenizer = self.tokenizer
        if self.response_only:
            return self._encode_texts(response)
        if tokenizer.sep_token and not tokenizer.chat_template:
            return self._encode_texts(as_text(prompt, "user"), response)
        reply = {"role": "assistant", "content": response}
        ids = chat_ids(tokenizer, [*as_messages(prompt), reply])
        return Encoding(tuple(ids[-self.max_length :]))

    def collate(self, encodings: Sequence[Encoding], width: int) -> dict[str, torch.Tensor]:
        config = self.model.config.get_text_config()
        if config.pad_token_id is None:  # a decoder finds its last token by this id
            config.pad_token_id = self.tokenizer.pad_token_id or self.tokenizer.eos_token_id

        def padded(rows: list[tuple[int, ...]], filler: int) -> torch.Tensor:
            return torch.tensor([row + (filler,) * (width - len(row)) for row in rows])

        inputs = {
            "input_ids": padded([ids for ids, _ in encodings], config.pad_token_id),
            "attention_mask": padded([(1,) * len(ids) for ids, _ in encodings], 0),
        }
        if encodings[0].segments:
            inputs["token_type_ids"] = padded([segments for _, segments in encodings], 0)
        return inputs

    def _encode_texts(self, *texts: str) -> Encoding:
        """One text or a pair, as encoders read them, with the special tokens always kept."""
        tokens = self.tokenizer(
            *([text] for text in texts),
            return_special_tokens_mask=True,
            split_special_tokens=True,
            verbose=False,
        )
        ids, special = tokens["input_ids"][0], tokens["special_tokens_mask"][0]
        ordinary = [place for place, is_special in enumerate(special) if not is_special]
        dropped = set(ordinary[: max(0, len(ids) - self.max_length)])
        kept = [
            tuple(value for place, value in enumerate(values) if place not in dropped)
            for values in (ids, tokens.get("token_type_ids", [()])[0])
        ]
        return Encoding(kept[0] or (self.tokenizer.eos_token_id,), kept[1])

    @torch.no_grad()
    def _forward(self, encodings: list[Encoding], width: int) -> NDArray[np.float32]:
        """One backbone pass. Then the head, in float32: without dropout, and with each mask."""
        inputs = self.collate(encodings, width)
        seen: list[torch.Tensor] = []
        hook = self._head.register_forward_pre_hook(lambda _, arguments: seen.append(arguments[0]))
        with hook, attention_for_any_shape():
            self.model(**{name: value.to(self.model.device) for name, value in inputs.items()})
        features = seen[-1]
        if features.ndim == 3:  # a decoder scores every token and reports its last before padding
            real = inputs["input_ids"] != self.model.config.get_text_config().pad_token_id
            features = features[torch.arange(len(real)), (real * torch.arange(width)).argmax(1)]
        weight, bias = self._head.weight.float().cpu(), self._head.bias
        masks = torch.tensor(np.stack([_masks(ids, weight.shape[1]) for ids, _ in encodings]))
        logits = (features.float().cpu()[:, None, None] * masks[:, :, None] * weight).sum(-1)
        logits += 0 if bias is None else bias.float().cpu()
        if self._output is None:
            return (logits[..., 1] - logits[..., 0]).numpy()
        return logits[..., self._output].numpy()


def _masks(ids: tuple[int, ...], features: int) -> NDArray[np.float32]:
    """No dropout, then the dropout masks. The text seeds them, so its uncertainty never varies."""
    kept = (
        np.random.default_rng(np.array(ids, np.uint32)).random((DROPOUT_SAMPLES, features))
        >= DROPOUT
    )
    return np.vstack([np.ones(features), kept / (1 - DROPOUT)]).astype(np.float32)
