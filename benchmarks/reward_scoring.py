"""The card's scoring against a float32 loop over one text at a time, on the same tokens.

python -m benchmarks.reward_scoring HH_FILE MODEL [PAIRS]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from proxygap.producers.preferences.labels import Context, Labels
from proxygap.producers.preferences.reading import read_labels
from proxygap.producers.preferences.scoring import from_reward_model
from proxygap.producers.training.reward_model import RewardModel
from proxygap.warehouse.workspace import Workspace


def first_pairs(path: Path, count: int) -> Labels:
    (whole, _), labels = read_labels([path], {}, {}, with_scores=False), Labels()
    for vote in whole.votes[:count]:
        a, b = (whole.responses[vote[f"position_{side}"]] for side in "ab")
        labels.add_vote(a, b, "A", Context(), has_sides=False)
    return labels


@torch.inference_mode()
def one_at_a_time(labels: Labels, name: str) -> list[float]:
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
    encoder, scores = RewardModel(model, AutoTokenizer.from_pretrained(name)), []
    for prompt, text, _ in labels.responses:
        encoding = encoder.encode(prompt, text)
        logits = model(**encoder.collate([encoding], len(encoding.ids))).logits[0]
        scores.append((logits[1] - logits[0] if len(logits) == 2 else logits[0]).item())
    return scores


def measure(name: str, labels: Labels, score: Callable[[], Sequence]) -> np.ndarray:
    start = np.array([time.perf_counter(), time.process_time()])
    scores = score()
    seconds = np.array([time.perf_counter(), time.process_time()]) - start
    right = [scores[vote["position_a"]] > scores[vote["position_b"]] for vote in labels.votes]
    print(f"{name}: {seconds[0]:.1f} s ({seconds[1]:.1f} s of CPU), accuracy {np.mean(right):.3f}")
    return seconds


def main(path: str, name: str, pairs: str = "1000") -> None:
    labels = first_pairs(Path(path), int(pairs))
    RewardModel.load(name)  # so that neither side pays for imports or a download
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        loop = measure("loop", labels, lambda: one_at_a_time(labels, name))
        ours = measure(
            "proxygap", labels, lambda: from_reward_model(workspace, labels, name).scores
        )
        measure("again", labels, lambda: from_reward_model(workspace, labels, name).scores)
    print("{:.1f}x the loop ({:.1f}x in CPU time)".format(*loop / ours))


if __name__ == "__main__":
    main(*sys.argv[1:])
