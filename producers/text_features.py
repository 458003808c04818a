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
    plain = _plain(texts.fill_null(""))
    encoded, sizes = plain.cast(pl.Binary), plain.str.len_bytes().to_numpy().astype(np.int64) + 1
    block = np.cumsum(sizes + (_BLOCK_BYTES >> _ROW_BITS)) // _BLOCK_BYTES
    cuts = [0, *np.flatnonzero(np.diff(block)) + 1, len(texts)]
    blocks = [_count(b" ".join(encoded[a:b].to_list()), sizes[a:b]) for a, b in pairwise(cuts)]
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
    rows = np.arange(len(sizes) + 1, dtype=np.uint64) << _ROW_SHIFT
    row = np.repeat(rows[:-1], words)
    # With its row mixed in, an n-gram that runs on into the next text matches no other.
    unigrams = mix(hashes) ^ row
    twice_1, twice_2 = (
        np.diff(np.searchsorted(_repeats(grams, row), rows))
        for grams in (unigrams, _longer(unigrams, unigrams[1:]))
    )
    # Only a text that repeats two pairs can repeat a trigram.
    loops = np.repeat(twice_2 > 1, words)
    unigrams, row = unigrams[loops], row[loops]
    trigrams = _longer(_longer(unigrams, unigrams[1:]), unigrams[2:])
    keys, extra = np.unique(_repeats(trigrams, row), return_counts=True)
    commonest = (words >= 3).astype(np.int64)
    np.maximum.at(commonest, (keys >> _ROW_SHIFT).view(np.int64), extra + 1)
    return np.stack([words, words - twice_1, np.maximum(words - 1, 0) - twice_2, commonest])


def _longer(grams: Hashes, next_words: Hashes) -> Hashes:
    return grams[:-1] * _ODD + next_words


def _repeats(grams: Hashes, row: Hashes) -> Hashes:
    """Every occurrence of an n-gram after its first, in order, with the row in the top bits."""
    keys = grams >> _ROW_BITS
    keys |= row[: len(keys)]
    keys.sort()
    return keys[1:].compress(keys[1:] == keys[:-1])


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
