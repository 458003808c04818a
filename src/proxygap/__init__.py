"""Is your RL run hacking its reward? `log` rollouts, then `query` the marts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proxygap.producers.rollouts import log
    from proxygap.producers.training.callback import ProbeCallback
    from proxygap.warehouse.errors import InputError
    from proxygap.warehouse.reader import query

__all__ = ["InputError", "ProbeCallback", "log", "query"]

# Loaded on first use, so that the command line starts fast and the core needs no torch.
_HOMES = {
    "InputError": "warehouse.errors",
    "ProbeCallback": "producers.training.callback",
    "log": "producers.rollouts",
    "query": "warehouse.reader",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'proxygap' has no attribute {name!r}")
    return getattr(import_module(f"proxygap.{_HOMES[name]}"), name)
