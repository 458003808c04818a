"""How a table's cells read. A column's name decides, so the marts' names need no more setup."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from proxygap.app.charts.blocks import Table
from proxygap.app.charts.style import label

EXCERPT = 220
MISSING = "–"
_LABELS = ("mode", "verdict", "status")
_SHARES = ("share", "relative_change", "risk", "prevalence", "distinct_2")


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # label, number, prose or text; also its CSS class

    @property
    def heading(self) -> str:
        return label(self.name)


def columns_of(table: Table) -> Iterator[Column]:
    names = table.data.columns
    interval_ends = {f"{name}_{end}" for name in names for end in ("low", "high")}
    for name, kind in table.data.schema.items():
        if name in {*table.hidden, *interval_ends, "prompt_id"}:
            continue
        if name != "prompt" and not table.data[name].count():
            continue
        if name.endswith(_LABELS):
            yield Column(name, "label")
        elif name.endswith(("prompt", "response", "sample_rows")):
            yield Column(name, "prose")
        else:
            yield Column(name, "number" if kind.is_numeric() else "text")


def written(value: Any, name: str = "") -> str:
    if value is None:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    sign = "+" if value and ("delta" in name or "change" in name) else ""
    if any(word in name for word in _SHARES):
        text = f"{value:{sign}.1%}"
    elif 0 < abs(round(value, 12)) < 0.1:
        text = f"{value:{sign}#.2g}"
    else:
        text = f"{value:{sign},.{2 if abs(value) < 100 else 0}f}"
    return text.replace("-", "−")


def interval(row: Mapping[str, Any], name: str) -> str:
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return "" if None in (low, high) else f"{written(low, name)} to {written(high, name)}"


def excerpt(text: str, length: int = EXCERPT) -> str:
    """One line, with both ends kept: a dialogue's question comes last."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length // 2]} … {line[-length // 2 :]}"
