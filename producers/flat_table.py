"""The flat rollout table: what it must hold, and its cells in the lake's types."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NoReturn

import polars as pl
from pydantic_core import from_json

from proxygap.producers.tables import cells as table_cells
from proxygap.producers.tables.cells import JSON, is_compound, json_text
from proxygap.producers.tables.mapping import MissingColumn, with_plain_names
from proxygap.producers.tables.numerals import GROUPED, parse_numbers
from proxygap.producers.tables.source import MAX_FIELD_BYTES, ROW, plain_name
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import as_text, prompt_hash, without_nulls
from proxygap.warehouse.tables.runs import ROLE_NAMES

# Columns that a reader adds: where each row came from, for replacement and for messages.
SOURCE, SOURCE_ROW = "__source__", ROW
LABELS = ("run", "prompt_id", "sample", "setting", "slice")
MEASURES = ("uncertainty", "kl")
TEXTS = ("prompt", "prompt_messages", "response", "response_messages")
SCORER_NAMES = tuple(f"{role}_name" for role in ROLE_NAMES)
FIELDS = ("step", *LABELS, *MEASURES, *TEXTS, *SCORER_NAMES)

# Numbers that trainers and pandas write which say nothing of how good a response is.
_NOT_A_SCORE = re.compile(
    r"i|uid|(.*_)?id|((row|sample|prompt|example|group|task)_)?(idx|index)|unnamed:_\d+"
    r"|_index_level_\d+_|(global)?_step|epoch|seed|_?timestamp|gts|pred|advantages?"
)
STEP_LABEL = r"(?:step|checkpoint|ckpt|iter|iteration)[ _=-]?(\d+)"
_MESSAGES_AS_TEXT = r'^\[\s*\{\s*"(?:role|content)"\s*:'


@dataclass(frozen=True)
class FlatTable:
    """Some rows of a flat table, with `SOURCE` and `SOURCE_ROW`, and what their columns mean.

    `prompt` and `response` hold text or lists of messages. Messages may also come as JSON text in
    `prompt_messages` and `response_messages`. Column names may be in any letter case.
    """

    rows: pl.DataFrame
    # Role -> column, beyond the columns that are named after a role. None cancels such a name.
    default_roles: Mapping[str, str | None] = field(default_factory=dict)
    chosen_roles: Mapping[str, str] = field(default_factory=dict)
    lower_is_better: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", with_plain_names(self.rows, (*FIELDS, *ROLE_NAMES)))

    @property
    def roles(self) -> dict[str, str]:
        named = {role: role for role in ROLE_NAMES if role in self.rows.columns}
        defaults = {**named, **self.default_roles}.items()
        taken = self.chosen_roles.values()
        free = {role: name for role, name in defaults if name and name not in taken}
        return free | {**self.chosen_roles}

    @property
    def score_columns(self) -> list[str]:
        """Any column with a role or a direction is a scorer, as is every other that looks it."""
        named = {*self.roles.values(), *self.lower_is_better.difference(FIELDS)}
        return [cells.name for cells in self.rows if cells.name in named or is_score(cells)]

    def refuse(self, bad: pl.Series, column: str, problem: str) -> NoReturn:
        row = self.rows.filter(bad).row(0, named=True)
        others = f" ({bad.sum() - 1:,} more rows too)" if bad.sum() > 1 else ""
        cell = "the cell" if row.get(column) in (None, "") else repr(str(row[column])[:60])
        raise InputError(
            f"{row[SOURCE]}, row {row[SOURCE_ROW]}, column {column!r}: "
            f"{cell} {problem}{others}. Nothing was written."
        )


def is_score(cells: pl.Series) -> bool:
    name = plain_name(cells.name)
    return (
        (cells.dtype.is_numeric() or cells.dtype == pl.Boolean)
        and name not in FIELDS
        and cells.name != SOURCE_ROW
        and not _NOT_A_SCORE.fullmatch(name)
    )


def rollout_columns(table: FlatTable) -> pl.DataFrame:
    """Everything but the scores, checked and typed."""
    require_columns(table)
    _require_distinct_scorers(table)
    rollouts = pl.DataFrame(
        [
            _steps(table),
            *(_labels(table, name) for name in LABELS),
            *(numbers(table, name) for name in MEASURES),
            *_texts(table, "prompt", speaker="user"),
            *_texts(table, "response", speaker="assistant"),
            _extras(table),
        ]
    )
    rollouts = rollouts.with_columns(prompt_hash=_prompt_hashes(rollouts))
    rollouts = rollouts.with_columns(pl.coalesce("prompt_id", "prompt_hash"))
    if rollouts["run"].has_nulls():
        table.refuse(rollouts["run"].is_null(), "run", "is empty; every row needs its run")
    if rollouts["prompt_id"].has_nulls():
        column = "prompt" if "prompt" in table.rows.columns else "prompt_id"
        table.refuse(rollouts["prompt_id"].is_null(), column, "is empty; every row needs a prompt")
    return rollouts


def numbers(table: FlatTable, name: str) -> pl.Series:
    """A column as floats. NaN, infinity and the usual spellings of "missing" become NULL."""
    cells = _scalars(table, name, "a number")
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean or cells.null_count() == len(cells):
        values = cells.cast(pl.Float64)
    else:
        values, bad = parse_numbers(cells.cast(pl.String))
        if bad.any():
            advice = "write it like -1234.5, and leave a missing one empty"
            table.refuse(bad, name, f"is not clearly a number; {advice}")
    return values.set(~values.is_finite().fill_null(False), None)


def scorer_names(table: FlatTable, column: str) -> pl.Series:
    """Who gave each of a column's scores: its `_name` column, or else the column itself."""
    # A column named after a role keeps that role's names, whatever role it now has.
    mapped = (role for role, name in table.roles.items() if name == column)
    free = (role for role in mapped if role not in table.rows.columns)
    role = column if column in ROLE_NAMES else next(free, None)
    names = _labels(table, f"{role}_name") if role else None
    if names is None or names.null_count() == len(names):
        return pl.repeat(column, table.rows.height, eager=True)
    return names.fill_null(column)


