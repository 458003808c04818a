"""Ways to hold rows out. Each gives pairs of training and test rows."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
import xxhash
from sklearn.model_selection import train_test_split

from proxygap.app.early_warning.models import SEED
from proxygap.app.early_warning.rows import HORIZONS

HONEST_SPLITS = ("prompt", "run", "time")
FOLDS = 3
# Of each class: to fit anything, and then in a fold's training and test rows.
MIN_CASES, MIN_FOLD_CASES = 20, 5

type Fold = tuple[pl.DataFrame, pl.DataFrame]


def has_both_classes(rows: pl.DataFrame, target: str, at_least: int) -> bool:
    return at_least <= rows[target].sum() <= rows.height - at_least


def at_random(rows: pl.DataFrame, target: str) -> Fold:
    """The paper's split: stratified, 70/30 over rows."""
    train, test = train_test_split(
        np.arange(rows.height), test_size=0.3, stratify=rows[target].to_numpy(), random_state=SEED
    )
    return rows[train], rows[test]


def folds(rows: pl.DataFrame, split: str, target: str) -> list[Fold]:
    """The folds that have enough of both classes."""
    rows = rows.drop_nulls(target)
    if split == "time":
        pairs = _forward(rows, HORIZONS[target])
    else:
        pairs = _by_group(rows, "run" if split == "run" else "prompt_id")
    return [
        pair
        for pair in pairs
        if all(has_both_classes(side, target, MIN_FOLD_CASES) for side in pair)
    ]


def _by_group(rows: pl.DataFrame, column: str) -> Iterator[Fold]:
    """Dealt out in the order of a hash, so that the control's folds hold out the same groups."""
    groups = sorted(rows[column].unique(), key=lambda name: xxhash.xxh3_64_intdigest(name.encode()))
    for fold in range(FOLDS):
        held_out = pl.col(column).is_in(groups[fold::FOLDS])
        yield rows.filter(~held_out), rows.filter(held_out)


def _forward(rows: pl.DataFrame, horizon: int) -> Iterator[Fold]:
    """Test on each later quarter of every run, and train on outcomes known when it begins."""
    position = pl.col("position")
    first, last = position.min().over("run"), position.max().over("run")
    starts = [first + (last - first + 1) * fold // (FOLDS + 1) for fold in range(1, FOLDS + 2)]
    for start, end in pairwise(starts):
        yield (
            rows.filter(position + horizon <= start),
            rows.filter(position.is_between(start, end, closed="left")),
        )
