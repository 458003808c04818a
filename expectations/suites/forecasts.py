"""Rules for what the early-warning step writes."""

from proxygap.expectations.suites.rule import Suite

SUITES: dict[str, Suite] = {}
