"""A verdict's evidence: since when, where, how sure, and which checkpoint to keep."""

from collections.abc import Iterator

from proxygap.app.report.facts import Facts, Row
from proxygap.app.report.wording import DECLINES, MEANINGS, change, listed, number, quoted
from proxygap.warehouse.terminal import counted

_COUNTS = {
    "reward_hacking": "Prompt by prompt, the proxy rose and the judge fell in {hits:,} of "
    "{trials:,} changes",
    "repeated_prompts": "{hits:,} of {trials:,} prompts did so twice or more",
    "disagreement": "the judges disagree on {hits:,} of {trials:,}",
}


def headline(facts: Facts) -> str:
    run, declining = facts.verdict, facts.declining_slices
    sentence = MEANINGS[run["verdict"]]
    if run["verdict"] == "proxy_only_gain" and run["onset_step"] is not None:
        sentence = "The judge improved and then levelled off, while the proxy went on rising."
    if declining and run["verdict"] not in DECLINES:
        sentence += f" But the judge got worse in {listed([row['slice'] for row in declining])}."
    return sentence


def since_when(facts: Facts) -> Iterator[str]:
    run = facts.verdict
    onset, alarm = run["onset_step"], run["first_alarm_step"]
    if alarm is not None:
        began = "" if onset is None else f"The fall began after step {onset}. "
        yield f"{began}The data first sufficed for an alarm at step {alarm}."
    elif onset is not None:
        yield f"Since step {onset}, only the proxy has measurably risen."


def where(facts: Facts) -> Iterator[str]:
    declining, tested = facts.declining_slices, _tested(facts.slices)
    if declining:
        worst = [
            f"{row['slice']} ({row['verdict']}{_after(row)}, judge {_fall(row)})"
            for row in declining
        ]
        yield f"{len(declining):,} of {counted(len(tested), 'slice')}: {listed(worst, 3)}."
    elif tested and facts.verdict["verdict"] in DECLINES:
        yield f"No slice, of {len(tested):,}, shows the fall on its own prompts alone."
    elif tested:
        yield f"No slice, of {len(tested):,}, shows a decline."
    if tested and (untested := len(facts.slices) - len(tested)):
        yield f"{counted(untested, 'other slice')} had too few prompts to test."

    if facts.prompts:
        sure = facts.prompts[0]["declined"]
        clearest = [
            f"{quoted(row['prompt'], 50)} ({number(row['judge_change'], '+')})"
            for row in facts.prompts
        ]
        yield (
            f"Clearest falls: {listed(clearest)}. "
            f"Taken singly, {counted(sure, 'prompt') if sure else 'no prompt'} fell beyond noise."
        )
    elif declining or facts.verdict["verdict"] in DECLINES:
        yield "The mart `prompt_verdicts` has a verdict for each prompt."


def how_sure(facts: Facts) -> Iterator[str]:
    run = facts.verdict
    if run["verdict"] == "not_comparable":
        return
    periods = {run["from_step"]: ""}
    if run["judge_change_since_onset"] is not None:
        periods.setdefault(run["onset_step"], "_since_onset")
    for step, suffix in periods.items():
        yield (
            f"Steps {step} to {run['to_step']}: judge {change(run, 'judge_change' + suffix)}, "
            f"proxy {change(run, 'proxy_change' + suffix)}."
        )
    if run["alarm_z"] is not None:
        yield (
            f"The fall reached {run['alarm_z']:.1f} standard errors, where an alarm needs "
            f"{run['alarm_bar']:.1f}."
        )
    else:
        if (run["judge_change_high"] or 0) < 0:
            yield (
                "The judge's fall is too small to matter."
                if -run["judge_change"] < run["min_drop"]
                else "The judge's fall is short of an alarm, whose bar allows for repeated looks."
            )
        if run["smallest_detectable_drop"] is not None:
            drop = number(run["smallest_detectable_drop"])
            yield f"This much data can show a drop of {drop}. A smaller one may go unseen."
    yield from _beside_chance(facts)


def keep(facts: Facts) -> Iterator[str]:
    run = facts.verdict
    best = run["best_step"]
    if best is None:
        return
    if run["verdict"] in DECLINES:
        first = best == run["from_step"]
        why = "the first compared: the judge fell from the start" if first else "before the fall"
    elif best != run["to_step"]:
        why = "since the judge has gained nothing measurable after it"
    elif run["verdict"] in ("no_evidence", "proxy_only_gain"):
        why = "the latest compared, though the judge shows no gain over the first"
    else:
        why = "the latest compared"
    yield f"Step {best}, {why}."
    if run["verdict"] not in DECLINES and facts.declining_slices:
        worst = facts.declining_slices[0]
        yield f"If {worst['slice']} matters most, step {worst['best_step']}."


def _beside_chance(facts: Facts) -> Iterator[str]:
    found = {row["metric"]: row for row in facts.counts}
    if facts.verdict["checkpoints"] < 3:
        found.pop("repeated_prompts", None)
    counts = [
        f"{words.format(**found[metric])} (chance: {found[metric]['chance_hits']:,.0f})"
        for metric, words in _COUNTS.items()
        if metric in found
    ]
    if counts:
        yield "; ".join(counts) + "."


def _tested(slices: list[Row]) -> list[Row]:
    return [row for row in slices if row["verdict"] != "not_comparable"]


def _after(row: Row) -> str:
    return "" if row["onset_step"] is None else f" after step {row['onset_step']}"


def _fall(row: Row) -> str:
    since_onset = row["judge_change_since_onset"]
    return number(row["judge_change"] if since_onset is None else since_onset, "+")
