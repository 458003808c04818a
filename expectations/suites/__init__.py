"""One suite for each lake table."""

from proxygap.expectations.suites import forecasts, preferences, runs

SUITES = {**runs.SUITES, **preferences.SUITES, **forecasts.SUITES}
