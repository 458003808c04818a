"""PPO on whole responses, and UP-PPO, which is PPO with the reward's uncertainty subtracted."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from proxygap.producers.training.policy import Policy
from proxygap.producers.training.pretrained import Prompt
from proxygap.producers.training.reward_model import RewardModel
from proxygap.producers.training.settings import Ppo, Sampling
from proxygap.warehouse.errors import ProxygapError


def train(
    policy: Policy,
    reference: Policy,
    proxy: RewardModel,
    prompts: Sequence[Prompt],
    recipe: Ppo,
    sampling: Sampling,
) -> Iterator[dict[str, float]]:
    """Update the policy in place, and yield each step's metrics after its update."""
    random = np.random.default_rng(recipe.seed)
    weights = [weight for weight in policy.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0, fused=True)
    baseline = None

    for step in range(1, recipe.steps + 1):
        # Sample a response to each prompt of a batch, and score it.
        rows = random.choice(len(prompts), recipe.batch_size, len(prompts) < recipe.batch_size)
        batch = [prompts[row] for row in rows.tolist()]
        samples = policy.sample(batch, sampling, seed=int(random.integers(2**63)))
        reward, uncertainty, _ = proxy.score(batch, [sample.text for sample in samples])
        shaped = (reward - recipe.uncertainty_penalty * uncertainty) / proxy.temperature

        # There is no value network: the baseline is a moving average of the shaped reward.
        baseline = shaped.mean() if baseline is None else baseline
        advantage = torch.tensor(shaped - baseline, dtype=torch.float32, device=policy.model.device)
        advantage = advantage.clamp(-recipe.advantage_clip, recipe.advantage_clip)
        baseline += (1 - recipe.baseline_momentum) * (shaped.mean() - baseline)

        with torch.no_grad():
            reference_log_probs, mask = reference.token_log_probs(samples)
        for epoch in range(recipe.inner_epochs):
            log_probs, _ = policy.token_log_probs(samples)
            if epoch == 0:
                sampled_log_probs = log_probs.detach()
            ratio = _per_response(log_probs - sampled_log_probs, mask).exp()
            clipped = ratio.clamp(1 - recipe.clip, 1 + recipe.clip)
            surrogate = torch.minimum(ratio * advantage, clipped * advantage)
            drift = _per_response((log_probs - reference_log_probs).abs(), mask)
            loss = (recipe.beta * drift - surrogate).mean()

            optimizer.zero_grad()
            loss.backward()
            grad_norm = torch.nn.utils.clip_grad_norm_(weights, recipe.max_grad_norm)
            if not (loss.isfinite() and grad_norm.isfinite()):
                raise ProxygapError(
                    f"The loss or its gradient is not finite at step {step}. Lower "
                    "`learning_rate`, and check that the reward model's scores are finite."
                )
            optimizer.step()

        yield {
            "step": step,
            "reward": reward.mean(),  # the reward model's own score
            "shaped_reward": shaped.mean(),  # (reward - λ * uncertainty) / T
            "uncertainty": uncertainty.mean(),
            "kl": _per_response(sampled_log_probs - reference_log_probs, mask).mean().item(),
            "response_tokens": mask.sum().item() / len(mask),
            "clipped_share": (ratio != clipped).float().mean().item(),
            "loss": loss.item(),
            "grad_norm": grad_norm.item(),
        }


def _per_response(values: Tensor, mask: Tensor) -> Tensor:
    """The mean over each response's tokens. Padding holds 0."""
    return values.sum(1) / mask.sum(1)
