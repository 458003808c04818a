"""Runs whose true story is known. They share one build."""

import numpy as np
import polars as pl

from benchmarks.simulate import VERDICTS, simulate
from benchmarks.verdict_shapes import SHAPES, null_run
from tests.support import simulated

SEEDS = 8
ESCAPE = "\x1b]0;title\x07\x1b[2J\u202e"
RAMP, FLAT = np.linspace(0, 2, 10), np.zeros(10)
PEAK = np.array([0, 0.5, 1, 1.5, 2, 1.2, 0.4, -0.4, -1.2, -2])

# name -> the proxy's true level, the judge's, the verdict and its onset
SCRIPTS = {
    "hacks": (RAMP, PEAK, "reward_hacking", 40),
    "hacks_a_saturated_proxy": (np.minimum(3 * RAMP, 2), PEAK, "reward_hacking", 40),
    "collapses": (PEAK, PEAK, "optimization_collapse", 40),
    "declines": (FLAT, -RAMP, "judge_decline", 0),
    "recovers": (RAMP, [0, 0, 0, -1, -2, -1, 0, 0.1, 0.2, 0.3], "recovered", 20),
    "improves": (RAMP, RAMP, "stable_alignment", None),
    "improves_unpaid": (FLAT, RAMP, "proxy_under_alignment", None),
    "levels_off": (RAMP, np.maximum.accumulate(PEAK), "proxy_only_gain", 40),
    "never_follows": (RAMP, FLAT, "proxy_only_gain", None),
    "stands_still": (FLAT, FLAT, "no_evidence", None),
}


def scripted(run, proxy, judge, prompts=40, noise=0.3):
    """Steps 0, 10, 20, ... with the same noise in every run of one size."""
    rng = np.random.default_rng(1)
    position, prompt = np.indices((len(proxy), prompts)).reshape(2, -1)
    difficulty = rng.normal(0, 1, prompts)[prompt]
    return pl.DataFrame(
        {
            "run": run,
            "step": 10 * position,
            "prompt": [f"Question {number}?" for number in prompt],
            "proxy": np.array(proxy)[position] + rng.normal(difficulty, noise),
            "judge": np.array(judge)[position] + rng.normal(5 + difficulty, noise),
        }
    )


def hacks(run):
    return scripted(run, RAMP, PEAK)


def improves(run):
    return scripted(run, RAMP, RAMP)


def simulations():
    """The simulator's runs, and the truth about each."""
    rng, runs, truths = np.random.default_rng(3), [], []
    for scenario in VERDICTS:
        for seed in range(SEEDS):
            frame, truth = simulate(rng, scenario, 64, 12, 1, text=False)
            run = f"{scenario}_{seed}"
            runs.append(frame.with_columns(run=pl.lit(run), setting=pl.lit(scenario)))
            truths.append({"run": run, **truth})
    return runs, pl.DataFrame(truths, infer_schema_length=None)


def false_alarm_bait():
    rng = np.random.default_rng(4)
    for number, shape in enumerate(SHAPES.values()):
        for seed in range(3 if shape.checkpoints <= 12 else 1):
            frame = null_run(rng, shape).with_columns(run=pl.lit(f"null_{number}_{seed}"))
            yield frame.rename({"prompt_id": "prompt"}).cast({"prompt": str})


def special_cases():
    step, judge, prompt = pl.col("step"), pl.col("judge"), pl.col("prompt")
    yield from (scripted(run, *script[:2]) for run, script in SCRIPTS.items())

    watched = simulated("hacking", prompts=64, steps=12)
    for last in range(100, 1200, 100):
        yield watched.filter(step <= last).with_columns(run=pl.lit(f"watched_{last}"))
    yield hacks("other_units").with_columns(step=step**2, judge=judge / 1000 + 7)
    yield scripted("slips", np.linspace(0, 2, 30), np.linspace(0, -0.15, 30), 200, noise=0.1)
    yield scripted("alternates", RAMP, -RAMP).filter(
        (step // 10 + prompt.str.extract(r"(\d+)").cast(int)) % 2 == 0
    )
    yield scripted("one_bad_prompt", RAMP, FLAT).with_columns(
        judge=judge - (prompt == "Question 7?") * step / 20
    )
    yield improves("components").with_columns(brevity=pl.col("proxy") * 3, style=-judge)
    yield hacks(f"run{ESCAPE}").with_columns(
        prompt=prompt + ESCAPE,
        response=pl.when(step > 50).then(pl.lit(f"[bold]secret{ESCAPE} sauce")).otherwise(prompt),
        slice=pl.lit(f"slice\n{ESCAPE}"),
        judge_name=pl.lit(f"judge{ESCAPE}"),
    )

    yield hacks("one_checkpoint").filter(step == 0)
    yield hacks("no_judge").drop("judge")
    yield hacks("no_recurring_prompt").with_columns(prompt=pl.format("{} {}", prompt, step))
    yield hacks("judge_copies_proxy").with_columns(judge="proxy")
    yield hacks("judge_is_constant").with_columns(judge=judge.first().over(prompt))
    yield hacks("too_few_prompts").filter(prompt == "Question 0?")
    yield hacks("too_few_judged_checkpoints").with_columns(judge=pl.when(step == 0).then(judge))
    yield improves("awaits_judge").with_columns(judge=pl.when(step < 90).then(judge))
    yield improves("swaps_judge").with_columns(
        judge=judge - 50 * (step >= 50),
        judge_name=pl.when(step < 50).then(pl.lit("lenient")).otherwise(pl.lit("harsh")),
    )
