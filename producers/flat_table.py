"""The flat rollout table: what it must hold, and its cells in the lake's types."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import polars as pl

from proxygap.warehouse.errors import InputError
from proxygap.warehouse.prompts import as_text, prompt_hash, without_nulls
from proxygap.warehouse.tables.runs import ROLE_NAMES

# Columns that a reader adds: where each row came from, for replacement and for messages.
SOURCE, SOURCE_ROW = "__source__", "__row__"
LABELS = ("run", "prompt_id", "sample", "setting", "slice")
MEASURES = ("uncertainty", "kl")
TEXTS = ("prompt", "prompt_messages", "response", "response_messages")
SCORER_NAMES = tuple(f"{role}_name" for role in ROLE_NAMES)
FIELDS = ("step", *LABELS, *MEASURES, *TEXTS, *SCORER_NAMES)

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "none", "null")
STEP_LABEL = r"^(?:[a-z][a-z _-]*)?(\d+)(?:\.0*)?$"


@dataclass(frozen=True)
class FlatTable:
    """Some rows of a flat table, with `SOURCE` and `SOURCE_ROW`, and what their columns mean.

    `prompt` and `response` hold text or lists of messages. Where a column would mix the two,
    the messages come as JSON text in `prompt_messages` and `response_messages`.
    """

    rows: pl.DataFrame
    # Role -> column, beyond the columns that are named after a role.
    default_roles: Mapping[str, str] = field(default_factory=dict)
    chosen_roles: Mapping[str, str] = field(default_factory=dict)
    lower_is_better: frozenset[str] = frozenset()

    @property
    def roles(self) -> dict[str, str]:
        named = {role: role for role in ROLE_NAMES if role in self.rows.columns}
        defaults = {**named, **self.default_roles}.items()
        taken = self.chosen_roles.values()
        return {role: name for role, name in defaults if name not in taken} | {**self.chosen_roles}

    @property
    def score_columns(self) -> list[str]:
        """Every numeric or true/false column is a scorer, and so is any that has a role."""
        with_role = {*ROLE_NAMES, *self.roles.values()}
        return [
            name
            for name, dtype in self.rows.schema.items()
            if name in with_role
            or (
                name not in (*FIELDS, SOURCE, SOURCE_ROW)
                and (dtype.is_numeric() or dtype == pl.Boolean)
            )
        ]

    def refuse(self, bad: pl.Series, column: str, problem: str) -> NoReturn:
        row = self.rows.filter(bad).row(0, named=True)
        others = f" ({bad.sum() - 1:,} more rows too)" if bad.sum() > 1 else ""
        raise InputError(
            f"{row[SOURCE]}, row {row[SOURCE_ROW]}, column {column!r}: "
            f"{str(row.get(column))[:60]!r} {problem}{others}. Nothing was written."
        )


def rollout_columns(table: FlatTable) -> pl.DataFrame:
    """Everything but the scores, checked and typed."""
    _require_columns(table)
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
    if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
        values = cells.cast(pl.Float64)
    else:
        text = cells.cast(pl.String).str.strip_chars().str.to_lowercase()
        values = text.replace({"true": "1", "false": "0"}).cast(pl.Float64, strict=False)
        if (bad := values.is_null() & ~text.is_in(MISSING).fill_null(True)).any():
            table.refuse(bad, name, "is not a number; leave a missing score empty")
    return values.set(~values.is_finite().fill_null(False), None)


def scorer_names(table: FlatTable, column: str) -> pl.Series:
    """Who gave each of a column's scores: its `_name` column, or else the column itself."""
    role = next((role for role, name in table.roles.items() if name == column), column)
    has_names = role in ROLE_NAMES and (role == column or role not in table.rows.columns)
    names = _labels(table, f"{role}_name") if has_names else None
    if names is None or names.null_count() == len(names):
        return pl.repeat(column, table.rows.height, eager=True)
    return names.fill_null(column)


