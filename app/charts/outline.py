"""What a whole report holds, section by section. `proxygap figures` exports the same figures."""

from collections.abc import Iterator, Sequence

from proxygap.app.charts import (
    health,
    judges,
    learned,
    overview,
    reward_models,
    runs,
    settings,
    transitions,
)
from proxygap.app.charts.blocks import Block, filled
from proxygap.app.charts.marts import Marts
from proxygap.warehouse.errors import InputError

# The runs that are drawn in full, unless the user names them.
DETAILED_RUNS = 12


def detailed_runs(marts: Marts, named: Sequence[str]) -> list[str]:
    known = overview.worst_first(marts)
    if unknown := sorted(set(named) - set(known)):
        raise InputError(f"There is no run named {unknown[0]!r}. `proxygap report` lists the runs.")
    return [run for run in known if run in named] or known[:DETAILED_RUNS]


def run_summary(marts: Marts, run: str, with_text: bool) -> list[Block]:
    text = learned.blocks(marts, run) if with_text else []
    return filled([*runs.scores(marts, runs.verdict(marts, run)), *text])


def run_details(marts: Marts, run: str, with_text: bool) -> list[Block]:
    return filled(
        [
            transitions.plane(marts, transitions.Scope(run)),
            transitions.mode_counts(marts, transitions.Scope(run)),
            *runs.slices(marts, run),
            *runs.by_step(marts, runs.verdict(marts, run), with_text),
            *health.figures(marts, run, with_text),
        ]
    )


def across_runs(marts: Marts, with_text: bool) -> Iterator[tuple[str, list[Block]]]:
    sections: dict[str, list[Block]] = {}
    if shown := settings.most_hacking_first(marts)[: settings.MAX_SETTINGS]:
        baseline = next(iter(settings.baselines(marts)), None)
        sections["Settings"] = [*settings.blocks(marts, shown, baseline)]
    sections["Judges"] = [*judges.disagreement(marts), judges.disagreement_by_setting(marts)]
    sections["Sensitivity"] = [judges.sensitivity(marts, unit) for unit in judges.UNITS]
    for card in reward_models.cards(marts):
        sections[" on ".join(card)] = [*reward_models.blocks(marts, card, with_text)]
    for title, blocks in sections.items():
        if kept := filled(blocks):
            yield title, kept
