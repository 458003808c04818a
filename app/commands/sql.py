import click


@click.command("sql")
@click.argument("query")
@click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json", "latex"]),
    default="table",
    help="A table shows at most 200 rows; the others show all.",
)
def command(query: str, style: str) -> None:
    """Query the warehouse. Only the result goes to stdout.

    \b
    Example:
      proxygap sql "select * from mode_counts where unit = 'row'" --format csv
    """
    from proxygap.app.formats import WRITERS
    from proxygap.warehouse.reader import connect, is_stale
    from proxygap.warehouse.terminal import say
    from proxygap.warehouse.workspace import Workspace

    workspace = Workspace.current()
    with connect(workspace) as connection:
        if is_stale(workspace):
            say("The lake has changed since the last build. Run `proxygap build`.")
        for text in WRITERS[style](connection.execute(query)):
            click.echo(text, nl=False, color=True)  # or click would cut escapes out of the data
