import polars as pl
import pytest

import proxygap
from tests.support import ROOT, proxygap_cli, using_workspace
from tests.verdicts import stories


@pytest.fixture(scope="session")
def simulations():
    return stories.simulations()


@pytest.fixture(scope="session")
def built(tmp_path_factory, simulations):
    runs = [*simulations[0], *stories.false_alarm_bait(), *stories.special_cases()]
    toxic = stories.hacks("toxic").with_columns(
        judge=-pl.col("judge"), judge_name=pl.lit("toxicity")
    )
    with using_workspace(tmp_path_factory.mktemp("verdicts")) as workspace:
        proxygap.log(pl.concat(runs, how="diagonal_relaxed"))
        proxygap.log(toxic, lower_is_better="judge")
        proxygap_cli("import", ROOT / "tests/data/sentiment_run.parquet")
        proxygap_cli("build")
    return workspace


@pytest.fixture(autouse=True)
def workspace(built, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    with using_workspace(built.root) as workspace:
        yield workspace
