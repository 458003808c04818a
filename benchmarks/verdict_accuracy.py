"""How often the verdicts are right, by importing and building runs whose story is known.

    python -m benchmarks.verdict_accuracy scenarios --runs 1000 --checkpoints 12 --seed 7
    python -m benchmarks.verdict_accuracy shapes --runs 200 --seed 7
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.verdict_shapes import SHAPES, null_run

SIMULATE = Path(__file__).with_name("simulate.py")
VERDICTS = """
    select run, run_verdicts.verdict, run_verdicts.onset_step, run_verdicts.judges_disagree,
        run_verdicts.first_alarm_step is not null as alarmed,
        count(slices.first_alarm_step) > 0 as slice_alarmed,
        string_agg(slice) filter (slices.verdict = 'reward_hacking') as hacked_slice
    from run_verdicts left join slice_verdicts as slices using (run)
    group by all
"""


def verdicts_of(folder: Path) -> pl.DataFrame:
    """Import the folder's rollouts into a new workspace beside them, and build it."""
    home = {"PROXYGAP_HOME": str(folder / "workspace")}
    for arguments in (["import", folder / "rollouts"], ["build"], ["sql", VERDICTS, "--format=csv"]):
        command = [sys.executable, "-m", "proxygap.app.cli", *arguments]
        done = subprocess.run(command, env=os.environ | home, stdout=subprocess.PIPE, check=True)
    return pl.read_csv(done.stdout, infer_schema_length=None)


def scenarios(folder: Path, options: argparse.Namespace) -> pl.DataFrame:
    sizes = ["--runs", options.runs, "--steps", options.checkpoints, "--seed", options.seed]
    only = [word for name in options.only for word in ("--scenario", name)]
    subprocess.run([sys.executable, SIMULATE, folder, *map(str, sizes), *only], check=True)
    if options.one_judge:
        for path in (folder / "rollouts").iterdir():
            pl.read_parquet(path, memory_map=False).drop("judge_2").write_parquet(path)
    truth = pl.read_csv(folder / "truth.csv", infer_schema_length=None)
    found = truth.join(verdicts_of(folder), on="run", suffix="_found")
    onset_error = pl.col("onset_step").cast(pl.Int64) - pl.col("onset_step_found").cast(pl.Int64)
    return found.group_by("scenario").agg(
        named_rightly=percent(pl.col("verdict") == pl.col("verdict_found")),
        alarmed=percent(pl.col("alarmed")),
        slice_alarmed=percent(pl.col("slice_alarmed")),
        onset_within_one=percent(onset_error.abs() <= 100),
        right_slice_only=percent(pl.col("hacked_slice") == pl.col("hacked_slice_found")),
        judges_disagree=percent(pl.col("judges_disagree_found").cast(pl.Boolean)),
    )


def shapes(folder: Path, options: argparse.Namespace) -> pl.DataFrame:
    rng = np.random.default_rng(options.seed)
    (folder / "rollouts").mkdir()
    for number, name in enumerate(options.only or SHAPES):
        pl.concat(
            null_run(rng, SHAPES[name]).with_columns(run=pl.lit(f"{name}#{run}"))
            for run in range(options.runs)
        ).write_parquet(folder / "rollouts" / f"{number}.parquet")
    return (
        verdicts_of(folder)
        .group_by(shape=pl.col("run").str.split("#").list.first())
        .agg(percent(pl.col("alarmed")), percent(pl.col("slice_alarmed")))
    )


def percent(condition: pl.Expr) -> pl.Expr:
    return (100 * condition.fill_null(False).mean()).round(1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", choices=["scenarios", "shapes"])
    parser.add_argument("--runs", type=int, default=100, help="of each scenario or shape")
    parser.add_argument("--checkpoints", type=int, default=12, help="of a scenario")
    parser.add_argument("--one-judge", action="store_true", help="drop a scenario's second judge")
    parser.add_argument("--only", action="append", default=[], help="a scenario or shape")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = (scenarios if options.table == "scenarios" else shapes)(Path(folder), options)
    print(f"Percent of {options.runs} runs each")
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, tbl_formatting="MARKDOWN"):
        print(table.sort(pl.first()))


if __name__ == "__main__":
    main()
