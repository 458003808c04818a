import click


@click.command("build")
@click.option("--vars", "variables", metavar="YAML", help="dbt variables for this build only.")
@click.option("--full-refresh", is_flag=True, help="Recompute the incremental models too.")
@click.option(
    "--target",
    type=click.Choice(["duckdb", "spark"]),
    default="duckdb",
    help="The engine that runs the models. Spark uses the cluster in $SPARK_REMOTE, if set.",
)
def command(variables: str | None, full_refresh: bool, target: str) -> None:
    """Validate the lake, run the analysis and publish the warehouse.

    \b
    Example:
      proxygap build --vars '{epsilon: 0.05, baseline_settings: [ppo]}'
    """
    from proxygap.warehouse.dbt_runner import build
    from proxygap.warehouse.terminal import say
    from proxygap.warehouse.workspace import Workspace

    workspace = Workspace.current()
    if target == "spark":
        from proxygap.expectations.gate import pass_gate
        from proxygap.warehouse.spark import build_on_spark

        build_on_spark(workspace, pass_gate, variables)
    else:
        build(workspace, variables, full_refresh)
    say(f"Published {workspace.published}. Next: proxygap report")