def require_columns(table: FlatTable) -> None:
    present = set(table.rows.columns)
    needs = [
        ({"run"}, "no `run` column. Add one, or give the run's name (--run NAME)"),
        ({"step"}, "no `step` column. Add one, or use --step N or --map step=COLUMN"),
        (
            {"prompt", "prompt_id", "prompt_messages"},
            "neither a `prompt` nor a `prompt_id` column. Add one, or use --map prompt=COLUMN",
        ),
        *(({name}, f"no column {name!r} to be the {role}") for role, name in table.roles.items()),
    ]
    for columns, problem in needs:
        if present.isdisjoint(columns):
            found = ", ".join(name for name in table.rows.columns if not name.startswith("__"))
            raise MissingColumn(f"{table.rows[SOURCE][0]} has {problem}. Its columns: {found}.")


def _require_distinct_scorers(table: FlatTable) -> None:
    if set(SCORER_NAMES).isdisjoint(table.rows.columns):
        return
    names = {column: scorer_names(table, column) for column in table.score_columns}
    for first, second in combinations(names, 2):
        if (same := names[first] == names[second]).any():
            name = names[first].filter(same)[0]
            table.refuse(same, second, f"and {first!r} both come from a scorer named {name!r}")


def _scalars(table: FlatTable, name: str, expected: str) -> pl.Series:
    if name not in table.rows.columns:
        return pl.repeat(None, table.rows.height, dtype=pl.String, eager=True).alias(name)
    cells = table.rows[name]
    if not is_compound(cells.dtype):
        return cells
    values = table_cells.values(cells)
    if (bad := pl.Series([isinstance(value, list | dict) for value in values])).any():
        table.refuse(
            bad, name, f"is not {expected}; --map reaches inside, as {name}[0] or {name}.KEY"
        )
    return table_cells.column(name, values)


def _labels(table: FlatTable, name: str) -> pl.Series:
    cells = _scalars(table, name, "a name or a number")
    if cells.dtype.is_float():  # pandas turns whole numbers into floats when one is missing
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _steps(table: FlatTable) -> pl.Series:
    steps = _scalars(table, "step", "a step")
    if not steps.dtype.is_integer():
        labels = steps.cast(pl.String)
        distinct = labels.drop_nulls().unique()
        steps = labels.replace_strict(distinct, parse_steps(distinct), default=None)
    steps = steps.cast(pl.Int64, strict=False)
    if (bad := (steps < 0).fill_null(True)).any():
        table.refuse(bad, "step", "is not a step such as 200, `checkpoint-200` or `base`")
    return steps


def parse_steps(labels: pl.Series) -> pl.Series:
    """NULL where a label is no step. `1.000` is none unless the others show what its point is."""
    text = labels.str.strip_chars().str.to_lowercase().replace("base", "0")
    # 500 beside 1.000 shows that a point groups thousands, and 0.000 that it does not.
    if text.str.contains(GROUPED).all() and not text.str.contains(".", literal=True).all():
        text = text.str.replace_all(".", "", literal=True)
    has_decimals = text.str.contains(r"^(0|\d{4,})\.000$").any()
    number = text.str.replace_all(r"(\d)[,\s'’](\d{3})\b", "$1$2").cast(pl.Float64, strict=False)
    is_clear = ~text.str.contains(r"^[1-9]\d{0,2}\.000$") | has_decimals
    whole = pl.when(number % 1 == 0, is_clear).then(number).cast(pl.Int64, strict=False)
    labelled = text.str.extract(rf"(?:^|[^a-z]){STEP_LABEL}/?$").cast(pl.Int64, strict=False)
    return pl.select(pl.coalesce(whole, labelled)).to_series()


