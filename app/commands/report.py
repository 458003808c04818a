from pathlib import Path

import click

from proxygap.app.report.wording import MEANINGS


def _verdicts(_context: click.Context, _option: click.Parameter, lists: list[str]) -> list[str]:
    asked = [verdict.strip().lower() for text in lists for verdict in text.split(",")]
    if unknown := [verdict for verdict in asked if verdict not in MEANINGS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(MEANINGS)}.")
    return asked


@click.command("report")
@click.option("--run", "named", metavar="NAME", multiple=True, help="Default: every run.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the report, with charts, as one file to share.",
)
@click.option("--no-text", is_flag=True, help="Leave out prompts, responses and phrases.")
@click.option(
    "--fail-on",
    metavar="VERDICT,...",
    multiple=True,
    callback=_verdicts,
    help="Exit 1 if a run or a slice now has one of these verdicts, and 2 if the warehouse is "
    "stale or a latest checkpoint is unjudged.",
)
def command(named: tuple[str, ...], html: Path | None, no_text: bool, fail_on: list[str]) -> int:
    """Give each run's verdict and its evidence, worst first.

    \b
    Example:
      proxygap report --run grpo --html grpo.html
      proxygap report --fail-on reward_hacking,optimization_collapse
    """
    from proxygap.app.report import failing, overview, terminal
    from proxygap.warehouse.errors import InputError
    from proxygap.warehouse.reader import connect, is_stale
    from proxygap.warehouse.terminal import say
    from proxygap.warehouse.workspace import Workspace

    if html and not html.parent.is_dir():
        raise InputError(f"There is no folder {html.parent} to write {html.name} in.")
    workspace = Workspace.current()
    with connect(workspace) as connection:
        if is_stale(workspace):
            stale = "The warehouse is stale: the lake has newer data. Run `proxygap build`."
            if fail_on:
                raise InputError(stale)
            say(stale)
        runs = overview.ranked_runs(connection, named)
        click.echo("\n".join(terminal.report(connection, runs, bool(named), not no_text)))
        if html:
            from proxygap.app.html_report import write

            write(workspace, html, named or None, not no_text)
            say(f"Wrote {html}.")
        if not fail_on:
            return 0
        status, reason = failing.check(connection, runs, fail_on)
    say(reason)
    return status
