"""Which scorer plays which role in a run, and which way each scorer points."""

import polars as pl

from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Key
from proxygap.warehouse.tables.runs import ROLES, SCORERS


def assign_role(batch: Batch, run: str, role: str, scorer: str | None) -> None:
    """Give a role to one scorer at every step of the run, or to none."""
    record = pl.DataFrame({"run": [run], "role": [role], "scorer": [scorer], "chosen": [True]})
    batch.put(Key(ROLES.name, run, source=role), ROLES, record)


def declare_scorers(batch: Batch, directions: dict[tuple[str, str], bool]) -> None:
    """Record, for each run and scorer, whether a higher score is better."""
    records = [
        (batch.part_id(Key(SCORERS.name, run, source=scorer)), run, scorer, higher_is_better)
        for (run, scorer), higher_is_better in directions.items()
    ]
    batch.put_parts(SCORERS, pl.DataFrame(records, SCORERS.schema, orient="row"))
