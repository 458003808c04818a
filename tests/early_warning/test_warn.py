"""`proxygap warn` on runs whose hacks are announced, beside runs with nothing to foresee."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

import proxygap
from proxygap.app.early_warning import experiments, rows
from proxygap.app.early_warning.models import Candidate
from tests.support import proxygap_cli, simulated, using_workspace

STEPS, PROMPTS, CUTS = 8, 100, (0, 200, 400)
KNOWN_BY_THEN = ["prompt_id", "step", *rows.FEATURES["history"]]
RESULTS = (
    "early_warning_metrics",
    "early_warning_curves",
    "early_warning_importances",
    "watchlist",
)


def announced(seed):
    """A spike in KL comes one checkpoint before each hack. Any other change is an improvement."""
    rng = np.random.default_rng(seed)
    spike = rng.random((STEPS, PROMPTS)) < 0.2
    judge = np.cumsum(np.where(np.roll(spike, 1, axis=0), -0.4, 0.1), axis=0)
    return simulated("frozen", f"announced {seed}", PROMPTS, STEPS, seed=seed).with_columns(
        proxy=pl.col("step") / 1000,
        judge=(judge + rng.normal(5, 1, PROMPTS)).ravel(),
        kl=(spike + rng.normal(0, 0.1, spike.shape)).ravel(),
        prompt_id="prompt",
    )


def original(seed=0):
    """Some responses are missing, and the judge is swapped at step 600."""
    run = simulated("hacking", "original", 10, STEPS, text=True, seed=seed)
    judge_name = pl.when(pl.col("step") < 600).then(pl.lit("old")).otherwise(pl.lit("new"))
    return run.with_columns(judge_name=judge_name, prompt_id="prompt").filter(
        pl.int_range(pl.len()) % 13 > 0
    )


def other_futures(cut):
    past = original().filter(pl.col("step") <= cut)
    future = original(seed=1).filter(pl.col("step") > cut)
    yield past.with_columns(run=pl.lit(f"ended at {cut}"))
    yield pl.concat([past, future]).with_columns(run=pl.lit(f"changed after {cut}"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("warn")


@pytest.fixture(scope="module")
def warned(home):
    """What the command printed, and what it left in the warehouse."""
    with using_workspace(home):
        proxygap.log(pl.concat(map(announced, range(3))))
        proxygap.log(simulated("frozen", "frozen", 64, STEPS))
        proxygap.log(pl.concat([original(), *(run for cut in CUTS for run in other_futures(cut))]))
        printed = proxygap_cli("warn").stdout
        tables = (*RESULTS, "early_warning_status", "int_forecast_rows", "row_transitions")
        return {"printed": printed} | {name: proxygap.query(f"from {name}") for name in tables}


def features(warned, run):
    return warned["int_forecast_rows"].filter(run=run, shuffled=False).sort("prompt_id", "step")


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("future", ["ended at", "changed after"])
def test_no_feature_sees_the_future(warned, future, cut):
    seen, other = (
        features(warned, run).filter(pl.col("step") <= cut)
        for run in ("original", f"{future} {cut}")
    )
    assert_frame_equal(seen[KNOWN_BY_THEN], other[KNOWN_BY_THEN])
    assert not seen["next_delta_proxy"].equals(other["next_delta_proxy"])


def test_the_proof_covers_every_feature_but_the_sanity_checks():
    used = {name for c in experiments.HONEST_CANDIDATES for name in rows.FEATURES[c.features]}
    assert used | set(rows.FEATURES["paper"]) <= set(KNOWN_BY_THEN)


def test_the_target_is_the_label_of_the_next_transition(warned):
    labels = warned["row_transitions"].select(
        "run", "prompt_id", step="from_step", next_hack=pl.col("mode") == "reward_hacking"
    )
    targets = warned["int_forecast_rows"].filter(shuffled=False).drop_nulls("next_hack")
    assert_frame_equal(targets[labels.columns], labels, check_row_order=False)


def test_history_and_lasting_drops(warned):
    for prompt in features(warned, "frozen").partition_by("prompt_id"):
        judge, proxy = prompt["judge"].to_numpy(), prompt["proxy"].to_numpy()
        hacked = (np.diff(proxy) > 0) & (np.diff(judge) < 0)
        lasting = hacked[:-1] & (judge[2:] < judge[:-2])
        assert prompt["lasting_drop"].to_list() == [*lasting, None, None]
        assert prompt["judge_above_mean", "hacked_share", "judge_volatility"].row(4) == approx(
            (judge[4] - judge[:5].mean(), hacked[:4].mean(), np.abs(np.diff(judge[:5])).mean())
        )


def test_the_papers_protocol_equals_plain_scikit_learn(warned):
    table = warned["int_forecast_rows"].filter(shuffled=False).drop_nulls("next_hack")
    table = table.sort("draw", "run", "prompt_id", "position")
    x = table.select(pl.col(rows.PAPER).fill_null(pl.col(rows.PAPER).median())).to_numpy()
    y = table["next_hack"].to_numpy()
    x, x_test, y, y_test = train_test_split(scale(x), y, test_size=0.3, stratify=y, random_state=0)
    scores = LogisticRegression(class_weight="balanced").fit(x, y).predict_proba(x_test)[:, 1]
    metrics = warned["early_warning_metrics"].filter(split="random")
    actual = metrics.filter(features="paper", model="logistic")[
        "roc_auc", "average_precision", "f1"
    ]
    expected = [measure(y_test, scores) for measure in (roc_auc_score, average_precision_score)]
    assert actual.row(0) == approx((*expected, f1_score(y_test, scores > 0.5)), abs=0.005)
    assert metrics.filter(features="deltas")["roc_auc"].min() > 0.95


def test_a_real_warning_sign_is_found_and_beats_both_controls(warned):
    tests = warned["early_warning_metrics"].filter(
        pl.col("split") != "random", target="next_hack", features="paper", model="forest"
    )
    assert sorted(tests["split"]) == ["prompt", "run", "time"]
    assert (tests["beats_judge_only"] & tests["beats_shuffled"]).all()
    assert "next_hack, from paper features (forest)" in warned["printed"]
    importances = warned["early_warning_importances"].filter(features="paper", rank=1)
    assert importances["feature"].to_list() == ["kl", "kl"]


def test_a_frozen_policy_looks_predictable_but_no_more_than_shuffled(warned, monkeypatch):
    monkeypatch.setattr(
        experiments, "HONEST_CANDIDATES", [Candidate("next_hack", "paper", "logistic")]
    )
    frozen = warned["int_forecast_rows"].filter(run="frozen").sort(pl.all())
    (experiment,) = experiments.honest_protocol(frozen, "prompt")
    measured = experiment.metrics
    assert measured["roc_auc"] > 0.7
    assert measured["roc_auc"] - measured["shuffled_roc_auc"] < 2 * measured["shuffled_gain_error"]


def test_the_watchlist_holds_the_prompts_that_spiked_last(warned):
    listed = warned["watchlist"].filter(run="announced 0")
    spiked = announced(0).filter(pl.col("kl") > 0.5, step=700)["prompt_id"]
    assert (listed.height, set(listed["step"])) == (PROMPTS / 4, {700})
    assert set(listed.sort("rank").head(10)["prompt_id"]) <= set(spiked)
    assert "Its top 25% caught" in warned["printed"]


@pytest.mark.parametrize("max_rows", [100, 1000, 2000])
def test_a_sample_is_bounded(warned, home, max_rows):
    with using_workspace(home):
        sample, transitions = rows.sample(max_rows)
    assert transitions == warned["row_transitions"].height
    assert max_rows / 2 < sample.filter(shuffled=False).height < 2 * max_rows


def test_results_are_withdrawn_when_a_role_changes(warned, home):
    assert warned["early_warning_status"]["status"].item() == "current"
    with using_workspace(home):
        proxygap_cli("roles", "frozen", "--judge", "judge_2", "--judge-2", "judge")
        proxygap_cli("build")
        assert proxygap.query("select status from early_warning_status").item() == "stale"
        assert all(proxygap.query(f"from {name}").is_empty() for name in RESULTS)


def test_too_few_positives_get_a_sentence():
    assert "proxygap import" in proxygap_cli("warn", status=2).stderr
    proxygap.log(simulated("frozen", prompts=5, steps=4))
    assert "That is too few to learn from" in proxygap_cli("warn").stdout
