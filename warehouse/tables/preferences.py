"""Human labels, and the scores that reward models gave the labelled responses."""

from proxygap.warehouse.tables.table import Table

TABLES: tuple[Table, ...] = ()
