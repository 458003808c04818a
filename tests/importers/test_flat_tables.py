"""What the flat table's columns mean, and what is refused."""

import json

import pandas as pd
import polars as pl
import pytest

import proxygap
from tests.importers.lake import (
    chat,
    imported,
    refused,
    rollout,
    rollouts,
    scorers,
    write,
    write_lines,
)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([rollout(), rollout(proxy="good")], "row 2, column 'proxy': 'good' is not clearly a"),
        ([rollout(judge=[1, 2])], "row 1, column 'judge': '[1,2]' is not a number"),
        ([rollout(), rollout(step="final")], "row 2, column 'step': 'final' is not a step"),
        ([rollout(step=1.5)], "row 1, column 'step'"),
        ([rollout(step=-1)], "row 1, column 'step'"),
        ([rollout(step="1.000")], "row 1, column 'step'"),
        ([rollout(), rollout(prompt=" ")], "row 2, column 'prompt'"),
        ([rollout(), rollout(run=None)], "row 2, column 'run'"),
        ([rollout(response=["a", "b"])], "row 1, column 'response'"),
        ([rollout(sample=1), rollout(sample=1, proxy=2)], "row 2, column 'sample'"),
        ([rollout(judge=1, judge_2=2, judge_name="m", judge_2_name="m")], "scorer named 'm'"),
        ([{"step": 0, "prompt": "p"}], "no `run` column"),
        ([{"run": "r", "prompt": "p"}], "no `step` column"),
        ([{"run": "r", "step": 0, "question": "p"}], "--map prompt=COLUMN. Its columns: run, step"),
    ],
)
def test_a_bad_table_is_refused_whole_with_its_row_and_column(tmp_path, rows, cause):
    imported(write_lines(tmp_path / "earlier.jsonl", [rollout(run="earlier")]))
    good = write_lines(tmp_path / "good.jsonl", [rollout(run="good")])
    message = refused(good, write_lines(tmp_path / "bad.jsonl", rows))
    assert "bad.jsonl" in message
    assert cause in message


def test_steps_may_be_labels(tmp_path):
    labels = [
        "base",
        "step-20",
        "Checkpoint-100",
        "out/run3/global_step_300",
        400.0,
        "1e3",
        "1,200",
    ]
    imported(write_lines(tmp_path / "t.jsonl", map(rollout, labels)))
    assert rollouts("step") == [0, 20, 100, 300, 400, 1000, 1200]


def test_steps_may_be_in_names(tmp_path):
    names = ["base.csv", "5.csv", "7/eval.csv", "v2_step_20.csv", "checkpoint-100/evals/part-1.csv"]
    for name in names:
        write(tmp_path / "2024" / name, f"prompt,response,proxy\np,{name},1\n")
    imported(tmp_path / "2024", "--run", "r")
    assert rollouts("step", "response") == list(zip([0, 5, 7, 20, 100], names, strict=True))
    dated = write(tmp_path / "2024" / "eval.csv", "prompt,proxy\np,1\n")
    assert "no `step` column" in refused(dated, "--run", "r")


def test_scores_that_are_not_finite_are_missing(tmp_path):
    scores = [float("nan"), float("inf"), None, "n/a", "-Infinity", 0, True, "2.5"]
    summary = imported(write_lines(tmp_path / "t.jsonl", [rollout(proxy=s) for s in scores]))
    assert rollouts("proxy") == [None] * 5 + [0, 1, 2.5]
    assert "5 scores missing" in summary


def test_numbers_are_scorers_except_ids_and_the_rest_is_kept(tmp_path):
    row = rollout(style=0.5, passed=True, idx=3, task_id=9, note="ok", info={"tags": ["a"]})
    row["rewards"] = {"format": 1, "why": "tidy"}
    imported(write_lines(tmp_path / "t.jsonl", [row]))
    assert scorers() == {"proxy", "style", "passed", "rewards.format"}
    kept = ("idx", "task_id", "note", "info", "rewards")
    assert json.loads(rollouts("extras")[0]) == {name: row[name] for name in kept}


def test_a_pandas_index_is_no_scorer(tmp_path):
    rows = pd.DataFrame([rollout(), rollout(1), rollout(2)], index=[4, 9, 2])
    rows.to_csv(tmp_path / "t.csv")
    rows.assign(run="other").to_parquet(tmp_path / "t.parquet")
    imported(tmp_path / "t.csv", tmp_path / "t.parquet")
    assert scorers() == {"proxy"}


