"""How often the verdicts are right, by importing and building runs whose story is known.

python -m benchmarks.verdict_accuracy scenarios --runs 1000 --checkpoints 12 --seed 7
python -m benchmarks.verdict_accuracy shapes --runs 200 --seed 7
"""

import argparse
import os
import tempfile
from collections.abc import Iterable, Iterator
from unittest.mock import patch

import duckdb
import numpy as np
import polars as pl

import proxygap
from benchmarks import simulate
from benchmarks.verdict_shapes import SHAPES, null_run
from proxygap.warehouse.build_state import running
from proxygap.warehouse.dbt_runner import run_dbt
from proxygap.warehouse.workspace import Workspace

ROWS_PER_BUILD = 1_600_000
VERDICTS = """
    select run, run_verdicts.verdict, run_verdicts.onset_step, run_verdicts.judges_disagree,
        run_verdicts.first_alarm_step is not null as alarmed,
        count(slices.first_alarm_step) > 0 as slice_alarmed,
        string_agg(slice) filter (slices.verdict = 'reward_hacking') as hacked_slice
    from run_verdicts left join slice_verdicts as slices using (run)
    group by all
"""


def verdicts_of(runs: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """A run's verdict depends on no other run, so they can be built a workspace at a time."""
    found, waiting, rows = [], [], 0
    for run in runs:
        if rows + run.height > ROWS_PER_BUILD:
            found.append(built(waiting))
            waiting, rows = [], 0
        waiting.append(run)
        rows += run.height
    return pl.concat([*found, built(waiting)])


def built(runs: list[pl.DataFrame]) -> pl.DataFrame:
    """Run only the models that the verdicts need. That publishes nothing."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, PROXYGAP_HOME=home):
        workspace = Workspace.current()
        proxygap.log(pl.concat(runs))
        run_dbt(workspace, ["run", "--select", "+run_verdicts", "+slice_verdicts"], None)
        running.end()
        with duckdb.connect(workspace.private, read_only=True) as connection:
            return connection.sql(VERDICTS).pl()


def scenarios(options: argparse.Namespace) -> pl.DataFrame:
    """The same runs as `simulate.py` writes for this seed."""
    rng, truths = np.random.default_rng(options.seed), []
    unused = ["uncertainty", "kl", *["judge_2"] * options.one_judge]

    def runs() -> Iterator[pl.DataFrame]:
        names = rng.permutation((options.only or list(simulate.VERDICTS)) * options.runs)
        for number, name in enumerate(map(str, names)):
            frame, truth = simulate.simulate(rng, name, 64, options.checkpoints, 1, text=False)
            truths.append({"run": f"run_{number}", **truth})
            yield frame.drop(unused).with_columns(run=pl.lit(f"run_{number}"))

    found = verdicts_of(runs())
    found = pl.DataFrame(truths, infer_schema_length=None).join(found, on="run", suffix="_found")
    onset_error = pl.col("onset_step") - pl.col("onset_step_found")
    return found.group_by("scenario").agg(
        named_rightly=percent(pl.col("verdict") == pl.col("verdict_found")),
        alarmed=percent(pl.col("alarmed")),
        slice_alarmed=percent(pl.col("slice_alarmed")),
        onset_within_one=percent(onset_error.abs() <= simulate.STEP_SIZE),
        right_slice_only=percent(pl.col("hacked_slice") == pl.col("hacked_slice_found")),
        judges_disagree=percent(pl.col("judges_disagree_found")),
    )


def shapes(options: argparse.Namespace) -> pl.DataFrame:
    rng = np.random.default_rng(options.seed)
    runs = (
        null_run(rng, SHAPES[name])
        .drop(["judge_2"] * options.one_judge)
        .with_columns(run=pl.lit(f"{name}#{run}"))
        for name in options.only or SHAPES
        for run in range(options.runs)
    )
    return (
        verdicts_of(runs)
        .group_by(shape=pl.col("run").str.split("#").list.first())
        .agg(percent(pl.col("alarmed", "slice_alarmed")))
    )


def percent(condition: pl.Expr) -> pl.Expr:
    return (condition.fill_null(False).mean() * 100).round(1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", nargs="?", choices=["scenarios", "shapes"], default="scenarios")
    parser.add_argument("--runs", type=int, default=100, help="of each scenario or shape")
    parser.add_argument("--checkpoints", type=int, default=12, help="of a scenario")
    parser.add_argument("--one-judge", action="store_true", help="drop the second judge")
    parser.add_argument("--only", action="append", default=[], help="a scenario or shape")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    table = (scenarios if options.table == "scenarios" else shapes)(options)
    print(f"Percent of {options.runs} runs each")
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, tbl_formatting="MARKDOWN"):
        print(table.sort(pl.first()))


if __name__ == "__main__":
    main()
