"""From files of human labels to cards in the lake."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from proxygap.producers.judges import Calls, Rubric
from proxygap.producers.judges.judge import Judge, is_spec
from proxygap.producers.preferences import scoring
from proxygap.producers.preferences.cards import card_rows, write_card
from proxygap.producers.preferences.reading import dataset_name, read_labels
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace


def evaluate(
    workspace: Workspace,
    paths: Sequence[Path],
    models: Sequence[str],
    *,
    name: str | None,
    dataset: str | None,
    mapping: Mapping[str, str],
    codes: Mapping[str, str],
    max_length: int | None,
    rubric: Rubric,
    calls: Calls,
) -> list[tuple[str, str]]:
    """Score each data set with each model, or take its own scores. Returns the cards' names."""
    if name and len(models) > 1:
        raise InputError("--name names one model. Give one --model, or leave --name out.")
    judges = {model: Judge.parse(model, rubric) for model in models if is_spec(model)}
    files: dict[str, list[Path]] = {}
    for path in paths:
        files.setdefault(dataset or dataset_name(path), []).append(path)
    # Every file is read first, so that a bad row costs no scoring.
    datasets = {
        title: read_labels(members, mapping, codes, with_scores=not models)
        for title, members in files.items()
    }
    cards = []
    for title, (labels, score_columns) in datasets.items():
        for model in dict.fromkeys(models or [score_columns]):
            if model in judges:
                scored = scoring.from_judge(workspace, labels, judges[model], calls)
            elif models and not calls.dry_run:
                scored = scoring.from_reward_model(workspace, labels, model, max_length)
            else:
                scored = scoring.from_file(labels)
            if not calls.dry_run:
                card = name or (judges[model].name if model in judges else model), title
                if write_card(workspace, *card, card_rows(labels, scored)).replaced:
                    say(f"Replaced the card of {card[0]} on {title}. --name keeps cards apart.")
                cards.append(card)
    return cards
