from itertools import zip_longest

import polars as pl
import streamlit as st

from proxygap.app.charts import overview, prompts
from proxygap.app.charts.blocks import Side
from proxygap.app.charts.cells import excerpt
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state
from proxygap.app.explorer.pages import live

SIDES = ("step", "from_step", "from_run")
MAX_SAMPLES = 8


def show(marts: Marts) -> None:
    state.tabs({"Logged responses": lambda: _logged(marts), "Ask saved checkpoints": live.show})


def _logged(marts: Marts) -> None:
    names = overview.worst_first(marts)
    with st.container(horizontal=True):
        run = state.choose_run(names, resets=SIDES, width=240)
        words = state.search(
            "Search", resets=["prompt", *SIDES], placeholder="Prompts and responses", width=240
        )
        found = prompts.search(marts, run, words, st.query_params.get("prompt"))
        if found:
            prompt_id = state.choose(
                "Prompt (most often labelled hacking first)",
                "prompt",
                list(found),
                resets=SIDES,
                format_func=_titles(found).get,
            )
    if not found:
        layout.empty("No prompt or response of this run contains those words.")
        return
    layout.html("asked", found[prompt_id], template="frame.html")
    responses = prompts.responses(marts, run, prompt_id)
    history = prompts.history(marts, run, prompt_id, responses)
    with st.container(border=True):
        _compare(marts, names, run, prompt_id, responses)
    layout.show([*prompts.curves(history), history])


def _titles(found: dict[str, str]) -> dict[str, str]:
    """Numbered, since Streamlit tells options apart by their text."""
    return {key: f"{n}. {excerpt(text, 90)}" for n, (key, text) in enumerate(found.items(), 1)}


def _compare(marts: Marts, names: list[str], run: str, prompt_id: str, later: pl.DataFrame) -> None:
    left, right = st.columns(2)
    with right:
        step = _choose_step("Step", "step", later, -1)
    with left.container(horizontal=True):
        from_run = state.choose("Against run", "from_run", names, run, resets=["from_step"])
        earlier = later if from_run == run else prompts.responses(marts, from_run, prompt_id)
        if earlier.height:
            from_step = _choose_step("At step", "from_step", earlier, 0 if from_run == run else -1)
    if earlier.is_empty():
        layout.empty("That run never answered this prompt.")
        return
    sides = [
        prompts.sides(marts, earlier.filter(step=from_step)),
        prompts.sides(marts, later.filter(step=step)),
    ]
    pairs = list(zip_longest(*sides, fillvalue=Side("No such sample", None)))
    for pair in pairs[:MAX_SAMPLES]:
        layout.html("side_by_side", *pair)
    if len(pairs) > MAX_SAMPLES:
        st.caption(f"These are the first {MAX_SAMPLES} of {len(pairs):,} samples.")


def _choose_step(label: str, name: str, responses: pl.DataFrame, default: int) -> int:
    steps = responses["step"].unique(maintain_order=True).to_list()
    return state.choose(label, name, steps, steps[default])
