"""Folders, repeated imports, and what the summary says."""

import shutil

import pytest

from proxygap.app.commands import import_
from proxygap.producers.importers.formats import FORMATS
from tests.importers.lake import imported, refused, rollout, rollouts, write, write_lines
from tests.support import proxygap_cli


def verl_step(folder, step, score=1.0, tail=""):
    rows = [{"input": "q", "output": "a", "score": score, "step": step}] * 2
    return write_lines(folder / f"{step}.jsonl", rows, tail)


def test_the_command_offers_every_format():
    assert tuple(FORMATS) == import_.FORMATS


def test_a_live_run_can_be_imported_again_and_again(tmp_path):
    folder = tmp_path / "live"
    verl_step(folder, 5)
    verl_step(folder, 10, tail='{"input": "q", "out')
    write(folder / "15.jsonl", "")
    assert "10.jsonl, line 3 is half-written" in imported(folder)
    assert "nothing changed" in imported(folder)

    verl_step(folder, 10, score=2.0)  # resumed from step 5
    verl_step(folder, 15, score=3.0)
    summary = imported(folder)
    assert f"Replaced the earlier rows of {folder / '10.jsonl'}" in summary
    assert "Added rows to 1 checkpoint" in summary
    assert rollouts("step", "score") == [(5, 1), (5, 1), (10, 2), (10, 2), (15, 3), (15, 3)]


def test_a_copy_counts_once_and_a_shard_is_added(tmp_path):
    first = write_lines(tmp_path / "in" / "a.jsonl", [rollout(), rollout()])
    shutil.copy(first, first.with_name("copy.jsonl"))
    first.with_name("link.jsonl").symlink_to(first)
    (first.parent / "loop").symlink_to(first.parent)
    assert "copy.jsonl repeat those of another file" in imported(first.parent, first)
    shard = write_lines(tmp_path / "b.jsonl", [rollout(prompt="q")])
    assert "Step 0 of r now holds rows from several files" in imported(shard)
    assert sorted(rollouts("prompt")) == ["p", "p", "q"]


@pytest.mark.parametrize(
    ("now", "kept", "sentence"),
    [
        ([10, 20], [10, 20], "Replaced the earlier rows"),  # cut back by a resume
        ([20, 30, 40], [10, 20, 30, 40], "no longer has step 10"),  # a rolling window
        ([5], [5, 10, 20, 30], "no longer has step 10, 20, 30"),  # a name used again
    ],
)
def test_steps_that_leave_a_file(tmp_path, now, kept, sentence):
    imported(write_lines(tmp_path / "t.jsonl", map(rollout, [10, 20, 30])))
    assert sentence in imported(write_lines(tmp_path / "t.jsonl", map(rollout, now)))
    assert rollouts("step") == kept


def test_runs_in_folders_of_one_name_stay_apart_and_a_copy_does_not(tmp_path):
    for seed in (1, 2):
        imported(verl_step(tmp_path / f"seed{seed}" / "out", 5, score=seed).parent)
    assert set(rollouts("run", "score")) == {("out", 1), ("seed2/out", 2)}
    shutil.copytree(tmp_path / "seed1", tmp_path / "backup")
    assert "nothing changed" in imported(tmp_path / "seed1", tmp_path / "seed2")
    assert "nothing changed" in imported(tmp_path / "backup")


def test_options_never_merge_what_the_files_keep_apart(tmp_path):
    path = write_lines(tmp_path / "t.jsonl", [rollout(0), rollout(1), rollout(1, run="s")])
    assert "would become one run" in refused(path, "--run", "new")
    assert "would become one checkpoint" in refused(path, "--step", 7)
    resumed = write_lines(tmp_path / "resumed.jsonl", [rollout(0), rollout(1, run="s")])
    assert "new: 2 rollouts, 2 checkpoints" in imported(resumed, "--run", "new")


