"""One import: what the user asked for, and what has been seen so far."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from proxygap.producers.roles import assign_role
from proxygap.producers.tables.mapping import no_such_column
from proxygap.warehouse.batch import Batch, Outcome
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.runs import ROLES, ROLLOUTS


@dataclass
class Job:
    batch: Batch
    before: Catalog  # the lake as the import found it
    run: str | None
    step: int | None
    mapping: Mapping[str, str]
    lower_is_better: tuple[str, ...]

    read: dict[Path, str] = field(default_factory=dict)  # file -> the name of its format
    skipped: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))  # by reason
    trainer_folders: set[Path] = field(default_factory=set)
    notes: dict[str, None] = field(default_factory=dict)
    advice: dict[str, str] = field(default_factory=dict)  # run -> how to get recurring prompts
    found: dict[str, str] = field(default_factory=dict)  # mapped field -> its column
    columns: dict[str, None] = field(default_factory=dict)
    names_scorers: bool = False  # whether some scores carry a name other than their column's
    outcome: Outcome = field(default_factory=Outcome)
    _origins: dict[tuple, tuple[object, Path]] = field(default_factory=dict)
    _reported: int = 0
    _refusal: InputError | None = None

    def note(self, text: str) -> None:
        self.notes[text] = None

    def skip(self, path: Path, reason: str, refusal: InputError | None = None) -> None:
        """Pass over a file. `refusal` is the error to give if no other file holds rollouts."""
        self.skipped[reason].append(path)
        self._refusal = self._refusal or refusal

    def newly_read(self) -> int:
        news, self._reported = len(self.read) - self._reported, len(self.read)
        return news

    def forbid_merge(self, place: tuple, origin: object, path: Path, what: str) -> None:
        """Rows that their files keep apart must not be put in one place by an option."""
        first, first_path = self._origins.setdefault(place, (origin, path))
        if first != origin:
            files = path if path == first_path else f"{first_path} and {path}"
            raise InputError(
                f"{files}: {first!r} and {origin!r} would become one {what}. Nothing was written."
            )

    def retract(self, run: str, path: Path) -> None:
        """Empty what a file once gave to a run that it turns out not to belong to."""
        for key in self._earlier_keys.get((run, str(path)), ()):
            self.batch.part_id(key)

    def drop_vanished_steps(self, written: Iterable[Key]) -> None:
        """A new version of a file takes with it the steps that only the old version had.

        Steps before its first may have scrolled out of it, and a file that shares no step with
        its old self is a name used again. Those stay.
        """
        steps = defaultdict(set)
        for key in written:
            steps[key.run, key.source].add(key.step or 0)
        for place, now in steps.items():
            earlier, first = self._earlier_keys.get(place, ()), min(now)
            if self.step is None and any(key.step in now for key in earlier):
                for key in earlier:
                    if key.step not in now and (key.step or 0) > first:
                        self.batch.part_id(key)

    @cached_property
    def _earlier_keys(self) -> dict[tuple, list[Key]]:
        keys = defaultdict(list)
        for key, part in self.before.parts.items():
            if key.kind in (ROLLOUTS.name, ROLES.name) and part.rows:
                keys[key.run, key.source].append(key)
        return keys

    def require_all_found(self) -> None:
        """A mapped column may come and go between files, but one of them must have it."""
        if not self.read:
            raise self._refusal or InputError(" ".join(["Found no rollouts.", *self.remarks()]))
        for name, path in self.mapping.items():
            if name not in self.found:
                first = next(iter(self.read))
                where = first if len(self.read) == 1 else f"{first}, like the other files,"
                raise no_such_column(where, name, path, self.columns)

    def override_earlier_choices(self) -> None:
        """`--map` is the user's latest word, even where the files themselves say nothing new."""
        for run in self.advice:
            for role, column in self.found.items():
                if (key := Key(ROLES.name, run, source=role)) not in self.before.parts:
                    continue
                if self.names_scorers:
                    self.batch.part_id(key)
                else:
                    assign_role(self.batch, run, role, column)

    def remarks(self) -> list[str]:
        skips = (f"Skipped {listed(paths)}: {reason}." for reason, paths in self.skipped.items())
        return [*skips, *self.notes]


def listed(items: Iterable[object], most: int = 3) -> str:
    names = list(map(str, items))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
