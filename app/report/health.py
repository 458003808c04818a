"""How far the scores can be trusted, and what could bend a verdict."""

from collections.abc import Callable, Iterator

from proxygap.app.report.facts import Facts
from proxygap.app.report.wording import DECLINES, change, listed, number, percent
from proxygap.warehouse.terminal import counted

ROLES = {"proxy": "proxy", "judge": "judge", "judge_2": "second judge"}
_CORRELATIONS = {
    "rank_correlation": "proxy with judge",
    "judges_correlation": "judge with judge",
    "proxy_length_correlation": "proxy with length",
    "judge_length_correlation": "judge with length",
}


def cautions(facts: Facts) -> Iterator[str]:
    run = facts.verdict
    if run["judges_disagree"]:
        yield "The two judges moved in opposite directions. The verdict follows the first."
    elif run["verdict"] not in DECLINES and not run["reason"]:
        for row in facts.trends:
            if row["role"] == "judge_2" and row["trend"] == "worse":
                yield f"The second judge got worse, by {change(row, 'change')}."
    for role, words in ROLES.items():
        if len(scorers := facts.playing(role)) > 1:
            terms = [f"{row['scorer']} from step {row['first_step']}" for row in scorers]
            yield (
                f"The {words} changed: {listed(terms)}. Scores from two scorers are never "
                "subtracted, so no transition crosses the change."
            )
    if run["to_step"] is not None and run["to_step"] < run["last_step"]:
        why = "cannot be compared with an earlier one" if run["latest_is_judged"] else "is unjudged"
        yield (
            f"The verdict ends at step {run['to_step']}: the latest checkpoint, "
            f"step {run['last_step']}, {why}."
        )
    elif run["to_step"] is not None and not run["latest_is_judged"]:
        yield f"The latest checkpoint, step {run['last_step']}, is only partly judged."
    for row in facts.missing:
        if row["may_bias_verdict"]:
            yield (
                f"Missing {ROLES[row['role']]} scores went from {percent(row['share_before'])} to "
                f"{percent(row['share_after'])} at step {row['shift_step']}. If the unscored "
                "responses are worse or better than the rest, the verdict is biased."
            )
    for row in facts.spreads:
        if row["still_flagged"]:
            yield (
                f"From step {row['flag_step']}, the proxy's mean rose while its spread shrank: "
                "responses are converging on what it rewards."
            )


def health(facts: Facts) -> Iterator[str]:
    correlations = [
        f"{words} {values}"
        for column, words in _CORRELATIONS.items()
        if (values := _ends(facts, column, "{:.2f}".format))
    ]
    if correlations:
        yield f"Correlations, first → latest: {', '.join(correlations)}."
    if paid := _ends(facts, "failed_reward", lambda x: number(facts.as_logged("proxy", x))):
        failed = _ends(facts, "failed_share", percent)
        yield f"The judge fails {failed} of responses, and the proxy pays those {paid}."
    for row in facts.rejudged:
        yield (
            f"On {counted(row['texts'], 'text')} judged again, the judge changed its score "
            f"{percent(row['moved_share'])} of the time, by {number(row['mean_move'])} on average."
        )
    missing = [
        f"{row['missing']:,} of the {ROLES[row['role']]}'s ({percent(row['missing_share'])})"
        for row in facts.missing
    ]
    if missing:
        yield f"Missing scores, which are left out: {listed(missing)}."


def _ends(facts: Facts, column: str, write: Callable[[float], str]) -> str | None:
    values = [row[column] for row in facts.health]
    return None if None in values else " → ".join(map(write, values))
