"""Write one model's scores on one labelled data set to the lake."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from proxygap.producers.preferences.labels import Context, Labels, Response, content_id
from proxygap.warehouse.batch import Batch, Outcome
from proxygap.warehouse.catalog import Key
from proxygap.warehouse.prompts import Messages, as_text
from proxygap.warehouse.tables.preferences import PREFERENCE_VOTES, RESPONSE, RESPONSE_RATINGS
from proxygap.warehouse.tables.table import Table
from proxygap.warehouse.workspace import Workspace

CARD = "reward_card"


class Scored(NamedTuple):
    """A score for each of `Labels.responses`, and a hash of what the model read of it."""

    scores: Sequence[float | None]
    input_ids: Sequence[int]
    temperature: float = 1.0


def card_key(reward_model: str, dataset: str) -> Key:
    return Key(CARD, source=json.dumps([reward_model, dataset], ensure_ascii=False))


def write_card(
    workspace: Workspace, reward_model: str, dataset: str, rows: Mapping[Table, pl.DataFrame]
) -> Outcome:
    """Replace this model's card for this data set with rows of the two label tables."""
    names = {"reward_model": pl.lit(reward_model), "dataset": pl.lit(dataset)}
    with Batch(workspace) as batch:
        batch.part_id(key := card_key(reward_model, dataset))
        for table, frame in rows.items():
            if frame.height:
                batch.put(key, table, frame.with_columns(**names))
        return batch.commit()


def card_rows(labels: Labels, scored: Scored) -> dict[Table, pl.DataFrame]:
    texts = [response.text for response in labels.responses]
    responses = pl.DataFrame(
        {
            "response": texts,
            "characters": [len(text.strip()) for text in texts],
            "text_id": labels.text_ids,
            "input_id": scored.input_ids,
            "score": scored.scores,
            "prompt": [as_text(response.prompt, "user") for response in labels.responses],
        },
        RESPONSE | {"prompt": pl.String},
    ).with_columns(pl.when(pl.col("score").is_finite()).then("score"))

    def rows(records: list[dict], *suffixes: str) -> pl.DataFrame:
        if not records:
            return pl.DataFrame()
        frame = pl.DataFrame(records, infer_schema_length=None)
        for suffix in suffixes:
            side = responses[frame[f"position{suffix}"]]
            frame = frame.with_columns(side.rename({name: name + suffix for name in RESPONSE}))
        return frame.with_columns(temperature=scored.temperature)

    return {
        PREFERENCE_VOTES: rows(labels.votes, "_b", "_a"),
        RESPONSE_RATINGS: rows(labels.ratings, ""),
    }


def store_pairs(
    workspace: Workspace,
    reward_model: str,
    dataset: str,
    pairs: Iterable[tuple[str | Messages, str, str]],
    scores: Iterable[tuple[float, float]],
    *,
    inputs: Iterable[tuple[object, object]] | None = None,
    temperature: float = 1.0,
    keep_text: bool = True,
) -> pl.DataFrame:
    """Give a model a card from (prompt, chosen, rejected) pairs and their two scores.

    `inputs` are the pairs' two encodings, which show where truncation made them the same.
    Returns the `PREFERENCE_VOTES` rows, which `write_card` can store in another workspace.
    """
    labels = Labels()
    for (prompt, *texts), both in zip(pairs, scores, strict=True):
        a, b = (Response(prompt, text, float(x)) for text, x in zip(texts, both, strict=True))
        labels.add_vote(a, b, "A", Context(), has_sides=False)
    input_ids = list(labels.text_ids)
    for vote, (a_input, b_input) in zip(labels.votes, inputs or (), strict=inputs is not None):
        input_ids[vote["position_a"]] = content_id(a_input)
        input_ids[vote["position_b"]] = content_id(b_input)
    scored = Scored([response.score for response in labels.responses], input_ids, temperature)
    votes = card_rows(labels, scored)[PREFERENCE_VOTES]
    if not keep_text:
        votes = votes.drop("prompt", "response_a", "response_b")
    write_card(workspace, reward_model, dataset, {PREFERENCE_VOTES: votes})
    votes = votes.with_columns(reward_model=pl.lit(reward_model), dataset=pl.lit(dataset))
    return PREFERENCE_VOTES.conform(votes).drop("part_id")
