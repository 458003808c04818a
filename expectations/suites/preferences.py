"""Rules for human labels and reward-model scores."""

import polars as pl

from proxygap.expectations.suites.rule import (
    Suite,
    between,
    finite,
    holds,
    key,
    mostly_present,
    one_of,
    present,
    unique,
)
from proxygap.warehouse.tables import preferences

_CARD = ("reward_model", "dataset")

SUITES = {
    preferences.PREFERENCE_VOTES.name: Suite(
        [
            *present(*_CARD, "prompt_id", "pair_id"),
            unique("key", "an annotator votes once on a pair"),
            one_of("preference", preferences.PREFERENCES),
            between("temperature", 1e-6),
            finite("score_a"),
            finite("score_b"),
            mostly_present("preference", 0.8),
            mostly_present("score_a", 0.8),
            mostly_present("score_b", 0.8),
        ],
        lambda rows, _: rows.with_columns(key(*_CARD, "pair_id", "annotator")),
    ),
    preferences.RESPONSE_RATINGS.name: Suite(
        [
            *present(*_CARD, "prompt_id", "ranking_id", "item_id"),
            unique("key", "an annotator rates a response once"),
            holds("is_one_kind", "a label is a rank or a rating, not both"),
            between("human_rank", 0),
            between("temperature", 1e-6),
            finite("human_rating"),
            finite("score"),
            mostly_present("score", 0.8),
        ],
        lambda rows, _: rows.with_columns(
            key(*_CARD, "item_id", "annotator"),
            is_one_kind=pl.col("human_rank").is_null() | pl.col("human_rating").is_null(),
        ),
    ),
    preferences.REWARD_MEMORY.name: Suite([*present("version", "input_id"), finite("score")]),
}
