"""Weights & Biases tables: `media/table/{key}_{n}_{hash}.table.json`."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import ROW
from proxygap.producers.tables.cells import Record
from proxygap.producers.tables.json_files import record_chunks
from proxygap.warehouse.errors import InputError

MAX_ROWS = 10_000
SYNONYMS = {
    "step": ("step", "global_step"),
    "prompt": ("prompt", "input", "query", "question"),
    "response": ("response", "completion", "output"),
    "proxy": ("proxy", "reward", "score"),
}


def read(log: Log) -> Iterator[FlatTable]:
    earlier: list[Record] = []
    for path, top in log.files.items():
        records = [record for chunk in record_chunks(log.source(path)) for record in chunk]
        if len(records) == MAX_ROWS:
            log.job.note(
                f"{log.run}: W&B cuts a table at {MAX_ROWS:,} rows, so later rows are probably "
                "missing. The copy in the run's artifacts holds more."
            )
        # A cumulative table starts with all the rows of the one before. NaN is equal as text.
        repeated = len(earlier) if repr(records[: len(earlier)]) == repr(earlier) else 0
        earlier = records
        for rows in log.flattened(path, _narrowed, [records[repeated:]]):
            fields = _fields(log, rows)
            if top and not {"prompt", "prompt_id"} & {*fields, *log.job.mapping, *rows.columns}:
                log.job.skip(path, "not a table of rollouts")
            elif "step" not in fields | dict(log.job.mapping) and log.job.step is None:
                raise InputError(
                    f"{path} has no step column, and the number in its name counts W&B's own "
                    "steps. Use --map step=COLUMN or --step N."
                )
            else:
                yield log.table(path, rows, fields)


def _narrowed(record: Record) -> list[Record]:
    """verl puts a step's samples side by side: `input_1 output_1 score_1 input_2 …`."""
    if "input_1" not in record:
        return [record]
    samples: dict[str, Record] = {}
    shared = {}
    for name, value in record.items():
        if match := re.fullmatch(r"(.+)_(\d+)", name):
            samples.setdefault(match[2], {})[match[1]] = value
        elif name != ROW:
            shared[name] = value
    return [shared | sample for sample in samples.values() if sample.get("input") is not None]


def _fields(log: Log, rows: pl.DataFrame) -> dict[str, str]:
    columns = {name.lower(): name for name in rows.columns}
    fields = {
        field: columns[name]
        for field, names in SYNONYMS.items()
        for name in reversed(names)
        if name in columns
    }
    scores = log.unmapped_scores(rows)
    return ({"proxy": scores[0]} if len(scores) == 1 else {}) | fields


def _run_folder(path: Path) -> Path:
    """Each key of a W&B run is a run here, since training and validation have their own."""
    key = re.sub(r"(_\d+_[0-9a-f]+)?\.table\.json(\.gz)?$", "", path.name)
    inside = re.fullmatch(r"(.*?)(?:/files)?/media/table(/.*|)", path.parent.as_posix())
    return Path(inside[1] + inside[2] if inside else path.parent) / key


FORMAT = Format(
    "wandb",
    (".json",),
    lambda path, keys: ".table.json" in path.name,
    read,
    advice="Log the same validation prompts at every checkpoint (in verl, "
    "trainer.log_val_generations)",
    run_folder=_run_folder,
)
