"""Time `proxygap import` plus `proxygap build` against the pandas baseline.

python -m benchmarks.whole_job                # 1M and 10M rows; the baseline needs 14 GB for those
python -m benchmarks.whole_job --millions 1
python -m benchmarks.whole_job --shapes       # other shapes, each at a quarter and at full size
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.processes import PROXYGAP, Cost, apart, measure
from benchmarks.simulate import simulate

BUILD, REPORT = [*PROXYGAP, "build"], [*PROXYGAP, "report"]


@dataclass(frozen=True)
class Shape:
    runs: int = 1
    prompts: int = 64
    checkpoints: int = 12
    samples: int = 1
    words: int = 55
    file_per_checkpoint: bool = False


# Each shape, and the field that makes it large.
SHAPES = {
    "1,600 runs": (Shape(runs=1600), "runs"),
    "1,000 checkpoints": (Shape(checkpoints=1000, prompts=256), "checkpoints"),
    "64 samples a prompt": (Shape(runs=2, prompts=500, samples=64), "samples"),
    "8,000-word responses": (Shape(runs=4, prompts=200, words=8000), "words"),
    "10,000 files": (Shape(runs=200, checkpoints=50, prompts=32, file_per_checkpoint=True), "runs"),
}


def write_runs(folder: Path, shape: Shape, seed: int) -> None:
    folder.mkdir()
    rng = np.random.default_rng(seed)
    for run in (f"run_{number:04d}" for number in range(shape.runs)):
        frame, _ = simulate(rng, "hacking", shape.prompts, shape.checkpoints, shape.samples, True)
        pieces = (pl.col("response").shuffle(piece) for piece in range(1, shape.words // 55))
        frame = frame.with_columns(
            run=pl.lit(run), response=pl.concat_str("response", *pieces, separator=" ")
        )
        files = frame.partition_by("step") if shape.file_per_checkpoint else [frame]
        for number, rows in enumerate(files):
            rows.write_parquet(folder / f"{run}-{number}.parquet")


def write_next_checkpoint(data: Path, path: Path) -> None:
    rows = pl.read_parquet(min(data.iterdir())).filter(pl.col("step") == pl.col("step").max())
    rows.with_columns(pl.col("step") + 100, pl.col("response").shuffle(0)).write_parquet(path)


def whole_job(label: str, folder: Path, shape: Shape, seed: int) -> Cost:
    data = folder / "data"
    apart(write_runs, data, shape, seed)
    return measure(label, folder / "home", [*PROXYGAP, "import", data], BUILD)


def against_baseline(folder: Path, millions: int, seed: int) -> Cost:
    print(f"\n{millions}M rows")
    home, data, late = folder / "home", folder / "data", folder / "late.parquet"
    job = whole_job("whole job", folder, Shape(10 * millions, prompts=5000, checkpoints=20), seed)
    script = [sys.executable, "-m", "benchmarks.pandas_baseline", data, folder / "out"]
    baseline = measure("pandas baseline", home, script)
    apart(write_next_checkpoint, data, late)
    update = measure("one more checkpoint", home, [*PROXYGAP, "import", late], BUILD, REPORT)
    measure("report", home, REPORT)
    measure("sql", home, [*PROXYGAP, "sql", "select * from mode_counts"])
    print(f"The whole job has {baseline.seconds / job.seconds:.2f}x the baseline's speed.")
    print(f"One more checkpoint takes {update.seconds / job.seconds:.2f}x the whole job.")
    return job


def growth(label: str, seed: int) -> None:
    shape, field = SHAPES[label]
    seconds = []
    for name, size in [("a quarter", getattr(shape, field) // 4), (label, getattr(shape, field))]:
        with tempfile.TemporaryDirectory() as folder:
            seconds.append(whole_job(name, Path(folder), replace(shape, **{field: size}), seed)[0])
    print(f"4x the {field} take {seconds[1] / seconds[0]:.1f}x the time.\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--shapes", nargs="*", choices=SHAPES, help="default: all")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure("warm-up: an empty build", Path(folder), BUILD)  # parses the dbt project, once
    if options.shapes is not None:
        for label in options.shapes or SHAPES:
            growth(label, options.seed)
        return
    jobs = []
    for millions in options.millions:
        with tempfile.TemporaryDirectory() as folder:
            jobs.append(against_baseline(Path(folder), millions, options.seed))
    if jobs[1:]:
        print(f"\nThe last size takes {jobs[-1].seconds / jobs[0].seconds:.1f}x the first's time.")


if __name__ == "__main__":
    main()
