from pathlib import Path

import click


@click.command("explore")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: the first free from 8501]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--checkpoints",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    multiple=True,
    help="A folder of saved models to prompt live, besides those of `proxygap train`.",
)
def command(port: int | None, host: str, checkpoints: tuple[Path, ...]) -> None:
    """Browse the warehouse, from each run's verdict down to its responses.

    It follows new builds by itself, and never blocks one.

    \b
    Example:
      proxygap explore --port 8600
    """
    from proxygap.app.explorer.server import serve
    from proxygap.warehouse.workspace import Workspace

    serve(Workspace.current(), host, port, checkpoints)
