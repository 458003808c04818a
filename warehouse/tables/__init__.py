"""The schemas of the lake's tables."""

from proxygap.warehouse.tables import forecasts, preferences, runs

TABLES = {table.name: table for table in (*runs.TABLES, *preferences.TABLES, *forecasts.TABLES)}
