"""Errors that the user reads as a message, without a traceback."""

from importlib.util import find_spec

_EXTRAS = {
    "train": ("torch", "transformers", "trl"),
    "judges": ("anthropic", "openai"),
    "spark": ("pyspark", "dbt.adapters.spark"),
}


class ProxygapError(Exception):
    """A failure with a known cause."""

    exit_status = 3


class InputError(ProxygapError, ValueError):
    """Bad input or usage. The message names the file, the row or column, and what to do."""

    exit_status = 2


def require_extra(extra: str) -> None:
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        raise InputError(
            f"This needs the `{extra}` extra. In a checkout of proxygap: pip install '.[{extra}]'"
        )
