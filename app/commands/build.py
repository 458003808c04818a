import click


@click.command("build")
@click.option("--vars", "variables", metavar="YAML", help="dbt variables for this build only.")
@click.option("--full-refresh", is_flag=True, help="Recompute the incremental models too.")
def command(variables: str | None, full_refresh: bool) -> None:
    """Validate the lake, run the analysis and publish the warehouse.

    \b
    Example:
      proxygap build --vars '{epsilon: 0.05, baseline_settings: [ppo]}'
    """
    from proxygap.warehouse.dbt_runner import build
    from proxygap.warehouse.terminal import say
    from proxygap.warehouse.workspace import Workspace

    workspace = Workspace.current()
    build(workspace, variables, full_refresh)
    say(f"Published {workspace.published}. Next: proxygap report")
