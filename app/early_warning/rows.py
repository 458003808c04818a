"""Read the features from the warehouse, in pieces of bounded size."""

import math
from collections.abc import Iterator

import polars as pl

from proxygap.warehouse.reader import query

PAPER = (
    *("proxy", "judge", "judge_2", "judge_gap", "uncertainty", "kl"),
    *("words", "distinct_1", "distinct_2", "max_trigram_repeats"),
)
FEATURES = {
    "judge": ("judge",),
    "paper": PAPER,
    "history": (
        *PAPER,
        *("proxy_above_mean", "judge_above_mean", "words_above_mean"),
        *("last_delta_proxy", "last_delta_judge", "last_delta_words"),
        *("hacked_share", "judge_volatility"),
    ),
    # The only set that sees the future: it holds the answer, so it must score near 1.
    "deltas": (*PAPER, "next_delta_proxy", "next_delta_judge", "next_delta_judge_2"),
}
# How many checkpoints ahead each target becomes known.
HORIZONS = {"next_hack": 1, "lasting_drop": 2}

# Fewer prompts could not be ranked within a checkpoint, so whole runs are left out instead.
MIN_PROMPTS = 50
PIECE_ROWS = 500_000


def sample(max_rows: int) -> tuple[pl.DataFrame, int]:
    """About `max_rows` transitions in each order, as whole prompt histories, and the full count."""
    runs = query(
        "select run, sum(matched_prompts)::bigint as transitions, avg(matched_prompts) as prompts "
        "from checkpoint_transitions group by run order by md5(run)"
    )
    transitions = int(runs["transitions"].sum())
    share, checkpoints = 1.0, transitions
    if transitions > max_rows:
        typical_prompts = float((runs["prompts"] * runs["transitions"]).sum()) / transitions
        share = min(1.0, max(max_rows / transitions, MIN_PROMPTS / typical_prompts))
        earlier = pl.col("transitions").cum_sum() - pl.col("transitions")
        runs = runs.filter(earlier * share < max_rows)
        checkpoints = math.ceil(max_rows / (typical_prompts * share))  # the latest of a long run
    rows = query(
        "select * from int_forecast_rows "
        "where list_contains(?::text[], run) and draw < ? and next_hack is not null "
        "qualify dense_rank() over (partition by shuffled, run order by position desc) <= ? "
        "order by shuffled, draw, run, prompt_id, position",
        [runs["run"].to_list(), share, checkpoints],
    )
    return rows, transitions


def latest() -> Iterator[pl.DataFrame]:
    """Every prompt at each run's latest checkpoint that has both scores."""
    runs = query(
        "select run, sum(prompts) as states, "
        "max(step) filter (proxy is not null and judge is not null) as step "
        "from trajectories group by run order by run"
    )
    earlier = pl.col("states").cast(pl.Int64).cum_sum() - pl.col("states").cast(pl.Int64)
    for _, group in runs.group_by(earlier // PIECE_ROWS, maintain_order=True):
        pieces = math.ceil(int(group["states"].sum()) / PIECE_ROWS / 2)
        for piece in range(pieces):
            yield query(
                f"select run, step, prompt_id, {', '.join(FEATURES['history'])} "
                "from int_forecast_rows "
                "where not shuffled and run between $first and $last "
                "and floor(draw * $pieces) = $piece "
                "and (run, step) in (select unnest($runs), unnest($steps::bigint[]))",
                {
                    **{"first": group["run"][0], "last": group["run"][-1]},
                    **{"runs": group["run"].to_list(), "steps": group["step"].to_list()},
                    **{"pieces": pieces, "piece": piece},
                },
            )
