"""Content hashes that are part of the lake format, so they never depend on a library's version."""

from pathlib import Path

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def text_hashes(texts: pl.Series) -> pl.Series:
    """XXH3-64 of each text's UTF-8 bytes, read as a signed integer. NULL stays NULL."""
    encoded = texts.fill_null("").cast(pl.Binary).to_list()
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, encoded), np.uint64, len(encoded))
    return pl.Series(texts.name, hashes.view(np.int64)).set(texts.is_null(), None)


def mix(values: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)


def row_digests(rows: pl.DataFrame) -> Hashes:
    """A hash of each row's named values. Column order and NULL cells make no difference."""
    total = np.zeros(rows.height, np.uint64)
    for column in rows:
        if column.null_count() < rows.height:
            name = np.uint64(xxhash.xxh3_64_intdigest(column.name.encode()))
            total += mix(_bits(column) ^ name) * column.is_not_null().to_numpy()
    return mix(total)


def _bits(column: pl.Series) -> Hashes:
    if column.dtype == pl.String:
        distinct = column.drop_nulls().unique()
        column = column.replace_strict(distinct, text_hashes(distinct), default=None)
    number = pl.Float64 if column.dtype.is_float() else pl.Int64
    return column.cast(number).fill_null(0).to_numpy().view(np.uint64)


def file_checksum(path: Path) -> str:
    checksum = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
    return checksum.hexdigest()
