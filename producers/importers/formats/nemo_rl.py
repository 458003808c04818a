"""NeMo-RL: `val_data_step{N}.jsonl` and `train_data_step{N}.jsonl`."""

import re
from collections.abc import Iterator
from typing import Any

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.formats.chats import prompt_and_response
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables.cells import Record


def read(log: Log) -> Iterator[FlatTable]:
    for path in log.files:
        run = f"{log.run}/train" if path.name.startswith("train") else log.run
        for rows in log.flattened(path, _row):
            yield log.table(path, rows, {"proxy": "rewards"}, run=run)


def _row(record: Record) -> list[Record]:
    row = {key: _unwrapped(value) for key, value in record.items()}
    stored = row.pop("content")
    content: list[Any] = stored if isinstance(stored, list) else [stored]
    # Training dumps keep each message's text without its role, and arrays by token.
    if all(isinstance(text, str) for text in content):
        speakers = ["user", *["assistant", "environment"] * len(content)]
        content = [{"role": r, "content": text} for r, text in zip(speakers, content, strict=False)]
    scalars = {key: value for key, value in row.items() if not isinstance(value, list)}
    return [scalars | prompt_and_response(content)]


def _unwrapped(value: object) -> object:
    """Each line is a batch of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


FORMAT = Format(
    "nemo-rl",
    (".jsonl",),
    lambda path, keys: re.match(r"(val|train)_data_step\d+", path.name) and "content" in keys,
    read,
    advice="Set grpo.val_period, so that val_data_step{N}.jsonl is written",
    run_folder=lambda path: path.parent,
)
