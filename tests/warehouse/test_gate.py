import polars as pl
import pytest

import proxygap
from proxygap.expectations import gate
from proxygap.expectations.suites import SUITES
from proxygap.producers.roles import assign_role
from proxygap.warehouse.batch import Batch
from proxygap.warehouse.catalog import Catalog, Key
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables import TABLES
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from tests.support import proxygap_cli, simulated


def pass_gate(workspace):
    gate.pass_gate(workspace, Catalog.read(workspace))


def test_every_lake_table_has_a_suite():
    assert SUITES.keys() == TABLES.keys()


@pytest.mark.parametrize(
    ("defect", "rule"),
    [
        (lambda rows: pl.concat([rows, rows.head(1)]), "a scorer gives a rollout one score"),
        (lambda rows: rows.with_columns(score=float("nan")), "score is between"),
        (lambda rows: rows.with_columns(pl.col("rollout_id") + 1), "belongs to a rollout"),
        (lambda rows: rows.with_columns(scorer=pl.lit("stranger")), "from a declared scorer"),
    ],
)
def test_a_planted_defect_breaks_exactly_its_rule(workspace, defect, rule):
    proxygap.log(simulated())
    catalog = Catalog.read(workspace)
    part = next(catalog.of_kind(ROLLOUTS.name))
    rows = scan(catalog, SCORES, [part.part_id]).filter(scorer="judge").collect()
    with Batch(workspace) as batch:
        key = Key(SCORES.name, "run", part.key.step, "planted", part.part_id)
        batch.put(key, SCORES, defect(rows))
        batch.commit()
    with pytest.raises(proxygap.InputError, match=f"000000000002/scores.*{rule}.*\n  from planted"):
        pass_gate(workspace)
    failures = proxygap.query("select rule from expectation_results where not success")
    assert [rule in broken for broken in failures["rule"]] == [True]


def test_a_role_must_name_a_scorer(workspace):
    proxygap.log(simulated())
    with Batch(workspace) as batch:
        assign_role(batch, "run", "judge", "nobody")
        batch.commit()
    with pytest.raises(proxygap.InputError, match="every role names a declared scorer"):
        pass_gate(workspace)


def test_many_missing_scores_are_recorded_but_do_not_block(workspace):
    proxygap.log(simulated().with_columns(judge=pl.when(step=0).then("judge")))
    pass_gate(workspace)
    failures = "select blocking, unexpected_rows from expectation_results where not success"
    assert proxygap.query(failures).rows() == [(False, 48)]


def test_each_file_is_validated_once(workspace, monkeypatch):
    proxygap.log(simulated())
    pass_gate(workspace)
    proxygap.log(simulated(run="later", prompts=3))
    runs, validate = set(), gate.validate
    monkeypatch.setattr(
        gate, "validate", lambda rows, rules: runs.update(rows["run"]) or validate(rows, rules)
    )
    pass_gate(workspace)
    assert runs == {"later"}


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes().replace(b"PAR1", b"PAR2")),
    ],
)
def test_a_file_damaged_after_it_passed_is_named(workspace, damage):
    proxygap.log(simulated())
    pass_gate(workspace)
    damage(path := Catalog.read(workspace).live_files(SCORES.name)[0].path)
    assert f"{path} is damaged" in proxygap_cli("build", status=2).stderr


def test_failed_data_stays_out_of_the_marts_until_it_is_corrected(workspace, tmp_path):
    source, rollouts = tmp_path / "run.parquet", "select min(uncertainty) from rollouts"
    simulated().with_columns(uncertainty=-1.0).write_parquet(source)
    proxygap_cli("import", source)
    message = proxygap_cli("build", status=2).stderr
    assert f"from {source}" in message
    assert "source_row=1, uncertainty=-1.0" in message
    assert not workspace.published.exists()

    simulated().with_columns(uncertainty=1.0).write_parquet(source)
    proxygap_cli("import", source)
    proxygap_cli("build")
    assert proxygap.query(rollouts).item() == 1
