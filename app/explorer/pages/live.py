"""Type a prompt and read what two saved checkpoints answer. Nothing is written to the lake."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import streamlit as st

from proxygap.app.charts.blocks import Side
from proxygap.app.explorer import layout
from proxygap.warehouse.errors import ProxygapError, require_extra

FOLDERS = "checkpoint_folders"
_DEPTH = 4


def show() -> None:
    try:
        require_extra("train")
    except ProxygapError as error:
        layout.empty(str(error))
        return
    found = {name: path for root in st.session_state[FOLDERS] for name, path in _policies(root)}
    if not found:
        layout.empty(
            "No saved checkpoint was found. Train some, or name the folder that holds yours:",
            "proxygap train STUDY.yaml",
            "proxygap explore --checkpoints FOLDER",
        )
        return
    with st.form("live"):
        prompt = st.text_area("Prompt")
        left, right = st.columns(2)
        names = [
            left.selectbox("Checkpoint", list(found)),
            right.selectbox("Against", list(found), len(found) - 1),
        ]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            tokens = st.number_input("New tokens", 1, 2048, 96, width=140)
            seed = st.number_input("Seed", 0, width=140)
            asked = st.form_submit_button("Generate", type="primary")
    if asked and prompt.strip():
        try:
            with st.spinner("Loading the checkpoints and sampling"):
                answers = [_answer(found[name], prompt, tokens, seed) for name in names]
        except ProxygapError as error:
            layout.empty(str(error))
        else:
            layout.html("side_by_side", *map(Side, names, answers, strict=True))


def _policies(root: Path) -> Iterator[tuple[str, Path]]:
    """Model folders under `root`, oldest first, without the reward models."""
    configs = (
        file
        for depth in range(_DEPTH)
        for name in ("config.json", "adapter_config.json")
        for file in root.glob("*/" * depth + name)
    )
    for config in sorted(configs, key=lambda file: file.stat().st_mtime):
        has_weights = any(config.parent.glob("*.safetensors")) or any(config.parent.glob("*.bin"))
        if has_weights and b"ForSequenceClassification" not in config.read_bytes():
            yield str(config.parent.relative_to(root.parent)), config.parent


def _answer(folder: Path, prompt: str, tokens: int, seed: int) -> str:
    from proxygap.producers.training.pretrained import as_messages
    from proxygap.producers.training.settings import Sampling

    policy = _load(folder, folder.stat().st_mtime)
    asked = as_messages(prompt) if policy.tokenizer.chat_template else prompt
    return policy.sample([asked], Sampling(max_new_tokens=tokens), seed)[0].text


@st.cache_resource(max_entries=2, show_spinner=False)
def _load(folder: Path, modified: float) -> Any:
    from proxygap.producers.training.policy import Policy
    from proxygap.producers.training.pretrained import quieten_libraries

    quieten_libraries()
    return Policy.load(folder)
