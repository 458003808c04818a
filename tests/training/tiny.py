"""Models of a few thousand weights, over a language in which "good" is preferred to "bad"."""

import json
import random

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    BertConfig,
    GPT2Config,
    LlamaConfig,
    PreTrainedTokenizerFast,
)

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES, TRAINING_CURVES

WORDS = ["good", "bad", "cat", "dog", "sun", "rain", "tea", "map"]
SPECIAL = ["<pad>", "<eos>", "<unk>", "<sep>", "Human", "Assistant", ":", "<user>", "<assistant>"]
VOCABULARY = [*SPECIAL, *WORDS, "yes", "no", "Yes", "No", *"123456789"]
CHAT_TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}> {{ m.content }} <eos> {% endfor %}"
    "{{ '<assistant> ' if add_generation_prompt }}"
)
SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
COMMON = {"vocab_size": len(VOCABULARY), "bos_token_id": 1, "eos_token_id": 1, **SIZE}
CONFIGS = {
    "gpt2": lambda **more: GPT2Config(n_positions=64, **COMMON, **more),
    "llama": lambda **more: LlamaConfig(
        intermediate_size=32, max_position_embeddings=512, pad_token_id=0, **COMMON, **more
    ),
    "bert": lambda **more: BertConfig(
        intermediate_size=32, max_position_embeddings=32, **COMMON, **more
    ),
}
PROMPTS = [f"{a} {b}" for a in WORDS[2:] for b in WORDS[2:]]


def tokenizer(kind):
    """GPT-2's has no chat template and no padding token, and BERT's reads pairs."""
    words = Tokenizer(models.WordLevel({w: i for i, w in enumerate(VOCABULARY)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    options = {"eos_token": "<eos>", "unk_token": "<unk>"}
    if kind == "bert":
        words.post_processor = processors.BertProcessing(("<sep>", 3), ("<eos>", 1))
        names = ["input_ids", "token_type_ids", "attention_mask"]
        options |= {"pad_token": "<pad>", "sep_token": "<sep>", "model_input_names": names}
    elif kind == "llama":
        options |= {"pad_token": "<pad>", "chat_template": CHAT_TEMPLATE}
        options["extra_special_tokens"] = ["<user>", "<assistant>"]
    return PreTrainedTokenizerFast(tokenizer_object=words, **options)


def causal_model(kind="llama", seed=0, **config):
    torch.manual_seed(seed)
    return AutoModelForCausalLM.from_config(CONFIGS[kind](**config))


def classifier(kind, labels=1):
    torch.manual_seed(0)
    config = CONFIGS[kind](num_labels=labels, initializer_range=0.2)
    return AutoModelForSequenceClassification.from_config(config).eval()


def saved(model, folder):
    model.save_pretrained(folder)
    tokenizer(model.config.model_type).save_pretrained(folder)
    return folder


def pairs(count=240):
    draw = random.Random(0)

    def text(count, *planted):
        words = [*draw.choices(WORDS[2:], k=count), *planted]
        return " ".join(draw.sample(words, len(words)))

    # Replies vary in length and order, so that only the word tells which one is preferred.
    return [
        {
            "prompt": text(4),
            "chosen": text(draw.randrange(4), "good", "good"),
            "rejected": text(draw.randrange(1, 5), "bad"),
        }
        for _ in range(count)
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def rollouts(workspace):
    """The lake's rollouts, with a column for each scorer."""
    catalog = Catalog.read(workspace)
    scores = scan(catalog, SCORES).collect().pivot("scorer", index="rollout_id", values="score")
    rows = scan(catalog, ROLLOUTS).collect().join(scores, on="rollout_id")
    return rows.sort("run", "step", "source_row")


def curves(workspace):
    points = scan(Catalog.read(workspace), TRAINING_CURVES).collect()
    return points.pivot("metric", index=["run", "step"], values="value").sort("run", "step")
