"""What a reader works with: one run's files, and the step from their rows to flat tables."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from proxygap.producers.flat_table import (
    FIELDS,
    LABELS,
    SCORER_NAMES,
    SOURCE,
    STEP_LABEL,
    TEXTS,
    FlatTable,
    is_score,
    require_columns,
)
from proxygap.producers.importers.job import Job
from proxygap.producers.tables import ROW, Source
from proxygap.producers.tables.cells import Record, frame, is_compound, values
from proxygap.producers.tables.json_files import record_chunks
from proxygap.producers.tables.mapping import (
    find_column,
    find_value,
    no_such_column,
    with_fields,
    with_plain_names,
)
from proxygap.producers.tables.source import plain_name
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.runs import ROLE_NAMES

PROBE_ADVICE = "Sample a fixed set of prompts at every checkpoint, with proxygap.ProbeCallback"
_NEEDED_IN_EVERY_FILE = ("run", "step", "prompt", "prompt_id")
_TEXT_FIELDS = ("step", *LABELS, *TEXTS, *SCORER_NAMES)
_HOLDS_SCORES = re.compile(r"(rewards?|scores?)(_.*)?")
_STEP_IN_NAME = re.compile(rf"(?i)(?<![a-z]){STEP_LABEL}")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    # Takes the file and the keys of its first line, if it is JSON Lines.
    recognises: Callable[[Path, Collection[str]], object]
    read: Callable[[Log], Iterator[FlatTable]]
    advice: str = PROBE_ADVICE
    # The folder that stands for the file's run. Without one, the rows name their runs.
    run_folder: Callable[[Path], Path] | None = None
    # Why a recognised file is left out, if it is.
    leaves_out: Callable[[Path], str | None] = lambda _: None


@dataclass
class Log:
    """The files of one format that one run left."""

    job: Job
    format: Format
    folder: Path | None
    # Each file, and the folder that it was found in if the user did not name it.
    files: dict[Path, Path | None] = field(default_factory=dict)
    run: str | None = None

    def source(self, path: Path) -> Source:
        mapped = self.job.mapping
        text = {*_TEXT_FIELDS, *(mapped[name] for name in _TEXT_FIELDS if name in mapped)}
        expected = frozenset({*FIELDS, *ROLE_NAMES, *mapped.values()})
        return Source(path, frozenset(text), expected, self.job.note)

    def flattened(
        self,
        path: Path,
        flatten: Callable[[Record], Iterable[Record]],
        chunks: Iterable[list[Record]] | None = None,
    ) -> Iterator[pl.DataFrame]:
        """The rows that `flatten` makes of each record, with whatever `--map` finds in it."""
        wanted = [*self.job.mapping.values(), *self.job.lower_is_better]
        for records in record_chunks(self.source(path)) if chunks is None else chunks:
            rows: list[Record] = []
            for record in records:
                found = {key: find_value(record, key) for key in wanted}
                found = {key: value for key, value in found.items() if value is not None}
                try:
                    rows += (found | row | {ROW: record[ROW]} for row in flatten(record))
                except (LookupError, TypeError, AttributeError, ValueError) as error:
                    raise InputError(
                        f"{path}, row {record[ROW]} is not as {self.format.name} writes it "
                        f"({error!r:.80}). Try --format flat with --map."
                    ) from error
            if rows:
                yield frame(rows)

    def table(
        self,
        path: Path,
        rows: pl.DataFrame,
        fields: Mapping[str, str] | None = None,
        *,
        run: str | None = None,
        step: int | None = None,
    ) -> FlatTable:
        """`fields` says where this format keeps each field and role, unless the user says.

        `run` names the rows' run in place of the log's, and `step` is their step if they have none.
        """
        job, columns = self.job, rows.columns
        rows = _with_components(with_plain_names(rows, (*FIELDS, *ROLE_NAMES)))
        rows, lower = self._with_directed(rows)
        defaults = {name: rows[at] for name, at in (fields or {}).items() if at in rows.columns}
        chosen = self._chosen(path, rows)
        found = defaults | chosen
        scores = {role: found.pop(role) for role in ROLE_NAMES if role in found}
        rows = with_fields(with_fields(rows, found), {c.name: c for c in scores.values()})
        rows = self._placed(path, rows, run or self.run, step)
        # Only in a flat table does a column's name give it a role.
        cancelled = dict.fromkeys(ROLE_NAMES if self.format.run_folder else ())
        table = FlatTable(
            pl.DataFrame([_widened(cells) for cells in rows]),
            default_roles=cancelled | {r: c.name for r, c in scores.items() if r not in chosen},
            chosen_roles={role: cells.name for role, cells in scores.items() if role in chosen},
            lower_is_better=lower,
        )
        if rows.height:
            require_columns(table)
            job.read[path] = self.format.name
            job.columns |= dict.fromkeys(columns)
            job.names_scorers |= not set(SCORER_NAMES).isdisjoint(rows.columns)
            job.found |= {name: cells.name for name, cells in chosen.items()}
            runs = [run or self.run] if run or self.run else rows["run"].unique().to_list()
            job.advice |= dict.fromkeys(map(str, runs), self.format.advice)
        return table

    def unmapped_scores(self, rows: pl.DataFrame) -> list[str]:
        mapped = set(map(plain_name, self.job.mapping.values()))
        return [c.name for c in rows if is_score(c) and plain_name(c.name) not in mapped]

    def step_in_path(self, path: Path) -> int | None:
        """`step_200` in the file's name or a near folder's; `200` or `base` as a whole name."""
        top = self.files.get(path)
        inside = path.relative_to(top).parts[:-1] if top and path.is_relative_to(top) else ()
        for name in (path.name, *(folder.name for folder in path.parents[: max(len(inside), 3)])):
            if match := _STEP_IN_NAME.search(name):
                return int(match[1])
        for name in (path.name.partition(".")[0], *reversed(inside)):
            if re.fullmatch(r"\d{1,15}|base", name):
                return 0 if name == "base" else int(name)
        return None

    def _chosen(self, path: Path, rows: pl.DataFrame) -> dict[str, pl.Series]:
        found = {}
        for name, column in self.job.mapping.items():
            if (cells := find_column(rows, column)) is not None:
                found[name] = cells
            elif name in _NEEDED_IN_EVERY_FILE:
                raise no_such_column(path, name, column, rows.columns)
        return found

    def _with_directed(self, rows: pl.DataFrame) -> tuple[pl.DataFrame, frozenset[str]]:
        """A name that is no column may still be a role or a scorer, which the writer checks."""
        found = {name: find_column(rows, name) for name in self.job.lower_is_better}
        columns = {cells.name: cells for cells in found.values() if cells is not None}
        names = (name if cells is None else cells.name for name, cells in found.items())
        return with_fields(rows, columns), frozenset(names)

    def _placed(
        self, path: Path, rows: pl.DataFrame, run: str | None, step: int | None
    ) -> pl.DataFrame:
        """Give the rows the source, run and step that come from outside them."""
        if "step" not in rows.columns:
            step = self.step_in_path(path) if step is None else step
            rows = _with_constants(rows, step=step)
            if step is not None and self.job.step is None and not self.format.run_folder:
                self.job.note("Files with no `step` column have the step that their path names.")
        if "run" in self.job.mapping and not self.job.run:
            run = None
        self._forbid_merges(path, rows, run)
        return _with_constants(rows, run=run, step=self.job.step, **{SOURCE: str(path)})

    def _forbid_merges(self, path: Path, rows: pl.DataFrame, run: str | None) -> None:
        renames_runs = run and "run" in rows.columns
        if not renames_runs and (self.job.step is None or "step" not in rows.columns):
            return
        places = _with_constants(rows, **{n: 0 for n in ("run", "step") if n not in rows.columns})
        for own_run, own_step in places.select("run", "step").unique().rows():
            own_run, own_step = str(own_run), str(own_step)
            if self.job.step is not None:
                what = "checkpoint. Leave out --step, or import one step at a time"
                self.job.forbid_merge((run or own_run,), own_step, path, what)
            if renames_runs:
                what = f"run, {run!r}. Import them apart, each with its own --run"
                self.job.forbid_merge((run, own_step), own_run, path, what)


def _with_constants(rows: pl.DataFrame, **constants: Any) -> pl.DataFrame:
    columns = {
        name: pl.Series(name, [value]).new_from_index(0, rows.height)
        for name, value in constants.items()
        if value is not None
    }
    return with_fields(rows, columns)


def _with_components(rows: pl.DataFrame) -> pl.DataFrame:
    """Make a scorer of each number in an object such as `rewards: {"format": 1, "tests": 0}`."""
    found: dict[str, pl.Series] = {}
    for cells in rows:
        if is_compound(cells.dtype) and _HOLDS_SCORES.fullmatch(plain_name(cells.name)):
            if isinstance(cells.dtype, pl.Struct):
                parts = cells.struct.unnest()
            else:
                parts = frame([value if isinstance(value, dict) else {} for value in values(cells)])
            scores = (part.alias(f"{cells.name}.{part.name}") for part in parts if is_score(part))
            found |= {score.name: score for score in scores}
    return with_fields(rows, found)


def _widened(cells: pl.Series) -> pl.Series:
    """The writer joins small files of one schema, and a score may be 1 here and 0.5 there."""
    return cells.cast(pl.Float64) if cells.dtype != pl.Float64 and is_score(cells) else cells
