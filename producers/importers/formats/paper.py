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
# The columns `judge` and `judge_2` name each score's provider.
PROVIDERS = {column: role for role, column in JUDGES.items()}


def read(log: Log) -> Iterator[FlatTable]:
    judges = JUDGES | {role: log.job.mapping[role] for role in JUDGES if role in log.job.mapping}
    names = {f"{role}_name": PROVIDERS[at] for role, at in judges.items() if at in PROVIDERS}
    for path, top in log.files.items():
        if top and log.step_in_path(path) is None and log.job.step is None:
            log.job.skip(path, "no step; name the file and give --step")
            continue
        for rows in read_chunks(log.source(path)):
            if "model" not in rows.columns:
                yield log.table(path, rows, FIELDS | JUDGES | names)
                continue
            # One file holds several policies, and each is a run.
            for (model,), own in rows.with_columns(run=pl.col("model")).group_by(
                "model", maintain_order=True
            ):
                run = log.job.run or f"{log.run}/{model}"
                yield log.table(path, own, FIELDS | JUDGES | names, run=run)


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
