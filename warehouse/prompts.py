"""A prompt's identity, which is part of the lake format, and how chat messages read as text."""

import hashlib
import json
import unicodedata
from typing import Any

type Messages = list[dict[str, Any]]


def prompt_hash(prompt: str | Messages) -> str:
    """The first 16 hex digits of the SHA-256 of the normalised prompt."""
    if isinstance(prompt, str):
        form = _normalise(prompt)
    elif _is_lone(prompt, "user"):
        form = _normalise(_body(prompt[0]))
    else:
        turns = [[message.get("role"), _normalise(_body(message))] for message in prompt]
        form = json.dumps(turns, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(form.encode()).hexdigest()[:16]


def as_text(content: str | Messages, speaker: str) -> str:
    """Readable text. A lone message from `speaker` is its own text; others get a role label."""
    if isinstance(content, str):
        return content
    if _is_lone(content, speaker):
        return _body(content[0])
    return "\n\n".join(f"{message.get('role')}: {_body(message)}" for message in content)


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n").strip()


def _is_lone(messages: Messages, role: str) -> bool:
    return len(messages) == 1 and messages[0].get("role") == role


def _body(message: dict[str, Any]) -> str:
    content = message.get("content")
    blocks = content if isinstance(content, list) else [content]
    lines = [_block(block) for block in blocks if block not in (None, "")]
    return "\n".join([*lines, *map(_tool_call, message.get("tool_calls") or [])])


def _block(block: Any) -> str:
    if isinstance(block, dict) and isinstance(block.get("text"), str):
        return block["text"]
    return _plain(block)


def _tool_call(call: Any) -> str:
    if not isinstance(call, dict):
        return _plain(call)
    named = call["function"] if isinstance(call.get("function"), dict) else call
    name = named.get("name") or named.get("function")
    return f"[tool call] {name}({_plain(named.get('arguments') or '')})"


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(without_nulls(value), ensure_ascii=False, sort_keys=True)


def without_nulls(value: Any) -> Any:
    """Parquet pads each message with the fields of all the others; JSON does not."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return value
