"""A file that is about to be read: its bytes, the limits on them, and what the caller expects."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import say

ROW = "__row__"  # the row or line where a person would look
CHUNK_BYTES = 16 << 20
CHUNK_ROWS = 100_000
# A 128k-token transcript is about 0.5 MiB of text.
MAX_FIELD_BYTES = 64 << 20
# JSON documents and workbooks cannot be read in pieces.
MAX_DOCUMENT_BYTES = 512 << 20


class NotATable(InputError):
    """The file is something else. Found in a folder, it can be passed over."""


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`Prompt ID`, `prompt-id` and `prompt_id` are one column name."""
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def table_suffix(path: Path) -> str:
    return "." + path.name.lower().removesuffix(".gz").rpartition(".")[2]


@dataclass(frozen=True)
class Source:
    path: Path
    text: frozenset[str] = frozenset()  # columns that are never numbers
    expected: frozenset[str] = frozenset()  # other columns that the caller knows
    note: Callable[[str], None] = say  # for what the user should hear, short of an error

    @property
    def suffix(self) -> str:
        return table_suffix(self.path)

    @property
    def is_gzipped(self) -> bool:
        return self.path.name.lower().endswith(".gz")

    def is_text(self, name: str) -> bool:
        return plain_name(name) in _plain_names(self.text)

    def known(self, names: Iterable[str]) -> int:
        """How many of these column names the caller expects."""
        return len(_plain_names(self.text | self.expected).intersection(map(plain_name, names)))

    @contextmanager
    def open(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.is_gzipped else self.path.open("rb") as file:
                yield file
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.path} cannot be read: {cause}.") from error

    def read_whole(self) -> bytes:
        with self.open() as file:
            file.seek(MAX_DOCUMENT_BYTES)
            if file.read(1):
                raise self.too_large()
            file.seek(0)
            return file.read()

    def note_unfinished(self, line: int) -> None:
        self.note(f"{self.path}, line {line} is half-written, and was left for the next import.")

    def too_large(self) -> InputError:
        return InputError(
            f"{self.path} holds more than {MAX_DOCUMENT_BYTES >> 20} MiB, the limit for a file "
            "that must be read whole. Save it as JSON Lines, CSV or plain Parquet."
        )

    def too_long(self, place: str) -> InputError:
        return InputError(
            f"{self.path}, {place} is longer than the limit of {MAX_FIELD_BYTES >> 20} MiB."
        )


@lru_cache(maxsize=16)
def _plain_names(names: frozenset[str]) -> frozenset[str]:
    return frozenset(map(plain_name, names))
