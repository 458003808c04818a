"""Draw blocks with Streamlit. Data reaches a page as escaped HTML, never as Markdown."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import polars as pl
import streamlit as st

from proxygap.app.charts import export, markup
from proxygap.app.charts.blocks import Block, Figure, filled, in_rows

HERE = Path(__file__).parent


def _link(page: str, **parameters: Any) -> str:
    given = {name: value for name, value in parameters.items() if value is not None}
    return f"{'./' if page == 'overview' else page}?{urlencode(given)}"


_TEMPLATES = markup.environment(_link, HERE)


def html(macro: str, *arguments: Any, template: str = "parts.html") -> None:
    st.html(str(getattr(_TEMPLATES.get_template(template).module, macro)(*arguments)))


def title(name: str, question: str) -> None:
    html("title", name, question, template="frame.html")


def empty(reason: str, *commands: str) -> None:
    """Say why there is nothing to show, and which commands change that."""
    html("empty", reason, commands, template="frame.html")


def no_transitions() -> None:
    empty(
        "There is no transition yet. One takes a prompt that has a proxy score and a judge's score "
        "at two checkpoints in a row.",
        "proxygap judge --judge SPEC",
        "proxygap build",
    )


def show(blocks: Iterable[Block]) -> None:
    for row in in_rows(blocks):
        columns = st.columns([block.width for block in row], border=True)
        for block, column in zip(row, columns, strict=True):
            with column:
                draw(block)


def show_or(blocks: Iterable[Block], reason: str, *commands: str) -> None:
    if kept := filled(blocks):
        show(kept)
    else:
        empty(reason, *commands)


def draw(
    block: Block, everything: Callable[[], pl.DataFrame] | None = None, **chart_options: Any
) -> Any:
    heading(block, everything)
    if isinstance(block, Figure):
        return st.vega_lite_chart(
            spec=block.spec(block.data), width="stretch", alt=block.title, **chart_options
        )
    return html("content", block)


def heading(block: Block, everything: Callable[[], pl.DataFrame] | None = None) -> None:
    """With downloads, made on demand. `everything` gives the rows if the block has only some."""
    files: dict[str, Callable[[], Any]] = {
        "csv": lambda: export.as_csv(everything() if everything else block.data)
    }
    if isinstance(block, Figure):
        files |= {"png": partial(export.as_png, block), "svg": partial(export.as_svg, block)}
    with st.container(horizontal=True, wrap=False):
        html("heading", block.title, block.caption)
        menu = st.popover("", icon=":material/download:", type="tertiary", key=f"save_{block.name}")
    for kind, make in files.items():
        name = f"{block.name}.{kind}"
        menu.download_button(kind.upper(), make, name, key=name, on_click="ignore", type="tertiary")
