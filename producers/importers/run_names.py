"""Name a trainer's run after its folder, so that two runs never fall together by accident."""

import filecmp
import os
from collections import defaultdict
from pathlib import Path

from proxygap.producers.importers.job import Job
from proxygap.producers.importers.log import Log
from proxygap.warehouse.tables.runs import ROLLOUTS

# Folders that say what they hold, not whose it is. Such a name needs its parent's too.
_GENERIC = {"val", "validation", "eval", "train", "rollouts", "logs", "exports", "files", "dumps"}


def name_runs(job: Job, logs: list[Log]) -> None:
    folders = {log.folder for log in logs if log.folder}
    sources = defaultdict(set)
    for part in job.before.of_kind(ROLLOUTS.name) if folders else ():
        sources[part.key.run or ""].add(part.key.source or "")
    for log in logs:
        if log.folder is None or (job.run and len(folders) == 1):
            log.run = job.run
        elif job.run:
            log.run = f"{job.run}/{_names(log.folder, folders)[0]}"
        else:
            log.run = _free_name(log, log.folder, folders, sources)


def _names(folder: Path, others: set[Path]) -> list[str]:
    """Ever longer ends of the path, from the shortest that tells it from the others."""
    parts = folder.parts[1:] or ("run",)
    ends = [parts[-length:] for length in range(1, len(parts) + 1)]
    rivals = [other.parts for other in others - {folder}]
    return [
        "/".join(end)
        for end in ends
        if end == parts
        or (end[0].lower() not in _GENERIC and all(r[-len(end) :] != end for r in rivals))
    ]


def _free_name(log: Log, folder: Path, folders: set[Path], sources: dict[str, set[str]]) -> str:
    def sources_of(name: str) -> set[str]:
        return set().union(*(of for run, of in sources.items() if f"{run}/".startswith(f"{name}/")))

    for name in _names(folder, set()):
        if any(_is_own(log, folder, Path(source)) for source in sources_of(name)):
            return name
    names = _names(folder, folders)
    name = next((name for name in names if not sources_of(name)), str(folder))
    if name != names[0]:
        log.job.note(
            f"The name {names[0]!r} belongs to a run from other files, so this one is {name!r}. "
            "To continue a run from a new folder, give --run."
        )
    return name


def _is_own(log: Log, folder: Path, source: Path) -> bool:
    """Whether an earlier source is from this run's folder, or from a copy of that folder."""
    if not (log.format.run_folder and source.is_absolute()):
        return False
    if (earlier := log.format.run_folder(source)) == folder:
        return True
    twin = Path(os.path.normpath(folder / os.path.relpath(source, earlier)))
    return source.is_file() and twin.is_file() and filecmp.cmp(source, twin, shallow=False)
