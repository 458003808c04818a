import click


@click.command("demo")
@click.pass_context
def command(context: click.Context) -> None:
    """Load the bundled study, build it and print its report.

    It uses the workspace if that is empty, and otherwise ./proxygap-demo.

    \b
    Example:
      proxygap demo
    """
    import os
    from unittest.mock import patch

    from proxygap.app.commands import report
    from proxygap.app.demo import load_sample
    from proxygap.warehouse.dbt_runner import build
    from proxygap.warehouse.terminal import say
    from proxygap.warehouse.workspace import Workspace

    workspace = load_sample(Workspace.current())
    build(workspace)
    with patch.dict(os.environ, PROXYGAP_HOME=str(workspace.root)):
        context.invoke(report.command)
    prefix = "" if workspace == Workspace.current() else f"PROXYGAP_HOME='{workspace.root}' "
    say(f"The sample is in {workspace.root}. To browse it: {prefix}proxygap explore")
