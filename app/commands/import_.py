from pathlib import Path

import click

from proxygap.warehouse.terminal import counted, say
from proxygap.warehouse.workspace import Workspace


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--run", metavar="NAME", help="Name the run.")
@click.option("--step", type=click.IntRange(0), metavar="N", help="The step of every row.")
@click.option("--map", "pairs", multiple=True, metavar="FIELD=COLUMN", help="Where a field is.")
@click.option(
    "--lower-is-better", multiple=True, metavar="COLUMN", help="A score such as toxicity."
)
def command(
    paths: tuple[Path, ...],
    run: str | None,
    step: int | None,
    pairs: tuple[str, ...],
    lower_is_better: tuple[str, ...],
) -> None:
    """Read a trainer's folder or a rollout table into the workspace.

    \b
    Example:
      proxygap import rollouts.csv --map judge=correct
    """
    from proxygap.producers.flat_table import FIELDS
    from proxygap.producers.importers import import_paths
    from proxygap.producers.tables.mapping import parse_mapping
    from proxygap.warehouse.tables.runs import ROLE_NAMES

    mapping = parse_mapping(pairs, (*ROLE_NAMES, *FIELDS))
    outcome = import_paths(
        Workspace.current(),
        paths,
        run=run,
        step=step,
        mapping=mapping,
        lower_is_better=lower_is_better,
    )
    say(", ".join(f"{counted(len(keys), 'part')} {name}" for name, keys in vars(outcome).items()))
