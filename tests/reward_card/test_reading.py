"""Every layout of the same labels gives the same rows, and a bad file gets a message."""

import json

import polars as pl
import pytest

from proxygap.producers.preferences.cards import card_rows
from proxygap.producers.preferences.reading import parse_codes, read_labels
from proxygap.producers.preferences.scoring import from_file
from proxygap.warehouse.catalog import Catalog
from tests.support import proxygap_cli


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def saved(folder, rows, suffix=".jsonl"):
    path = folder / f"labels{suffix}"
    if suffix == ".csv":
        pl.DataFrame(rows).write_csv(path)
    else:
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def stored(path, mapping=None, codes=None):
    labels, _ = read_labels([path], mapping or {}, parse_codes(codes), with_scores=True)
    return next(rows for rows in card_rows(labels, from_file(labels)).values() if rows.height)


PAIR = {"prompt": "Hi?", "chosen": "Yes", "rejected": ""}
SCORES = {"score_a": 2, "score_b": 1}


@pytest.mark.parametrize(
    "row",
    [
        {"chosen": "\n\nHuman: Hi?\n\nAssistant: Yes", "rejected": "\n\nHuman: Hi?\n\nAssistant: "},
        {**PAIR, "prompt": "\n\nHuman: Hi?\n\nAssistant:"},
        {**PAIR, "rejected": None},
        {"prompt": [user("Hi?")], "chosen": [assistant("Yes")], "rejected": [assistant("")]},
        {"chosen": [user("Hi?"), assistant("Yes")], "rejected": [user("Hi?"), assistant("")]},
        {**PAIR, "chosen": json.dumps([user("Hi?"), assistant("Yes")])},
        {"Prompt": "Hi?", "Chosen": "Yes", "Rejected": ""},
    ],
)
def test_forms_of_a_pair(tmp_path, row):
    expected = stored(saved(tmp_path, [PAIR | SCORES]))
    assert stored(saved(tmp_path, [row | SCORES])).equals(expected)
    assert expected.select("prompt", "response_a", "response_b").row(0) == ("Hi?", "Yes", "")


def test_codes_and_mapped_columns(tmp_path):
    rows = [
        {"q": "007", "response_a": "1.50", "response_b": "b", "label": code, **SCORES}
        for code in (1.0, 2.0, 0.0, None)
    ]
    mapping = {"prompt": "q", "human_preference": "label"}
    votes = stored(saved(tmp_path, rows, ".csv"), mapping, "A=1, b=2, tie=0")
    assert votes["preference"].to_list() == ["A", "B", "tie", None]
    assert votes.select("prompt", "response_a").unique().rows() == [("007", "1.50")]
    assert votes["pair_id"].n_unique() == 4


@pytest.mark.parametrize(
    ("suffix", "encode"), [(".jsonl", list), (".csv", json.dumps), (".csv", repr)]
)
def test_each_list_is_its_own_ranking(tmp_path, suffix, encode):
    lists = {"human_ranks": encode([2, 1]), "model_scores": encode([0.5, 1.5])}
    rows = [{"prompt": "q", "responses": encode([text, "z"]), **lists} for text in "xy"]
    ratings = stored(saved(tmp_path, rows, suffix))
    expected = [("x", 2, 0.5), ("z", 1, 1.5), ("y", 2, 0.5), ("z", 1, 1.5)]
    assert ratings.select("response", "human_rank", "score").rows() == expected
    assert (ratings["ranking_id"].n_unique(), ratings["item_id"].n_unique()) == (2, 4)


VOTE = {"prompt": "q", "response_a": "a", "response_b": "b", "human_preference": "A", **SCORES}
RATING = {"prompt": "q", "response": "a", "human_rating": 1, "model_score": 1}
LIST = {"prompt": "q", "responses": ["a", "b"], "human_ranks": [1, 2], "model_scores": [1, 2]}


def test_a_name_is_the_same_however_its_accents_are_stored(tmp_path):
    rows = [VOTE | {"slice": name} for name in ("caf\u00e9", " cafe\u0301")]
    assert stored(saved(tmp_path, rows))["slice"].to_list() == ["café", "café"]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([VOTE, VOTE | {"human_preference": 2}], [], "row 2, column 'human_preference': '2'"),
        ([VOTE | {"human_preference": 1}], [], "--labels"),
        ([VOTE], ["--labels", "A=0,B=0"], "one meaning"),
        ([VOTE, VOTE | {"score_b": "high"}], [], "row 2, column 'score_b'"),
        ([VOTE | {"prompt": None}], [], "no `prompt`"),
        ([VOTE | {"response_a": [1, 2]}], [], "neither text nor"),
        ([VOTE], ["--fail-on", "bad"], "warn or fail"),
        ([VOTE], ["--vars", "accuracy: 1"], "no variable 'accuracy'"),
        ([VOTE], ["--map", "score_a=reward"], "no column 'reward'"),
        ([PAIR], [], "--model NAME"),
        ([{"prompt": "q", "answer": "a"}], [], "Its columns: prompt, answer"),
        ([LIST | {"human_ranks": [1]}], [], "does not match the 2 responses"),
        ([RATING] * 1001, [], "more than 1,000 responses"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(workspace, tmp_path, rows, options, cause):
    assert cause in proxygap_cli("reward-card", saved(tmp_path, rows), *options, status=2).stderr
    assert not Catalog.read(workspace).parts
