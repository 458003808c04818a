"""Inspect: one `.eval` or `.json` log for each task and checkpoint."""

import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from proxygap.producers.flat_table import STEP_LABEL, FlatTable, is_score
from proxygap.producers.importers.formats.chats import prompt_and_response
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import ROW
from proxygap.producers.tables.cells import Record
from proxygap.producers.tables.json_files import parse, read_document
from proxygap.producers.tables.source import CHUNK_BYTES, MAX_FIELD_BYTES, Source
from proxygap.warehouse.errors import InputError

# Inspect's own values for correct, partly correct, incorrect and no answer.
GRADES = {"c": 1.0, "p": 0.5, "i": 0.0, "n": 0.0, "yes": 1.0, "no": 0.0, "true": 1.0, "false": 0.0}


def read(log: Log) -> Iterator[FlatTable]:
    for path in log.files:
        source = log.source(path)
        chunks = _archived_samples(source) if source.suffix == ".eval" else _listed_samples(source)
        for rows in log.flattened(path, _row, chunks):
            scores = [
                c.name for c in rows if is_score(c) and c.name not in log.job.mapping.values()
            ]
            fields = {"proxy": scores[0]} if len(scores) == 1 else {}
            in_model = re.search(STEP_LABEL, rows["run"][0].lower())
            yield log.table(path, rows, fields, step=int(in_model[1]) if in_model else None)


def _row(sample: Record) -> list[Record]:
    spec, given = sample["eval"], sample["input"]
    prompt = [{"role": "user", "content": given}] if isinstance(given, str) else given
    messages = sample.get("messages") or []
    # Few-shot answers are the input's, not the model's.
    made = (
        at
        for at, m in enumerate(messages)
        if m["role"] == "assistant" and m.get("source") != "input"
    )
    response = prompt_and_response(messages, next(made, len(messages)))["response"]
    return [
        {
            **dict(_scores(sample.get("scores") or {})),
            "run": spec[
                "model"
            ],  # replaced by the log's name, but two models must not share a step
            "prompt_id": f"{spec['task']}/{sample['id']}",
            "slice": spec["task"],
            "prompt": prompt_and_response(prompt, len(prompt))["prompt"],
            "response": response or (sample.get("output") or {}).get("completion") or None,
            "epoch": sample["epoch"],
            "target": sample.get("target"),
        }
    ]


def _scores(scores: Record) -> Iterator[tuple[str, Any]]:
    for name, score in scores.items():
        value = score.get("value")
        parts = (
            {f"{name}.{k}": v for k, v in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
        yield from ((column, _graded(part)) for column, part in parts.items())


def _graded(value: Any) -> Any:
    if not isinstance(value, str | bool):
        return value
    try:
        return float(GRADES.get(str(value).lower(), value))
    except ValueError:
        return value


def _listed_samples(source: Source) -> Iterator[list[Record]]:
    document = read_document(source)
    if not isinstance(document, dict) or "eval" not in document:
        raise InputError(f"{source.path} is not an Inspect log. Try --format flat.")
    samples = enumerate(document.get("samples") or [], 1)
    yield [sample | {"eval": document["eval"], ROW: number} for number, sample in samples]


def _archived_samples(source: Source) -> Iterator[list[Record]]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(source.path) as archive:
            # A sample that was run again is appended under the same name.
            members = {member.filename: member for member in archive.infolist()}

            def load(name: str) -> Any:
                if members[name].file_size > MAX_FIELD_BYTES:
                    raise source.too_long(name)
                return parse(archive.read(members[name]))

            # A log that is still being written has no header yet.
            spec = load("header.json" if "header.json" in members else "_journal/start.json")[
                "eval"
            ]
            samples, size = [], 0
            for number, name in enumerate(
                (n for n in members if re.match(r"samples/.+\.json", n, re.S)), 1
            ):
                samples.append(load(name) | {"eval": spec, ROW: number})
                if (size := size + members[name].file_size) > CHUNK_BYTES:
                    yield samples
                    samples, size = [], 0
            yield samples
    except InputError:
        raise
    except (zipfile.BadZipFile, ZstdError, zlib.error, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{source.path} is not a whole Inspect log ({error!r:.80}).") from error


def _run_folder(path: Path) -> Path:
    """Logs may sit together, or in a folder for each checkpoint."""
    return path.parents[
        bool(re.fullmatch(rf"(?i)(.*[_-])?{STEP_LABEL}|\d+|base", path.parent.name))
    ]


FORMAT = Format(
    "inspect",
    (".eval", ".json"),
    lambda path, keys: re.fullmatch(r".*\.eval|\d{4}-\d\d-\d\dT.*_\w{22}\.json", path.name),
    read,
    advice="Run the same task on each checkpoint",
    run_folder=_run_folder,
)
