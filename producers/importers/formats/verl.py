"""verl: `{step}.jsonl` in `validation_data_dir` or `rollout_data_dir`."""

from collections.abc import Collection, Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import read_chunks

FIELDS = {"prompt": "input", "response": "output", "proxy": "score", "slice": "data_source"}


def recognises(path: Path, keys: Collection[str]) -> bool:
    is_numbered = path.name.partition(".")[0].isdigit()
    return (
        {"input", "output", "score"} <= {*keys}
        and "run" not in keys
        and (is_numbered or "gts" in keys)
    )


def read(log: Log) -> Iterator[FlatTable]:
    for path in log.files:
        for rows in read_chunks(log.source(path)):
            # `uid` is new at every step, so it is no prompt id. It does mark a batch's filler.
            if rows.schema.get("uid") == pl.String:
                padding = rows["uid"].str.starts_with("pad").fill_null(False)
                if padding.any():
                    rows = rows.filter(~padding)
                    log.job.note(f"{log.run}: verl's padding rows were left out.")
            yield log.table(path, rows, FIELDS)


FORMAT = Format(
    "verl",
    (".jsonl",),
    recognises,
    read,
    advice="Set trainer.validation_data_dir and trainer.test_freq, and import that folder",
    run_folder=lambda path: path.parent,
)
