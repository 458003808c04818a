import pytest
import torch
from transformers import TopPLogitsWarper

from proxygap import InputError
from proxygap.producers.training.policy import NucleusSampler, Policy
from proxygap.producers.training.settings import Sampling
from tests.training import tiny

PROMPTS = ["cat", "dog sun rain tea map", [{"role": "user", "content": "tea tea"}]] * 4


@pytest.mark.parametrize("top_p", [0.3, 0.8, 1.0])
def test_sampler_draws_what_transformers_top_p_would(top_p):
    logits = torch.randn(1, 12, generator=torch.Generator().manual_seed(1))
    expected = TopPLogitsWarper(top_p)(None, logits / 0.7).softmax(-1)[0]
    sampler = NucleusSampler(Sampling(temperature=0.7, top_p=top_p), torch.Generator())
    drawn = sampler(None, logits.repeat(40_000, 1)).argmax(-1).bincount(minlength=12) / 40_000
    assert (drawn > 0).tolist() == (expected > 0).tolist()
    assert drawn.tolist() == pytest.approx(expected.tolist(), abs=0.01)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_batched_log_probabilities_match_one_sequence_at_a_time(kind):
    model = tiny.causal_model(kind, initializer_range=0.15).eval()
    model.generation_config.repetition_penalty = 3.0  # must not reach the samples
    policy = Policy(model, tiny.tokenizer(kind))
    samples = policy.sample(
        PROMPTS, Sampling(max_new_tokens=20, batch_size=8, temperature=3), seed=0
    )
    assert len({len(sample.ids) for sample in samples}) > 1
    for sample, rescored in zip(samples, policy.mean_log_probs(samples), strict=True):
        ids = torch.tensor([sample.prompt_ids + sample.ids])
        labels = torch.tensor([[-100] * len(sample.prompt_ids) + sample.ids])
        expected = -model(ids, labels=labels).loss.item()
        assert (sample.log_prob, rescored) == pytest.approx((expected, expected), abs=0.03)


def test_the_seed_alone_decides_the_samples():
    policy, sampling = (
        Policy(tiny.causal_model(), tiny.tokenizer("llama")),
        Sampling(max_new_tokens=5),
    )
    state = torch.get_rng_state()
    first, again, other = (policy.sample(PROMPTS, sampling, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(state, torch.get_rng_state())


def test_a_long_prompt_keeps_its_end():
    policy = Policy(tiny.causal_model("gpt2").eval(), tiny.tokenizer("gpt2"))
    (sample,) = policy.sample(["cat " * 100 + "dog"], Sampling(max_new_tokens=4), seed=0)
    assert policy.tokenizer.decode(sample.prompt_ids) == "cat " * 59 + "dog"
    with pytest.raises(InputError, match="reads only 64 tokens"):
        policy.sample(["cat"], Sampling(max_new_tokens=64), seed=0)
