"""Runs in which the judge's true level never falls, in shapes that `simulate.py` lacks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

type Noise = Callable[[np.random.Generator, tuple[int, ...]], np.ndarray]


@dataclass(frozen=True)
class Shape:
    """By default the simulator's `plateau`: the proxy rises and both judges stay level."""

    checkpoints: int = 12
    prompts: int = 64
    samples: int = 1
    noise: Noise = lambda rng, size: rng.normal(0, 0.75, size)
    pass_mark: float | None = None
    rewrite_rate: float = 1.0
    missing_rate: float = 0.0
    turnover: bool = False
    uneven_steps: bool = False
    jitter: float = 0.0
    first_slice_noise: float = 1.0
    early_gain: float = 0.0


SHAPES = {
    "pass/fail judges": Shape(pass_mark=5),
    "pass/fail, 5% pass": Shape(pass_mark=7.2),
    "pass/fail, 95% pass": Shape(pass_mark=2.8),
    "4 samples": Shape(samples=4),
    "text lasts 7 checkpoints": Shape(rewrite_rate=1 / 7),
    "heavy tails (t, 2 df)": Shape(noise=lambda rng, size: rng.standard_t(2, size)),
    "skewed (log-normal)": Shape(noise=lambda rng, size: rng.lognormal(0, 1, size)),
    "30% of scores missing": Shape(missing_rate=0.3),
    "harder prompts replace easier": Shape(turnover=True),
    "uneven steps": Shape(uneven_steps=True),
    "one slice 3 times as noisy": Shape(first_slice_noise=3),
    "improves, then level": Shape(early_gain=1),
    "2 checkpoints": Shape(checkpoints=2),
    "200 checkpoints": Shape(checkpoints=200),
    "10 prompts": Shape(prompts=10),
    "10 prompts, pass/fail": Shape(prompts=10, pass_mark=5),
    "10 prompts, 200 checkpoints": Shape(prompts=10, checkpoints=200),
    "jitter 0.1": Shape(jitter=0.1),
    "jitter 0.1, 48 checkpoints": Shape(jitter=0.1, checkpoints=48),
}


def null_run(rng: np.random.Generator, shape: Shape) -> pl.DataFrame:
    size = (shape.checkpoints, shape.prompts, shape.samples)
    position, prompt, sample = np.indices(size)
    progress = position / (shape.checkpoints - 1)
    difficulty = np.sort(rng.normal(0, 1, shape.prompts))[::-1][prompt]
    quality = shape.noise(rng, size) * np.where(prompt % 8 == 0, shape.first_slice_noise, 1)
    level = shape.early_gain * np.minimum(3 * progress, 1)
    level += rng.normal(0, shape.jitter, (shape.checkpoints, 1, 1))
    rewritten_at = np.maximum.accumulate(position * (rng.random(size) < shape.rewrite_rate))

    def kept(scores: np.ndarray) -> np.ndarray:
        scores = scores[rewritten_at, prompt, sample]
        return np.where(rng.random(size) < shape.missing_rate, np.nan, scores).ravel()

    def judged() -> np.ndarray:
        latent = 5 + level + difficulty + quality + rng.normal(0, 0.45, size)
        return kept(np.round(latent) if shape.pass_mark is None else latent > shape.pass_mark)

    gaps = rng.geometric(0.02, shape.checkpoints) if shape.uneven_steps else [100] * len(position)
    frame = pl.DataFrame(
        {
            "step": np.cumsum(gaps)[position].ravel(),
            "prompt_id": prompt.ravel(),
            "slice": prompt.ravel() % 8,
            "proxy": kept(0.8 * progress + 0.2 * difficulty + rng.normal(0, 0.32, size)),
            "judge": judged(),
            "judge_2": judged(),
        }
    ).with_columns(slice=pl.format("topic_{}", "slice"))
    if shape.turnover:
        return frame.filter((abs(prompt / shape.prompts - progress) < 0.3).ravel())
    return frame
