"""Put responses in the lake, judge them, and read the scores back."""

import proxygap
from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from tests.support import proxygap_cli


def log(responses, run="ppo", step=0, **columns):
    rows = [{"prompt": f"q{i}", "response": text, **columns} for i, text in enumerate(responses)]
    proxygap.log(rows, run=run, step=step)


def lake(workspace, table):
    return scan(Catalog.read(workspace), table).collect()


def scores(workspace, scorer):
    rollouts = lake(workspace, ROLLOUTS).select("rollout_id", "source_row")
    rows = lake(workspace, SCORES).filter(scorer=scorer).join(rollouts, on="rollout_id")
    return rows.sort("run", "step", "source_row")["score"].to_list()


def judge(*arguments, status=0):
    return proxygap_cli("judge", "--judge", *arguments, status=status).stderr
