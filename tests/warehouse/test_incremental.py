"""After any sequence of changes, an incremental build equals one from nothing."""

import random
import re
import shutil
from functools import cache

import polars as pl
import pytest

from proxygap.producers.removal import remove_run
from proxygap.producers.roles import assign_role, declare_scorers
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from tests.support import (
    ROOT,
    assert_same_marts,
    proxygap_cli,
    read_marts,
    simulated,
    using_workspace,
)


class Changes:
    def __init__(self, workspace, folder, seed):
        self.workspace, self.folder, self.random = workspace, folder, random.Random(seed)
        self.variables = "{}"
        for run in "abc":
            self.write(run, [0, 200, 400, 500])

    def write(self, run, steps):
        frame = simulated(run=run, steps=10, samples=2, text=True, seed=self.random.randrange(999))
        for step in steps:
            rows = frame.filter(step=step).sample(fraction=0.9, seed=step)
            rows.write_parquet(self.folder / f"{run}-{step}.parquet")
        proxygap_cli("import", *(self.folder / f"{run}-{step}.parquet" for step in steps))

    def run(self):
        return self.random.choice(Catalog.read(self.workspace).runs)

    def new_checkpoint(self):
        self.write(self.run(), [self.random.choice([600, 700, 800])])

    def late_checkpoint(self):
        self.write(self.run(), [self.random.choice([100, 300])])

    def replaced_checkpoint(self):
        self.write(self.run(), [self.random.choice([0, 200, 500])])

    def removed_run(self):
        remove_run(self.workspace, self.run())

    def added_judge(self):
        catalog, run = Catalog.read(self.workspace), self.run()
        with Batch(self.workspace) as batch:
            for part in catalog.of_kind(ROLLOUTS.name, run):
                rollouts = scan(catalog, ROLLOUTS, [part.part_id]).collect()
                scores = rollouts.with_columns(scorer=pl.lit("late"), score=pl.col("words") % 7)
                batch.put(
                    Key(SCORES.name, run, part.key.step, "late", part.part_id), SCORES, scores
                )
            declare_scorers(batch, {(run, "late"): True})
            assign_role(batch, run, "judge", "late")
            batch.commit()

    def turned_scorer(self):
        with Batch(self.workspace) as batch:
            declare_scorers(batch, {(self.run(), "proxy"): False})
            batch.commit()

    def changed_variable(self):
        choices = ["{epsilon: 0.5}", "{epsilon_grid: [0.3, 0.7]}", "{min_drop: 2}"]
        self.variables = self.random.choice(choices)


@pytest.mark.parametrize("seed", [1, 2])
def test_incremental_builds_equal_a_build_from_nothing(workspace, tmp_path, seed):
    changes = Changes(workspace, tmp_path, seed)
    plan = [
        changes.new_checkpoint,
        changes.late_checkpoint,
        changes.replaced_checkpoint,
        changes.added_judge,
        changes.turned_scorer,
        changes.changed_variable,
    ]
    changes.random.shuffle(plan)
    # A removal makes the build start afresh, so it comes first or it would hide the rest.
    for round_of_changes in ([changes.removed_run], plan[:3], plan[3:]):
        for change in round_of_changes:
            change()
        proxygap_cli("build", "--vars", changes.variables)
    incremental = read_marts()

    with using_workspace(tmp_path / "fresh") as fresh:
        shutil.copytree(workspace.lake, fresh.lake)
        proxygap_cli("build", "--vars", changes.variables)
        assert_same_marts(incremental, read_marts())
    assert incremental["row_transitions"].height > 0


def test_every_variable_behind_an_incremental_model_is_in_its_id():
    """A variable that the id lacks would leave stale rows when it changes."""
    sources = {path.stem: path.read_text() for path in ROOT.glob("models/**/*.sql")}
    for path in ROOT.glob("warehouse/macros/*.sql"):
        sources |= re.findall(r"{% macro (\w+)(.*?)endmacro", path.read_text(), re.DOTALL)

    @cache
    def variables(name):
        used = set(re.findall(r"var\('(\w+)'", sources[name]))
        inputs = set(re.findall(r"(\w+)['(]", sources[name])) & sources.keys()
        return used.union(*map(variables, inputs - {name, "int_checkpoints"}))

    for name, source in sources.items():
        # A signature's id stands for the checkpoints that it compares, however they were chosen.
        if "'by_id'" in source and "signature_id" not in source:
            allowed = variables("int_checkpoints") if "analysis_id" in source else set()
            assert variables(name) <= allowed, name
    assert "min_drop" in variables("int_window_tests")
