"""Change a run's roles and directions after its import."""

from collections.abc import Mapping

from proxygap.producers.importers.survey import Survey, survey
from proxygap.producers.roles import assign_role, declare_scorers
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.runs import ROLES
from proxygap.warehouse.workspace import Workspace

NOBODY = "none"


def recast(
    workspace: Workspace, run: str, roles: Mapping[str, str], higher_is_better: Mapping[str, bool]
) -> Survey:
    """Give each role to a scorer, or to `NOBODY`, and return the run as it then stands."""
    before = _survey(workspace, run)
    scorers = before.higher_is_better
    for name in [*(name for name in roles.values() if name != NOBODY), *higher_is_better]:
        if name not in scorers:
            raise InputError(f"{run} has no scorer {name!r}. Scorers: {', '.join(scorers)}.")
    changes = {
        role: name if name in scorers else None
        for role, name in roles.items()
        if before.roles.get(role, [NOBODY]) != [name]
    }
    if not changes and not higher_is_better:
        return before
    with Batch(workspace) as batch:
        for role, scorer in changes.items():
            assign_role(batch, run, role, scorer)
        declare_scorers(batch, {(run, name): up for name, up in higher_is_better.items()})
        repeated = [key for key in batch.commit().unchanged if key.kind == ROLES.name]
    # The same choice as once before adds nothing to the lake, so it cannot outrank a later --map.
    for key in repeated:
        _renew(workspace, key, changes[str(key.source)])
    return _survey(workspace, run)


def _renew(workspace: Workspace, key: Key, scorer: str | None) -> None:
    with Batch(workspace) as batch:
        batch.part_id(key)
        batch.commit()
    with Batch(workspace) as batch:
        assign_role(batch, str(key.run), str(key.source), scorer)
        batch.commit()


def _survey(workspace: Workspace, run: str) -> Survey:
    catalog = Catalog.read(workspace)
    catalog.require_run(run)
    if not (found := survey(catalog, [run])):
        raise InputError(f"{run} has no rollouts, so it has no scores to give roles to.")
    return found[0]
