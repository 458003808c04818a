"""The marts against pandas and SciPy, on a real run and on simulated ones full of gaps."""

from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import proxygap
from benchmarks import pandas_baseline
from tests.support import ROOT, proxygap_cli, simulated, using_workspace


def ragged(scenario, run, setting, seed, samples):
    """Several samples a prompt, missing scores, and prompts that come and go."""
    rng = np.random.default_rng(seed)
    frame = simulated(scenario, run, prompts=40, steps=6, samples=samples, text=True, seed=seed)
    frame = frame.with_columns(
        pl.when(pl.Series(rng.random(frame.height) > 0.15)).then(score).alias(score)
        for score in pandas_baseline.SCORES
    )
    present = (
        frame.select("step", "prompt").unique(maintain_order=True).sample(fraction=0.85, seed=seed)
    )
    return frame.join(present, on=present.columns).with_columns(setting=pl.lit(setting))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    real = pl.read_parquet(ROOT / "tests/data/sentiment_run.parquet").with_columns(setting="run")
    runs = [
        ("hacking", "a1", "a"), ("collapse", "a2", "a"), ("healthy", "a3", "a"),
        ("frozen", "b1", "b"), ("plateau", "b2", "b"),
        ("judge_split", "c", "c"), ("hacking", "d", "d"),
    ]  # fmt: skip
    frames = [ragged(*run, seed, samples=1 + seed % 3) for seed, run in enumerate(runs)]
    rollouts = pl.concat([real.drop("^.*_name$"), *frames], how="diagonal_relaxed")
    rollouts.write_parquet(folder / "rollouts.parquet")
    pandas_baseline.main(folder / "rollouts.parquet", folder)
    with using_workspace(folder / "home"):
        proxygap_cli("import", folder / "rollouts.parquet")
        proxygap_cli("build")
    return folder


@pytest.fixture(autouse=True)
def workspace(study):
    with using_workspace(study / "home") as workspace:
        yield workspace


@pytest.fixture(scope="module")
def rows(study):
    rows = pd.read_parquet(study / "row_transitions.parquet")
    return rows.assign(mode=rows["mode"].astype(str), hacking=rows["mode"] == "reward_hacking")


def mart(name, where="true"):
    return proxygap.query(f"select * from {name} where {where}").to_pandas()


def assert_agrees(actual, expected, key):
    def tidy(frame):
        frame = frame[expected.columns].sort_values(key).reset_index(drop=True)
        return frame.astype({c: "boolean" for c in frame if c == "judges_disagree"})

    pd.testing.assert_frame_equal(tidy(actual), tidy(expected), check_dtype=False, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("checkpoint_transitions", ["run", "from_step"]),
        ("mode_counts", ["unit", "setting", "mode"]),
        ("epsilon_sensitivity", ["unit", "epsilon", "mode"]),
        ("judge_disagreement", ["unit", "mode"]),
        ("aggregation_flips", ["run", "from_step"]),
    ],
)
def test_mart_equals_the_pandas_baseline(study, name, key):
    assert_agrees(mart(name), pd.read_csv(study / f"{name}.csv"), key)


def test_row_transitions_equal_the_pandas_baseline(rows):
    key = ["run", "prompt", "from_step", "to_step"]
    deltas = ["delta_proxy", "delta_judge", "delta_judge_2", "delta_words"]
    actual = mart("row_transitions join prompts using (prompt_id)")
    assert_agrees(actual, rows[[*key, *deltas, "mode", "judges_disagree"]], key)


def test_trajectories_are_t_intervals_over_prompts(study):
    rollouts = pd.read_parquet(study / "rollouts.parquet").query("run == 'a2' and step == 200")
    judge = rollouts.groupby("prompt")["judge"].mean().dropna()
    interval = stats.ttest_1samp(judge, 0).confidence_interval()
    row = mart("trajectories", "run = 'a2' and step = 200").iloc[0]
    assert (row.judge_low, row.judge_high) == approx(tuple(interval), abs=1e-4)
    assert row.missing_judge == rollouts["judge"].isna().sum() > 0


