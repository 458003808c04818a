"""What every page shares: the navigation, and following the warehouse as it is rebuilt."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import streamlit as st

from proxygap.app.charts.markup import TEMPLATES
from proxygap.app.charts.marts import Marts, open_marts
from proxygap.app.explorer import layout
from proxygap.app.explorer.pages import (
    compare,
    judges,
    live,
    overview,
    prompt,
    quality,
    reward_models,
    run,
    sensitivity,
    transitions,
    warning,
)
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.reader import is_stale
from proxygap.warehouse.workspace import Workspace

POLL_SECONDS = 2
IMPORT_RUNS = ("proxygap import PATH && proxygap build", "proxygap demo")


class Page(NamedTuple):
    path: str
    title: str
    icon: str
    question: str
    show: Callable[[Marts], None]
    needs: str = "runs"  # a table that must have rows
    filled_by: Sequence[str] = IMPORT_RUNS


SECTIONS = {
    "Runs": [
        Page(
            "overview",
            "Overview",
            "monitoring",
            "Is any run hacking its reward?",
            overview.show,
        ),
        Page("run", "Run", "show_chart", "What happened, since when, and how?", run.show),
        Page(
            "transitions",
            "Transitions",
            "scatter_plot",
            "On which prompts did the proxy and the judge part ways?",
            transitions.show,
        ),
        Page("prompt", "Prompt", "chat", "How did one prompt's response change?", prompt.show),
        Page(
            "compare",
            "Compare",
            "compare_arrows",
            "Does one training setting hack less than another?",
            compare.show,
        ),
        Page(
            "early-warning",
            "Early warning",
            "notifications",
            "Which prompts are likely to hack next?",
            warning.show,
        ),
    ],
    "Checks": [
        Page("judges", "Judges", "balance", "Do the two judges agree?", judges.show),
        Page(
            "sensitivity",
            "Sensitivity",
            "tune",
            "Do the labels survive when small changes are ignored?",
            sensitivity.show,
        ),
        Page(
            "reward-models",
            "Reward models",
            "fact_check",
            "Does the reward model prefer what people prefer?",
            reward_models.show,
            "reward_model_card",
            ["proxygap reward-card PATH --model NAME"],
        ),
        Page(
            "data-quality",
            "Data quality",
            "rule",
            "Is anything invalid, missing or unmatched?",
            quality.show,
            "expectation_results",
        ),
    ],
}


def show(workspace: Workspace, checkpoints: Sequence[Path]) -> None:
    # A Material icon in the browser's tab would be fetched from Google.
    icon, logo = (str(layout.HERE / name) for name in ("icon.svg", "logo.svg"))
    st.set_page_config(layout="wide", initial_sidebar_state=210, page_icon=icon)
    st.logo(logo, icon_image=icon, size="large")
    st.session_state[live.FOLDERS] = [workspace.root / "studies", *checkpoints]
    pages = {
        section: [
            st.Page(
                partial(show_page, workspace, page),
                title=page.title,
                icon=f":material/{page.icon}:",
                url_path=page.path,
            )
            for page in pages
        ]
        for section, pages in SECTIONS.items()
    }
    current = st.navigation(pages, expanded=True)
    st.html(TEMPLATES / "parts.css")
    st.html(layout.HERE / "frame.css")
    with st.sidebar:
        script = (layout.HERE / "links.js").read_text()
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
        _follow(workspace, _version(workspace), workspace.app_copy.exists() and is_stale(workspace))
    current.run()


def show_page(workspace: Workspace, page: Page) -> None:
    layout.title(page.title, page.question)
    version = _version(workspace)
    try:
        if not (any(version) and _draw(workspace, page)):
            layout.empty("There is nothing here yet. To fill this page:", *page.filled_by)
    except (InputError, duckdb.IOException) as error:
        if _version(workspace) != version:  # a new build deleted the files that this one read
            st.rerun()
        layout.empty(f"The warehouse could not be read. {error}", "proxygap build")


def _draw(workspace: Workspace, page: Page) -> bool:
    with open_marts(workspace) as marts:
        if has_data := marts.has_rows(page.needs):
            page.show(marts)
        return has_data


def _version(workspace: Workspace) -> list[float | None]:
    files = (workspace.app_copy, workspace.expectation_results)
    return [file.stat().st_mtime if file.exists() else None for file in files]


@st.fragment(run_every=POLL_SECONDS)
def _follow(workspace: Workspace, shown: list[float | None], stale: bool) -> None:
    if _version(workspace) != shown:
        st.rerun(scope="app")
    built = shown[0] and f"{datetime.fromtimestamp(shown[0]):%d %b, %H:%M}"
    layout.html("workspace", workspace.root.name, built, stale, template="frame.html")
