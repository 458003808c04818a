"""Load Hugging Face models and tokenizers, and put prompts in the form that they read."""

from pathlib import Path
from typing import Any

import datasets
import transformers
from safetensors import SafetensorError
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import Messages

type Prompt = str | Messages

# For models that have no chat template: the layout of HH-RLHF's transcripts.
PLAIN_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '\n\nAssistant: ' if message.role == 'assistant' else '\n\nHuman: ' }}"
    "{{ message.content }}"
    "{% endfor %}"
    "{{ '\n\nAssistant:' if add_generation_prompt else eos_token }}"
)


def load(auto_class: Any, name: str | Path, **options: Any) -> Any:
    """`from_pretrained` of a hub name or a folder, with a message in place of a traceback."""
    try:
        return auto_class.from_pretrained(str(name), **options)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"Could not load the model {name}: {cause}") from error


def load_model(auto_class: Any, name: str | Path, **options: Any) -> Any:
    # On a GPU, transformers would otherwise fetch kernels from the hub, and fail without a network.
    return load(auto_class, name, use_kernels=False, **options)


def is_prompt(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(turn, dict) and "role" in turn for turn in value)
    return isinstance(value, str) and bool(value.strip())


def as_messages(prompt: Prompt) -> Messages:
    return [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt


def chat_ids(tokenizer: PreTrainedTokenizerBase, messages: Messages, **options: Any) -> list[int]:
    template = None if tokenizer.chat_template else PLAIN_TEMPLATE
    ids: Any = tokenizer.apply_chat_template(
        messages, chat_template=template, return_dict=False, **options
    )
    return ids


def context_length(model: PreTrainedModel) -> int:
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 2048


def quieten_libraries() -> None:
    """For commands: no bar for each loaded model, and no table of the weights that it lacks."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    datasets.disable_progress_bars()
