"""Which judge a SPEC names, and what every kind of judge gives back."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from proxygap.producers.judges.rubric import Rubric
from proxygap.warehouse.errors import InputError

_SPEC = re.compile(r"(anthropic|openai|local):(.+)|(server):(.+?)@(https?://[^/\s]\S*)")


class Dialogue(NamedTuple):
    prompt: str
    response: str


class Reply(NamedTuple):
    """One answer as it came, with its score or the reason why it has none."""

    model: str
    reply: str
    stop_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    score: float | None = None
    failure: str | None = None


def is_spec(name: str) -> bool:
    return name.startswith(("anthropic:", "openai:", "local:", "server:"))


@dataclass(frozen=True)
class Judge:
    kind: str
    model: str
    rubric: Rubric
    url: str | None = field(default=None, repr=False)  # may hold credentials

    @classmethod
    def parse(cls, spec: str, rubric: Rubric) -> Self:
        if not (match := _SPEC.fullmatch(spec.strip())):
            raise InputError(
                f"{spec.partition('@')[0]!r} does not name a judge. Write anthropic:MODEL, "
                "openai:MODEL, local:MODEL or server:MODEL@http://HOST:PORT/v1."
            )
        return cls(match[1] or match[3], match[2] or match[4], rubric, match[5])

    @property
    def name(self) -> str:
        """The scorer's name in the lake."""
        place = f"@{public_url(self.url)}" if self.url else ""
        return f"{self.kind}:{self.model}{place}{self.rubric.suffix}"


def public_url(url: str) -> str:
    """The address without a user, a password or a query."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
