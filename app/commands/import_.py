from pathlib import Path

import click

from proxygap.warehouse.terminal import inert
from proxygap.warehouse.workspace import Workspace

FORMATS = ("trl", "verl", "skyrl", "nemo-rl", "prime-rl", "inspect", "wandb", "paper", "flat")


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--run", metavar="NAME", help="The run's name. A trainer's run has its folder's.")
@click.option("--step", type=click.IntRange(0, 2**53), metavar="N", help="The step of every row.")
@click.option(
    "--map",
    "pairs",
    multiple=True,
    metavar="FIELD=COLUMN",
    help="Where to find a field or a role, such as judge=correct or slice=info.tags[0].",
)
@click.option(
    "--lower-is-better", multiple=True, metavar="COLUMN", help="A score such as toxicity."
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Whose files these are, where that is not recognised.",
)
def command(
    paths: tuple[Path, ...],
    run: str | None,
    step: int | None,
    pairs: tuple[str, ...],
    lower_is_better: tuple[str, ...],
    format_name: str | None,
) -> None:
    """Read a trainer's folder, or a table of rollouts, into the workspace.

    Import a run again whenever you like: new steps are added and changed files are replaced.

    \b
    Examples:
      proxygap import outputs/grpo
      proxygap import val_dumps --map judge=correct
      proxygap import probes.csv --run ppo --map judge=toxicity --lower-is-better toxicity
    """
    from proxygap.producers.flat_table import FIELDS
    from proxygap.producers.importers import import_paths
    from proxygap.producers.importers.summary import summarise
    from proxygap.producers.tables.mapping import parse_mapping
    from proxygap.warehouse.tables.runs import ROLE_NAMES

    if run is not None and not (run := run.strip()):
        raise click.BadParameter("the name is empty.", param_hint="--run")
    job = import_paths(
        Workspace.current(),
        paths,
        run=run,
        step=step,
        mapping=parse_mapping(pairs, (*ROLE_NAMES, *FIELDS)),
        lower_is_better=lower_is_better,
        format_name=format_name,
    )
    click.echo(inert("\n".join(summarise(job))))
