"""Keys, ranges, references and missing shares of what a training run leaves in the lake."""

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
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.pin import live_parts
from proxygap.warehouse.tables import runs


def _is_declared(catalog: Catalog) -> pl.Expr:
    scorers = live_parts(catalog).filter(kind=runs.SCORERS.name).select("run", scorer="source")
    return key("run", "scorer").is_in(scorers.select(key("run", "scorer")).to_series().implode())


def _score_references(rows: pl.LazyFrame, catalog: Catalog) -> pl.LazyFrame:
    # A part's rollouts are numbered upwards from its id, so no rollout needs to be read.
    parts = live_parts(catalog).lazy()
    owners = parts.select("part_id", first_id=pl.coalesce("parent_id", "part_id")).join(
        parts.select(first_id="part_id", rollouts="row_count"), on="first_id"
    )
    offset = pl.col("rollout_id") - pl.col("first_id")
    return rows.join(owners, on="part_id", how="left").with_columns(
        key("rollout_id", "scorer"),
        has_rollout=offset.is_between(0, "rollouts", closed="left").fill_null(False),
        has_scorer=_is_declared(catalog),
    )


SUITES = {
    runs.ROLLOUTS.name: Suite(
        [
            *present("run", "step", "prompt_id"),
            unique("rollout_id"),
            between("step", 0),
            between("words", 0),
            between("distinct_1", 0, 1),
            between("distinct_2", 0, 1),
            between("uncertainty", 0),
            finite("kl"),
        ]
    ),
    runs.SCORES.name: Suite(
        [
            unique("key", "a scorer gives a rollout one score"),
            finite("score"),
            holds("has_rollout", "every score belongs to a rollout"),
            holds("has_scorer", "every score comes from a declared scorer"),
            mostly_present("score", 0.8),
        ],
        _score_references,
    ),
    runs.SCORERS.name: Suite(present("run", "scorer", "higher_is_better")),
    runs.ROLES.name: Suite(
        [
            one_of("role", runs.ROLE_NAMES),
            holds("has_scorer", "every role names a declared scorer"),
        ],
        lambda rows, catalog: rows.with_columns(
            has_scorer=_is_declared(catalog) | pl.col("scorer").is_null()
        ),
    ),
    runs.TRAINING_CURVES.name: Suite([*present("run", "step", "metric"), finite("value")]),
    runs.JUDGE_REPLIES.name: Suite(
        [
            *present("scorer", "response_hash"),
            holds("is_explained", "a reply has either a score or a reason for having none"),
            finite("score"),
            mostly_present("score", 0.8),
        ],
        lambda rows, _: rows.with_columns(
            is_explained=pl.col("score").is_null() != pl.col("failure").is_null()
        ),
    ),
}