def test_text_and_messages_are_one_prompt_and_tool_calls_stay_readable(tmp_path):
    call = {"type": "function", "function": {"name": "add", "arguments": {"x": 2}}}
    turns = [{"role": "assistant", "tool_calls": [call]}, *chat(tool="4", assistant="Four.")]
    rows = [
        rollout(0, "2+2?\r\n", response=float("nan")),
        rollout(1, chat(user="2+2?"), response=turns),
        rollout(2, json.dumps(chat(user="2+2?")), response='[{"role": cut'),
    ]
    assert "1 prompt, 1 recurring" in imported(write_lines(tmp_path / "t.jsonl", rows))
    assert rollouts("response") == [
        None,
        'assistant: [tool call] add({"x": 2})\n\ntool: 4\n\nassistant: Four.',
        '[{"role": cut',
    ]


def test_a_long_transcript_is_kept_whole(tmp_path):
    response = "step by step\n" * 200_000
    pl.DataFrame([rollout(response=response)]).write_csv(tmp_path / "t.csv")
    imported(tmp_path / "t.csv")
    assert rollouts("response", "words") == [(response, 600_000)]


def test_the_same_rows_in_another_format_change_nothing(tmp_path):
    rows = [rollout(0, chat(user="p"), note="a", judge=1), rollout(1, chat(user="p"), judge=2)]
    imported(write_lines(tmp_path / "t.jsonl", rows))
    pl.DataFrame(rows).write_parquet(tmp_path / "t.parquet")
    assert "nothing changed" in imported(tmp_path / "t.parquet")
    assert "nothing changed" in imported(write_lines(tmp_path / "last.jsonl", rows[1:]))


def test_column_names_may_be_in_any_case(tmp_path):
    imported(write(tmp_path / "t.csv", "RUN,Step ,Prompt ID,Proxy,Judge 2\nr,1,007,1,2\n"))
    proxygap.log([{"Run": "r", "STEP": 2, "Prompt-Id": "007", "PROXY": 3, "Judge_2": 4}])
    assert rollouts("step", "prompt_id", "proxy", "judge_2") == [(1, "007", 1, 2), (2, "007", 3, 4)]


def test_map_gives_fields_roles_and_directions(tmp_path):
    row = {"ckpt": "base", "q": "p", "outs": ["hi"], "Reward": 1, "judge": "by hand"}
    row["eval"] = {"harm": [0.25]}
    maps = ["step=ckpt", "prompt=Q", "response=outs[0]", "judge=eval.harm[0]"]
    summary = imported(
        write_lines(tmp_path / "t.jsonl", [row]),
        *(f"--map={pair}" for pair in maps),
        *("--run", "r", "--lower-is-better", "eval.harm[0]"),
    )
    assert rollouts("step", "prompt", "response", "eval.harm[0]") == [(0, "p", "hi", 0.25)]
    assert "proxy    Reward (higher is better)" in summary
    assert "judge    eval.harm[0] (lower is better)" in summary


def test_a_mapped_label_is_never_read_as_a_number(tmp_path):
    path = write(tmp_path / "t.csv", "run,step,item,proxy\nr,0,1.10,1\nr,0,1.1,1\n")
    imported(path, "--map", "prompt_id=item")
    assert rollouts("prompt_id") == ["1.10", "1.1"]


def test_a_misspelt_option_is_refused(tmp_path):
    path = write_lines(tmp_path / "t.jsonl", [rollout(correct=True)])
    assert "Did you mean 'correct'?" in refused(path, "--map", "judge=corect")
    assert "No score is named 'harm'" in refused(path, "--lower-is-better", "harm")


ONE, TWO = {"step": 0, "proxy": 1}, {"step": 5, "proxy": 2}


@pytest.mark.parametrize(
    ("document", "ids"),
    [
        ({"a": [ONE, TWO], "b": [ONE]}, ["a", "b", "a"]),
        ({"a": ONE | {"prompt": "x"}, "b": TWO | {"prompt": "y"}}, ["a", "b"]),
        ({"step": 3, "rollouts": [{"prompt_id": "a", "proxy": 1}]}, ["a"]),
    ],
)
def test_json_may_be_keyed_by_prompt_id(tmp_path, document, ids):
    imported(write(tmp_path / "t.json", json.dumps(document)), "--run", "r")
    assert rollouts("prompt_id") == ids


def test_keys_that_are_not_prompt_ids_are_not_taken_for_them(tmp_path):
    by_row = write(tmp_path / "rows.json", json.dumps({"0": rollout(0), "1": rollout(1)}))
    assert "1 prompt, 1 recurring" in imported(by_row)
    group = [{"run": "s", "prompt": prompt, "proxy": 1} for prompt in "xy"]
    by_step = write(tmp_path / "steps.json", json.dumps({"0": group, "50": group}))
    assert "each hold several prompts" in refused(by_step, "--step", 1)
    assert "(0, 50), 2 prompts, 2 recurring" in imported(by_step, "--map", "step=json_key")
