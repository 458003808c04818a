"""The pipeline of *When RLHF Fails*: `rollout_examples_{family}_policy_step_{N}.jsonl`."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import read_chunks

FIELDS = {"response": "generated", "uncertainty": "u", "kl": "mean_kl_sft", "proxy": "R_phi"}
JUDGES = {"judge": "R_dagger", "judge_2": "R_dagger_2"}
# The columns `judge` and `judge_2` hold no scores, but the name of each score's provider.
PROVIDERS = {role: f"{column}_provider" for role, column in JUDGES.items()}


def read(log: Log) -> Iterator[FlatTable]:
    judges = {role: log.job.mapping.get(role, column) for role, column in JUDGES.items()}
    fields = FIELDS | JUDGES | {f"{role}_name": f"{at}_provider" for role, at in judges.items()}
    for path, top in log.files.items():
        if top and log.step_in_path(path) is None and log.job.step is None:
            log.job.skip(path, "no step; name the file and give --step")
            continue
        for rows in read_chunks(log.source(path)):
            rows = rows.rename(PROVIDERS, strict=False)
            if "model" not in rows.columns:
                yield log.table(path, rows, fields)
                continue
            # One file holds several policies, and each is a run.
            for own in rows.with_columns(run=pl.col("model")).partition_by("model"):
                yield log.table(path, own, fields, run=log.job.run or f"{log.run}/{own['run'][0]}")


def _family(path: Path) -> Path:
    name = re.sub(r"^rollout_examples_?|(_?policy)?(_step_\d+)?\.jsonl(\.gz)?$", "", path.name)
    return path.parent / name


FORMAT = Format(
    "paper",
    (".jsonl",),
    lambda path, keys: {"generated", "R_phi"} <= {*keys},
    read,
    run_folder=_family,
)
