"""Rules for human labels and reward-model scores."""

from proxygap.expectations.suites.rule import Suite

SUITES: dict[str, Suite] = {}
