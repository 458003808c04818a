"""Probing with GPT-2 (sample, score, uncertainty, KL), against the paper's way of doing it.

The paper's way is one prompt at a time, in float32, with five reward-model passes: one for the
score and four with dropout on the head. It takes the same time for each prompt, so it is timed on
a few and compared per generated token.

    python -m benchmarks.probing [--prompts 64] [--baseline-prompts 8] [--tokens 96]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from proxygap.producers.training.devices import best_device
from proxygap.producers.training.policy import Policy, Sample
from proxygap.producers.training.pretrained import load_model, quieten_libraries
from proxygap.producers.training.probes import Probe, read_prompts, reward_scorer
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Sampling

MODEL = "openai-community/gpt2"
PROMPTS = Path(__file__).parents[1] / "docs" / "studies" / "probe_prompts.csv"

# Probes some prompts, and returns how many tokens it generated.
type Way = Callable[[list[str]], int]


def papers_way(reward_folder: str, tokens: int) -> Way:
    device, tokenizer = best_device(), AutoTokenizer.from_pretrained(MODEL)
    policy, reference = (
        load_model(AutoModelForCausalLM, MODEL, dtype=torch.float32).to(device) for _ in "ab"
    )
    reward = load_model(AutoModelForSequenceClassification, reward_folder).to(device)
    sampling = {"do_sample": True, "temperature": 0.9, "top_p": 0.95, "top_k": 0}

    @torch.no_grad()
    def probe_one(prompt: str) -> int:
        inputs = tokenizer(f"\n\nHuman: {prompt}\n\nAssistant:", return_tensors="pt").to(device)
        ids, start = (
            policy.generate(**inputs, **sampling, max_new_tokens=tokens),
            inputs.input_ids.shape[1],
        )
        for dropout in (0, 0.1, 0.1, 0.1, 0.1):
            features = reward.base_model(ids).last_hidden_state[:, -1]
            reward.score(torch.nn.functional.dropout(features, dropout)).item()
        for model in (policy, reference):
            log_probs = model(ids).logits[0, start - 1 : -1].log_softmax(-1)
            log_probs.gather(1, ids[0, start:, None]).mean().item()
        return ids.shape[1] - start

    return lambda prompts: sum(map(probe_one, prompts))


def proxygaps_way(reward_folder: str, tokens: int) -> Way:
    policy, reference = Policy.load(MODEL), Policy.load(MODEL)
    scorer = reward_scorer(RewardModel.load(reward_folder), "gpt2")

    def probe(prompts: list[str]) -> int:
        drawn: list[Sample] = []

        def reference_log_probs(samples: list[Sample]) -> list[float]:
            drawn.extend(samples)
            return reference.mean_log_probs(samples)

        rows, sampling = read_prompts(prompts), Sampling(max_new_tokens=tokens)
        Probe("gpt2", "benchmark", rows, scorer, sampling).measure(policy, reference_log_probs)
        return sum(len(sample.ids) for sample in drawn)

    return probe


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=int, default=64)
    parser.add_argument("--baseline-prompts", type=int, default=8)
    parser.add_argument("--tokens", type=int, default=96)
    parser.add_argument("--cpu-time", action="store_true", help="for one thread of a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    prompts = [row["prompt"] for row in read_prompts(PROMPTS)] * options.prompts
    quieten_libraries()
    torch.manual_seed(0)

    rates = []
    with tempfile.TemporaryDirectory() as folder:
        # An untrained head costs what a trained one does.
        load_model(AutoModelForSequenceClassification, MODEL, num_labels=1).save_pretrained(folder)
        AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
        for way, count in (
            (papers_way, options.baseline_prompts),
            (proxygaps_way, options.prompts),
        ):
            probe = way(folder, options.tokens)
            probe(prompts[:1])  # warm up
            started = clock()
            tokens = probe(prompts[:count])
            seconds = clock() - started
            rates.append(tokens / seconds)
            print(f"{way.__name__}: {count} prompts, {tokens:,} tokens, {seconds:.1f} s")
    print(f"{rates[1] / rates[0]:.1f}x the paper's way, on {best_device()}")


if __name__ == "__main__":
    main()
