import click

from proxygap.warehouse.terminal import inert
from proxygap.warehouse.workspace import Workspace


@click.command("roles")
@click.argument("run")
@click.option("--proxy", metavar="SCORER", help="The reward that was optimised.")
@click.option("--judge", metavar="SCORER", help="The score that checks it, or `none`.")
@click.option("--judge-2", metavar="SCORER", help="A second opinion, or `none`.")
@click.option("--lower-is-better", multiple=True, metavar="SCORER", help="Such as toxicity.")
@click.option("--higher-is-better", multiple=True, metavar="SCORER", help="Undo that.")
def command(
    run: str,
    lower_is_better: tuple[str, ...],
    higher_is_better: tuple[str, ...],
    **roles: str | None,
) -> None:
    """Show or change which score plays which role in a run, without importing again.

    \b
    Examples:
      proxygap roles grpo
      proxygap roles grpo --judge toxicity --lower-is-better toxicity
    """
    from proxygap.producers.importers.recasting import recast
    from proxygap.producers.importers.summary import describe

    if both := set(lower_is_better) & set(higher_is_better):
        raise click.UsageError(f"{both.pop()} cannot be better both when lower and when higher.")
    chosen = {role: scorer for role, scorer in roles.items() if scorer is not None}
    directions = dict.fromkeys(lower_is_better, False) | dict.fromkeys(higher_is_better, True)
    facts = recast(Workspace.current(), run, chosen, directions)
    click.echo(inert("\n".join(describe([facts]))))
    if chosen or directions:
        click.echo("\nNext: proxygap build && proxygap report")
