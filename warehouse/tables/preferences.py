"""Human labels, and the scores that reward models gave the labelled responses."""

import polars as pl

from proxygap.warehouse.tables.table import Table

PREFERENCES = ("A", "B", "tie")

_LABEL: dict[str, type[pl.DataType]] = {
    "reward_model": pl.String,
    "dataset": pl.String,
    "prompt_id": pl.String,
    "prompt": pl.String,
    "slice": pl.String,
    "annotator": pl.String,
    "temperature": pl.Float64,
}

# `text_id` hashes the prompt and response; `input_id`, what the model read of them.
RESPONSE: dict[str, type[pl.DataType]] = {
    "response": pl.String,
    "characters": pl.Int64,
    "text_id": pl.Int64,
    "input_id": pl.Int64,
    "score": pl.Float64,
}

# One annotator's choice between two responses. Chosen and rejected are A and B with no `has_sides`.
PREFERENCE_VOTES = Table(
    "preference_votes",
    {
        **_LABEL,
        "pair_id": pl.Int64,
        "preference": pl.String,
        "has_sides": pl.Boolean,
        "prompts_differ": pl.Boolean,
        **{f"{name}_{side}": dtype for side in "ab" for name, dtype in RESPONSE.items()},
    },
)

# One annotator's rank or rating of a response, which is compared within its ranking.
RESPONSE_RATINGS = Table(
    "response_ratings",
    {
        **_LABEL,
        "ranking_id": pl.Int64,
        "item_id": pl.Int64,
        "human_rank": pl.Float64,
        "human_rating": pl.Float64,
        **RESPONSE,
    },
)

# Every score that a version of a reward model has given, so that no input is scored twice.
REWARD_MEMORY = Table(
    "reward_memory", {"version": pl.String, "input_id": pl.Int64, "score": pl.Float64}
)

TABLES = (PREFERENCE_VOTES, RESPONSE_RATINGS, REWARD_MEMORY)
