import click


@click.command("remove")
@click.argument("run")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(run: str, yes: bool) -> None:
    """Delete a run and its text from the workspace.

    \b
    Example:
      proxygap remove grpo_seed_3 --yes
    """
    from proxygap.producers.removal import remove_run
    from proxygap.warehouse.catalog import Catalog
    from proxygap.warehouse.dbt_runner import build
    from proxygap.warehouse.errors import InputError
    from proxygap.warehouse.terminal import inert, say
    from proxygap.warehouse.workspace import Workspace

    workspace = Workspace.current()
    Catalog.read(workspace).require_run(run)
    try:
        agreed = yes or click.confirm(inert(f"Delete {run} from {workspace.root}?"), err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        raise InputError("Nothing was deleted. Answer y, or pass --yes.")
    remove_run(workspace, run)
    say(f"Removed {run}. Its text leaves the disk when the warehouse has been rebuilt.")
    build(workspace)
    say("Rebuilt the warehouse.")
