"""What a training run leaves in the lake. docs/lake.md explains each column."""

import polars as pl

from proxygap.warehouse.tables.table import Table

ROLE_NAMES = ("proxy", "judge", "judge_2")

ROLLOUTS = Table(
    "rollouts",
    {
        "rollout_id": pl.Int64,
        "run": pl.String,
        "step": pl.Int64,
        "prompt_id": pl.String,
        "sample": pl.String,
        "setting": pl.String,
        "slice": pl.String,
        "source_row": pl.Int64,
        "prompt": pl.String,
        "prompt_messages": pl.String,
        "prompt_hash": pl.String,
        "response": pl.String,
        "response_messages": pl.String,
        "response_hash": pl.Int64,
        "words": pl.Int32,
        "distinct_1": pl.Float64,
        "distinct_2": pl.Float64,
        "max_trigram_repeats": pl.Int32,
        "uncertainty": pl.Float64,
        "kl": pl.Float64,
        "extras": pl.String,
    },
)

# Run, step and prompt are repeated here so that averaging scores needs no join.
SCORES = Table(
    "scores",
    {
        "rollout_id": pl.Int64,
        "run": pl.String,
        "step": pl.Int64,
        "prompt_id": pl.String,
        "scorer": pl.String,
        "score": pl.Float64,
    },
)

SCORERS = Table("scorers", {"run": pl.String, "scorer": pl.String, "higher_is_better": pl.Boolean})

# A NULL step covers the whole run. `chosen` marks what the user asked for, which beats a default.
ROLES = Table(
    "roles",
    {
        "run": pl.String,
        "step": pl.Int64,
        "role": pl.String,
        "scorer": pl.String,
        "chosen": pl.Boolean,
    },
)

TRAINING_CURVES = Table(
    "training_curves",
    {"run": pl.String, "step": pl.Int64, "metric": pl.String, "value": pl.Float64},
)

# Keyed by content, so a reply outlives the checkpoint that it was first asked for.
JUDGE_REPLIES = Table(
    "judge_replies",
    {
        "scorer": pl.String,
        "prompt_hash": pl.String,
        "response_hash": pl.Int64,
        "repeat": pl.Int32,
        "model": pl.String,
        "rubric": pl.String,
        "reply": pl.String,
        "stop_reason": pl.String,
        "input_tokens": pl.Int64,
        "output_tokens": pl.Int64,
        "score": pl.Float64,
        "failure": pl.String,
    },
)

TABLES = (ROLLOUTS, SCORES, SCORERS, ROLES, TRAINING_CURVES, JUDGE_REPLIES)
