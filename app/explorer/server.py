"""Serve the explorer, with everything that Streamlit would send or fetch turned off."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit import net_util

from proxygap.app.charts.style import BLUE
from proxygap.app.explorer import shell
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

LOOPBACK = ("127.0.0.1", "localhost", "::1")
CONFIG: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": False,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "8px",
    "theme.paddingTop": "0",
    "theme.light.primaryColor": BLUE,
    "theme.light.textColor": "#1d2433",
    "theme.light.secondaryBackgroundColor": "#f4f6f9",
    "theme.light.borderColor": "#e1e5eb",
    "theme.dark.primaryColor": BLUE,
    "theme.dark.backgroundColor": "#11151c",
    "theme.dark.secondaryBackgroundColor": "#1a202b",
    "theme.dark.borderColor": "#2b3340",
}


def serve(workspace: Workspace, host: str, port: int | None, checkpoints: Sequence[Path]) -> None:
    def main() -> None:
        shell.show(workspace, checkpoints)

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        name = f"[{host}]" if ":" in host else host
        say(f"The explorer is at http://{name}:{st.get_option('server.port')}. Ctrl-C stops it.")
        yield

    # On a request from another origin, Streamlit would ask an outside service for our address.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    config = {**CONFIG, "server.address": host, "server.port": port}
    if host in LOOPBACK:
        config["server.allowedHosts"] = list(LOOPBACK)  # a rebound DNS name reads nothing
    else:
        say(f"The explorer has no login: anyone who can reach {host} can read every response.")
    try:
        st.App(main, lifespan=announce).run(config=config)
    except KeyboardInterrupt:
        pass
    except SystemExit as error:  # Streamlit's status for a taken port is ours for --fail-on
        raise InputError(f"Could not listen on {host}. Choose another --port.") from error
