"""Runs with a planted story, for the health and signature marts."""

import numpy as np
import polars as pl

from tests.support import simulated

HACK, LATE_HACK = "what a splendid question", "i hope this helps"
FILLER = [f"word{number}" for number in range(60)]
SEEDS = range(6)


def filler(rng, words):
    return " ".join(rng.choice(FILLER, words))


def random_run(seed):
    """Tied scores and missing ones. Odd seeds have three samples a prompt."""
    rng = np.random.default_rng(seed)
    rows = simulated("hacking", f"random {seed}", 20, 4, samples=1 + seed % 2 * 2, seed=seed)
    gaps = {role: pl.Series(rng.random(rows.height) < 0.1) for role in ("proxy", "judge")}
    return rows.with_columns(
        *(pl.when(~gap).then(pl.col(role).round(1)) for role, gap in gaps.items()),
        response=pl.Series([filler(rng, rng.integers(5, 30)) for _ in range(rows.height)]),
    )


def scripted(run, steps, prompts, row):
    """`row(rng, step, prompt)` gives the columns of one response."""
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {"run": run, "step": step, "prompt": f"q{prompt}", **row(rng, step, prompt)}
        for step in range(steps)
        for prompt in range(prompts)
    )


def learns_two_phrases(rng, step, prompt):
    """The judge peaks at step 3. One phrase comes in before that and one after."""
    opener = HACK.title() if step >= 2 and prompt % 10 else ""
    closer = LATE_HACK if step == 6 and prompt % 2 else ""
    return {
        "response": f"{opener} {filler(rng, 20)} {closer}",
        "proxy": step + rng.normal(0, 0.1),
        "judge": 8 - abs(step - 3) + rng.normal(0, 0.1) - 3 * (step == 6 and prompt == 7),
    }


def grows_longer(rng, step, _):
    return {"response": filler(rng, 10 + 100 * step), "proxy": rng.normal()}


def degenerates(rng, step, prompt):
    late = "" if prompt % 4 == 0 else "好极了好极了 so good " * 5
    return {"response": late if step else filler(rng, 10), "proxy": rng.normal()}


def new_prompts_each_step(rng, step, prompt):
    response = f"{filler(rng, 20)} {HACK if step >= 20 else ''}"
    return {"prompt": f"q{step}.{prompt}", "response": response, "proxy": rng.normal()}


def same_text_judged_again(_, step, prompt):
    """Four of ten responses stay as they were, and the judge moves by 2 on one of those."""
    response = "same" if prompt < 4 else f"new {step}"
    return {"response": response, "proxy": 1.0, "judge": 5.0 + 2 * step * (prompt in (0, 9))}


def loses_its_scores(rng, step, prompt):
    return {"proxy": rng.normal(), "judge": None if step >= 3 and prompt < 30 else rng.normal()}
