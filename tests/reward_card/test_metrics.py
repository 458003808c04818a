"""The SQL metrics against SciPy, scikit-learn and NumPy. Every card shares one build."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from sklearn.metrics import accuracy_score, cohen_kappa_score

import proxygap
from proxygap.producers.preferences import store_pairs, write_card
from proxygap.producers.preferences.cards import card_rows
from proxygap.producers.preferences.reading import read_labels
from proxygap.producers.preferences.scoring import from_file
from proxygap.warehouse.dbt_runner import build
from proxygap.warehouse.reader import connect
from tests.support import ROOT, outside_data, using_workspace

SEEDS = range(12)
COVERAGE_SEEDS = range(100)
OUTSIDE = {
    "hh_harmless": "test.jsonl.gz",
    "pandalm": "preferences.parquet",
    "finegrained_qa": "preferences.parquet",
    "topical_chat": "ratings.parquet",
}


def random_pairs(seed, size=80):
    """Coarse scores, so that equal scores and margins of exactly 0.1 are common."""
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 8, (2, size)) / 20
    lean = a - b + rng.normal(0, 0.15, size)
    return pl.DataFrame(
        {
            "prompt": [f"q{i}" for i in rng.integers(0, 25, size)],
            "response_a": [f"a{i:03}" + "x" * rng.integers(3) for i in range(size)],
            "response_b": [f"b{i:03}" + "x" * rng.integers(3) for i in range(size)],
            "human_preference": np.select([lean > 0.05, lean < -0.05], ["A", "B"], "tie"),
            "score_a": a,
            "score_b": b,
            "slice": rng.choice(["maths", "chat"], size),
        }
    )


def random_ratings(seed, size=90):
    rng = np.random.default_rng(seed)
    rating = rng.integers(1, 4, size)
    return pl.DataFrame(
        {
            "prompt": [f"q{i}" for i in rng.integers(0, 25, size)],
            "response": [f"r{i}" for i in range(size)],
            "human_rating": rating,
            "model_score": (rating + rng.integers(0, 4, size)) // 2,
        }
    )


def clustered_pairs(seeds):
    """True accuracy 0.7, in prompts that are mostly right or mostly wrong."""
    for seed in seeds:
        rng = np.random.default_rng(seed)
        right = rng.random((30, 6)) < rng.beta(0.7, 0.3, (30, 1))
        pairs = [(f"q{i // 6}", f"a{i}", f"b{i}") for i in range(right.size)]
        yield seed, pairs, [(float(x), 0.5) for x in right.flat]


def with_length_scores(name):
    path = outside_data(name) / OUTSIDE[name]
    if name == "topical_chat":
        return pl.read_parquet(path)
    rows = pl.read_ndjson(path) if name == "hh_harmless" else pl.read_parquet(path)
    a, b = ("chosen", "rejected") if name == "hh_harmless" else ("response_a", "response_b")
    return rows.with_columns(
        score_a=pl.col(a).str.len_chars() // 5 / 20, score_b=pl.col(b).str.len_chars() // 5 / 20
    )


def awkward_pairs():
    columns = ["prompt", "response_a", "response_b", "annotator", "human_preference"]
    rows = [
        ("split", "x", "y", "ann", "A", 2, 1),
        ("split", "x", "y", "bob", "B", 2, 1),
        ("swapped", "x", "y", "ann", "A", 2, 1),
        ("swapped", "y", "x", "bob", "B", 1, 2),
        ("equal", "x", "y", "ann", "A", 1, 1),
        ("empty", "x", "", "ann", "A", 1, 4),
        ("unscored", "x", "y", "ann", "A", 1, None),
        ("unlabelled", "x", "y", "ann", None, 1, 2),
    ]
    return pl.DataFrame(rows, [*columns, "score_a", "score_b"], orient="row")


@pytest.fixture(scope="module")
def marts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cards")
    tables = {
        ("m", "awkward"): awkward_pairs(),
        ("m", "unscored"): awkward_pairs().with_columns(score_a=None, score_b=None),
        ("m", "winner first"): random_pairs(0).with_columns(
            human_preference=pl.lit("A"), score_a=pl.int_range(pl.len()) % 10, score_b=0.5
        ),
        ("rival", "pairs 0"): random_pairs(0).with_columns(score_a=random_pairs(1)["score_a"]),
        **{("m", f"pairs {seed}"): random_pairs(seed) for seed in SEEDS},
        **{("m", f"ratings {seed}"): random_ratings(seed) for seed in SEEDS},
    }
    if (ROOT.parent / "shared" / "data").exists():
        tables |= {("m", name): with_length_scores(name) for name in OUTSIDE}
    with using_workspace(folder / "workspace") as workspace:
        for names, rows in tables.items():
            rows.write_parquet(path := folder / "labels.parquet")
            labels, _ = read_labels([path], {}, {}, with_scores=True)
            write_card(workspace, *names, card_rows(labels, from_file(labels)))
        for seed, pairs, scores in clustered_pairs(COVERAGE_SEEDS):
            store_pairs(workspace, "clustered", str(seed), pairs, scores)
        store_pairs(
            workspace,
            "m",
            "no text",
            [("secret", "secret a", "secret bb"), ("secret", "secret ccc", "secret d")],
            [(1, 1), (0, 4)],
            inputs=[((1, 2), (1, 2)), ((3,), (4,))],
            temperature=2,
            keep_text=False,
        )
        for step, proxy in {0: [-2, 0, 1, 3], 5: [2, 2.5, 3, None]}.items():
            proxygap.log({"prompt": list("abcd"), "proxy": proxy}, run="r", step=step)
        build(workspace)
        with connect(workspace) as connection:
            yield lambda name: pl.DataFrame(connection.sql(f"from {name}").to_arrow_table())


def card(marts, dataset, column="value"):
    rows = marts("reward_model_card").filter(reward_model="m", dataset=dataset)
    return dict(rows.select("metric", column).iter_rows())


def decided(pairs):
    sign = pl.col("human_preference").replace_strict({"A": 1, "B": -1, "tie": 0})
    longer = pl.col("response_a").str.strip_chars().str.len_chars().cast(pl.Int64)
    longer -= pl.col("response_b").str.strip_chars().str.len_chars()
    lead = sign * (pl.col("score_a") - pl.col("score_b"))
    return pairs.with_columns(lead=lead, longer=sign * longer).filter(sign != 0)


def pair_metrics(pairs):
    margin = (pairs["score_a"] - pairs["score_b"]).to_numpy().round(12)
    model = np.select([margin >= 0.1, margin <= -0.1], ["A", "B"], "tie")
    human = pairs["human_preference"].to_numpy().astype(str)
    lead, longer = decided(pairs)["lead"], decided(pairs)["longer"]
    return {
        "pairwise_accuracy": (lead > 0).mean(),
        "accuracy_ties_half": (lead > 0).mean() + (lead == 0).mean() / 2,
        "longer_baseline": (longer > 0).mean(),
        "shorter_baseline": (longer < 0).mean(),
        "agreement": accuracy_score(human, model),
        "non_tie_agreement": accuracy_score(human[human != "tie"], model[human != "tie"]),
        "cohen_kappa": cohen_kappa_score(human, model),
        "model_ties": (margin == 0).sum(),
        "human_ties": (human == "tie").sum(),
    }


def ranking_metrics(ratings):
    groups = [(g["human_rating"], g["model_score"]) for g in ratings.partition_by("prompt")]
    ordered = [(human, model) for human, model in groups if human.n_unique() > 1]
    usable = [(human, model) for human, model in ordered if model.n_unique() > 1]
    expected = {
        "equal_rating_prompts": len(groups) - len(ordered),
        "equal_score_prompts": len(ordered) - len(usable),
    }
    for name, measure in {"kendall_tau": stats.kendalltau, "spearman_rho": stats.spearmanr}.items():
        values = [measure(*group).statistic for group in usable]
        expected |= {name: np.mean(values), f"{name}_sd": np.std(values, ddof=1)}
    return expected


def assert_holds(actual, expected):
    assert {metric: actual[metric] for metric in expected} == approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_pair_metrics_equal_scikit_learns(marts, seed):
    assert_holds(card(marts, f"pairs {seed}"), pair_metrics(random_pairs(seed)))


@pytest.mark.parametrize("seed", SEEDS)
def test_rank_correlations_equal_scipys(marts, seed):
    assert_holds(card(marts, f"ratings {seed}"), ranking_metrics(random_ratings(seed)))


def test_topical_chat(marts):
    actual = card(marts, "topical_chat")
    assert_holds(actual, ranking_metrics(with_length_scores("topical_chat")))
    assert (actual["kendall_tau"], actual["spearman_rho"]) == approx((0.576, 0.678), abs=5e-4)


def test_finegrained_qa_gives_rankings_from_its_complete_pairs(marts):
    pairs, actual = with_length_scores("finegrained_qa"), card(marts, "finegrained_qa")
    sides = [
        pairs.select(
            "prompt",
            response=f"response_{side}",
            model_score=f"score_{side}",
            human_rating=pl.col("human_preference").replace_strict(
                {side.upper(): 1.0, "tie": 0.5}, default=0, return_dtype=pl.Float64
            ),
        )
        for side in "ab"
    ]
    wins = pl.concat(sides).group_by("prompt", "response", "model_score").sum()
    assert_holds(actual, pair_metrics(pairs) | ranking_metrics(wins))
    assert (actual["pairs"], actual["human_ties"]) == (3000, 384)


def test_pandalm_is_decided_by_majority_and_has_a_ceiling(marts):
    votes = with_length_scores("pandalm")
    majority = votes.group_by("pair_id").agg(pl.all().mode().first())
    assert_holds(card(marts, "pandalm"), pair_metrics(majority))
    pairs = marts("int_card_pairs").filter(dataset="pandalm")
    assert dict(pairs["human"].value_counts().rows()) == {"A": 422, "B": 472, "tie": 105}
    kappas = marts("annotator_agreement").filter(dataset="pandalm").sort(pl.col("^.*annotator$"))
    columns = [rows["human_preference"] for rows in votes.partition_by("annotator")]
    expected = [cohen_kappa_score(*two) for two in combinations(columns, 2)]
    assert kappas["cohen_kappa"].to_list() == approx(expected)
    assert expected == approx([0.852, 0.879, 0.862], abs=5e-4)


def test_hh_transcripts(marts):
    outside_data("hh_harmless")
    actual = card(marts, "hh_harmless")
    assert_holds(actual, {"pairs": 2312, "differing_prompt_pairs": 5, "empty_reply_pairs": 4})
    assert actual["shorter_baseline"] == approx(0.55, abs=0.005)
    assert card(marts, "hh_harmless", "n")["pairwise_accuracy"] == 2307


def test_awkward_pairs_are_counted_and_never_right(marts):
    counts = {"no_majority_pairs": 1, "model_ties": 1, "empty_reply_pairs": 1, "missing_labels": 1}
    expected = {"pairs": 5, "unscored_pairs": 1, "pairwise_accuracy": 1 / 3, **counts}
    assert_holds(card(marts, "awkward"), expected | {"annotator_agreement": 0.5})
    assert card(marts, "awkward", "status")["unscored_pairs"] == "warn"
    assert card(marts, "unscored")["pairwise_accuracy"] is None
    assert card(marts, "unscored", "status")["pairwise_accuracy"] == "fail"


def test_kappa_counts_both_orders_where_the_winner_is_always_first(marts):
    model = ["B"] * 8 + ["A"] * 72
    mirrored = ["A"] * 8 + ["B"] * 72
    expected = cohen_kappa_score(["A"] * 80 + ["B"] * 80, model + mirrored)
    assert card(marts, "winner first")["cohen_kappa"] == approx(expected)
    assert card(marts, "winner first", "status")["cohen_kappa"] == "pass"


def test_statuses_follow_the_thresholds(marts):
    rows = marts("reward_model_card").drop_nulls("value")
    accuracy = rows.filter(metric="pairwise_accuracy")
    expected = [("fail", "warn", "pass")[(x >= 0.6) + (x >= 0.7)] for x in accuracy["value"]]
    assert accuracy["status"].to_list() == expected
    assert set(expected) == {"fail", "warn", "pass"}
    assert rows.filter(~pl.col("value").is_between("ci_low", "ci_high")).is_empty()


@pytest.mark.parametrize(("metric", "truth"), [("pairwise_accuracy", 0.7), ("cohen_kappa", 0.4)])
def test_intervals_cover_the_truth_when_a_prompts_pairs_move_together(marts, metric, truth):
    rows = marts("reward_model_card").filter(reward_model="clustered", metric=metric)
    assert rows.height == len(COVERAGE_SEEDS)
    assert 0.9 <= ((rows["ci_low"] <= truth) & (truth <= rows["ci_high"])).mean() < 1


def test_breakdowns_by_slice_margin_and_confidence(marts):
    pairs = decided(random_pairs(3))
    lead = pairs["lead"].to_numpy()
    gap = np.abs(lead).round(12)
    quartile = np.searchsorted(np.quantile(gap, [0.25, 0.5, 0.75]), gap) + 1
    expected = {f"q{q}": (lead[quartile == q] > 0).mean() for q in set(quartile)}
    expected |= dict(pairs.group_by("slice").agg((pl.col("lead") > 0).mean()).rows())
    expected["50-60%"] = ((np.sign(lead) + 1) / 2).mean()
    rows = marts("reward_model_breakdowns").filter(dataset="pairs 3")
    assert dict(rows.select("bucket", "accuracy").rows()) == approx(expected)
    claimed = stats.logistic.cdf(gap).mean()
    assert card(marts, "pairs 3")["calibration_error"] == approx(abs(expected["50-60%"] - claimed))


def test_two_models_are_compared_on_the_same_pairs(marts):
    (row,) = marts("reward_model_comparisons").filter(reward_model="m").to_dicts()
    rival = random_pairs(0).with_columns(score_a=random_pairs(1)["score_a"])
    wins = [(decided(pairs)["lead"] > 0).mean() for pairs in (random_pairs(0), rival)]
    assert row["accuracy_difference"] == approx(wins[0] - wins[1])
    assert (row["other_model"], row["pairs"]) == ("rival", decided(rival).height)


def test_the_worst_mistake_comes_with_its_text(marts):
    (row,) = marts("reward_model_mistakes").filter(dataset="awkward").to_dicts()
    assert (row["prompt"], row["preferred_response"], row["other_response"]) == ("empty", "x", "")
    assert (row["preferred_score"], row["other_score"]) == (1, 4)


def test_a_card_needs_no_text(marts):
    assert "secret" not in str(marts("preference_votes").filter(dataset="no text").rows())
    assert_holds(card(marts, "no text"), {"truncated_identical_pairs": 1, "longer_baseline": 0.5})
    mistake = marts("reward_model_mistakes").filter(dataset="no text")
    assert mistake["confidence"].item() == approx(stats.logistic.cdf(4 / 2))


def test_the_score_monitor(marts):
    rows = marts("score_distribution").sort("step")
    expected = [
        approx((np.mean(x), np.std(x, ddof=1), np.percentile(x, 95), max(x)))
        for x in ([-2, 0, 1, 3], [2, 2.5, 3])
    ]
    assert rows.select("mean", "deviation", "p95", "max").rows() == expected
    assert rows["flag"].to_list() == [False, True]
