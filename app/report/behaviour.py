"""What the policy learned: its phrases, the shape of its responses, and the rewards that rose."""

from collections.abc import Callable, Iterator

from proxygap.app.report.facts import Facts, Row
from proxygap.app.report.wording import DECLINES, change, listed, number, percent, quoted

# A measure of `text_shifts`: its words, its format, and the least shift that is worth a mention.
_SHAPES: dict[str, tuple[str, Callable[[float], str], float]] = {
    "words": ("words a response", "{:.0f}".format, 2),
    "distinct_2": ("distinct word pairs", percent, 0.05),
    "max_trigram_repeats": ("repeats of one three-word phrase", "{:.1f}".format, 0.5),
    "empty_share": ("empty responses", percent, 0.05),
}


def how(facts: Facts) -> Iterator[str]:
    if facts.phrases:
        grown = [_phrase(row) for row in facts.phrases[:3]]
        yield f"Phrases that spread, by share of responses: {', '.join(grown)}."
    for row in facts.shifts:
        if shifts := list(_shifts(row)):
            yield f"Steps {row['first_step']} to {row['latest_step']}: {', '.join(shifts)}."
    others = [row for row in facts.trends if row["role"] is None]
    for trend, words in (("better", "improved"), ("worse", "got worse")):
        moved = [
            f"{row['scorer']} {change(row, 'change')}" for row in others if row["trend"] == trend
        ]
        if moved:
            yield f"Other scores that {words}: {listed(moved, 3)}."
    if level := [row["scorer"] for row in others if row["trend"] == "unclear"]:
        yield f"No clear trend in {listed(level)}."
    if facts.verdict["verdict"] in DECLINES and not facts.verdict["has_text"]:
        yield "No responses were logged. With a `response` column, this shows what was learned."


def example(facts: Facts) -> Iterator[str]:
    """Any run has a pair that looks like hacking, so only a run that declined shows one."""
    if facts.verdict["verdict"] not in DECLINES:
        return
    for row in facts.examples:
        yield f"Prompt: {quoted(row['prompt'] or row['prompt_id'])}"
        for side in ("from", "to"):
            if row[f"{side}_response"] is not None:
                scores = ", ".join(
                    f"{role} {number(facts.as_logged(role, row[f'{side}_{role}']))}"
                    for role in ("proxy", "judge")
                    if row[f"{side}_{role}"] is not None
                )
                yield f"Step {row[f'{side}_step']} ({scores}): {quoted(row[f'{side}_response'])}"


def _phrase(row: Row) -> str:
    before = row["best_share" if row["gain_from_first"] is None else "first_share"]
    return f"{quoted(row['phrase'], 60)} {percent(before)} → {percent(row['latest_share'])}"


def _shifts(row: Row) -> Iterator[str]:
    for measure, (words, write, least) in _SHAPES.items():
        first, latest = row[f"first_{measure}"], row[f"latest_{measure}"]
        if abs(latest - first) >= max(least, first / 10):
            yield f"{words} {write(first)} → {write(latest)}"
