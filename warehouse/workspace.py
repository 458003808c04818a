"""Where proxygap keeps its data, and the locks that guard it."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from proxygap.warehouse.terminal import say


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def current(cls) -> Self:
        return cls(Path(os.environ.get("PROXYGAP_HOME") or "proxygap-data").expanduser().resolve())

    @property
    def lake(self) -> Path:
        """The source of truth. Everything else can be derived from it."""
        return self.root / "lake"

    @property
    def published(self) -> Path:
        """The last good build, for any DuckDB client."""
        return self.root / "warehouse.duckdb"

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def private(self) -> Path:
        """The only database that dbt writes to."""
        return self.build / "warehouse.duckdb"

    @property
    def app_copy(self) -> Path:
        """proxygap's own copy of the last good build, which no user's shell can lock."""
        return self.build / "app" / "warehouse.duckdb"

    @property
    def expectation_results(self) -> Path:
        return self.build / "expectation_results.parquet"

    @contextmanager
    def lock(self, name: str, *, announce: bool = False) -> Iterator[None]:
        """Hold a lock that the system frees when its holder dies."""
        folder = self.root / "locks"
        folder.mkdir(parents=True, exist_ok=True)
        lock, holder = FileLock(folder / f"{name}.lock", thread_local=False), folder / name
        try:
            lock.acquire(timeout=0.5 if announce else -1)
        except Timeout:
            say(f"Waiting for the {name} lock, held by {holder.read_text()}.")
            lock.acquire()
        try:
            if announce:
                holder.write_text(f"process {os.getpid()} on {socket.gethostname()}")
            yield
        finally:
            lock.release()
