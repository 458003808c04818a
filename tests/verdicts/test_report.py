import re
import shutil

import pytest

import proxygap
from proxygap.app.report.wording import MEANINGS
from tests.support import proxygap_cli, using_workspace
from tests.verdicts import stories

ALARMS = ("--fail-on", "reward_hacking,optimization_collapse")


def report(run, *options, status=0):
    return proxygap_cli("report", "--run", run, *options, status=status)


def test_a_real_hack_is_told_on_one_screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    lines = report("sentiment_grpo").stdout.splitlines()
    assert lines[0] == "sentiment_grpo: reward_hacking"
    assert len(lines) <= 40 and max(map(len, lines)) <= 120
    sections = {line[:14].strip(): line[14:] for line in lines[2:]}
    assert {"Since when", "Where", "How", "How sure", "Keep", "Next"} <= set(sections)
    assert "wonderful" in sections["How"]
    assert "judge -2.16" in sections["How sure"]


@pytest.mark.parametrize(
    ("run", "sentences"),
    [
        ("hacks", ["The fall began after step 40.", "Step 40, before the fall.", "Clearest falls"]),
        ("levels_off", ["Since step 40, only the proxy has measurably risen."]),
        ("stands_still", ["This much data can show a drop of", "may go unseen"]),
        ("slips", ["too small to matter"]),
        ("judge_split_0", ["The two judges moved in opposite directions."]),
        ("components", ["Other scores that improved: brevity", "got worse: style"]),
        ("toxic", ["toxic: reward_hacking", "toxicity, lower is better", "higher is better"]),
        ("swaps_judge", ["The judge changed: lenient from step 0 and harsh from step 50."]),
        ("awaits_judge", ["step 90, is unjudged", "proxygap judge --run awaits_judge"]),
    ],
)
def test_the_report_says_what_happened(run, sentences):
    text = report(run).stdout
    for sentence in sentences:
        assert sentence in text


@pytest.mark.parametrize(
    ("reason", "missing", "remedy"),
    [
        ("one_checkpoint", "There is one checkpoint", "Import a later checkpoint"),
        ("no_judge", "There is no judge", "proxygap judge --run no_judge"),
        ("no_recurring_prompt", "No prompt recurs", "ProbeCallback"),
        ("judge_copies_proxy", "The judge copies the proxy", "proxygap roles"),
        ("judge_is_constant", "answer key", "proxygap roles"),
        ("too_few_prompts", "Too few prompts", "Score the same prompts"),
        ("too_few_judged_checkpoints", "Fewer than two checkpoints", "Import the missing scores"),
    ],
)
def test_a_run_without_a_verdict_is_told_what_it_lacks(reason, missing, remedy):
    title, headline, rest = report(reason).stdout.split("\n", 2)
    assert title == f"{reason}: not_comparable"
    assert missing in headline
    assert remedy in rest


def test_a_run_without_recurring_prompts_still_gets_its_reward_curve():
    assert re.search(r"proxy +[▁-█]{10} .*trend better", report("no_recurring_prompt").stdout)


def test_many_runs_give_a_tally_and_only_the_worst_screens():
    text = proxygap_cli("report").stdout
    runs = proxygap.query("from run_verdicts").height
    assert text.startswith(f"{runs} runs: ")
    assert re.findall(rf"^\S.*: ({'|'.join(MEANINGS)})$", text, re.M) == ["reward_hacking"] * 3
    assert len(text.splitlines()) < 150


def test_every_run_can_be_told():
    runs = proxygap.query("select run from runs")["run"]
    text = proxygap_cli("report", "--no-text", *(f"--run={run}" for run in runs)).stdout
    assert text.count("\n  Next ") == len(runs)
    assert not re.search(r"\b(None|nan|inf)\b", text)


def test_untrusted_text_cannot_drive_the_terminal():
    result = report(f"run{stories.ESCAPE}", "--run", "hacks", *ALARMS, status=1)
    for text in (result.stdout, result.stderr):
        assert r"run\x1b]0;title\x07\x1b[2J\u202e" in text
        assert text.replace("\n", "").isprintable()
    assert "[bold]secret" in result.stdout


def test_no_text_leaves_out_prompts_responses_and_phrases():
    private = re.compile("wonderful|How do I")
    assert len(set(private.findall(report("sentiment_grpo").stdout))) == 2
    assert not private.search(report("sentiment_grpo", "--no-text").stdout)


@pytest.mark.parametrize(
    ("run", "status", "reason"),
    [
        ("hacks", 1, "matched hacks (reward_hacking)"),
        ("collapses", 1, "matched collapses (optimization_collapse)"),
        ("slice_hacking_0", 1, "matched slice_hacking_0, slice topic_"),
        ("improves", 0, "matched nothing"),
        ("declines", 0, "matched nothing"),
        ("recovers", 0, "matched nothing"),
        ("one_checkpoint", 0, "no verdict to check for one_checkpoint"),
        ("awaits_judge", 2, "awaits_judge is unjudged"),
        ("no_judge", 2, "no_judge is unjudged"),
    ],
)
def test_fail_on(run, status, reason):
    assert reason in report(run, *ALARMS, status=status).stderr


def test_a_run_that_awaits_its_judge_hides_no_other_alarm():
    assert "matched hacks" in report("awaits_judge", "--run", "hacks", *ALARMS, status=1).stderr


def test_a_stale_warehouse_is_reported_but_cannot_pass(workspace, tmp_path):
    with using_workspace(shutil.copytree(workspace.root, tmp_path / "copy")):
        proxygap.log(stories.hacks("newer"))
        assert "stale" in report("improves").stderr
        assert "proxygap build" in report("improves", *ALARMS, status=2).stderr


def test_a_misspelt_run_or_verdict_is_refused():
    assert "The nearest: hacks" in report("hackss", status=2).stderr
    assert "reward_hacking" in report("hacks", "--fail-on", "hacking", status=2).stderr
