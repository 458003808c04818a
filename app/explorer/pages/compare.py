import streamlit as st

from proxygap.app.charts import settings
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    if not (names := settings.most_hacking_first(marts)):
        layout.no_transitions()
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = settings.MAX_SETTINGS
        everything = f"All {len(names)}" if len(names) <= most else f"The {most} that hack most"
        picked = st.multiselect("Settings", names, max_selections=most, placeholder=everything)
        baselines = settings.baselines(marts)
        baseline = state.choose("Baseline", "baseline", baselines, width=260) if baselines else None
        unit = state.choose_unit()
    shown = picked or names[:most]
    layout.show(settings.blocks(marts, shown, baseline, unit))
