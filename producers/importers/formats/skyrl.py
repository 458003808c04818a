"""SkyRL: `dumped_evals/global_step_{N}_evals/{source}.jsonl`."""

import math
from collections.abc import Iterator
from pathlib import Path

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables.cells import Record

FIELDS = {
    "prompt": "input_prompt",
    "response": "output_response",
    "proxy": "score",
    "slice": "data_source",
}
AGGREGATES = "aggregated_results.jsonl"


def read(log: Log) -> Iterator[FlatTable]:
    for path in log.files:
        for rows in log.flattened(path, _with_one_score):
            yield log.table(path, rows, FIELDS)


def _with_one_score(record: Record) -> list[Record]:
    if isinstance(by_token := record.get("score"), list):
        return [record | {"score": math.fsum(by_token) if by_token else None}]
    return [record]


def _run_folder(path: Path) -> Path:
    dumps = next((folder for folder in path.parents[:2] if folder.name == "dumped_evals"), None)
    return dumps.parent if dumps else path.parents[path.parent.name.startswith("global_step_")]


def _leaves_out(path: Path) -> str | None:
    if path.name == AGGREGATES:
        return "means, not rollouts"
    return "no step; name the file and give --step" if path.parent.name == "eval_only" else None


FORMAT = Format(
    "skyrl",
    (".jsonl",),
    lambda path, keys: {"input_prompt", "output_response"} <= {*keys} or path.name == AGGREGATES,
    read,
    advice="Set trainer.dump_eval_results=true and trainer.eval_interval",
    run_folder=_run_folder,
    leaves_out=_leaves_out,
)
