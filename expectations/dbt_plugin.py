"""The dbt-duckdb plugin that makes `dbt build` safe: lock, validate, pin, and later publish."""

from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from proxygap.expectations.gate import pass_gate
from proxygap.warehouse.catalog import Catalog, check_format
from proxygap.warehouse.dbt_runner import discard_outdated_database, held_by_build
from proxygap.warehouse.pin import pin
from proxygap.warehouse.publish import publish
from proxygap.warehouse.workspace import Workspace


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.workspace = Workspace.current()
        check_format(self.workspace)
        held_by_build.close()  # dbt starts the plugin again after it has failed
        held_by_build.enter_context(self.workspace.lock("build", announce=True))
        self.workspace.build.mkdir(exist_ok=True)
        self.catalog = Catalog.read(self.workspace)
        pass_gate(self.workspace, self.catalog)
        discard_outdated_database(self.workspace, self.catalog)

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        pin(conn, self.catalog)
        conn.create_function("publish_warehouse", self._publish, side_effects=True)

    def _publish(self) -> bool:
        publish(self.workspace, self.catalog)
        return True
