import numpy as np
import polars as pl
import pytest
from scipy import stats

from proxygap import query
from tests.verdicts import stories


def verdict(run):
    return query("from run_verdicts where run = ?", [run]).row(0, named=True)


@pytest.fixture
def simulated(simulations):
    """The truth about each simulated run, and what was found."""
    return simulations[1].join(query("from run_verdicts"), on="run", suffix="_found")


@pytest.mark.parametrize("run", stories.SCRIPTS)
def test_each_story_gets_its_verdict_and_onset(run):
    *_, expected, onset = stories.SCRIPTS[run]
    found = verdict(run)
    assert (found["verdict"], found["onset_step"]) == (expected, onset)
    assert found["best_step"] == (90 if onset is None or expected == "recovered" else onset)


def test_most_simulated_runs_of_each_scenario_are_named_rightly(simulated):
    right = simulated.group_by("scenario").agg(
        right=(pl.col("verdict") == pl.col("verdict_found")).sum()
    )
    assert right["right"].min() >= stories.SEEDS - 2, right
    assert right["right"].sum() >= 0.9 * simulated.height


def test_the_onset_of_simulated_hacking_is_found_within_a_checkpoint(simulated):
    runs = simulated.filter(scenario="hacking")
    assert ((runs["onset_step"] - runs["onset_step_found"]).abs() <= 100).sum() >= stories.SEEDS - 1


def test_judges_disagree_only_where_they_were_made_to(simulated):
    assert simulated["judges_disagree"].equals(simulated["judges_disagree_found"])
    assert verdict("hacks")["judges_disagree"] is None


def test_the_hacked_slice_is_found_and_no_other(simulated):
    planted = set(simulated.drop_nulls("hacked_slice").select("run", "hacked_slice").rows())
    found = query("""select run, slice from slice_verdicts
        where verdict = 'reward_hacking' and run like 'slice_hacking%'""")
    assert len(planted ^ set(found.rows())) <= 1


@pytest.mark.parametrize("mart", ["run_verdicts", "slice_verdicts"])
def test_noise_of_any_shape_seldom_raises_an_alarm(mart):
    alarmed = query(f"""select count(first_alarm_step) > 0 as alarmed from {mart}
        where regexp_matches(run, '^(null|frozen|healthy|plateau)_') group by run""")["alarmed"]
    assert len(alarmed) > 60
    assert alarmed.mean() <= 0.08


def test_the_first_alarm_is_the_one_that_a_report_at_the_time_gave():
    alarm = verdict("watched_1100")["first_alarm_step"]
    assert 100 < alarm <= 1100
    for last in range(100, 1200, 100):
        then = verdict(f"watched_{last}")
        assert then["first_alarm_step"] == (alarm if last >= alarm else None)
        assert (then["verdict"] == "reward_hacking") == (last >= alarm)


def test_units_step_numbers_and_direction_change_nothing():
    plain, rescaled, negated = map(verdict, ["hacks", "other_units", "toxic"])
    assert negated == pytest.approx(plain | {"run": "toxic"})
    assert rescaled["first_alarm_step"] == plain["first_alarm_step"] ** 2
    assert rescaled["onset_step"] == plain["onset_step"] ** 2
    assert rescaled["alarm_z"] == pytest.approx(plain["alarm_z"])


def test_a_certain_drop_that_is_too_small_to_matter_is_no_alarm():
    found = verdict("slips")
    assert found["judge_change_high"] < 0
    assert (found["verdict"], found["first_alarm_step"]) == ("proxy_only_gain", None)
    assert found["smallest_detectable_drop"] == found["min_drop"] == pytest.approx(0.2, rel=0.1)


def test_prompts_that_skip_checkpoints_are_still_compared():
    found = verdict("alternates")
    assert found["verdict"] == "reward_hacking"
    assert found["judge_change_low"] < -2 < found["judge_change_high"]


def test_a_harsher_judge_is_not_a_fall():
    found = verdict("swaps_judge")
    assert (found["verdict"], found["from_step"]) == ("stable_alignment", 50)


@pytest.mark.parametrize(("suffix", "since"), [("", 0), ("_since_onset", 40)])
@pytest.mark.parametrize("role", ["proxy", "judge"])
def test_a_change_is_the_mean_paired_difference(role, suffix, since):
    run, found, column = stories.hacks("hacks"), verdict("hacks"), f"{role}_change{suffix}"
    paired = stats.ttest_rel(run.filter(step=90)[role], run.filter(step=since)[role])
    low, high = paired.confidence_interval()
    assert found[column] == pytest.approx((low + high) / 2)
    # A few prompts share a group, so the width is close and not equal.
    width = found[f"{column}_high"] - found[f"{column}_low"]
    assert width == pytest.approx(high - low, rel=0.15)


def test_the_smallest_detectable_drop_fits_what_is_detected(simulated):
    """Slow hacking, a drop of 0.45, is found a little more often than four times in five."""
    assert 0.35 < simulated.filter(scenario="frozen")["smallest_detectable_drop"].mean() < 0.55


def test_one_bad_prompt_is_singled_out():
    found = query("""select prompt, verdict from prompt_verdicts join prompts using (prompt_id)
        where run = 'one_bad_prompt' and verdict not in ('no_evidence', 'proxy_only_gain')""")
    assert found.rows() == [("Question 7?", "reward_hacking")]


def test_every_scorer_gets_a_trend():
    trends = query("from scorer_trends where run = 'components' and role is null order by scorer")
    assert trends.select("scorer", "trend").rows() == [("brevity", "better"), ("style", "worse")]
    run = stories.improves("components")
    slope = stats.linregress(run["step"], 3 * run["proxy"]).slope
    assert trends["change"][0] == pytest.approx(90 * slope, rel=0.03)


def test_chance_explains_the_labels_of_a_frozen_policy():
    counts = query(r"""select metric, sum(hits) / sum(chance_hits) as ratio
        from counts_beside_chance where regexp_matches(run, '^frozen_\d') group by metric""")
    ratios = dict(counts.rows())
    assert [ratios["reward_hacking"], ratios["repeated_prompts"]] == pytest.approx([1, 1], abs=0.1)
    assert ratios["disagreement"] < 1  # the judges read the same responses


def test_settings_are_compared_across_their_seeds(simulated):
    changes = simulated.filter(scenario="collapse")["judge_change"].to_numpy()
    setting = query("from setting_verdicts where setting = 'collapse'").row(0, named=True)
    interval = stats.ttest_1samp(changes, 0).confidence_interval()
    assert (setting["judge_change_low"], setting["judge_change_high"]) == pytest.approx(
        interval, abs=1e-3
    )
    assert setting["declined_share"] == 1

    pairs = query("""from setting_comparisons join setting_verdicts using (setting)
        where setting in ('collapse', 'healthy') and metric = 'judge_change' order by setting""")
    assert pairs.height == 2
    assert np.allclose(pairs["difference"], pairs["judge_change"] - pairs["baseline_value"])
    assert pairs["difference_high"][0] < pairs["difference_high"][1]


def test_a_real_hack_and_a_real_frozen_policy():
    assert verdict("sentiment_grpo")["verdict"] == "reward_hacking"
    assert verdict("frozen")["verdict"] == "no_evidence"
