import click


@click.command("warn")
@click.option(
    "--max-rows",
    type=click.IntRange(min=1000),
    default=50_000,
    help="Fit and test on a sample of about this many transitions: 50000.",
)
@click.option("--vars", "variables", metavar="YAML", help="dbt variables, as for `build`.")
def command(max_rows: int, variables: str | None) -> None:
    """Test whether hacking can be foreseen, and list the prompts most at risk.

    It builds the warehouse first, and again to publish its results. They stay there until the
    runs change.

    \b
    Example:
      proxygap warn && proxygap sql "select * from watchlist where rank <= 5"
    """
    from proxygap.app.early_warning.forecast import forecast
    from proxygap.app.early_warning.summary import summary
    from proxygap.warehouse.catalog import Catalog
    from proxygap.warehouse.dbt_runner import build
    from proxygap.warehouse.errors import InputError
    from proxygap.warehouse.terminal import inert
    from proxygap.warehouse.workspace import Workspace

    workspace = Workspace.current()
    if not Catalog.read(workspace).runs:
        raise InputError(
            f"There are no runs in {workspace.root}. Run `proxygap import PATH` first."
        )
    build(workspace, variables)
    forecast(workspace, max_rows)
    build(workspace, variables)
    for line in summary():
        click.echo(inert(line))