def test_a_folder_may_hold_other_files_and_the_workspace(tmp_path):
    write_lines(tmp_path / "rollouts.jsonl", [rollout()])
    write(tmp_path / "metrics.csv", "step,loss\n1,0.5\n")
    write(tmp_path / "args.json", '{"rate": 1}')
    write(tmp_path / "dump.pkl", "never opened")
    write(tmp_path / ".ipynb_checkpoints" / "rollouts.jsonl", "{")
    summary = imported(tmp_path)
    assert "args.json, " in summary
    assert "metrics.csv: not a table of rollouts" in summary
    assert "dump.pkl: a pickle is never opened" in summary
    assert "Read 1 flat file" in imported(tmp_path)


def test_a_broken_table_of_rollouts_in_a_folder_is_not_passed_over(tmp_path):
    write_lines(tmp_path / "in" / "a.jsonl", [rollout()])
    write(tmp_path / "in" / "b.csv", "run,step,proxy\nr,1,1\n")
    assert "b.csv has neither a `prompt` nor" in refused(tmp_path / "in")


def test_a_folder_without_rollouts_says_what_is_missing(tmp_path):
    (folder := tmp_path / "in").mkdir()
    assert "Found no rollouts" in refused(folder)
    write(folder / "t.csv", "run,step,question,grade\nr,1,p,1\n")
    assert "--map prompt=COLUMN" in refused(folder)
    assert "proxygap.log" in refused(write(folder / "rollouts.pt", "never opened"))


def test_format_overrides_recognition(tmp_path):
    path = write_lines(tmp_path / "v" / "step_5.jsonl", [{"input": "q", "output": "a", "score": 1}])
    assert "no `run` column" in refused(path)
    assert "v: 1 rollout, 1 checkpoint (5)" in imported(path.parent, "--format", "verl")
    assert "is not as nemo-rl writes it" in refused(path, "--format", "nemo-rl")


def graded(judge):
    return [
        rollout(step, f"p{n}", proxy=step + n, **judge(step, n)) for step in (0, 1) for n in (0, 1)
    ]


@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        ([rollout(judge=2)], "Only one checkpoint"),
        ([rollout(0, "a", judge=2), rollout(1, "b", judge=3)], "ProbeCallback"),
        (graded(lambda step, n: {"correct": -step}), "No judge"),
        (graded(lambda step, n: {"judge": step + n}), "copies the proxy"),
        ([rollout(n % 2, n // 2, proxy=n, judge=10 * n) for n in range(30)], "copies the proxy"),
        (graded(lambda step, n: {"judge": 40 + n}), "answer key"),
        (graded(lambda step, n: {"judge": -step, "judge_name": f"m{step}"}), "not one scorer"),
        (graded(lambda step, n: {"judge": -step * n}), None),
    ],
)
def test_the_summary_names_the_one_thing_in_the_way(tmp_path, rows, sentence):
    summary = imported(write_lines(tmp_path / "t.jsonl", rows))
    obstacles = [line for line in summary.splitlines() if line.startswith("  !")]
    assert [sentence in line for line in obstacles] == ([True] if sentence else [])


def test_the_summary_is_inert(tmp_path):
    summary = imported(write_lines(tmp_path / "t.jsonl", [rollout(run="a\x1b[2Jb")]))
    assert "a\\x1b[2Jb: 1 rollout" in summary


def test_the_latest_choice_of_a_role_wins(tmp_path):
    path = write_lines(tmp_path / "t.jsonl", graded(lambda step, n: {"a": -step, "b": 5 * step}))

    def judge(*options):
        lines = proxygap_cli("roles", "r", *options).stdout.splitlines()
        return next((line.split(None, 1)[1] for line in lines if line.startswith("  judge")), None)

    imported(path)
    assert judge() is None
    assert judge("--judge", "a", "--lower-is-better", "a") == "a (lower is better)"
    imported(path)
    assert judge() == "a (lower is better)"
    for _ in range(2):
        imported(path, "--map", "judge=b")
        assert judge() == "b (higher is better)"
        assert judge("--judge", "a", "--higher-is-better", "a") == "a (higher is better)"
    assert judge("--judge", "none") is None
    assert "Scorers: a, b, proxy" in proxygap_cli("roles", "r", "--judge", "c", status=2).stderr
    assert "no run named 's'" in proxygap_cli("roles", "s", status=2).stderr
