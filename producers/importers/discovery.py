"""Find the files to read, recognise their formats, and sort them into runs."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from proxygap.producers.importers.formats import FLAT, FORMATS
from proxygap.producers.importers.job import Job
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.importers.run_names import name_runs
from proxygap.producers.tables import Source
from proxygap.producers.tables.json_files import first_keys
from proxygap.producers.tables.source import table_suffix
from proxygap.warehouse.errors import InputError

_PICKLES = (".pkl", ".pickle", ".pt")
# What sits beside a checkpoint. Some are large, and some would pass for tables.
_MODEL_FILE = re.compile(
    r"(.*[_.-])?(config|tokenizer|vocab|tokens|tokens_map|index|chat_template|trainer_state)\.json"
)


def discover(job: Job, paths: Iterable[Path], format_name: str | None) -> list[Log]:
    if format_name and format_name not in FORMATS:
        raise InputError(f"There is no format {format_name!r}. Formats: {', '.join(FORMATS)}.")
    logs: dict[tuple[str, Path | None], Log] = {}
    seen = set()
    for path in paths:
        top = path.resolve() if path.is_dir() else None
        files = list(_walk(job, top)) if top else [_named_file(path)]
        for file, format in _with_formats(job, files, format_name, is_named=not top):
            if (real := file.resolve() if file.is_symlink() else file) not in seen:
                seen.add(real)
                folder = format.run_folder(file) if format.run_folder else None
                logs.setdefault((format.name, folder), Log(job, format, folder)).files[file] = top
                if top and format is not FLAT:
                    job.trainer_folders.add(top)
    name_runs(job, list(logs.values()))
    return list(logs.values())


def _named_file(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not a file or a folder.")
    if path.suffix in _PICKLES:
        raise InputError(
            f"{path} is a pickle, which can run code, so proxygap never opens one. Load it "
            "yourself and pass the rows to proxygap.log."
        )
    return path.parent.resolve() / path.name  # a link's own name may be what shows its format


def _walk(job: Job, top: Path) -> Iterator[Path]:
    suffixes = {suffix for format in FORMATS.values() for suffix in format.suffixes}
    visited = {top, job.batch.workspace.root}

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    for root, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        here, wanted = Path(root), []
        for name in sorted(folders, key=lambda name: ((here / name).is_symlink(), _natural(name))):
            if not name.startswith(".") and (real := (here / name).resolve()) not in visited:
                visited.add(real)
                wanted.append(name)
        folders[:] = wanted
        for name in sorted(names, key=_natural):
            file = here / name
            if name.startswith((".", "~$")) or _MODEL_FILE.fullmatch(name):
                continue
            if table_suffix(file) in suffixes and file.is_file():
                yield file
            elif file.suffix in _PICKLES[:2]:
                job.skip(file, "a pickle is never opened")


def _with_formats(
    job: Job, files: list[Path], format_name: str | None, is_named: bool
) -> Iterator[tuple[Path, Format]]:
    formats = {file: _recognise(file) for file in files}
    if format_name:
        forced = FORMATS[format_name]
        own = [file for file in files if formats[file] is forced and forced is not FLAT]
        own = own or [file for file in files if is_named or table_suffix(file) in forced.suffixes]
        for file in sorted(formats.keys() - set(own)):
            job.skip(file, f"not written by {format_name}")
        formats = dict.fromkeys(own, forced)
    for file, format in formats.items():
        if not is_named and (reason := format.leaves_out(file)):
            job.skip(file, reason)
        else:
            yield file, format


def _recognise(file: Path) -> Format:
    keys: list[str] = []
    if table_suffix(file) in (".jsonl", ".ndjson"):
        with suppress(InputError):  # the reader will say what is wrong
            keys = first_keys(Source(file))
    return next(format for format in FORMATS.values() if format.recognises(file, keys))


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
