"""The vocabulary in which suites are written."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from proxygap.warehouse.catalog import Catalog


@dataclass(frozen=True)
class Rule:
    """One Great Expectations expectation on one column, with what it means in plain words."""

    says: str
    expectation: str
    column: str
    arguments: dict[str, Any] = field(default_factory=dict)
    blocking: bool = True


@dataclass(frozen=True)
class Suite:
    """The rules for one lake table. `derive` adds the columns that rules across columns need."""

    rules: list[Rule]
    derive: Callable[[pl.LazyFrame, Catalog], pl.LazyFrame] = lambda rows, _: rows


def present(*columns: str) -> list[Rule]:
    return [Rule(f"{c} is never missing", "ExpectColumnValuesToNotBeNull", c) for c in columns]


def mostly_present(column: str, share: float) -> Rule:
    """Reported, but not blocking: gaps are normal, and the marts count them."""
    says = f"at least {share:.0%} of {column} values are present"
    return Rule(says, "ExpectColumnValuesToNotBeNull", column, {"mostly": share}, blocking=False)


def unique(column: str, says: str | None = None) -> Rule:
    return Rule(says or f"{column} is unique", "ExpectColumnValuesToBeUnique", column)


def between(column: str, low: float, high: float = 1e100) -> Rule:
    arguments = {"min_value": low, "max_value": high}
    says = f"{column} is between {low:g} and {high:g}"
    return Rule(says, "ExpectColumnValuesToBeBetween", column, arguments)


def finite(column: str) -> Rule:
    """The bound leaves room for sums of squares."""
    return between(column, -1e100)


def one_of(column: str, values: tuple[Any, ...], says: str | None = None) -> Rule:
    says = says or f"{column} is one of {', '.join(map(str, values))}"
    return Rule(says, "ExpectColumnValuesToBeInSet", column, {"value_set": list(values)})


def holds(column: str, says: str) -> Rule:
    """A derived true/false column that must be true."""
    return one_of(column, (True,), says)


def key(*columns: str) -> pl.Expr:
    """One integer for a key of several columns, which pandas checks far faster."""
    return pl.struct(*columns).hash().alias("key")
