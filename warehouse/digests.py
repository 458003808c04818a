"""Content hashes that are part of the lake format, so they never depend on a library's version."""

from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]


def text_hashes(texts: pl.Series) -> pl.Series:
    """XXH3-64 of each text's UTF-8 bytes, read as a signed integer. NULL stays NULL."""
    encoded = texts.fill_null("").cast(pl.Binary)
    # A few at a time, so that their copies stay in the processor's cache.
    each = chain.from_iterable(encoded[at : at + 512].to_list() for at in range(0, len(texts), 512))
    hashes = np.fromiter(map(xxhash.xxh3_64_intdigest, each), np.uint64, len(texts))
    return pl.Series(texts.name, hashes.view(np.int64)).set(texts.is_null(), None)


def mix(values: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    values = values ^ (values >> np.uint64(30))
    values *= np.uint64(0xBF58476D1CE4E5B9)
    values ^= values >> 27
    values *= np.uint64(0x94D049BB133111EB)
    values ^= values >> 31
    return values


def row_digests(rows: pl.DataFrame) -> Hashes:
    """A hash of each row's named values. Column order and NULL cells make no difference."""
    total = np.zeros(rows.height, np.uint64)
    for column in rows:
        if column.null_count() < rows.height:
            name = np.uint64(xxhash.xxh3_64_intdigest(column.name.encode()))
            total += mix(_bits(column) ^ name) * column.is_not_null().to_numpy()
    return mix(total)


def _bits(column: pl.Series) -> Hashes:
    if column.dtype == pl.String and (column == column[:1]).all(ignore_nulls=False):
        column = text_hashes(column[:1])  # NumPy repeats it
    elif column.dtype == pl.String:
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
