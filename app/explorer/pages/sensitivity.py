import streamlit as st

from proxygap.app.charts import judges
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    if judges.sensitivity(marts).data.is_empty():
        layout.no_transitions()
        return
    epsilon = state.switch(
        "The largest change that counts as no change, ε",
        "epsilon",
        judges.epsilons(marts),
        format_func="{:g}".format,
        label_visibility="visible",
    )
    layout.show(judges.sensitivity(marts, unit, epsilon) for unit in judges.UNITS)
    layout.show(judges.sensitivity_table(marts, unit, epsilon) for unit in judges.UNITS)
    st.caption("For other values: `proxygap build --vars '{epsilon_grid: [0.01, 0.5]}'`")