def _texts(table: FlatTable, name: str, speaker: str) -> tuple[pl.Series, pl.Series]:
    """The readable text, and the messages as JSON where there were messages."""
    text, messages = _text_or_json(table, name)
    given_as_text, given = _text_or_json(table, f"{name}_messages")
    messages = given.fill_null(given_as_text.replace("", None)).fill_null(messages)
    for cells in (text, messages):
        if (too_long := cells.str.len_bytes() > MAX_FIELD_BYTES).any():
            table.refuse(too_long, name, f"is longer than the limit of {MAX_FIELD_BYTES >> 20} MiB")
    must_be_messages = set(messages.drop_nulls().unique())
    # A CSV cell can hold messages only as text. One that merely starts like them stays text.
    if (may_be := text.str.contains(_MESSAGES_AS_TEXT)).any():
        messages = messages.fill_null(text.set(~may_be.fill_null(False), None))
    stored, readable = {}, {}
    for encoded in messages.drop_nulls().unique(maintain_order=True):
        try:
            turns = _messages(encoded)
            readable[encoded] = as_text(turns, speaker)
            stored[encoded] = json_text(turns)
        except ValueError, AttributeError, TypeError:
            if encoded in must_be_messages:
                table.refuse(
                    messages == encoded, name, "is neither text nor a list of chat messages"
                )
    if not readable:
        return text, messages.clear(len(messages))
    return (
        messages.replace_strict(readable, default=text).alias(name),
        messages.replace_strict(stored, default=None),
    )


def _text_or_json(table: FlatTable, name: str) -> tuple[pl.Series, pl.Series]:
    """A column's plain cells as text, and its lists and objects as JSON."""
    if name not in table.rows.columns or not is_compound(table.rows[name].dtype):
        cells = _scalars(table, name, "text")
        try:
            text = (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)
        except pl.exceptions.PolarsError:
            table.refuse(cells.is_not_null(), name, "is not UTF-8 text")
        return text, text.clear(len(text))
    values = table_cells.values(table.rows[name])
    plain = [None if isinstance(value, list | dict) else value for value in values]
    nested = [json_text(value) if isinstance(value, list | dict) else None for value in values]
    return table_cells.column(name, plain).cast(pl.String), pl.Series(name, nested, pl.String)


def _messages(encoded: str) -> Any:
    messages = without_nulls(from_json(encoded))
    messages = [messages] if isinstance(messages, dict) else messages
    if not all(isinstance(message, dict) and "role" in message for message in messages):
        raise ValueError("a message has no role")
    return messages


def _prompt_hashes(rollouts: pl.DataFrame) -> pl.Series:
    def hashed(column: pl.Series, decode: Any) -> pl.Series:
        distinct = column.drop_nulls().unique()
        distinct = distinct.filter(~distinct.str.strip_chars().is_in(["", "[]"]))
        hashes = pl.Series([prompt_hash(decode(value)) for value in distinct], dtype=pl.String)
        return column.replace_strict(distinct, hashes, default=None, return_dtype=pl.String)

    from_messages = hashed(rollouts["prompt_messages"], from_json)
    if not from_messages.has_nulls():
        return from_messages
    return from_messages.fill_null(hashed(rollouts["prompt"], str))


def _extras(table: FlatTable) -> pl.Series:
    """The remaining cells of each row, as one JSON object. Other rows' columns do not show."""
    rest = table.rows.drop(*FIELDS, *table.score_columns, SOURCE, SOURCE_ROW, strict=False)
    filled = sorted(cells.name for cells in rest if cells.null_count() < len(cells))
    if not filled:
        return pl.repeat(None, table.rows.height, dtype=pl.String, eager=True).alias("extras")
    pairs = [pl.lit(f"{json.dumps(name)}:") + pl.lit(_as_json(rest[name])) for name in filled]
    inside = pl.concat_str(pairs, separator=",", ignore_nulls=True).replace("", None)
    return pl.select(extras="{" + inside + "}").to_series()


def _as_json(cells: pl.Series) -> pl.Series:
    if cells.dtype == JSON:
        return cells.ext.storage()
    if is_compound(cells.dtype) or cells.dtype == pl.Binary:
        return table_cells.json_column(cells.name, table_cells.values(cells)).ext.storage()
    wrapped = cells.alias("").to_frame().to_struct().struct.json_encode()
    return wrapped.str.strip_prefix('{"":').str.strip_suffix("}").replace("null", None)
