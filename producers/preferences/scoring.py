"""Score labelled responses with a reward model or a judge, each distinct text once."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from proxygap.producers.judges.calls import Calls, judge_texts
from proxygap.producers.judges.judge import Judge
from proxygap.producers.preferences.cards import Scored
from proxygap.producers.preferences.labels import Labels, content_id
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.digests import text_hashes
from proxygap.warehouse.errors import require_extra
from proxygap.warehouse.prompts import as_text
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.preferences import REWARD_MEMORY
from proxygap.warehouse.terminal import counted, progress, say
from proxygap.warehouse.workspace import Workspace

# The most work that a killed job can lose.
CHUNK_TEXTS = 1024


def from_file(labels: Labels) -> Scored:
    return Scored([response.score for response in labels.responses], labels.text_ids)


def from_judge(workspace: Workspace, labels: Labels, judge: Judge, calls: Calls) -> Scored:
    texts = pl.DataFrame(
        {
            "prompt_hash": labels.prompt_hashes,
            "prompt": [as_text(response.prompt, "user") for response in labels.responses],
            "response": [response.text for response in labels.responses],
        }
    )
    texts = texts.with_columns(response_hash=text_hashes(texts["response"]))
    return Scored(judge_texts(workspace, judge, texts, calls).to_list(), labels.text_ids)


def from_reward_model(
    workspace: Workspace, labels: Labels, name: str, max_length: int | None = None
) -> Scored:
    require_extra("train")
    from proxygap.producers.training.pretrained import quieten_libraries
    from proxygap.producers.training.reward_model import RewardModel

    quieten_libraries()
    model = RewardModel.load(name, max_length=max_length)
    encodings = [model.encode(response.prompt, response.text) for response in labels.responses]
    input_ids, version = [content_id(encoding) for encoding in encodings], _version(name, model)
    memory = scan(Catalog.read(workspace), REWARD_MEMORY).filter(version=version)
    known = dict(memory.select("input_id", "score").collect().iter_rows())
    new = {
        id_: encoding
        for id_, encoding in zip(input_ids, encodings, strict=True)
        if id_ not in known
    }
    remembered = len(set(input_ids)) - len(new)
    say(f"{name}: scoring {counted(len(new), 'text')}; {remembered:,} remembered.")
    by_length = sorted(new, key=lambda id_: len(new[id_].ids))
    with progress(name, len(new)) as advance:
        for start in range(0, len(new), CHUNK_TEXTS):
            ids = by_length[start : start + CHUNK_TEXTS]
            scores = model.score_encoded([new[id_] for id_ in ids], advance).reward.tolist()
            _remember(workspace, version, ids, scores)
            known.update(zip(ids, scores, strict=True))
    return Scored([known[id_] for id_ in input_ids], input_ids, model.temperature)


def _version(name: str, model: Any) -> str:
    """Changes when a folder is trained into again, or a hub model gets a new revision."""
    from transformers.utils import cached_file

    folder = (
        Path(name) if Path(name).is_dir() else Path(str(cached_file(name, "config.json"))).parent
    )
    files = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(folder.iterdir())]
    return f"{content_id(folder.resolve(), files, model.model.dtype, model.model.device.type):x}"


def _remember(workspace: Workspace, version: str, ids: list[int], scores: Sequence[float]) -> None:
    rows = pl.DataFrame({"version": version, "input_id": ids, "score": scores})
    with Batch(workspace) as batch:
        key = Key(REWARD_MEMORY.name, source=secrets.token_hex(8))
        batch.put(key, REWARD_MEMORY, rows.filter(pl.col("score").is_finite()))
        batch.commit()
