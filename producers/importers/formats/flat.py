"""The flat rollout table, which anyone can write."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import FIELDS, FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import SUFFIXES, NotATable, read_chunks
from proxygap.producers.tables.json_files import KEY
from proxygap.producers.tables.mapping import find_column, with_plain_names
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.runs import ROLE_NAMES

_SIGNS = (("prompt", "prompt_id", "prompt_messages"), ("response",), ROLE_NAMES)


def read(log: Log) -> Iterator[FlatTable]:
    for path, top in log.files.items():
        try:
            yield from _read_file(log, path, is_named=top is None)
        except InputError as error:
            # A folder holds much besides rollouts, but a broken table of them must not be missed.
            is_other = isinstance(error, NotATable) or log.is_beside_trainer
            if top is None or path in log.job.read or not is_other:
                raise
            log.job.skip(path, _reason(error, path))


def _read_file(log: Log, path: Path, is_named: bool) -> Iterator[FlatTable]:
    for rows in read_chunks(log.source(path)):
        rows = with_plain_names(rows, (*FIELDS, *ROLE_NAMES))
        fields = {"proxy": "reward"} if "proxy" not in rows.columns else {}
        fields |= _keys_as_ids(log, path, rows)
        try:
            yield log.table(path, rows, fields)
        except InputError as error:
            raise (
                error
                if is_named or _looks_like_rollouts(log, rows)
                else NotATable("not a table of rollouts")
            ) from None
    if path not in log.job.read:
        log.job.skip(path, "no rows")


def _keys_as_ids(log: Log, path: Path, rows: pl.DataFrame) -> dict[str, str]:
    """An object's keys are prompt ids, unless the rows' own prompts show otherwise."""
    if KEY not in rows.columns or log.source(path).suffix != ".json":
        return {}
    if "prompt_id" in rows.columns or KEY in log.job.mapping.values():
        return {}
    prompts = find_column(rows, log.job.mapping.get("prompt", "prompt"))
    if prompts is not None:
        pairs = set(zip(rows[KEY], map(str, prompts.to_list()), strict=True))
        if len(pairs) > rows[KEY].n_unique():
            raise InputError(
                f"The keys of {path}, such as {rows[KEY][0]!r:.60}, each hold several prompts. "
                f"Say what they are: --map step={KEY}, --map run={KEY} or --map slice={KEY}."
            )
        are_row_numbers = rows[KEY].to_list() == list(map(str, range(rows.height)))
        if are_row_numbers or len(pairs) > len({prompt for _, prompt in pairs}):
            return {}
    return {"prompt_id": KEY}


def _looks_like_rollouts(log: Log, rows: pl.DataFrame) -> bool:
    def has(name: str) -> bool:
        return find_column(rows, log.job.mapping.get(name, name)) is not None

    return sum(any(map(has, names)) for names in _SIGNS) > 1 or (has("step") and has("proxy"))


def _reason(error: InputError, path: Path) -> str:
    return str(error).removeprefix(str(path)).lstrip(", ").partition(". ")[0].rstrip(".")


FORMAT = Format("flat", SUFFIXES, lambda path, keys: True, read)
