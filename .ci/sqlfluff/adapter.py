"""Stands in for dbt's `adapter` while sqlfluff renders the models, so that it needs no database."""

from typing import Any

from jinja2 import pass_context
from jinja2.runtime import Context


@pass_context
def dispatch(context: Context, name: str, package: str | None = None) -> Any:
    return context.get(f"duckdb__{name}") or context[f"default__{name}"]
