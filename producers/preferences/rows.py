"""The cells of one labelled row. A bad cell raises a ValueError that names its column."""

import ast
import json
import math
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from proxygap.producers.tables.numerals import MISSING
from proxygap.producers.transcripts import is_transcript, split_transcript
from proxygap.warehouse.prompts import Messages, as_text, without_nulls

type Row = Mapping[str, Any]
PREFERENCE_WORDS = {
    **dict.fromkeys(("a", "model_a", "response_a"), "A"),
    **dict.fromkeys(("b", "model_b", "response_b"), "B"),
    **dict.fromkeys(("tie", "tie (bothbad)", "equal"), "tie"),
}


def bad_cell(column: str, value: Any, problem: str) -> ValueError:
    return ValueError(f"column {column!r}: {str(value)[:60]!r} {problem}")


def name(value: Any) -> str | None:
    """A cell as a name or a code, the same whether a spreadsheet saved 1, 1.0 or " 1"."""
    if isinstance(value, float):
        return None if math.isnan(value) else str(value).removesuffix(".0")
    return None if value is None else unicodedata.normalize("NFC", str(value)).strip() or None


def number(value: Any, column: str) -> float | None:
    if value is None or str(value).strip().lower() in MISSING:
        return None
    try:
        return float(value) if math.isfinite(float(value)) else None
    except TypeError, ValueError:
        raise bad_cell(column, value, "is not a number; leave a missing one empty") from None


def preference(row: Row, codes: Mapping[str, str]) -> str | None:
    code = (name(row["human_preference"]) or "").lower()
    if meaning := codes.get(code.removesuffix(".0")) or PREFERENCE_WORDS.get(code):
        return meaning
    if code in MISSING:
        return None
    problem = "is not A, B or tie. Say what each code means, as in --labels A=0,B=1,tie=2"
    raise bad_cell("human_preference", row["human_preference"], problem)


def items(row: Row, column: str) -> list[Any]:
    if isinstance(value := _decoded(row[column]), list):
        return value
    raise bad_cell(column, value, "is not a list")


def exchange(row: Row, column: str, cell: Any) -> tuple[str | Messages, str]:
    """A prompt and its response. The cell is a reply to `prompt`, or a whole dialogue."""
    prompt, reply = _content(row.get("prompt"), "prompt"), _content(cell, column)
    if isinstance(reply, str) and is_transcript(reply):
        return split_transcript(reply)
    if isinstance(prompt, str) and is_transcript(prompt):
        turns, begun = split_transcript(prompt)
        prompt = prompt if begun else turns
    if isinstance(reply, list):
        start = max((i + 1 for i, turn in enumerate(reply) if turn["role"] == "user"), default=0)
        if start == len(reply):
            raise bad_cell(column, reply[-1], "ends the dialogue, and is not the assistant's turn")
        # The row's own prompt may hold more, such as the system message.
        if start and (isinstance(prompt, str) or len(prompt) <= start):
            prompt = reply[:start]
        reply = as_text(reply[start:], "assistant")
    if not prompt:
        raise bad_cell(column, reply, "is not a whole dialogue, and the row has no `prompt`")
    return prompt, reply


def _content(cell: Any, column: str) -> str | Messages:
    """Text or chat messages. An empty cell is an empty text."""
    value = _decoded(cell) if isinstance(cell, str) and "role" in cell else cell
    turns = [value] if isinstance(value, dict) else value
    if isinstance(turns, list) and all(isinstance(t, dict) and "role" in t for t in turns):
        return without_nulls(turns) or ""
    if isinstance(cell, list | dict):
        raise bad_cell(column, cell, "is neither text nor a list of chat messages")
    return cell if isinstance(cell, str) else name(cell) or ""


def _decoded(cell: Any) -> Any:
    """A list that a CSV file holds as JSON, or as Python prints it."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(cell.strip())
    return cell
