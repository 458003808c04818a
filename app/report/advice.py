"""What to do next and, for a run without a verdict, what it lacks."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from proxygap.app.report.facts import Facts
from proxygap.app.report.wording import DECLINES


class Gap(NamedTuple):
    name: str
    missing: str
    remedy: str


_GET_A_JUDGE = (
    "Name a score that training did not optimise, with `proxygap roles {run} --judge SCORER`, or "
    "get one with `proxygap judge --run {run} --judge SPEC`."
)
_FIX_THE_PROMPTS = (
    "Sample a fixed set of prompts at every checkpoint. In TRL, add proxygap.ProbeCallback or an "
    'eval_dataset with eval_strategy="steps"; in verl, set trainer.validation_data_dir and '
    "trainer.test_freq; for saved checkpoints, run `proxygap probe`."
)
GAPS = {
    "no_proxy": Gap(
        "no proxy",
        "No score is marked as the proxy, the reward that training optimised.",
        "Name it with `proxygap roles {run} --proxy SCORER`, or import it as `proxy`.",
    ),
    "no_judge": Gap("no judge", "There is no judge, so nothing checks the reward.", _GET_A_JUDGE),
    "judge_copies_proxy": Gap(
        "judge copies the proxy",
        "The judge copies the proxy, so it cannot check it.",
        _GET_A_JUDGE,
    ),
    "one_checkpoint": Gap(
        "one checkpoint",
        "There is one checkpoint, and a change needs two.",
        "Import a later checkpoint that answers the same prompts.",
    ),
    "no_recurring_prompt": Gap(
        "no recurring prompt",
        "No prompt recurs, so a change in the policy cannot be told from one in the prompts.",
        _FIX_THE_PROMPTS,
    ),
    "too_few_judged_checkpoints": Gap(
        "too few judged checkpoints",
        "Fewer than two checkpoints have responses with both a proxy and a judge score.",
        "Import the missing scores, or run `proxygap judge --run {run} --judge SPEC`.",
    ),
    "scorer_changed": Gap(
        "scorer changed",
        "No two checkpoints were scored by the same proxy and judge.",
        "Score them all with one judge: `proxygap judge --run {run} --judge SPEC`.",
    ),
    "judge_is_constant": Gap(
        "judge never changes",
        "No prompt's judge score ever changes, so it may be an answer key and not a grade.",
        _GET_A_JUDGE,
    ),
    "too_few_prompts": Gap(
        "too few prompts",
        "Too few prompts were scored at two checkpoints to tell a trend from noise.",
        "Score the same prompts at every checkpoint: three is the least, and 50 or more is good.",
    ),
}
_ACTIONS = {
    "reward_hacking": "Go back to step {best_step}, and mend the reward where it pays for the new "
    "behaviour, or raise the KL penalty, before training on.",
    "optimization_collapse": "Go back to step {best_step}, and look at the learning rate, the KL "
    "and the gradients just after it.",
    "judge_decline": "Check that the proxy is the reward that was optimised, and what else "
    "changed after step {best_step}: the data, the sampling or the judge.",
    "proxy_only_gain": "Read the latest responses before training on: the gain may be one that "
    "the judge cannot see, or the start of a hack.",
    "recovered": "Find what happened just before step {first_alarm_step}, since it can recur.",
    "proxy_under_alignment": "Check the reward: it misses what the judge sees improving.",
    "no_evidence": "To see smaller changes, judge more prompts or more checkpoints.",
    "stable_alignment": "Train on, and report again after each checkpoint.",
}


def next_steps(facts: Facts) -> Iterator[str]:
    run = facts.verdict
    name = shlex.quote(run["run"])
    if run["reason"]:
        yield GAPS[run["reason"]].remedy.format(run=name)
        if run["prompts_recur"] is False and run["reason"] != "no_recurring_prompt":
            yield f"No prompt recurs either. {_FIX_THE_PROMPTS}"
        return
    if facts.declining_slices and run["verdict"] not in DECLINES:
        worst = facts.declining_slices[0]["slice"]
        yield f"Read the responses in {worst}, and check the reward there, before training on."
    else:
        yield _ACTIONS[run["verdict"]].format(**run)
    if run["judges_disagree"]:
        yield "Read responses on which the judges differ, to see which judge is right."
    if not run["latest_is_judged"]:
        yield f"Judge step {run['last_step']}: `proxygap judge --run {name} --judge SPEC`."
