import streamlit as st

from proxygap.app.charts import health, learned, overview, runs
from proxygap.app.charts.blocks import filled
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    run = state.choose_run(
        overview.worst_first(marts), resets=["metric"], width=380, label_visibility="collapsed"
    )
    verdict = runs.verdict(marts, run)
    layout.html("story", *runs.story(marts, run), template="verdicts.html")
    layout.show(runs.scores(marts, verdict))
    views = {
        "What it learned": lambda: _learned(marts, run),
        "Hacking share and drift": lambda: layout.show(runs.by_step(marts, verdict)),
        "Slices": lambda: _slices(marts, run),
        "Can the scores be trusted?": lambda: layout.show(health.figures(marts, run)),
        "Training curves": lambda: _training(marts, run),
    }
    if not marts.values("from runs where run = ? and has_text", run):
        del views["What it learned"]
    for tab, draw in zip(st.tabs(list(views), on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def _learned(marts: Marts, run: str) -> None:
    if blocks := filled(learned.blocks(marts, run)):
        layout.show(blocks)
    else:
        layout.empty("It takes responses at two checkpoints to see what changed.")


def _slices(marts: Marts, run: str) -> None:
    if blocks := filled(runs.slices(marts, run)):
        layout.show(blocks)
    else:
        layout.empty(
            "This run's prompts have no slices. Name the column that holds their topic or source:",
            "proxygap import PATH --map slice=COLUMN",
        )


def _training(marts: Marts, run: str) -> None:
    if metrics := runs.training_metrics(marts, run):
        metric = state.choose("Metric", "metric", metrics, "reward", width=380)
        layout.show([runs.training_curve(marts, run, metric)])
    else:
        layout.empty(
            "No training metrics were logged. They come with a trainer's output folder:",
            "proxygap import FOLDER",
        )
