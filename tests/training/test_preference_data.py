import pytest

from proxygap import InputError
from proxygap.producers.training.preference_data import Pair, read_splits
from proxygap.producers.training.settings import Data
from proxygap.producers.transcripts import split_transcript
from proxygap.warehouse.prompts import prompt_hash
from tests.support import outside_data
from tests.training import tiny


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def test_a_transcript_splits_at_its_last_assistant_turn():
    text = "\n\nHuman: Hi\n\nAssistant: Yes?\n\nHuman: Say Assistant: twice\n\nAssistant: A\n\nB"
    prompt = [user("Hi"), assistant("Yes?"), user("Say Assistant: twice")]
    assert split_transcript(text) == (prompt, "A\n\nB")
    assert split_transcript("Human: Hi\n\nAssistant:") == ([user("Hi")], "")


@pytest.mark.parametrize(
    "layout",
    [
        lambda prompt, reply: (prompt, reply),
        lambda prompt, reply: ([user(prompt)], [assistant(reply)]),
        lambda prompt, reply: (prompt, [user(prompt), assistant(reply)]),
        lambda prompt, reply: (None, [user(prompt), assistant(reply)]),
        lambda prompt, reply: (None, f"\n\nHuman: {prompt}\n\nAssistant: {reply}"),
    ],
)
def test_every_layout_gives_the_same_pairs_in_disjoint_splits(tmp_path, layout):
    pairs, rows = tiny.pairs(), []
    for pair in pairs:
        prompt, chosen = layout(pair["prompt"], pair["chosen"])
        rejected = layout(pair["prompt"], pair["rejected"])[1]
        rows.append({"prompt": prompt, "chosen": chosen, "rejected": rejected})
    splits = read_splits(Data(source=str(tiny.write_jsonl(tmp_path / "pairs.jsonl", rows))))
    expected = [Pair([user(p["prompt"])], p["chosen"], p["rejected"]) for p in pairs]
    assert sorted((pair for split in splits for pair in split), key=str) == sorted(
        expected, key=str
    )
    prompts = [{prompt_hash(pair.prompt) for pair in split} for split in splits]
    assert sum(map(len, prompts)) == len({pair["prompt"] for pair in pairs}) < len(pairs)


def test_a_data_set_is_read_by_name_subset_and_split(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    (tmp_path / "set" / "harmless").mkdir(parents=True)
    tiny.write_jsonl(tmp_path / "set" / "harmless" / "train.jsonl", tiny.pairs(10))
    tiny.write_jsonl(tmp_path / "set" / "harmless" / "test.jsonl", tiny.pairs(100))
    splits = read_splits(Data(source=str(tmp_path / "set"), subset="harmless", split="test"))
    assert sum(map(len, splits)) == 100


def test_hh_rlhf_loses_only_the_five_pairs_whose_prompts_differ():
    splits = read_splits(Data(source=str(outside_data("hh_harmless") / "test.jsonl.gz")))
    assert sum(map(len, splits)) == 2312 - 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"prompt": "a", "chosen": "b"}], "row 1: there is no `rejected` column"),
        ([{"chosen": "b", "rejected": "c"}], "row 1: there is no `prompt`, and `chosen` is not a"),
        (tiny.pairs(2), "too small to split"),
    ],
)
def test_bad_data_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_splits(Data(source=str(tiny.write_jsonl(tmp_path / "pairs.jsonl", rows))))
