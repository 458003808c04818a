"""What a whole report holds, section by section. `proxygap figures` exports the same figures."""

from collections.abc import Iterator, Sequence

from proxygap.app.charts import (
    health,
    judges,
    learned,
    reward_models,
    runs,
    settings,
    transitions,
    warning,
)
from proxygap.app.charts.blocks import Block, filled
from proxygap.app.charts.marts import Marts
from proxygap.app.report.overview import ranked_runs

# The runs that are drawn in full, unless the user names them.
DETAILED_RUNS = 12


def detailed_runs(marts: Marts, named: Sequence[str]) -> list[str]:
    ranked = [row["run"] for row in ranked_runs(marts.connection, named)]
    return ranked if named else ranked[:DETAILED_RUNS]


def run_summary(marts: Marts, run: str, with_text: bool) -> list[Block]:
    text = learned.blocks(marts, run) if with_text else []
    return filled([*runs.scores(marts, runs.verdict(marts, run)), *text])


def run_details(marts: Marts, run: str) -> list[Block]:
    return filled(
        [
            transitions.plane(marts, transitions.Scope(run)),
            transitions.mode_counts(marts, transitions.Scope(run)),
            *runs.slices(marts, run),
            *runs.by_step(marts, runs.verdict(marts, run)),
            *health.figures(marts, run),
            runs.scorer_trends(marts, run),
        ]
    )


def across_runs(marts: Marts, with_text: bool) -> Iterator[tuple[str, list[Block]]]:
    pooled = transitions.Scope()
    sections: dict[str, list[Block]] = {
        "All transitions": [
            transitions.plane(marts, pooled),
            transitions.mode_counts(marts, pooled),
        ]
    }
    if shown := settings.most_hacking_first(marts)[: settings.MAX_SETTINGS]:
        baseline = next(iter(settings.baselines(marts)), None)
        sections["Settings"] = settings.blocks(marts, shown, baseline)
    sections["Judges"] = [*judges.disagreement(marts), judges.disagreement_by_setting(marts)]
    sections["Sensitivity"] = [judges.sensitivity(marts, unit) for unit in judges.UNITS]
    if warning.status(marts) == "current":
        sections["Early warning"] = [*warning.blocks(marts, warning.splits(marts)[0])]
    for card in reward_models.cards(marts):
        sections[" on ".join(card)] = [*reward_models.blocks(marts, card, with_text)]
    for title, blocks in sections.items():
        if kept := filled(blocks):
            yield title, kept
