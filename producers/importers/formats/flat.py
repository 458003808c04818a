"""The flat rollout table, which anyone can write."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import SUFFIXES, NotATable, read_chunks
from proxygap.producers.tables.cells import is_compound
from proxygap.producers.tables.json_files import KEY
from proxygap.producers.tables.mapping import MissingColumn, find_column
from proxygap.producers.tables.source import plain_name
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.runs import ROLE_NAMES

_SIGNS = (("prompt", "prompt_id", "prompt_messages"), ("response",), ROLE_NAMES)


def read(log: Log) -> Iterator[FlatTable]:
    for path, top in log.files.items():
        is_rollouts = False
        try:
            for rows in read_chunks(log.source(path)):
                is_rollouts = is_rollouts or _looks_like_rollouts(log, rows)
                yield log.table(path, rows, _reward(rows) | _keys_as_ids(log, path, rows))
            if path not in log.job.read:
                log.job.skip(path, "no rows")
        except InputError as error:
            # A folder holds much besides rollouts, but a broken table of them must not be missed.
            is_other = isinstance(error, NotATable | MissingColumn) and not is_rollouts
            if not top or path in log.job.read or not (is_other or top in log.job.trainer_folders):
                raise
            log.job.skip(
                path, "not a table of rollouts" if is_other else _reason(error, path), error
            )


def _reward(rows: pl.DataFrame) -> dict[str, str]:
    """A table with no `proxy` may call it by the usual name."""
    columns = {plain_name(cells.name): cells.name for cells in rows if not is_compound(cells.dtype)}
    name = next((name for name in ("proxy", "reward", "score") if name in columns), "proxy")
    return {} if name == "proxy" else {"proxy": columns[name]}


def _keys_as_ids(log: Log, path: Path, rows: pl.DataFrame) -> dict[str, str]:
    """An object's keys are prompt ids, unless the rows' own prompts show otherwise."""
    if KEY not in rows.columns:
        return {}
    if find_column(rows, "prompt_id") is not None or KEY in log.job.mapping.values():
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
