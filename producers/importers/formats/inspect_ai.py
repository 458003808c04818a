"""Inspect: one `.eval` or `.json` log for each task and checkpoint."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from compression.zstd import ZstdError
from itertools import batched
from pathlib import Path
from typing import Any

from proxygap.producers.flat_table import STEP_LABEL, FlatTable
from proxygap.producers.importers.formats.chats import prompt_and_response
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import ROW
from proxygap.producers.tables.cells import Record
from proxygap.producers.tables.json_files import parse, read_document
from proxygap.producers.tables.source import MAX_FIELD_BYTES, Source
from proxygap.warehouse.errors import InputError

# Inspect's own values for correct, partly correct, incorrect and no answer.
GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}
_SAMPLES_AT_ONCE = 200


def read(log: Log) -> Iterator[FlatTable]:
    tasks = set()
    for path in reversed(log.files):  # newest first, as the names start with the time
        source = log.source(path)
        spec, samples = _archived(source) if source.suffix == ".eval" else _listed(source)
        if (task := spec.get("task_id") or path) in tasks:
            log.job.skip(path, "a later retry holds the same samples")
            log.job.retract(str(log.run), path)
            continue
        tasks.add(task)
        in_model = re.search(STEP_LABEL, str(spec.get("model")).lower())
        for rows in log.flattened(path, _row, _in_chunks(spec, samples)):
            scores = log.unmapped_scores(rows)
            fields = {"proxy": scores[0]} if len(scores) == 1 else {}
            yield log.table(path, rows, fields, step=int(in_model[1]) if in_model else None)


def _row(sample: Record) -> list[Record]:
    spec, given, messages = sample["eval"], sample["input"], sample.get("messages") or []
    prompt = [{"role": "user", "content": given}] if isinstance(given, str) else given
    # Few-shot answers come from the input, not from the model.
    is_reply = [turn["role"] == "assistant" and turn.get("source") != "input" for turn in messages]
    response = prompt_and_response(messages, [*is_reply, True].index(True))["response"]
    row = {
        # The log's name replaces this, once it has shown that no two models share a step.
        "run": spec["model"],
        "prompt_id": f"{spec['task']}/{sample['id']}",
        "slice": spec["task"],
        "prompt": prompt_and_response(prompt, len(prompt))["prompt"],
        "response": response or (sample.get("output") or {}).get("completion") or None,
        "epoch": sample["epoch"],
    }
    return [dict(_scores(sample.get("scores") or {})) | row]


def _scores(scores: Record) -> Iterator[tuple[str, Any]]:
    for name, score in scores.items():
        if isinstance(value := score.get("value"), dict):
            yield from ((f"{name}.{key}", _graded(part)) for key, part in value.items())
        else:
            yield name, _graded(value)


def _graded(value: Any) -> Any:
    if not isinstance(value, str | bool):
        return value
    try:
        return float(GRADES.get(str(value).lower(), value))
    except ValueError:
        return value


def _in_chunks(spec: Record, samples: Iterable[Record]) -> Iterator[list[Record]]:
    # A sample's events repeat its transcript once for each turn.
    slim = (
        sample | {"eval": spec, "events": None, ROW: at} for at, sample in enumerate(samples, 1)
    )
    return map(list, batched(slim, _SAMPLES_AT_ONCE, strict=False))


def _listed(source: Source) -> tuple[Record, Iterable[Record]]:
    document = read_document(source)
    if not isinstance(document, dict) or not isinstance(document.get("eval"), dict):
        raise InputError(f"{source.path} is not an Inspect log. Try --format flat.")
    return document["eval"], document.get("samples") or []


def _archived(source: Source) -> tuple[Record, Iterable[Record]]:
    members = _members(source)
    return next(members), members


def _members(source: Source) -> Iterator[Record]:
    """The eval's description, then each sample."""

    def load(name: str) -> Record:
        if archive.getinfo(name).file_size > MAX_FIELD_BYTES:
            raise source.too_long(name)
        return dict(parse(archive.read(name)))

    try:
        with zipfile.ZipFile(source.path) as archive:
            names = dict.fromkeys(archive.namelist())  # a sample run again has the same name
            header = "header.json" if "header.json" in names else "_journal/start.json"
            yield dict(load(header)["eval"])
            yield from (load(name) for name in names if re.match(r"(?s)samples/.+json", name))
    except InputError:
        raise
    except (zipfile.BadZipFile, ZstdError, zlib.error, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{source.path} is not a whole Inspect log ({error!r:.80}).") from error


def _run_folder(path: Path) -> Path:
    """Logs may sit together, or in a folder for each checkpoint."""
    is_step = re.fullmatch(rf"(?i)(.*[_-])?{STEP_LABEL}|\d+|base", path.parent.name)
    return path.parents[1] if is_step else path.parent


FORMAT = Format(
    "inspect",
    (".eval", ".json"),
    lambda path, keys: re.fullmatch(r".*\.eval|\d{4}-\d\d-\d\dT.*_\w{22}\.json", path.name),
    read,
    advice="Run the same task on each checkpoint",
    run_folder=_run_folder,
)
