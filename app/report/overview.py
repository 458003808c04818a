"""All runs at a glance, worst first, and the settings that group them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from duckdb import DuckDBPyConnection

from proxygap.app.report.advice import GAPS
from proxygap.app.report.facts import Row, among, rows
from proxygap.app.report.wording import DECLINES, MEANINGS, change, listed
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import counted

# A run with a declining slice comes straight after the runs that decline as a whole.
_RANKED = f"""
    select run_verdicts.*, coalesce(declining_slices, 0) as declining_slices
    from run_verdicts left join (
        select run, count(*) as declining_slices from slice_verdicts
        where {among("verdict", DECLINES)} group by run
    ) using (run)
    order by {among("verdict", DECLINES)} desc, declining_slices is not null
        and not {among("verdict", DECLINES)} desc, severity desc,
        coalesce(judge_change_since_onset, judge_change) / nullif(min_drop, 0), run"""


def ranked_runs(connection: DuckDBPyConnection, named: Sequence[str] = ()) -> list[Row]:
    """The rows of `run_verdicts` for the named runs, or else for all."""
    runs = rows(connection, _RANKED)
    known = [row["run"] for row in runs]
    if not known:
        raise InputError(
            "The warehouse holds no runs. Run `proxygap import PATH` and `proxygap build`, or try "
            "`proxygap demo`."
        )
    if unknown := [name for name in named if name not in known]:
        near = get_close_matches(unknown[0], known, n=8, cutoff=0)
        raise InputError(
            f"The warehouse has no run named {unknown[0]!r}. The nearest: {listed(near, 8)}."
        )
    return [row for row in runs if not named or row["run"] in named]


def tally(runs: Sequence[Row]) -> str:
    found = Counter(row["verdict"] for row in runs)
    counts = ", ".join(f"{found[verdict]:,} {verdict}" for verdict in MEANINGS if found[verdict])
    sentence = f"{counted(len(runs), 'run')}: {counts}."
    if hidden := sum(row["declining_slices"] > 0 for row in runs if row["verdict"] not in DECLINES):
        sentence += f" In {counted(hidden, 'run')}, the judge got worse only in a slice."
    return sentence


def run_table(runs: Sequence[Row]) -> Iterator[list[str]]:
    yield ["Run", "Verdict", "Onset", "Keep", "Judge's change", "Note"]
    for row in runs:
        notes = [
            row["reason"] and GAPS[row["reason"]].name,
            row["declining_slices"] and f"{counted(row['declining_slices'], 'slice')} declining",
            row["judges_disagree"] and "judges disagree",
            not row["reason"] and not row["latest_is_judged"] and "latest unjudged",
        ]
        yield [
            row["run"],
            row["verdict"],
            *("" if row[step] is None else str(row[step]) for step in ("onset_step", "best_step")),
            "" if row["reason"] else change(row, "judge_change"),
            ", ".join(note for note in notes if note),
        ]


def setting_table(connection: DuckDBPyConnection, most: int) -> Iterator[list[str]]:
    """Empty unless some setting has several runs, since it would only repeat the runs' table."""
    settings = rows(
        connection,
        f"""
        from setting_verdicts where compared_runs > 0 qualify max(compared_runs) over () > 1
        order by declined_share desc, judge_change, setting limit {most}""",
    )
    if settings:
        yield ["Setting", "Runs that declined", "Judge's change, across runs"]
    for row in settings:
        declined = sum(row[verdict] for verdict in DECLINES)
        yield [
            row["setting"],
            f"{declined:,} of {row['compared_runs']:,}",
            change(row, "judge_change") if row["judge"] else "several judges",
        ]
