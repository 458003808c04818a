"""HTML for the explorer and the report. Values are escaped, and control characters spelt out."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from proxygap.app.charts import cells, style
from proxygap.app.charts.diff import word_diff
from proxygap.app.report.wording import MEANINGS
from proxygap.warehouse.terminal import counted, inert

TEMPLATES = Path(__file__).parent / "templates"
SHOWN_ROWS = 100
SHOWN_CHARACTERS = 20_000

# Gives the address of a page with these parameters, or None where there is no such page.
type Link = Callable[..., str | None]


def environment(link: Link, *folders: Path) -> Environment:
    templates = Environment(
        loader=FileSystemLoader([TEMPLATES, *folders]),
        autoescape=True,
        finalize=_printable,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "link": link,
        "columns_of": cells.columns_of,
        "written": cells.written,
        "interval": cells.interval,
        "excerpt": cells.excerpt,
        "counted": counted,
        "label": style.label,
        "colour": style.colour,
        "word_diff": word_diff,
        "MEANINGS": MEANINGS,
        "ROLES": style.ROLES,
        "SHOWN_ROWS": SHOWN_ROWS,
        "SHOWN_CHARACTERS": SHOWN_CHARACTERS,
    }
    return templates


def _printable(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup):
        return inert(value.replace("\r\n", "\n"))
    return value
