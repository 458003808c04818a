from math import ceil

import polars as pl
import streamlit as st

from proxygap.app.charts import overview
from proxygap.app.charts.marts import Marts
from proxygap.app.charts.style import label
from proxygap.app.explorer import layout, state

RUNS_A_PAGE = 25
TEMPLATE = "verdicts.html"


def show(marts: Marts) -> None:
    table = overview.verdicts(marts)
    tally = overview.tally(table.data)
    layout.html("tally", tally, template=TEMPLATE)
    runs = table.data
    if runs.height > RUNS_A_PAGE or "verdict" in st.query_params:
        runs = _filtered(runs, list(tally))
    if runs.is_empty():
        layout.empty("No run matches.")
        return
    with st.container(border=True):
        layout.heading(table)
        listing, page = st.container(), 1
        if runs.height > RUNS_A_PAGE:
            page = st.pagination(ceil(runs.height / RUNS_A_PAGE))
        with listing:
            shown = runs.slice((page - 1) * RUNS_A_PAGE, RUNS_A_PAGE)
            layout.html("run_list", overview.with_curves(marts, shown), template=TEMPLATE)


def _filtered(runs: pl.DataFrame, verdicts: list[str]) -> pl.DataFrame:
    with st.container(horizontal=True):
        words = state.search(
            "Search", placeholder="Runs and settings", label_visibility="collapsed"
        )
        verdict = state.narrow("verdict", verdicts, format_func=label, label_visibility="collapsed")
    names = pl.concat_str("run", "setting", separator="\n").str.to_lowercase()
    runs = runs.filter(names.str.contains(words.lower(), literal=True))
    return runs.filter(verdict=verdict) if verdict else runs
