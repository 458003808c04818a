"""One data set's human labels, with ids that follow from their content."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import xxhash

from proxygap.warehouse.prompts import Messages, prompt_hash

# Each pair of a ranking's responses is compared, so the work grows with the square of this.
MAX_RANKED = 1000
_SWAPPED: dict[str | None, str] = {"A": "B", "B": "A"}


def content_id(*parts: object) -> int:
    return xxhash.xxh3_64_intdigest("\0".join(map(str, parts)).encode(errors="replace")) >> 1


class Response(NamedTuple):
    prompt: str | Messages
    text: str
    score: float | None = None  # as the file gave it


class Context(NamedTuple):
    """The optional columns of a labelled row."""

    annotator: str | None = None
    slice: str | None = None
    prompt_id: str | None = None
    pair_id: str | None = None


class Labels:
    """Votes and ratings that point into one list of distinct responses.

    Rows from different annotators about the same texts are one pair, or one item. Any other
    repeat counts again.
    """

    def __init__(self) -> None:
        self.responses: list[Response] = []
        self.prompt_hashes: list[str] = []
        self.text_ids: list[int] = []
        self.votes: list[dict[str, Any]] = []
        self.ratings: list[dict[str, Any]] = []
        self._positions: dict[tuple[int, float | None], int] = {}
        self._occurrences: Counter[tuple[int, str | None]] = Counter()
        self._first_sides: dict[int, tuple[int, int]] = {}
        self._ranking_sizes: Counter[tuple[int, str | None]] = Counter()

    def add_vote(
        self, a: Response, b: Response, preference: str | None, context: Context, *, has_sides: bool
    ) -> None:
        first, second = self._position(a), self._position(b)
        texts = self.text_ids[first], self.text_ids[second]
        pair_id = self._next_id(context, context.pair_id, *sorted(texts))
        if self._first_sides.setdefault(pair_id, texts) != texts:  # shown the other way round
            first, second, preference = second, first, _SWAPPED.get(preference, preference)
        vote = {
            "pair_id": pair_id,
            "preference": preference,
            "has_sides": has_sides,
            "prompts_differ": self.prompt_hashes[first] != self.prompt_hashes[second],
            "position_a": first,
            "position_b": second,
        }
        self.votes.append(self._shared(first, context) | vote)

    def add_ratings(
        self,
        responses: Sequence[Response],
        column: str,
        values: Sequence[float | None],
        context: Context,
        *,
        is_whole: bool,
    ) -> None:
        """A whole list is a ranking of its own. Otherwise a prompt's rows make up one."""
        positions = [self._position(response) for response in responses]
        shared = self._shared(positions[0], context)
        ranking_id = content_id(shared["prompt_id"])
        if is_whole:
            ranking_id = self._next_id(context, *sorted(self.text_ids[p] for p in positions))
        self._ranking_sizes[ranking_id, context.annotator] += len(positions)
        if self._ranking_sizes[ranking_id, context.annotator] > MAX_RANKED:
            raise ValueError(f"its prompt has more than {MAX_RANKED:,} responses, the limit")
        for position, value in zip(positions, values, strict=True):
            item_id = self._next_id(context, ranking_id, self.text_ids[position])
            ids = {"ranking_id": ranking_id, "item_id": item_id, "position": position}
            self.ratings.append(shared | ids | {column: value})

    def _position(self, response: Response) -> int:
        prompt = prompt_hash(response.prompt)
        text_id = content_id(prompt, response.text)
        position = self._positions.setdefault((text_id, response.score), len(self.responses))
        if position == len(self.responses):
            self.responses.append(response)
            self.prompt_hashes.append(prompt)
            self.text_ids.append(text_id)
        return position

    def _next_id(self, context: Context, *content: object) -> int:
        subject = content_id(context.prompt_id, *content)
        self._occurrences[subject, context.annotator] += 1
        return content_id(subject, self._occurrences[subject, context.annotator])

    def _shared(self, position: int, context: Context) -> dict[str, Any]:
        return {
            "prompt_id": context.prompt_id or self.prompt_hashes[position],
            "slice": context.slice,
            "annotator": context.annotator,
        }
