import streamlit as st

from proxygap.app.charts import settings
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    if not (names := settings.most_hacking_first(marts)):
        layout.no_transitions()
        return
    most = settings.MAX_SETTINGS
    everything = (
        f"All {len(names)} settings" if len(names) <= most else f"The {most} that hack most"
    )
    picked = st.multiselect(
        "Settings", names, max_selections=most, placeholder=everything, label_visibility="collapsed"
    )
    shown = picked or names[:most]
    state.tabs(
        {
            "Modes": lambda: layout.show(settings.modes(marts, shown, state.choose_unit())),
            "Verdicts": lambda: _verdicts(marts, shown),
            "Against a baseline": lambda: _against(marts, shown),
            "Flips": lambda: layout.show([settings.flips(marts, shown)]),
        }
    )


def _verdicts(marts: Marts, shown: list[str]) -> None:
    layout.show_or([settings.verdicts(marts, shown)], "No run of these settings has a verdict yet.")


def _against(marts: Marts, shown: list[str]) -> None:
    if not (baselines := settings.baselines(marts)):
        layout.empty(
            "A comparison takes a second setting:", "proxygap import PATH --map setting=COLUMN"
        )
        return
    hint = "For other baselines: `proxygap build --vars '{baseline_settings: [NAME]}'`"
    baseline = state.choose("Baseline", "baseline", baselines, width=380, help=hint)
    layout.show_or(settings.against(marts, shown, baseline), "Pick a setting besides the baseline.")
