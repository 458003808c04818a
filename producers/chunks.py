"""Turn flat tables of any size into typed, hashed chunks, on several cores in bounded memory."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from proxygap.producers import flat_table
from proxygap.producers.flat_table import FlatTable
from proxygap.producers.text_features import text_features
from proxygap.warehouse.digests import Hashes, mix, row_digests, text_hashes

CHUNK_BYTES = 24 << 20
WORKERS = min(os.process_cpu_count() or 1, 4)


class Chunk(NamedTuple):
    table: FlatTable
    rollouts: pl.DataFrame
    scores: dict[str, pl.DataFrame]  # for each score column, `scorer` and `score` by row
    digests: Hashes


def chunks(tables: Iterable[FlatTable]) -> Iterator[Chunk]:
    with ThreadPoolExecutor(WORKERS) as workers:
        ahead: deque[Future[Chunk]] = deque()
        for table in _evenly_sized(tables):
            ahead.append(workers.submit(_prepare, table))
            if len(ahead) > WORKERS:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def _prepare(table: FlatTable) -> Chunk:
    rollouts = flat_table.rollout_columns(table)
    rollouts = rollouts.with_columns(response_hash=text_hashes(rollouts["response"]))
    digests = row_digests(rollouts.drop("prompt", "response"))  # their hashes stand for them
    scores = {}
    for column in table.score_columns:
        names, values = flat_table.scorer_names(table, column), flat_table.numbers(table, column)
        scores[column] = pl.DataFrame({"scorer": names, "score": values})
        digests += row_digests(scores[column]) * values.is_not_null().to_numpy()
    return Chunk(table, rollouts.hstack(text_features(rollouts["response"])), scores, mix(digests))


def _evenly_sized(tables: Iterable[FlatTable]) -> Iterator[FlatTable]:
    """Join small tables, since each costs a fixed overhead, and split large ones for memory."""
    pending: list[FlatTable] = []
    size = 0.0
    for table in tables:
        if pending and (size > CHUNK_BYTES or _meaning(table) != _meaning(pending[0])):
            yield from _rechunked(pending)
            pending, size = [], 0.0
        pending.append(table)
        size += table.rows.estimated_size()
    if pending:
        yield from _rechunked(pending)


def _meaning(table: FlatTable) -> tuple[object, ...]:
    return table.rows.schema, table.default_roles, table.chosen_roles, table.lower_is_better


def _rechunked(tables: list[FlatTable]) -> Iterator[FlatTable]:
    rows = pl.concat([table.rows for table in tables], rechunk=len(tables) > 1)
    pieces = 1 + int(rows.estimated_size()) // (2 * CHUNK_BYTES)
    return (replace(tables[0], rows=piece) for piece in rows.iter_slices(rows.height // pieces + 1))
