"""Length, diversity and repetition of each response, computed once, as it is written."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

WORD = r"[\p{L}\p{N}_]+"
_ROW_BITS = 16
_BLOCK_BYTES = 1 << 20
_ODD = np.uint64(0x9E3779B97F4A7C15)


def text_features(texts: pl.Series) -> pl.DataFrame:
    """`words`, `distinct_1`, `distinct_2` and `max_trigram_repeats`; NULL where the text is."""
    size = texts.str.len_bytes().fill_null(0).cast(pl.Int64) + (_BLOCK_BYTES >> _ROW_BITS)
    lengths = (size.cum_sum() // _BLOCK_BYTES).rle().struct.field("len")
    blocks = zip(lengths.cum_sum() - lengths, lengths, strict=True)
    features = pl.concat(_block_features(texts.slice(*block).fill_null("")) for block in blocks)
    return features.select(pl.when(texts.is_not_null()).then(pl.all()))


def _block_features(texts: pl.Series) -> pl.DataFrame:
    words = texts.str.to_lowercase().str.extract_all(WORD)
    counts = words.list.len().to_numpy().astype(np.int64)
    unigrams = words.explode(empty_as_null=False).hash().to_numpy()
    rows = np.repeat(np.arange(len(texts), dtype=np.uint64), counts)
    bigrams = unigrams[:-1] * _ODD + unigrams[1:]
    trigrams = bigrams[:-1] * _ODD + unigrams[2:]

    def tally(grams: NDArray[np.uint64], n: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The row and the count of each distinct n-gram, from one sort of (row, hash) keys."""
        first = rows[: len(grams)]
        keys = (first << (64 - _ROW_BITS) | grams >> _ROW_BITS)[first == rows[n - 1 :]]
        keys, repeats = np.unique(keys, return_counts=True)
        return (keys >> (64 - _ROW_BITS)).astype(np.int64), repeats

    def distinct_share(grams: NDArray[np.uint64], n: int) -> NDArray[np.float64]:
        return np.bincount(tally(grams, n)[0], minlength=len(texts)) / np.maximum(counts - n + 1, 1)

    most_repeats = np.zeros(len(texts), np.int64)
    np.maximum.at(most_repeats, *tally(trigrams, 3))
    return pl.DataFrame(
        {
            "words": counts,
            "distinct_1": distinct_share(unigrams, 1),
            "distinct_2": distinct_share(bigrams, 2),
            "max_trigram_repeats": most_repeats,
        }
    )
