from pathlib import Path
from typing import Any

import click

from proxygap.app.judge_options import judge_options, rubric_and_calls
from proxygap.warehouse.terminal import say


def _statuses(_context: click.Context, _option: click.Parameter, text: str | None) -> set[str]:
    asked = {status.strip().lower() for status in text.split(",")} if text is not None else set()
    if not asked <= {"warn", "fail"}:
        raise click.BadParameter("write warn or fail.")
    return asked | {"fail"} if asked else asked


@click.command("reward-card")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--model",
    "models",
    metavar="NAME",
    multiple=True,
    help="A Hugging Face reward model, a folder or a judge SPEC. Default: the file's own scores.",
)
@click.option("--name", help="What the card calls the model.")
@click.option("--dataset", metavar="NAME", help="Read all PATHS as one data set of this name.")
@click.option("--map", "pairs", multiple=True, metavar="FIELD=COLUMN", help="Where a field is.")
@click.option("--labels", metavar="A=0,B=1,tie=2", help="What the preference codes mean.")
@click.option("--max-length", type=click.IntRange(min=8), help="Tokens that a reward model reads.")
@click.option(
    "--fail-on", metavar="STATUS", callback=_statuses, help="Exit 1 at warn or fail, or worse."
)
@click.option("--vars", "variables", metavar="YAML", help="dbt variables, such as thresholds.")
@judge_options
def command(
    paths: tuple[Path, ...],
    models: tuple[str, ...],
    name: str | None,
    dataset: str | None,
    pairs: tuple[str, ...],
    labels: str | None,
    max_length: int | None,
    fail_on: set[str],
    variables: str | None,
    **options: Any,
) -> int:
    """Check a reward model or a judge against human labels.

    PATHS hold preference pairs, ranks or ratings. Several models on one data set are also compared
    with each other. The options from --rubric on are for a judge.

    \b
    Example:
      proxygap reward-card test.jsonl --model ./reward_model --fail-on fail
      proxygap reward-card votes.csv --map score_a=rm_a --map score_b=rm_b --labels A=0,B=1,tie=2
    """
    from proxygap.app.card import print_card
    from proxygap.producers.preferences.evaluate import evaluate
    from proxygap.producers.preferences.reading import FIELDS, parse_codes
    from proxygap.producers.tables.mapping import parse_mapping
    from proxygap.warehouse.dbt_runner import build, check_variables
    from proxygap.warehouse.reader import connect
    from proxygap.warehouse.workspace import Workspace

    check_variables(variables)
    workspace, (rubric, calls) = Workspace.current(), rubric_and_calls(**options)
    cards = evaluate(
        workspace,
        paths,
        models,
        name=name,
        dataset=dataset,
        mapping=parse_mapping(pairs, FIELDS),
        codes=parse_codes(labels),
        max_length=max_length,
        rubric=rubric,
        calls=calls,
    )
    if calls.dry_run:
        say("Nothing was sent or written.")
        return 0
    build(workspace, variables)
    with connect(workspace) as connection:
        statuses = [print_card(connection, *card) for card in cards]
    return int(any(found & fail_on for found in statuses))
