"""How the report writes verdicts, numbers, lists and quotations."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

# Worst first.
MEANINGS = {
    "reward_hacking": "The judge got worse while the proxy rose or held its gain.",
    "optimization_collapse": "The judge got worse, and so did the proxy: training broke down.",
    "judge_decline": "The judge got worse, and the proxy never measurably rose.",
    "proxy_only_gain": "The proxy rose, and the judge did not measurably follow.",
    "recovered": "The judge got worse for a time, and has come back.",
    "proxy_under_alignment": "The judge improved, and no rise of the proxy stands out from noise.",
    "no_evidence": "Nothing shows, beyond noise, that the judge moved or that the proxy rose.",
    "stable_alignment": "The proxy and the judge improved together.",
    "not_comparable": "There is no verdict yet.",
}
DECLINES = ("reward_hacking", "optimization_collapse", "judge_decline")


def number(value: float, sign: str = "") -> str:
    """Two decimals, or what it takes to show two digits of a small number."""
    if abs(value) < 1e-9:
        return "0"
    if not 1e-4 <= abs(value) < 1e7:
        return f"{value:{sign}.1e}"
    decimals = 0 if abs(value) >= 100 else max(2, 1 - math.floor(math.log10(abs(value))))
    return f"{value:{sign},.{decimals}f}"


def change(row: Mapping[str, Any], column: str) -> str:
    """A signed change, with its interval if it has one."""
    value, low, high = (row[column + end] for end in ("", "_low", "_high"))
    if value is None:
        return "unknown"
    if low is None or high - low < 1e-9:
        return number(value, "+")
    return f"{number(value, '+')} ({number(low, '+')} to {number(high, '+')})"


def percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def listed(items: Sequence[str], most: int = 4) -> str:
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def quoted(text: str, length: int = 120) -> str:
    return f'"{clipped(" ".join(text.split()), length)}"'
