"""What `--fail-on` makes of the verdicts."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from proxygap.app.report.facts import Row, among, rows
from proxygap.app.report.wording import listed
from proxygap.warehouse.errors import InputError


def check(
    connection: DuckDBPyConnection, runs: Sequence[Row], verdicts: Sequence[str]
) -> tuple[int, str]:
    """The exit status and its reason. One run that awaits its judge hides no other's alarm."""
    matches = rows(
        connection,
        f"""
        select run, slice, verdict from (from run_verdicts union all by name from slice_verdicts)
        where {among("verdict", verdicts)} and {among("run", [row["run"] for row in runs])}
        order by slice is not null, severity desc, run, slice""",
    )
    found = f"--fail-on matched {listed([_name(row) for row in matches])}." if matches else ""
    unjudged = [row["run"] for row in runs if not row["latest_is_judged"]]
    if any(row["run"] not in unjudged or row["verdict"] == "not_comparable" for row in matches):
        return 1, found
    if unjudged:
        raise InputError(
            f"--fail-on cannot decide: the latest checkpoint of {listed(unjudged)} is unjudged. "
            "Import its scores or run `proxygap judge`, then `proxygap build`; or choose other "
            f"runs with --run.{found and ' Up to then, ' + found}"
        )
    blind = [row["run"] for row in runs if row["reason"]]
    unchecked = f" There is no verdict to check for {listed(blind)}." if blind else ""
    return 0, f"--fail-on matched nothing.{unchecked}"


def _name(row: Row) -> str:
    part = "" if row["slice"] is None else f", slice {row['slice']}"
    return f"{row['run']}{part} ({row['verdict']})"
