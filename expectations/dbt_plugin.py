"""The dbt-duckdb plugin that makes `dbt build` safe: lock, validate, pin, and later publish."""

from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError
from duckdb import DuckDBPyConnection

from proxygap.expectations.gate import pass_gate
from proxygap.warehouse.build_state import running
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.pin import pin
from proxygap.warehouse.publish import publish
from proxygap.warehouse.workspace import Workspace


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self.workspace = Workspace.current()
        try:
            self.catalog = running.begin(self.workspace, pass_gate)
        except ProxygapError as error:
            raise DbtRuntimeError(str(error)) from error  # which dbt prints without a traceback

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        pin(conn, self.catalog)
        conn.create_function("publish_warehouse", self._publish, side_effects=True)

    def _publish(self) -> bool:
        publish(self.workspace, self.catalog)
        return True
