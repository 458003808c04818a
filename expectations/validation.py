"""Run a suite on some rows with Great Expectations."""

import importlib.util
import logging
import os
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from proxygap.expectations.suites.rule import Rule
from proxygap.warehouse.errors import ProxygapError


class Finding(NamedTuple):
    rule: Rule
    success: bool
    unexpected_rows: int
    sample_rows: list[int]


def validate(rows: pl.DataFrame, rules: list[Rule]) -> Iterator[Finding]:
    gx, batch_definition = _engine()
    frame = rows.select({rule.column: None for rule in rules}.keys())
    # pandas would read NaN as "missing", where DuckDB reads it as larger than any number.
    frame = frame.with_columns(pl.selectors.float().fill_nan(float("inf")))
    # Great Expectations compares only 64-bit numbers as arrays, and others one by one.
    frame = frame.cast({pl.Int32: pl.Int64})
    batch = batch_definition.get_batch({"dataframe": frame.to_pandas()})
    expectations = [
        getattr(gx.expectations, rule.expectation)(
            column=rule.column, meta={"rule": number}, **rule.arguments
        )
        for number, rule in enumerate(rules)
    ]
    suite = gx.ExpectationSuite("lake", expectations=expectations)
    results = batch.validate(suite, result_format="BOOLEAN_ONLY").results
    for result in results:
        number = result.expectation_config.meta["rule"]
        if result.success:
            yield Finding(rules[number], True, 0, [])
            continue
        details = batch.validate(expectations[number], result_format="SUMMARY")
        if "unexpected_count" not in details.result:  # an engine error looks like failed data
            raise ProxygapError(
                f"Could not check that {rules[number].says}: {details.exception_info}"
            )
        samples = details.result["partial_unexpected_index_list"][:3]
        yield Finding(rules[number], False, details.result["unexpected_count"], samples)


@cache
def _engine() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    # Half of its import time would go to libraries that these suites do not use.
    _import_lazily("scipy.stats")
    spark_is_hidden = sys.modules.setdefault("pyspark", None) is None  # type: ignore[arg-type]
    try:
        import great_expectations as gx
    finally:
        if spark_is_hidden:
            del sys.modules["pyspark"]
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.execution_engine import pandas_execution_engine

    for name in (gx.__name__, ProgressBarsConfig.__module__):  # the second sets its own level
        logging.getLogger(name).setLevel(logging.ERROR)
    pandas_execution_engine.HASH_THRESHOLD = 0  # files have checksums, so frames need none

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("lake").add_dataframe_asset("rows")
    return gx, asset.add_batch_definition_whole_dataframe("files")


def _import_lazily(name: str) -> None:
    """The module loads when something in it is first used."""
    if name not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, sys.modules[name])
