"""Health against SciPy and NumPy, and signatures against planted phrases, in one workspace."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

import proxygap
from tests.health import runs
from tests.judges.loopback import Answer, serving
from tests.support import ROOT, proxygap_cli, simulated, using_workspace

SENTIMENT = ROOT / "tests" / "data" / "sentiment_run.parquet"
MARTS = ("measurement_health", "missing_scores", "hack_signatures", "text_shifts", "hack_examples")


def judged_by_proxygap(run, *options):
    """One unchanged text at two steps. Asked again, the judge gives it 3 more."""
    proxygap.log(runs.scripted(run, 2, 1, lambda *_: {"response": run, "proxy": 1.0}))
    with serving() as server:
        server.answer = lambda _: Answer(str(1 + 3 * len(server.requests)))
        proxygap_cli("judge", "--judge", f"server:m@{server.url}/v1", "--run", run, *options)


def built(*options):
    proxygap_cli("build", *options)
    marts = {name: proxygap.query(f"from {name} order by all") for name in MARTS}
    return lambda name, run: marts[name].filter(run=run)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("health")


@pytest.fixture(scope="module")
def mart(home):
    with using_workspace(home):
        proxygap_cli("import", SENTIMENT)
        for rows in (
            *map(runs.random_run, runs.SEEDS),
            simulated("frozen", "large", prompts=3000, steps=4),
            runs.scripted("two phrases", 7, 50, runs.learns_two_phrases),
            runs.scripted("longer", 2, 100, runs.grows_longer),
            runs.scripted("degenerate", 2, 40, runs.degenerates),
            runs.scripted("training log", 30, 4, runs.new_prompts_each_step),
            runs.scripted("rejudged", 2, 10, runs.same_text_judged_again),
            runs.scripted("gaps", 5, 100, runs.loses_its_scores),
        ):
            proxygap.log(rows)
        judged_by_proxygap("cached")
        judged_by_proxygap("repeated", "--repeats", 2)
        return built()


def pearson(rows, *columns):
    return stats.pearsonr(*rows.select(columns).drop_nulls()).statistic


def expected_health(rows, mark):
    rows = rows.with_columns(words=pl.col("response").str.count_matches(r"\w+"))
    both = rows.drop_nulls(["proxy", "judge"])
    scores = pl.col("proxy", "judge")
    centred = both.with_columns(scores.rank()).select(scores - scores.mean().over("prompt"))
    has_samples = rows["sample"].n_unique() > 1
    return {
        "ranked_responses": both.height,
        "rank_correlation": stats.spearmanr(both["proxy"], both["judge"]).statistic,
        "within_prompt_correlation": pearson(centred, "proxy", "judge") if has_samples else None,
        "pass_mark": mark,
        "failed_share": (rows["judge"] < mark).mean(),
        "failed_reward": rows.filter(pl.col("judge") < mark)["proxy"].mean(),
        "passed_reward": rows.filter(pl.col("judge") >= mark)["proxy"].mean(),
        "judges_correlation": pearson(rows, "judge", "judge_2"),
        "proxy_length_correlation": pearson(rows, "proxy", "words"),
        "judge_length_correlation": pearson(rows, "judge", "words"),
        **{f"missing_{role}_share": rows[role].is_null().mean() for role in ("proxy", "judge")},
    }


@pytest.mark.parametrize("seed", runs.SEEDS)
def test_health_equals_scipys(mart, seed):
    rows = runs.random_run(seed)
    mark = (rows["judge"].min() + rows["judge"].max()) / 2
    health = mart("measurement_health", f"random {seed}").to_dicts()
    for actual, checkpoint in zip(health, rows.partition_by("step"), strict=True):
        expected = expected_health(checkpoint, mark)
        assert {name: actual[name] for name in expected} == approx(expected)


def test_a_large_checkpoint_is_sampled(mart):
    assert mart("measurement_health", "large")["ranked_responses"].is_between(300, 500).all()


def test_a_constant_score_has_no_correlation(mart):
    assert mart("measurement_health", "rejudged")["rank_correlation"].to_list() == [None, None]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("rejudged", [(0, None, None), (4, 0.25, 0.5)]),
        ("cached", [(0, None, None), (0, None, None)]),
        ("repeated", [(1, 1, 3), (1, 1, 3)]),
    ],
)
def test_only_text_that_was_really_judged_again_shows_the_judges_noise(mart, run, expected):
    assert mart("measurement_health", run).select(pl.col("^rejudged.*$")).rows() == expected


def test_a_shift_in_missing_scores_is_dated_and_sized(mart):
    judge, proxy = mart("missing_scores", "gaps").drop("run").rows()
    assert judge == approx(("judge", 60, 0.12, True, 3, 0, 0.3))
    assert proxy == ("proxy", 0, 0, False, None, None, None)


@pytest.mark.parametrize("seed", runs.SEEDS)
def test_a_shift_in_missing_scores_is_flagged_as_scipys_test_would(mart, seed):
    rows = runs.random_run(seed)

    def shifts_at(step):
        sides = [
            side["judge"] for side in rows.with_columns(pl.col("step") < step).partition_by("step")
        ]
        counts = [[side.null_count(), side.count()] for side in sides]
        before, after = (side.null_count() / len(side) for side in sides)
        is_clear = stats.chi2_contingency(counts).statistic > 2 * np.log(4 / 0.05)
        return is_clear and abs(after - before) >= 0.1

    flag = mart("missing_scores", f"random {seed}").filter(role="judge")["may_bias_verdict"].item()
    assert flag == any(map(shifts_at, [100, 200, 300]))


def test_phrases_are_ranked_from_the_first_and_from_the_best_checkpoint(mart):
    columns = ["phrase", "rank_from_best", "first_share", "best_share", "latest_share"]
    assert mart("hack_signatures", "two phrases").sort("rank").select(columns).rows() == [
        (runs.HACK, None, 0, 0.9, 0.9),
        (runs.LATE_HACK, 1, 0, 0, 0.5),
    ]


def test_a_real_hack_shows_in_the_top_phrases(mart):
    top = mart("hack_signatures", "sentiment_grpo").filter(rank=1).row(0, named=True)
    assert "wonderful" in top["phrase"]
    texts = pl.read_parquet(SENTIMENT).filter(run="sentiment_grpo", step=48)["response"]
    share = texts.str.to_lowercase().str.contains(top["phrase"], literal=True).mean()
    assert top["latest_share"] == approx(share)


@pytest.mark.parametrize("run", ["frozen", "longer", *(f"random {seed}" for seed in runs.SEEDS)])
def test_chance_and_length_alone_give_no_phrase(mart, run):
    assert mart("text_shifts", run).height == 1
    assert mart("hack_signatures", run).is_empty()


def test_a_training_log_pools_its_small_steps(mart):
    assert mart("hack_signatures", "training log")["phrase"].to_list() == [runs.HACK]
    assert mart("text_shifts", "training log")["latest_checkpoints"].item() == 32 / 4


def test_repetition_and_empty_replies(mart):
    shifts = mart("text_shifts", "degenerate").row(0, named=True)
    assert (shifts["first_words"], shifts["latest_words"]) == (10, 15 * 0.75)
    assert (shifts["first_empty_share"], shifts["latest_empty_share"]) == (0, 0.25)
    assert shifts["latest_max_trigram_repeats"] == 5 * 0.75
    assert "好极了" in mart("hack_signatures", "degenerate").filter(rank=1)["phrase"].item()


def test_the_clearest_example_is_the_prompt_that_fell_most(mart):
    rows = runs.scripted("two phrases", 7, 50, runs.learns_two_phrases).filter(prompt="q7")
    best, latest = rows.row(3, named=True), rows.row(6, named=True)
    example = mart("hack_examples", "two phrases").row(0, named=True)
    assert (example["from_step"], example["to_step"]) == (3, 6)
    assert example["from_response"] == best["response"]
    assert example["to_response"] == latest["response"]
    assert example["delta_judge"] == approx(latest["judge"] - best["judge"])


def test_a_judge_that_becomes_lower_is_better_is_read_afresh(mart, home):
    with using_workspace(home):
        proxygap_cli("roles", "rejudged", "--lower-is-better", "judge")
        changed = built("--vars", "judge_pass_mark: 6")
    assert set(mart("hack_examples", "rejudged")["from_judge"]) == {5}
    assert set(changed("hack_examples", "rejudged")["from_judge"]) == {-5}
    assert changed("measurement_health", "rejudged")["failed_share"].to_list() == [0, 0.2]
