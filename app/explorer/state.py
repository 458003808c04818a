"""Choices that live in the URL, so that any view can be linked to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st


def choose[Option](
    label: str,
    name: str,
    options: Sequence[Option],
    default: Option | None = None,
    *,
    optional: bool = False,
    resets: Sequence[str] = (),
    widget: Callable[..., Any] = st.selectbox,
    **look: Any,
) -> Any:
    """The option that the URL's `name` gives. Choosing another one forgets those in `resets`."""
    by_text = {str(option): option for option in options}
    asked = st.query_params.get(name)
    if asked is not None and asked not in by_text:
        st.toast(f"The {name.replace('_', ' ')} in this link is not available here.")
    fallback = default if optional or default in options else options[0]
    value = fallback if asked is None else by_text.get(asked, fallback)
    st.session_state[name] = value
    _write(name, value)
    widget(label, options, key=name, on_change=_changed, args=(name, resets), **look)
    return value


def switch[Option](label: str, name: str, options: Sequence[Option], **look: Any) -> Option:
    """For options that proxygap names: Streamlit reads this widget's text as Markdown."""
    look = {"required": True, "label_visibility": "collapsed", **look}
    return choose(label, name, options, widget=st.segmented_control, **look)


def tabs(views: Mapping[str, Callable[[], None]]) -> None:
    """Draws only the open tab."""
    asked = st.query_params.get("tab")
    st.session_state["tab"] = asked if asked in views else next(iter(views))
    containers = st.tabs(list(views), key="tab", on_change=_changed, args=("tab", ()))
    for container, draw in zip(containers, views.values(), strict=True):
        if container.open:
            with container:
                draw()


def search(label: str, *, resets: Sequence[str] = (), **look: Any) -> str:
    st.session_state["search"] = st.query_params.get("search", "")
    return st.text_input(
        label,
        key="search",
        icon=":material/search:",
        on_change=_changed,
        args=("search", resets),
        **look,
    ).strip()


def choose_unit() -> str:
    names = {"row": "Prompt by prompt", "checkpoint": "Checkpoint means"}
    return switch("Unit", "unit", list(names), format_func=names.get)


def choose_run(runs: Sequence[str], *, resets: Sequence[str] = (), **look: Any) -> str:
    """Follows the reader from page to page."""
    run = choose("Run", "run", runs, st.session_state.get("last_run"), resets=resets, **look)
    st.session_state["last_run"] = run
    return run


def narrow(name: str, options: Sequence[Any], **look: Any) -> Any:
    """One of the options, or None for all of them."""
    look = {"index": None, "placeholder": f"All {name}s", **look}
    return choose(name.capitalize(), name, options, optional=True, **look)


def _changed(name: str, resets: Sequence[str]) -> None:
    kept = {key: value for key, value in st.query_params.items() if key not in (name, *resets)}
    value = st.session_state[name]
    st.query_params.from_dict(kept if value in (None, "") else {**kept, name: value})


def _write(name: str, value: Any) -> None:
    if value is None:
        st.query_params.pop(name, None)
    elif st.query_params.get(name) != str(value):
        st.query_params[name] = value
