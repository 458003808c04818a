"""Time `proxygap import` against the least that any import must do.

    python -m benchmarks.importing                       # 1M JSON Lines rows of 55 words
    python -m benchmarks.importing --format parquet --rows 10000000
    python -m benchmarks.importing --rows 80000 --files 10000

The baseline reads the same files with Polars and computes the text features. It checks nothing
and writes nothing. Each side is a fresh process, so start-up counts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import PROXYGAP, apart, measure

WORDS = 55
PROMPTS = 5_000
BLOCK_ROWS = 100_000
POLARS_NAMES = {"jsonl": "ndjson", "csv": "csv", "parquet": "parquet"}
BASELINE = """
import polars as pl
from proxygap.producers.text_features import text_features
text_features(pl.read_{reader}({files!r})["response"])
"""


def write_files(folder: Path, suffix: str, rows: int, files: int) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    letters = list("etaoinshrdlcumwfgypb")
    words = ["".join(random.choice(letters, random.integers(2, 9))) for _ in range(20_000)]
    vocabulary, each = pl.Series(words), rows // files

    def block(first: int, count: int) -> pl.LazyFrame:
        number = pl.int_range(first, first + count, eager=True)
        text = vocabulary.gather(random.zipf(1.2, count * WORDS) % len(words))
        return pl.LazyFrame(
            {
                "run": "ppo",
                "step": number // min(PROMPTS, each),
                "prompt": "What is known of topic " + (number % min(PROMPTS, each)).cast(pl.String),
                "response": text.reshape((count, WORDS)).arr.join(" "),
                "proxy": random.normal(size=count),
                "judge": random.integers(1, 11, count),
            }
        )

    for file in range(files):
        starts = range(file * each, (file + 1) * each, BLOCK_ROWS)
        table = pl.concat(block(at, min(BLOCK_ROWS, starts.stop - at)) for at in starts)
        getattr(table, f"sink_{POLARS_NAMES[suffix]}")(folder / f"part-{file}.{suffix}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--files", type=int, default=1)
    parser.add_argument("--format", choices=POLARS_NAMES, default="jsonl")
    parser.add_argument("--no-baseline", action="store_true", help="it holds all rows in memory")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data, home = Path(scratch, "data"), Path(scratch, "home")
        data.mkdir()
        apart(write_files, data, options.format, options.rows, options.files)
        ours = measure("import", home, [*PROXYGAP, "import", data])
        if not options.no_baseline:
            script = BASELINE.format(reader=POLARS_NAMES[options.format], files=f"{data}/*")
            least = measure("baseline", home, [sys.executable, "-c", script])
            print(f"The import takes {ours.seconds / least.seconds:.2f}x the baseline's time.")


if __name__ == "__main__":
    main()
