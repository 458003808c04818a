"""Write input files, import them, and look at what reached the lake."""

import json

import polars as pl

from proxygap.warehouse.catalog import Catalog
from proxygap.warehouse.scan import scan
from proxygap.warehouse.tables.runs import ROLLOUTS, SCORES
from proxygap.warehouse.workspace import Workspace
from tests.support import files_of, proxygap_cli


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_lines(path, records, tail=""):
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return write(path, "".join(lines) + tail)


def rollout(step=0, prompt="p", **more):
    return {"run": "r", "step": step, "prompt": prompt, "proxy": 1.0} | more


def chat(**turns):
    return [{"role": role, "content": text} for role, text in turns.items()]


def imported(*arguments):
    return proxygap_cli("import", *arguments).stdout


def refused(*arguments):
    """The error message of an import that must leave the lake as it was."""
    lake = Workspace.current().lake
    before = files_of(lake)
    message = proxygap_cli("import", *arguments, status=2).stderr
    assert files_of(lake) == before
    return message


def table(which):
    return scan(Catalog.read(Workspace.current()), which).collect()


def rollouts(*columns):
    """The columns' values in the files' order, step by step. A scorer counts as a column."""
    rows = table(ROLLOUTS).sort("run", "step", "source_row", "rollout_id")
    for (scorer,), scores in table(SCORES).group_by("scorer"):
        named = scores.select("rollout_id", pl.col("score").alias(scorer))
        rows = rows.join(named, "rollout_id", "left", maintain_order="left")
    return rows[columns[0]].to_list() if len(columns) == 1 else rows.select(columns).rows()


def scorers():
    return set(table(SCORES)["scorer"])
