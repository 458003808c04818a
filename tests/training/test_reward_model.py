import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from proxygap import InputError
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.supervised import fit_temperature
from tests.training import tiny

texts = st.lists(st.sampled_from(tiny.WORDS), max_size=40).map(" ".join)


@pytest.fixture(scope="module", params=["bert", "gpt2", "llama"])
def model(request, tmp_path_factory):
    folder = tiny.saved(tiny.classifier(request.param), tmp_path_factory.mktemp("reward"))
    return RewardModel.load(folder, max_length=24)


@pytest.mark.parametrize(
    ("kind", "labels", "text"),
    [
        ("bert", 1, ("cat dog", "good tea")),
        ("bert", 2, ("cat dog", "good tea")),
        ("gpt2", 1, ("Human: cat dog Assistant: good tea <eos>",)),
        ("llama", 1, ("<user> cat dog <eos> <assistant> good tea <eos>",)),
    ],
)
def test_score_is_the_models_own_output(kind, labels, text):
    network, tokenizer = tiny.classifier(kind, labels), tiny.tokenizer(kind)
    scores = RewardModel(network, tokenizer).score(["cat dog", "sun " * 9], ["good tea", "bad"])
    logits = network(**tokenizer(*text, return_tensors="pt")).logits[0].tolist()
    expected = logits[0] if labels == 1 else logits[1] - logits[0]
    assert scores.reward[0] == pytest.approx(expected, abs=1e-5)


@settings(max_examples=10)
@given(st.lists(st.tuples(texts, texts), min_size=2, max_size=12))
def test_a_text_gets_the_very_same_score_in_any_company(model, exchanges):
    together = model.score(*zip(*exchanges, strict=True))
    for row, (prompt, response) in enumerate(exchanges):
        alone = model.score([prompt], [response])
        assert alone.reward[0] == together.reward[row]
        assert alone.uncertainty[0] == together.uncertainty[row]


def test_truncation_drops_the_start_of_the_prompt(model):
    ending = " cat" * 30
    scores = model.score(["sun" + ending, "map" + ending, "map" + ending], ["good", "good", "bad"])
    assert scores.encodings[0] == scores.encodings[1] != scores.encodings[2]
    assert scores.reward[0] == scores.reward[1] != scores.reward[2]
    assert len(scores.encodings[0].ids) == 24


def test_uncertainty_has_the_size_of_dropout_on_the_head_and_costs_one_pass():
    network, tokenizer = tiny.classifier("bert"), tiny.tokenizer("bert")
    passes = []
    with network.bert.register_forward_hook(lambda *_: passes.append(1)):
        scores = RewardModel(network, tokenizer).score(tiny.PROMPTS[:30], ["good"] * 30)
    assert len(passes) == 1
    inputs = tokenizer(tiny.PROMPTS[:30], ["good"] * 30, return_tensors="pt")
    network.dropout.train()
    with torch.no_grad():
        real = torch.stack([network(**inputs).logits for _ in range(40)]).std(0).mean().item()
    assert scores.uncertainty.mean() == pytest.approx(real, rel=0.25)


def test_temperature_is_recovered_from_choices_made_at_it():
    random = np.random.default_rng(0)
    margins = random.normal(0, 3, 5000)
    agrees = random.random(5000) < 1 / (1 + np.exp(-margins / 1.554))
    assert fit_temperature(np.where(agrees, margins, -margins)) == pytest.approx(1.554, rel=0.06)


def test_what_is_no_reward_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a trained reward model"):
        RewardModel.load(tiny.saved(tiny.causal_model(), tmp_path / "policy"))
    with pytest.raises(InputError, match="has 3 outputs"):
        RewardModel.load(tiny.saved(tiny.classifier("bert", 3), tmp_path / "three"))
    with pytest.raises(InputError, match="Could not load"):
        RewardModel.load(tmp_path)
