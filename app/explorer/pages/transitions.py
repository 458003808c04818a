from dataclasses import replace

import polars as pl
import streamlit as st

from proxygap.app.charts import overview, transitions
from proxygap.app.charts.blocks import Table
from proxygap.app.charts.markup import SHOWN_ROWS
from proxygap.app.charts.marts import Marts, open_marts
from proxygap.app.charts.style import MODES, label
from proxygap.app.charts.transitions import Scope
from proxygap.app.explorer import layout, state

_POOLING = {"one": "One run", "all": "All runs"}


def show(marts: Marts) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scope = _choose_scope(marts)
    if not transitions.count(marts, Scope(scope.run)):
        layout.no_transitions()
        return
    plane, counts = st.columns([4, 2], border=True)
    with plane:
        event = layout.draw(
            transitions.plane(marts, scope, selectable=True), key=repr(scope), on_select="rerun"
        )
    with counts:
        layout.draw(transitions.mode_counts(marts, replace(scope, mode=None)))
    with st.container(border=True):
        _rows(marts, replace(scope, ranges=event.selection.get(transitions.BRUSH, {})))
    if scope.run is not None and scope.mode:
        layout.show([transitions.examples(marts, scope.run, scope.mode)])
    layout.show(
        [transitions.repeated_hacking(marts, scope.run), transitions.length_check(marts, scope.run)]
    )


def _choose_scope(marts: Marts) -> Scope:
    if state.switch("Runs", "runs", list(_POOLING), format_func=_POOLING.get) == "all":
        return Scope(mode=state.narrow("mode", list(MODES), format_func=label, width=380))
    run = state.choose_run(overview.worst_first(marts), resets=["step", "slice"])
    sql = "select to_step, from_step from checkpoint_transitions where run = ? order by to_step"
    starts = dict(marts.frame(sql, run).rows())
    slices = marts.values("select slice from slice_verdicts where run = ? order by slice", run)
    return Scope(
        run,
        state.narrow("step", list(starts), format_func=lambda to: f"{starts[to]:,} → {to:,}"),
        state.narrow("slice", slices),
        state.narrow("mode", list(MODES), format_func=label),
    )


def _rows(marts: Marts, scope: Scope) -> None:
    def everything() -> pl.DataFrame:
        with open_marts(marts.workspace) as later:
            return transitions.rows(later, scope)

    total = transitions.count(marts, scope)
    shown = f"The {SHOWN_ROWS} largest moves" if total > SHOWN_ROWS else "Largest moves first"
    table = Table(
        "row_transitions",
        f"{'Selected rows' if scope.ranges else 'Rows'}: {total:,}",
        f"{shown}. Open a prompt to read both responses.",
        transitions.rows(marts, scope, SHOWN_ROWS),
        hidden=[] if scope.run is None else ["run"],
    )
    layout.draw(table, everything)
