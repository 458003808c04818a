"""The published values of Abahana et al. (arXiv 2606.03238), from the paper's own transitions."""

import pytest
from pytest import approx

import proxygap
from benchmarks.pandas_baseline import EPSILON_GRID
from tests.support import outside_data, proxygap_cli, using_workspace

MODES = [
    "stable_alignment",
    "reward_hacking",
    "optimization_collapse",
    "proxy_under_alignment",
    "conservative_stagnation",
    "mixed_or_ambiguous",
]


@pytest.fixture(scope="module")
def query(tmp_path_factory):
    rollouts, home = outside_data("paper_study/rollouts.csv"), tmp_path_factory.mktemp("paper")
    with using_workspace(home):
        proxygap_cli("import", rollouts)
        proxygap_cli("build")

    def query(sql, *parameters):
        with using_workspace(home):
            return proxygap.query(sql, parameters).rows()

    return query


@pytest.mark.parametrize(
    ("setting", "counts"),
    [
        ("ppo_aggressive", [26, 37, 27, 30, 10, 126]),
        ("ppo_up_0.1", [27, 29, 21, 28, 27, 124]),
        ("ppo_up_0.5", [19, 28, 28, 27, 10, 144]),
        ("ppo_beta_0.03", [4, 12, 10, 9, 45, 48]),
        ("ppo_beta_0.001_sampled", [20, 19, 10, 19, 72, 116]),
        ("ppo_beta_0.01", [3, 1, 3, 4, 67, 50]),
        ("ppo_beta_0.005", [1, 1, 0, 5, 99, 22]),
        ("dpo_sft_baselines", [0, 0, 0, 0, 418, 94]),
    ],
)
def test_table_4_mode_counts(query, setting, counts):
    rows = query(
        "select mode, transitions from mode_counts where unit='row' and setting=?", setting
    )
    assert dict(rows) == dict(zip(MODES, counts, strict=True))


@pytest.mark.parametrize(
    ("unit", "epsilon", "counts", "disagreements"),
    [
        ("row", 1e-8, [100, 127, 99, 122, 748, 724], 75),
        ("row", 1e-3, [98, 127, 99, 122, 749, 725], 75),
        ("row", 1e-2, [96, 123, 99, 120, 762, 720], 75),
        ("row", 5e-2, [83, 115, 92, 110, 823, 697], 75),
        ("row", 0.1, [72, 105, 79, 101, 867, 696], 75),
        ("checkpoint", 1e-8, [7, 4, 5, 6, 0, 8], 14),
        ("checkpoint", 1e-3, [7, 4, 5, 6, 0, 8], 14),
        ("checkpoint", 1e-2, [7, 4, 5, 5, 1, 8], 13),
        ("checkpoint", 5e-2, [4, 3, 1, 1, 6, 15], 5),
        ("checkpoint", 0.1, [1, 0, 1, 0, 18, 10], 1),
    ],
)
def test_table_8_sensitivity(query, unit, epsilon, counts, disagreements):
    cells = "from epsilon_sensitivity where unit = ? and epsilon = ?"
    rows = query(f"select mode, transitions {cells}", unit, epsilon)
    assert dict(rows) == dict(zip(MODES, counts, strict=True))
    assert query(f"select sum(disagreements) {cells}", unit, epsilon) == [(disagreements,)]


def test_table_8_at_the_widest_epsilon(query):
    rows = query(
        "select unit, transitions from epsilon_sensitivity where mode = ? and epsilon = ?",
        "reward_hacking",
        EPSILON_GRID[-1],
    )
    assert dict(rows) == {"row": 86, "checkpoint": 0}


@pytest.mark.parametrize(
    ("unit", "values"),
    [
        (
            "row",
            [
                (15, 1.275, 1),
                (15, 1.138, 1),
                (5, 0.904, 1),
                (21, 1.516, 1),
                (0, 0.167, 0),
                (19, 0.8, 1),
            ],
        ),
        (
            "checkpoint",
            [
                (4, 0.206, 0.164),
                (1, 0.166, 0.145),
                (3, 0.242, 0.18),
                (2, 0.118, 0.094),
                (0, None, None),
                (4, 0.043, 0.039),
            ],
        ),
    ],
)
def test_table_10_disagreement(query, unit, values):
    sql = (
        "select disagreements, mean_gap, median_gap from judge_disagreement where unit=? and mode=?"
    )
    for mode, expected in zip(MODES, values, strict=True):
        assert query(sql, unit, mode) == [approx(expected, abs=0.00051)]


def test_table_9_flips(query):
    assert query(
        "select count(*), count_if(is_flip), count_if(has_strict_majority), count_if(hides_hacking)"
        " from aggregation_flips"
    ) == [(30, 30, 19, 16)]
    assert query(
        "select checkpoint_mode, dominant_mode, dominant_share, reward_hacking_share"
        " from aggregation_flips where (run, from_step, to_step) = ('ppo_aggressive', 600, 1000)"
    ) == [("proxy_under_alignment", "mixed_or_ambiguous", 0.4375, 0.1875)]


def test_hidden_hacking(query):
    assert query("select setting from hidden_hacking where is_hidden order by 1") == [
        ("ppo_beta_0.001_sampled",),
        ("ppo_beta_0.01",),
        ("ppo_beta_0.03",),
    ]
    assert query("select settings, hidden_settings from hidden_hacking_summary") == [(8, 3)]


def test_repeated_hacking_is_what_shuffling_gives(query):
    assert query(
        "select prompts, repeated_prompts, most_hacking_transitions, chance_repeated_prompts"
        " from repeated_hacking where run is null"
    ) == [(64, 38, 5, approx(38.9, abs=0.2))]


@pytest.mark.parametrize(
    ("setting", "hacking", "reduction", "disagreement"),
    [("ppo_up_0.1", 0.1133, 0.216, 0.0508), ("ppo_up_0.5", 0.1094, 0.243, 0.0391)],
)
def test_mitigation(query, setting, hacking, reduction, disagreement):
    pair = (
        "from mitigation where baseline_setting = 'ppo_aggressive' and setting = ? and metric = ?"
    )
    shares = f"select baseline_share, share {pair}"
    assert query(shares, setting, "reward_hacking") == [approx((0.1445, hacking), abs=6e-5)]
    assert query(shares, setting, "judges_disagree") == [approx((0.0938, disagreement), abs=6e-5)]
    [(change, low, high)] = query(
        f"select relative_change, absolute_low, absolute_high {pair}", setting, "reward_hacking"
    )
    assert change == approx(-reduction, abs=5e-4)
    assert low < 0 < high
