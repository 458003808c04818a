from itertools import zip_longest

import streamlit as st

from proxygap.app.charts import overview, prompts
from proxygap.app.charts.blocks import Block, Side
from proxygap.app.charts.cells import excerpt
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state
from proxygap.app.explorer.pages import live

SIDES = ("step", "from_step", "from_run")
MAX_SAMPLES = 8


def show(marts: Marts) -> None:
    logged, typed = st.tabs(["Logged responses", "Ask saved checkpoints"], on_change="rerun")
    if typed.open:
        with typed:
            live.show()
    else:
        with logged:
            _logged(marts)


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
    history = prompts.history(marts, run, prompt_id)
    with st.container(border=True):
        _compare(marts, names, run, prompt_id, history)
    layout.show([*prompts.curves(history), history])


def _titles(found: dict[str, str]) -> dict[str, str]:
    """Numbered, since Streamlit tells options apart by their text."""
    return {key: f"{n}. {excerpt(text, 90)}" for n, (key, text) in enumerate(found.items(), 1)}


def _compare(marts: Marts, names: list[str], run: str, prompt_id: str, history: Block) -> None:
    steps = history.data["step"].unique(maintain_order=True).to_list()
    left, right = st.columns(2)
    with right:
        step = state.choose("Step", "step", steps, steps[-1])
    with left.container(horizontal=True):
        from_run = state.choose("Against run", "from_run", names, run, resets=["from_step"])
        from_steps = steps if from_run == run else prompts.steps(marts, from_run, prompt_id)
        if from_steps:
            default = from_steps[0 if from_run == run else -1]
            from_step = state.choose("At step", "from_step", from_steps, default)
    if not from_steps:
        layout.empty("That run never answered this prompt.")
        return
    compared = [(from_run, from_step), (run, step)]
    sides = [prompts.sides(marts, prompt_id, *checkpoint) for checkpoint in compared]
    pairs = list(zip_longest(*sides, fillvalue=Side("No such sample", None)))
    for pair in pairs[:MAX_SAMPLES]:
        layout.html("side_by_side", *pair)
    if len(pairs) > MAX_SAMPLES:
        st.caption(f"These are the first {MAX_SAMPLES} of {len(pairs):,} samples.")
