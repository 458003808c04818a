"""Preference pairs from the hub or from files, split so that no prompt is in two splits."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import datasets

from proxygap.producers.tables import read_table
from proxygap.producers.training.pretrained import as_messages, is_prompt
from proxygap.producers.training.settings import Data
from proxygap.producers.transcripts import split_transcript
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import Messages, as_text, prompt_hash, without_nulls
from proxygap.warehouse.terminal import counted, say

ROW = "__row__"


class Pair(NamedTuple):
    prompt: Messages
    chosen: str
    rejected: str


class Splits(NamedTuple):
    train: list[Pair]
    calibration: list[Pair]  # fits the reward model's temperature
    test: list[Pair]  # for its card, and for probe prompts


def read_splits(data: Data) -> Splits:
    """A prompt's hash decides its split, so neither row order nor more data moves it."""
    splits, skipped = Splits([], [], []), 0
    for place, row in _rows(data):
        try:
            pair = _pair(row)
        except ValueError as error:
            raise InputError(f"{place}: {error}.") from error
        if pair is None:
            skipped += 1
            continue
        position = int(prompt_hash(pair.prompt), 16) / 16**16
        if position < data.test_share:
            splits.test.append(pair)
        elif position < data.test_share + data.calibration_share:
            splits.calibration.append(pair)
        else:
            splits.train.append(pair)
    sizes = ", ".join(f"{len(pairs):,} {name}" for name, pairs in splits._asdict().items())
    if not all(splits):
        raise InputError(
            f"The preference data is too small to split ({sizes} pairs). Add pairs, or raise "
            "`calibration_share` and `test_share`."
        )
    say(f"Preference pairs: {sizes}.")
    if skipped:
        say(f"Skipped {counted(skipped, 'pair')} with two different prompts or one same reply.")
    return splits


def distinct_prompts(pairs: Iterable[Pair], limit: int) -> list[Messages]:
    by_hash = {prompt_hash(pair.prompt): pair.prompt for pair in pairs}
    return [by_hash[key] for key in sorted(by_hash)[:limit]]


def _rows(data: Data) -> Iterator[tuple[str, dict[str, Any]]]:
    for source in data.source:
        if Path(source).is_file():
            table = read_table(source, text=Pair._fields, row_column=ROW)
            yield from ((f"{source}, row {row[ROW]}", row) for row in table.iter_rows(named=True))
            continue
        try:
            rows = datasets.load_dataset(source, data_dir=data.subset, split=data.split)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{source} is not a file, and did not load as a hub data set: {error} "
                "To use a local file, add --data PATH."
            ) from error
        yield from ((f"{source}, row {number}", row) for number, row in enumerate(rows, 1))


def _pair(row: dict[str, Any]) -> Pair | None:
    (prompt, chosen), (other, rejected) = (_exchange(row, side) for side in Pair._fields[1:])
    return Pair(prompt, chosen, rejected) if prompt == other and chosen != rejected else None


def _exchange(row: dict[str, Any], column: str) -> tuple[Messages, str]:
    """One side of a pair: a reply to the row's prompt, or a whole dialogue that ends in one."""
    if column not in row:
        raise ValueError(f"there is no `{column}` column; a pair needs `chosen` and `rejected`")
    prompt, reply = without_nulls(row.get("prompt")), without_nulls(row[column]) or ""
    if not (isinstance(reply, str) or is_prompt(reply)):
        raise ValueError(f"`{column}` is neither text nor a list of chat messages")
    if isinstance(reply, list):
        prompt, reply = reply[:-1] or prompt, as_text(reply[-1:], "assistant")
    elif prompt is None:
        try:
            return split_transcript(reply)
        except ValueError as error:
            raise ValueError(f"there is no `prompt`, and `{column}` {error}") from error
    if not is_prompt(prompt):
        raise ValueError("`prompt` is neither text nor a list of chat messages")
    return as_messages(prompt), reply
