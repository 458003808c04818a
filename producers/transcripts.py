"""HH-RLHF transcripts: a whole dialogue in one string, with a marker before each turn."""

import re

from proxygap.warehouse.prompts import Messages

_MARKER = re.compile(r"(?:\A\s*|\r?\n\r?\n)(Human|Assistant):")
_ROLES = {"Human": "user", "Assistant": "assistant"}


def is_transcript(text: str) -> bool:
    first = _MARKER.match(text)
    return first is not None and first[1] == "Human" and "Assistant" in _MARKER.findall(text)


def split_transcript(transcript: str) -> tuple[Messages, str]:
    """The turns before the last assistant turn, and that turn's text, which may be empty."""
    if not is_transcript(transcript):
        raise ValueError("is not a transcript of `Human:` and `Assistant:` turns")
    last = [marker for marker in _MARKER.finditer(transcript) if marker[1] == "Assistant"][-1]
    _, *pieces = _MARKER.split(transcript[: last.start()])
    prompt = [
        {"role": _ROLES[speaker], "content": text.strip()}
        for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    return prompt, transcript[last.end() :].strip()
