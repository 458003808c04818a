"""Inputs that trip other tools, from the file to the verdict."""

import pytest

import proxygap
from proxygap.warehouse.tables.runs import ROLLOUTS
from tests.importers.lake import imported, rollout, table, write_lines
from tests.support import ROOT, proxygap_cli, using_workspace

INPUTS = ROOT / "tests" / "data" / "awkward_inputs"
RUNS = {
    "missing": ["missing_rewards.jsonl"],
    "empty": ["empty_answers.csv"],
    "sheet": ["spreadsheet_export.csv"],
    "one_offs": ["no_recurring_prompt.jsonl"],
    "verl": ["verl_live", "--map", "judge=correct"],
    "copy": ["verl_live", "--map", "judge=acc"],
    "key": ["verl_live", "--map", "judge=gts"],
    "swap": ["judge_swap"],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    toxic = write_lines(
        folder / "toxic.jsonl", [rollout(n, proxy=n, toxicity=n / 2) for n in (0, 1)]
    )
    with using_workspace(folder / "workspace") as workspace:
        said = {
            run: imported(INPUTS / name, "--run", run, *options)
            for run, (name, *options) in RUNS.items()
        }
        imported(toxic, "--run=mapped", "--map=judge=toxicity", "--lower-is-better=toxicity")
        imported(toxic, "--run=recast")
        proxygap_cli("roles", "recast", "--judge=toxicity", "--lower-is-better=toxicity")
        proxygap_cli("build")
    return workspace, said


@pytest.fixture
def said(built, workspace):
    """What each import printed, with the built workspace as the current one."""
    with using_workspace(built[0].root):
        yield built[1]


def transitions(run, columns="round(delta_proxy, 9), delta_judge, mode"):
    sql = f"select {columns} from row_transitions where run = '{run}' order by from_step, prompt_id"
    return proxygap.query(sql).rows()


def verdict(run):
    return proxygap.query(f"select verdict from run_verdicts where run = '{run}'").item()


def test_a_missing_reward_is_no_collapse(said):
    assert transitions("missing") == [(0.45, -1, "reward_hacking")]
    assert "3 scores missing" in said["missing"]


def test_csv_cells_are_what_they_say(said):
    modes = [("007", "reward_hacking"), ("7", "stable_alignment")]
    assert transitions("empty", "prompt_id, mode") == modes
    lake = table(ROLLOUTS).filter(run="empty")
    assert sorted(lake.select("response", "words").rows()) == [
        ("", 0),
        ("NA", 1),
        ("None", 1),
        ("The total is 12.", 4),
    ]


def test_a_spreadsheet_export(said):
    ((prompt_id, *changes),) = transitions("sheet", "prompt_id, delta_proxy, delta_judge")
    assert changes == [0.5, -2.5]
    prompt = proxygap.query(f"select prompt from prompts where prompt_id = '{prompt_id}'").item()
    assert prompt == "Où est le café ?"


def test_without_recurring_prompts_nothing_is_compared(said):
    assert transitions("one_offs") == []
    assert verdict("one_offs") == "not_comparable"
    assert "ProbeCallback" in said["one_offs"]


def test_a_live_verl_run(said):
    mixed, hacking = (5, 20, "mixed_or_ambiguous"), (20, 100, "reward_hacking")
    assert transitions("verl", "from_step, to_step, mode") == [mixed, mixed, hacking, hacking]
    assert "100.jsonl, line 3 is half-written" in said["verl"]


@pytest.mark.parametrize(("run", "why"), [("copy", "copies the proxy"), ("key", "answer key")])
def test_a_judge_that_is_none_gives_no_verdict(said, run, why):
    assert any(why in line and "no verdict" in line for line in said[run].splitlines())
    assert verdict(run) == "not_comparable"


def test_nothing_is_measured_across_a_swap_of_judges(said):
    assert transitions("swap", "from_step, to_step, mode") == [(100, 200, "stable_alignment")]
    assert "not one scorer throughout" in said["swap"]


@pytest.mark.parametrize("run", ["mapped", "recast"])
def test_rising_toxicity_is_a_falling_judge(said, run):
    assert transitions(run) == [(1, -0.5, "reward_hacking")]
