"""Run the CPU study, and replace the sample that `proxygap demo` shows with its output.

The study resumes in the workspace, so only what is missing is trained or judged.

    python docs/studies/make_sample.py [--data test.jsonl.gz]
"""

import argparse
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

import polars as pl

from proxygap.app import cli
from proxygap.app.demo import SAMPLE
from proxygap.producers.preferences.cards import card_key
from proxygap.producers.training.settings import Study
from proxygap.producers.training.study import HELD_OUT
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables import TABLES
from proxygap.warehouse.tables.preferences import PREFERENCE_VOTES
from proxygap.warehouse.tables.runs import ROLLOUTS
from proxygap.warehouse.workspace import Workspace

STUDY = Path(__file__).with_name("cpu.yaml")


def bundle(source: Workspace, runs: Collection[str], card: Key, target: Workspace) -> None:
    """Copy some runs and a card into one batch. The card's text is other people's, and stays."""
    catalog = Catalog.read(source)
    parts = {k: p.part_id for k, p in catalog.parts.items() if k.run in runs or k == card}
    rollout_parts = [part.part_id for part in catalog.of_kind(ROLLOUTS.name)]
    with tempfile.TemporaryDirectory() as folder:
        staging = Workspace(Path(folder))
        with Batch(staging) as batch:
            batch.part_ids.update(parts)
            for table in TABLES.values():
                rows = scan(catalog, table, parts.values()).collect()
                if table is PREFERENCE_VOTES:
                    rows = rows.drop("prompt", "response_a", "response_b")
                # A part counts its own rows, and not the scores that came with its rollouts.
                derived = pl.col("part_id").is_in(rollout_parts) & (table is not ROLLOUTS)
                batch.put_parts(table, rows.filter(~derived))
                batch.put_derived(table, rows.filter(derived))
            batch.commit()
        shutil.rmtree(target.lake, ignore_errors=True)
        shutil.copytree(staging.lake, target.lake, ignore=shutil.ignore_patterns("drafts"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a local copy of HH-RLHF's harmless-base test set")
    data = parser.parse_args().data
    if status := cli.run(["train", str(STUDY), *(["--data", data] if data else [])]):
        raise SystemExit(status)
    study = Study.read(STUDY)
    card = card_key(study.reward_model_name, HELD_OUT)
    bundle(Workspace.current(), {arm.run for arm in study.runs}, card, SAMPLE)
    print(f"Wrote {SAMPLE.lake}.")


if __name__ == "__main__":
    main()
