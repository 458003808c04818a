"""Validate each lake file once, and stop the build while any live file breaks a rule."""

import gc
from collections.abc import Iterator
from typing import Any

import polars as pl

from proxygap.expectations.suites import SUITES
from proxygap.expectations.validation import Finding, validate
from proxygap.warehouse.catalog import Catalog, LakeFile, damaged
from proxygap.warehouse.digests import file_checksum
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.files import replacing
from proxygap.warehouse.scan import scan_files
from proxygap.warehouse.tables import TABLES
from proxygap.warehouse.terminal import counted, progress
from proxygap.warehouse.workspace import Workspace

RESULTS = pl.Schema(
    {
        "file": pl.String,
        "file_version": pl.String,
        "lake_table": pl.String,
        "rule": pl.String,
        "expectation": pl.String,
        "success": pl.Boolean,
        "blocking": pl.Boolean,
        "unexpected_rows": pl.Int64,
        "sample_rows": pl.String,
    }
)
# Each validation has a fixed cost, so small files are checked together.
GROUP_ROWS = 1_500_000
CONTEXT = ("run", "step", "prompt_id", "scorer", "source_row")


def pass_gate(workspace: Workspace, catalog: Catalog) -> None:
    files = [file for file in catalog.live_files() if file.table in SUITES]
    with workspace.lock("gate"):
        results = _still_valid(workspace, files)
        passed = set(results["file"])
        unchecked = [file for file in files if _name(file) not in passed]
        records = []
        with progress("Validating", len(unchecked)) as advance:
            for group in _groups(unchecked):
                records += _check(catalog, group)
                advance(len(group))
        results = pl.concat([results, pl.DataFrame(records, RESULTS)])
        with replacing(workspace.expectation_results) as draft:
            results.write_parquet(draft)
    if (failures := results.filter(~pl.col("success"), "blocking")).height:
        raise _refusal(workspace, failures)


def _name(file: LakeFile) -> str:
    return "/".join(file.path.parts[-3:])


def _version(file: LakeFile) -> str:
    try:
        status = file.path.stat()
    except FileNotFoundError:
        raise damaged(file.path, "it is missing") from None
    return f"{status.st_size}@{status.st_mtime_ns}"


def _still_valid(workspace: Workspace, files: list[LakeFile]) -> pl.DataFrame:
    """Earlier results for the files that passed and have not been touched since."""
    if not workspace.expectation_results.exists():
        return pl.DataFrame(schema=RESULTS)
    versions = [(_name(file), _version(file)) for file in files]
    current = pl.DataFrame(versions, {"file": pl.String, "file_version": pl.String}, orient="row")
    return (
        pl.read_parquet(workspace.expectation_results, glob=False)
        .join(current, on=current.columns, how="semi")
        .filter((pl.col("success") | ~pl.col("blocking")).all().over("file"))
    )


def _groups(files: list[LakeFile]) -> Iterator[list[LakeFile]]:
    for table in SUITES:
        group: list[LakeFile] = []
        rows = 0
        for file in (file for file in files if file.table == table):
            if group and rows + file.rows > GROUP_ROWS:
                yield group
                group, rows = [], 0
            group.append(file)
            rows += file.rows
        if group:
            yield group


def _check(catalog: Catalog, files: list[LakeFile]) -> list[dict[str, Any]]:
    versions = [_version(file) for file in files]
    for file in files:
        if file_checksum(file.path) not in file.checksums:
            raise damaged(file.path, "its checksum is not the one that it was written with")
    table, suite = TABLES[files[0].table], SUITES[files[0].table]
    live = {part_id for file in files for part_id in file.part_ids} & catalog.by_id.keys()
    scanned = suite.derive(scan_files(table, [file.path for file in files], live), catalog)
    context = [name for name in CONTEXT if name in table.columns]
    rows = scanned.select(*{"part_id", *context, *(rule.column for rule in suite.rules)}).collect()
    findings = list(validate(rows, suite.rules))
    if len(files) > 1 and any(f.rule.blocking and not f.success for f in findings):
        half = len(files) // 2  # narrow the failure down to its files
        return _check(catalog, files[:half]) + _check(catalog, files[half:])
    outcomes = [
        {
            "rule": finding.rule.says,
            "expectation": finding.rule.expectation,
            "blocking": finding.rule.blocking,
            "success": finding.success,
            "unexpected_rows": finding.unexpected_rows,
            "sample_rows": _samples(catalog, rows, context, finding),
        }
        for finding in findings
    ]
    return [
        {"file": _name(file), "file_version": version, "lake_table": file.table, **outcome}
        for file, version in zip(files, versions, strict=True)
        for outcome in outcomes
    ]


def _samples(
    catalog: Catalog, rows: pl.DataFrame, context: list[str], finding: Finding
) -> str | None:
    lines = []
    for index in finding.sample_rows:
        row = rows.row(index, named=True)
        shown = dict.fromkeys([*context, finding.rule.column])
        values = ", ".join(f"{name}={row[name]!r}" for name in shown)
        lines.append(f"from {catalog.by_id[row['part_id']].key.source}: {values}")
    return "\n".join(lines) or None


def _refusal(workspace: Workspace, failures: pl.DataFrame) -> InputError:
    lines = ["Some data failed validation, so the last good warehouse stays."]
    for failure in failures.head(10).iter_rows(named=True):
        lines.append(
            f"{workspace.lake / failure['file']}: {counted(failure['unexpected_rows'], 'row')} "
            f"against the rule that {failure['rule']}"
        )
        lines += (f"  {sample}" for sample in failure["sample_rows"].splitlines())
    lines.append(
        "Correct the source and import it again, or `proxygap remove` the run. For every result: "
        'proxygap sql "select * from expectation_results where not success"'
    )
    return InputError("\n".join(lines))


if __name__ == "__main__":
    gc.disable()
    pass_gate(Workspace.current(), Catalog.read(Workspace.current()))
