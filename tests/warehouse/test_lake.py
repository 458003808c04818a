import hashlib
import json

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import proxygap
from benchmarks import pandas_baseline
from proxygap.producers import chunks
from proxygap.producers.text_features import text_features
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.prompts import prompt_hash
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from tests.support import files_of, proxygap_cli, simulated


def live(workspace, table=ROLLOUTS):
    return scan(Catalog.read(workspace), table).collect()


def test_a_prompts_id_hashes_its_normalised_form():
    expected = hashlib.sha256("café\nau lait".encode()).hexdigest()[:16]
    assert prompt_hash(" cafe\u0301\r\nau lait\n") == expected
    assert prompt_hash([{"role": "user", "content": "café\nau lait "}]) == expected
    assert prompt_hash([{"role": "system", "content": "café\nau lait"}]) != expected


WORDY = st.lists(st.sampled_from([*"aBbéÉİ語7_  ,…\n🙂", "overlong"]))


@given(st.lists(WORDY.map("".join), min_size=1, max_size=8))
def test_text_features_equal_plain_python(texts):
    expected = [pytest.approx(pandas_baseline.text_features(text)) for text in texts]
    assert text_features(pl.Series(texts)).rows() == expected


def test_text_features_of_many_and_of_long_responses():
    texts = ["", None, "go on " * 400_000, *["a b a"] * 70_000]
    features = text_features(pl.Series(texts))
    assert features.head(3).rows() == [
        (0, 0, 0, 0),
        (None,) * 4,
        pandas_baseline.text_features(texts[2]),
    ]
    assert features.tail(70_000).unique().rows() == [(3, 2 / 3, 1, 1)]


@pytest.mark.parametrize(
    "convert",
    [pl.DataFrame.to_pandas, pl.DataFrame.to_arrow, pl.DataFrame.to_dicts, pl.DataFrame.reverse],
)
def test_logging_the_same_rows_in_any_form_changes_nothing(workspace, convert):
    frame = simulated(text=True)
    proxygap.log(frame)
    before = files_of(workspace.lake)
    proxygap.log(convert(frame))
    assert files_of(workspace.lake) == before


def test_log_appends_and_keeps_identical_samples(workspace):
    row = {"prompt": "p", "response": "same", "proxy": 1.0}
    proxygap.log([row, row], run="r", step=1)
    proxygap.log([{**row, "proxy": 2.0}], run="r", step=1)
    assert sorted(live(workspace, SCORES)["score"]) == [1, 1, 2]


def test_scores_that_are_not_finite_are_stored_as_null(workspace):
    scores = [float("nan"), float("inf"), float("-inf"), None, 0.0]
    proxygap.log(pd.DataFrame({"prompt": list("abcde"), "proxy": scores}), run="r", step=0)
    assert live(workspace, SCORES)["score"].to_list() == [None, None, None, None, 0]


def test_a_changed_file_replaces_only_its_own_changed_steps(workspace, tmp_path):
    frame = simulated().drop("sample")
    own, other = tmp_path / "own.parquet", tmp_path / "other.parquet"
    frame.write_parquet(own)
    frame.with_columns(proxy=9.0).write_parquet(other)
    proxygap_cli("import", own, other)
    frame.filter(step=400).with_columns(proxy=-9.0).write_parquet(own)
    result = proxygap_cli("import", own)
    assert "replace" in (result.stdout + result.stderr).lower()
    proxy = live(workspace, SCORES).filter(scorer="proxy")
    assert proxy.height == 2 * frame.height
    assert set(proxy.filter(step=400)["score"]) == {9, -9}


def test_chunk_boundaries_do_not_change_what_counts_as_the_same(workspace, monkeypatch):
    frame = simulated(text=True, samples=2).sample(fraction=1, shuffle=True, seed=0)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2000)
    proxygap.log(frame)
    assert live(workspace)["rollout_id"].n_unique() == frame.height
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1 << 30)
    proxygap.log(frame)
    assert Catalog.read(workspace).latest_batch == 1


def test_a_sample_repeated_in_a_later_write_is_refused(workspace):
    row = {"run": "r", "step": 0, "prompt": "p", "sample": 0, "proxy": 1.0}
    proxygap.log([row])
    before = files_of(workspace.lake)
    with pytest.raises(proxygap.InputError, match="row 2, column 'sample'"):
        proxygap.log([{**row, "sample": 1}, {**row, "proxy": 2.0}])
    assert files_of(workspace.lake) == before


def test_an_unknown_direction_is_refused():
    with pytest.raises(proxygap.InputError, match="toxicty"):
        proxygap.log(simulated(), lower_is_better=["toxicty"])


def test_a_lake_from_a_newer_format_is_refused_untouched(workspace, tmp_path):
    simulated().write_parquet(source := tmp_path / "run.parquet")
    proxygap_cli("import", source)
    (workspace.lake / "format.json").write_text(json.dumps({"version": 2}))
    before = files_of(workspace.root)
    for command in (["import", source], ["build"], ["remove", "run", "--yes"]):
        assert "lake format 2" in proxygap_cli(*command, status=2).stderr
    assert files_of(workspace.root) == before
