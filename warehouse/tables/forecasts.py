"""What the early-warning step writes."""

from proxygap.warehouse.tables.table import Table

TABLES: tuple[Table, ...] = ()