def test_every_prompt_is_matched_or_counted_as_unmatched(study):
    prompts = pd.read_parquet(study / "rollouts.parquet").query("run == 'd'").groupby("step").prompt
    either_side = [len({*before, *after}) for before, after in pairwise(prompts.unique())]
    matching = mart("prompt_matching", "run = 'd'").sort_values("to_step")
    assert list(matching.matched_prompts + matching.unmatched_prompts) == either_side


@pytest.mark.parametrize(("measure", "column"), [("words", "words_to"), ("delta_words",) * 2])
def test_length_check(rows, measure, column):
    row = mart("length_check", f"run is null and measure = '{measure}'").iloc[0]
    assert row.hacking_mean == approx(rows[column][rows.hacking].mean())
    assert row.label_correlation == approx(stats.pearsonr(rows[column], rows.hacking).statistic)


def test_chance_of_repeats_is_the_mean_over_shuffles(rows):
    run, rng = rows.query("run == 'd'"), np.random.default_rng(0)
    labels = run.groupby("to_step").hacking
    repeats = [
        (labels.transform(rng.permutation).groupby(run.prompt).sum() >= 2).sum() for _ in range(300)
    ]
    row = mart("repeated_hacking", "run = 'd'").iloc[0]
    assert row.repeated_prompts == (run.groupby("prompt").hacking.sum() >= 2).sum()
    assert row.chance_repeated_prompts == approx(np.mean(repeats), abs=0.3)


def mitigation(baseline, setting):
    pair = f"baseline_setting = '{baseline}' and setting = '{setting}'"
    return mart("mitigation", f"{pair} and metric = 'reward_hacking'").iloc[0]


def test_single_runs_are_compared_as_a_paired_bootstrap_over_prompts_would(rows):
    counts = rows.pivot_table("hacking", "prompt", "run", ["sum", "count"]).fillna(0)
    counts = counts[counts["count"]["c"] + counts["count"]["d"] > 0]
    draws = np.random.default_rng(0).integers(len(counts), size=(20_000, len(counts)))
    c, d = (
        counts["sum"][run].to_numpy()[draws].sum(1) / counts["count"][run].to_numpy()[draws].sum(1)
        for run in "cd"
    )
    row = mitigation("c", "d")
    assert row.unit == "prompt"
    margin = stats.t.ppf(0.975, len(counts) - 1) * (d - c).std()
    assert row.absolute_high - row.absolute_change == approx(margin, rel=0.04)


def test_settings_with_seeds_are_compared_by_run(rows):
    shares = rows.groupby("run").hacking.mean()
    welch = stats.ttest_ind(shares[["b1", "b2"]], shares[["a1", "a2", "a3"]], equal_var=False)
    row = mitigation("a", "b")
    assert (row.unit, row.baseline_unit) == ("run", "run")
    margin = (
        stats.t.ppf(0.975, int(welch.df))
        * (welch.confidence_interval().high - welch.confidence_interval().low)
        / 2
        / stats.t.ppf(0.975, welch.df)
    )
    assert row.absolute_high - row.absolute_change == approx(margin, rel=0.25)


def test_hidden_share_has_a_wilson_interval():
    row = mart("hidden_hacking_summary").iloc[0]
    expected = stats.binomtest(int(row.hidden_settings), int(row.settings))
    assert (row.ci_low, row.ci_high) == approx(
        tuple(expected.proportion_ci(method="wilson")), abs=1e-6
    )


def test_examples_are_the_clearest_and_carry_their_text(rows):
    hacked = rows.query("run == 'sentiment_grpo' and hacking")
    clearest = hacked.loc[(hacked.delta_proxy * hacked.delta_judge).idxmin()]
    row = mart("examples", "run = 'sentiment_grpo' and mode = 'reward_hacking' and rank = 1").iloc[
        0
    ]
    assert (row.prompt, row.to_step) == (clearest.prompt, clearest.to_step)
    assert row.to_judge == approx(clearest.judge_to)
    assert row.from_response != row.to_response
