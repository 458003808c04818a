"""Length, diversity and repetition of each response, computed once, as it is written.

A word is a run of letters, digits and underscores in the lower-cased text. This is most of an
import's work, so words are found and hashed on the UTF-8 bytes and never become strings.
"""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from proxygap.warehouse.digests import Hashes, mix

Counts = NDArray[np.int64]

_BLOCK_BYTES = 1 << 18  # a block's arrays stay in the processor's cache
_ROW_BITS = 16
_ROW_SHIFT = np.uint64(64 - _ROW_BITS)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_WIDE_SEPARATOR = r"[^\x00-\x7f\p{L}\p{N}]"
_MAY_CHANGE = r"[^\x00-\x7f\p{Ll}\p{Lo}\p{Nd}]"
_WORD_BYTES = bytes(b if b > 127 or chr(b).isalnum() or b == 95 else 0 for b in range(256)).lower()
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def text_features(texts: pl.Series) -> pl.DataFrame:
    """`words`, `distinct_1`, `distinct_2` and `max_trigram_repeats`; NULL where the text is."""
    encoded = _plain(texts.fill_null("")).cast(pl.Binary).to_list()
    sizes = np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1
    block = np.cumsum(sizes + (_BLOCK_BYTES >> _ROW_BITS)) // _BLOCK_BYTES
    cuts = [0, *np.flatnonzero(np.diff(block)) + 1, len(texts)]
    blocks = [_count(b" ".join(encoded[a:b]), sizes[a:b]) for a, b in pairwise(cuts)]
    words, distinct_words, distinct_pairs, repeats = np.concatenate(blocks, axis=1)
    features = {
        "words": words,
        "distinct_1": distinct_words / np.maximum(words, 1),
        "distinct_2": distinct_pairs / np.maximum(words - 1, 1),
        "max_trigram_repeats": repeats,
    }
    return pl.DataFrame(features).select(pl.when(texts.is_not_null()).then(pl.all()))


def _plain(texts: pl.Series) -> pl.Series:
    """Deal with capitals and separators beyond ASCII, so that a table of bytes can do the rest."""
    special = texts.str.contains(_MAY_CHANGE).arg_true()
    changed = texts.gather(special).str.to_lowercase().str.replace_all(_WIDE_SEPARATOR, " ")
    return texts.scatter(special, changed)


def _count(joined: bytes, sizes: Counts) -> Counts:
    """For each text: words, distinct words, distinct pairs, and the commonest trigram's count."""
    starts, hashes = _words(joined)
    words = np.diff(np.searchsorted(starts, np.cumsum(sizes)), prepend=0)
    row = np.repeat(np.arange(len(sizes), dtype=np.uint64) << _ROW_SHIFT, words)
    # With its row mixed in, an n-gram that runs on into the next text matches no other.
    unigrams = mix(hashes) ^ row
    bigrams = unigrams[:-1] * _ODD + unigrams[1:]
    trigrams = bigrams[:-1] * _ODD + unigrams[2:]

    def repeated(grams: Hashes) -> Hashes:
        """Every occurrence of an n-gram after its first, with the row in the top bits."""
        keys = row[: len(grams)] | grams >> _ROW_BITS
        keys.sort()
        return keys[1:].compress(keys[1:] == keys[:-1])

    def rows_of(keys: Hashes) -> Counts:
        return (keys >> _ROW_SHIFT).view(np.int64)

    keys, extra = np.unique(repeated(trigrams), return_counts=True)
    commonest = (words >= 3).astype(np.int64)
    np.maximum.at(commonest, rows_of(keys), extra + 1)
    twice_1, twice_2 = (
        np.bincount(rows_of(repeated(grams)), minlength=len(sizes)) for grams in (unigrams, bigrams)
    )
    return np.stack([words, words - twice_1, np.maximum(words - 1, 0) - twice_2, commonest])


def _words(joined: bytes) -> tuple[Counts, Hashes]:
    """Where each word starts, and a number that only equal words share."""
    padded = (b" " + joined + b" " * 8).translate(_WORD_BYTES)
    in_word = np.frombuffer(padded, np.uint8) != 0
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, lengths = edges[::2].copy(), edges[1::2] - edges[::2]
    eight_bytes_at = np.ndarray(len(joined) + 1, "<u8", padded, offset=1, strides=(1,))

    def read(positions: Counts, remaining: Counts) -> Hashes:
        return eight_bytes_at[positions] & _FIRST_BYTES.take(remaining, mode="clip")

    hashes = read(starts, lengths)
    if (long := np.flatnonzero(lengths > 8)).size:
        pieces = (lengths[long] - 1) >> 3
        first, word = np.cumsum(pieces) - pieces, np.repeat(long, pieces)
        offset = 8 * (np.arange(1, len(word) + 1) - np.repeat(first, pieces))
        tails = read(starts[word] + offset, lengths[word] - offset)
        hashes[long] += np.add.reduceat(mix(tails + offset.view(np.uint64) * _ODD), first)
    return starts, hashes