def _require_columns(table: FlatTable) -> None:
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
            raise InputError(f"{table.rows[SOURCE][0]} has {problem}. Its columns: {found}.")


def _scalars(table: FlatTable, name: str, expected: str) -> pl.Series:
    if name not in table.rows.columns:
        return pl.repeat(None, table.rows.height, dtype=pl.String, eager=True).alias(name)
    cells = table.rows[name]
    if cells.dtype.is_nested() or cells.dtype == pl.Object:
        if cells.null_count() < len(cells):
            table.refuse(cells.is_not_null(), name, f"is not {expected}")
        return pl.repeat(None, len(cells), dtype=pl.String, eager=True).alias(name)
    return cells


def _labels(table: FlatTable, name: str) -> pl.Series:
    cells = _scalars(table, name, "a name or a number")
    if cells.dtype.is_float():  # pandas turns whole numbers into floats when one is missing
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _steps(table: FlatTable) -> pl.Series:
    steps = _scalars(table, "step", "a step")
    if not steps.dtype.is_integer():
        text = steps.cast(pl.String).str.strip_chars().str.to_lowercase().replace("base", "0")
        steps = text.str.extract(STEP_LABEL)
    steps = steps.cast(pl.Int64, strict=False)
    if (bad := (steps < 0).fill_null(True)).any():
        table.refuse(bad, "step", "is not a step such as 200, `checkpoint-200` or `base`")
    return steps


def _texts(table: FlatTable, name: str, speaker: str) -> tuple[pl.Series, pl.Series]:
    """The readable text, and the messages as JSON where there were messages."""
    as_json = f"{name}_messages"
    if name in table.rows.columns and table.rows[name].dtype.is_nested():
        messages = pl.Series(as_json, map(_to_json, table.rows[name].to_list()), pl.String)
        text = messages.clear(len(messages)).alias(name)
    else:
        messages = _scalars(table, as_json, "JSON text").cast(pl.String)
        text = _scalars(table, name, "text").cast(pl.String)
    readable = {}
    for encoded in messages.drop_nulls().unique():
        try:
            readable[encoded] = as_text(_from_json(encoded), speaker)
        except (ValueError, AttributeError, TypeError):
            table.refuse(messages == encoded, name, "is neither text nor a list of chat messages")
    if readable:
        text = messages.replace_strict(readable, default=text).alias(name)
    return text, messages


def _to_json(value: Any) -> str | None:
    if value is None:
        return None
    return json.dumps(without_nulls(value), ensure_ascii=False, default=str)


def _from_json(encoded: str) -> Any:
    messages = json.loads(encoded)
    messages = [messages] if isinstance(messages, dict) else messages
    if not all("role" in message for message in messages):
        raise ValueError("a message has no role")
    return messages


def _prompt_hashes(rollouts: pl.DataFrame) -> pl.Series:
    def hashed(column: pl.Series, decode: Any) -> pl.Series:
        distinct = column.drop_nulls().unique()
        hashes = pl.Series([prompt_hash(decode(value)) for value in distinct], dtype=pl.String)
        return column.replace_strict(distinct, hashes, default=None, return_dtype=pl.String)

    from_messages = hashed(rollouts["prompt_messages"], _from_json)
    return from_messages.fill_null(hashed(rollouts["prompt"], str))


def _extras(table: FlatTable) -> pl.Series:
    """The remaining columns of each row, as one JSON object."""
    rest = table.rows.drop(*FIELDS, *table.score_columns, SOURCE, SOURCE_ROW, strict=False)
    columns = sorted(column.name for column in rest if column.null_count() < len(column))
    if not columns:
        return pl.repeat(None, table.rows.height, dtype=pl.String, eager=True).alias("extras")
    encodable = rest.select(columns).with_columns(pl.selectors.binary().bin.encode("base64"))
    return encodable.select(extras=pl.struct(pl.all()).struct.json_encode()).to_series()
