"""TRL's GRPO trainer: `completions/completions_00010.parquet` and `trainer_state.json`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from proxygap.producers.curves import put_curves
from proxygap.producers.flat_table import FlatTable
from proxygap.producers.importers.job import listed
from proxygap.producers.importers.log import Format, Log
from proxygap.producers.tables import Source, read_chunks
from proxygap.producers.tables.cells import frame
from proxygap.producers.tables.json_files import read_document
from proxygap.warehouse.errors import InputError

STATE = "trainer_state.json"
TOTAL = "total_reward"


def read(log: Log) -> Iterator[FlatTable]:
    assert log.folder and log.run
    history = _history(log.folder)
    weights = _weights(log, history) if "proxy" not in log.job.mapping else {}
    evaluated = _evaluated_steps(history)
    runs = set()
    for path, rows in _files(log):
        step = rows["step"][0] if "step" in rows.columns else log.step_in_path(path)
        # An evaluation overwrites the training batch of its step.
        run = f"{log.run}/eval" if step in evaluated else log.run
        if step in evaluated:
            log.job.retract(log.run, path)
        fields = {"response": "completion"}
        if "proxy" not in log.job.mapping:
            rows, fields["proxy"] = _with_reward(log, path, rows, weights)
        runs.add(run)
        yield log.table(path, rows, fields, run=run)
    for run in sorted(runs) if history.height else ():
        put_curves(log.job.batch, run, STATE, history)


def _files(log: Log) -> Iterator[tuple[Path, pl.DataFrame]]:
    *_, newest = log.files
    for path in log.files:
        try:
            yield from ((path, rows) for rows in read_chunks(log.source(path)))
        except InputError:
            if path != newest or len(log.files) == 1:
                raise
            log.job.skip(path, "half-written, and left for the next import")


def _history(folder: Path) -> pl.DataFrame:
    """The log in the newest state file. A run that is still going has one only in checkpoints."""
    files = [*folder.glob(STATE), *folder.glob(f"checkpoint-*/{STATE}")]
    if not files:
        return pl.DataFrame()
    # Checkpoints outlive a resume from an earlier one, so time counts before step.
    newest = max(files, key=lambda f: (int(f.stat().st_mtime), f.parent == folder, len(str(f)), f))
    state = read_document(Source(newest))
    entries = state.get("log_history") if isinstance(state, dict) else None
    if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
        raise InputError(f"{newest} has no `log_history` list, as a trainer's state does.")
    return frame([entry for entry in entries if isinstance(entry.get("step"), int)])


def _evaluated_steps(history: pl.DataFrame) -> set[int]:
    marks = [name for name in history.columns if re.fullmatch(r"eval_(.*_)?(reward|runtime)", name)]
    if not marks:
        return set()
    return set(history.filter(pl.any_horizontal(pl.col(marks).is_not_null()))["step"])


def _weights(log: Log, history: pl.DataFrame) -> dict[str, float]:
    found = (re.fullmatch(r"rewards/(.+)/mean", name) for name in history.columns)
    parts = {match[1]: match[0] for match in found if match}
    if len(parts) < 2:
        return dict.fromkeys(parts, 1.0)
    # A part that the user calls a judge is taken to be held out, unless the log says otherwise.
    assumed = [float(name not in log.job.mapping.values()) for name in parts]
    confirmed = _confirmed_weights(history, list(parts.values()), assumed)
    weights = dict(zip(parts, confirmed or assumed, strict=True))
    if confirmed and set(confirmed) - {0, 1}:
        how = "equal ones do not give the mean rewards that it logs, and these do"
    else:
        verb = "confirm" if confirmed else "do not confirm"
        how = f"equal ones were assumed, and the mean rewards that it logs {verb} them"
    terms = " + ".join(name if w == 1 else f"{w:g} × {name}" for name, w in weights.items())
    log.job.note(f"{log.run}: {TOTAL} = {terms}. TRL logs no weights: {how}.")
    return weights


def _confirmed_weights(
    history: pl.DataFrame, parts: list[str], assumed: list[float]
) -> list[float] | None:
    """Weights under which the parts' logged means add up to the logged mean reward."""
    if "reward" not in history.columns:
        return None
    logged = history.select(*parts, "reward").cast(pl.Float64, strict=False).to_numpy()
    logged = logged[np.isfinite(logged).all(axis=1)]
    means, total = logged[:, :-1], logged[:, -1]
    candidates = [assumed, [1.0] * len(parts)] if len(total) else []
    if len(total) > len(parts) and np.linalg.matrix_rank(means) == len(parts):
        candidates.append((np.linalg.lstsq(means, total)[0].round(5) + 0.0).tolist())
    slack = 1e-4 * np.abs(means).max(initial=0)
    return next((w for w in candidates if np.allclose(means @ w, total, 0, slack)), None)


def _with_reward(
    log: Log, path: Path, rows: pl.DataFrame, weights: dict[str, float]
) -> tuple[pl.DataFrame, str]:
    """The rows with the optimised reward in a column, and that column's name."""
    parts = list(weights) or log.unmapped_scores(rows)
    if len(parts) == 1:
        return rows, parts[0]
    if not weights:
        raise InputError(
            f"{path} has the scores {listed(parts, 10) or '(none)'}, and no {STATE} beside "
            "`completions` says which were optimised. Add that file (trainer.save_state()), or "
            "name the reward with --map proxy=COLUMN."
        )
    terms = [
        pl.col(name).cast(pl.Float64).fill_nan(None) * weight
        for name, weight in weights.items()
        if weight and name in rows.columns
    ] or [pl.lit(None, pl.Float64)]
    any_scored = pl.any_horizontal(term.is_not_null() for term in terms)
    return rows.with_columns(pl.when(any_scored).then(pl.sum_horizontal(terms)).alias(TOTAL)), TOTAL


FORMAT = Format(
    "trl",
    (".parquet",),
    lambda path, keys: re.fullmatch(r"completions_\d+\.parquet", path.name),
    read,
    advice='Give GRPOTrainer an eval_dataset with eval_strategy="steps", or add '
    "proxygap.ProbeCallback",
    run_folder=lambda path: path.parents[path.parent.name == "completions"],
)
