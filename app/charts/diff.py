"""Which words of two responses differ."""

import re
from difflib import SequenceMatcher

# Matching is quadratic at worst, so words past this many are left unmarked.
COMPARED_WORDS = 1500
# Scripts that are written without spaces are compared a character at a time.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]+|\S)\s*|\s+")

type Pieces = list[tuple[str, bool]]


def word_diff(before: str, after: str) -> tuple[Pieces, Pieces]:
    """Each text cut into pieces, with whether the other text lacks that piece."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    left, right = ([word.strip() for word in words[:COMPARED_WORDS]] for words in (old, new))
    changes = SequenceMatcher(None, left, right).get_opcodes()
    removed = [("".join(old[i:j]), kind != "equal") for kind, i, j, _, _ in changes]
    added = [("".join(new[i:j]), kind != "equal") for kind, _, _, i, j in changes]
    return _with_rest(removed, old), _with_rest(added, new)


def _with_rest(pieces: Pieces, words: list[str]) -> Pieces:
    return [piece for piece in [*pieces, ("".join(words[COMPARED_WORDS:]), False)] if piece[0]]
