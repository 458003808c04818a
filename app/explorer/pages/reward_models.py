import streamlit as st

from proxygap.app.charts import reward_models
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    cards = reward_models.cards(marts)
    with st.container(horizontal=True):
        models = list(dict.fromkeys(model for model, _ in cards))
        model = state.choose("Reward model", "model", models, resets=["dataset"])
        dataset = state.choose("Labels", "dataset", [data for name, data in cards if name == model])
    layout.show(reward_models.blocks(marts, (model, dataset)))
