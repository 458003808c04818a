"""Probe checkpoints that a trainer has already saved."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from transformers import AutoTokenizer

from proxygap.producers.training.policy import Policy
from proxygap.producers.training.pretrained import load
from proxygap.producers.training.probes import Probe, probed_steps, summary
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

ADAPTER = "adapter_config.json"
_STEP = re.compile(r"(?:checkpoint|ckpt|step|iter)[-_]?(\d+)$")


def find_checkpoints(arguments: Sequence[str]) -> dict[int, Path]:
    """By step. An argument is a checkpoint's folder, a folder of those, or STEP=FOLDER."""
    found: dict[int, Path] = {}
    for argument in arguments:
        for step, folder in _named_by(argument):
            if found.setdefault(step, folder) != folder:
                raise InputError(
                    f"{found[step]} and {folder} are both step {step}. Probe one run at a time."
                )
    return dict(sorted(found.items()))


def adapter_base(folder: Path) -> str | None:
    """The model that a LoRA checkpoint was trained on."""
    config = folder / ADAPTER
    return (
        json.loads(config.read_bytes()).get("base_model_name_or_path") if config.exists() else None
    )


def probe_checkpoints(
    workspace: Workspace, probe: Probe, checkpoints: Mapping[int, Path], base: str | None
) -> None:
    """KL is measured from `base`, which is also step 0, or else from the earliest checkpoint."""
    probed_steps(workspace, probe.run, probe.source)
    models: dict[int, str | Path] = {0: base, **checkpoints} if base else {**checkpoints}
    start = base or models[min(models)]
    if not base:
        say(f"With no --base, KL is measured from step {min(models)}.")
    # Training may have added tokens or a chat template, so a checkpoint's tokenizer comes first.
    saved = (
        folder for folder in checkpoints.values() if (folder / "tokenizer_config.json").exists()
    )
    tokenizer = load(AutoTokenizer, next(saved, start))
    if not tokenizer.chat_template:
        probe = replace(probe, text_is_a_user_turn=False)
    reference = Policy.load(start, tokenizer=tokenizer)
    for step, model in models.items():
        if model == start:
            measured = probe.measure(reference, None)
        else:
            measured = probe.measure(
                Policy.load(model, tokenizer=tokenizer), reference.mean_log_probs
            )
        probe.write(workspace, step, measured)
        say(f"{probe.run}, step {step}: {summary(measured)}.")


def _named_by(argument: str) -> list[tuple[int, Path]]:
    explicit = re.fullmatch(r"(\d+)=(.+)", argument)
    path = Path(explicit[2] if explicit else argument).expanduser().resolve()
    if not path.is_dir():
        raise InputError(f"{path} is not a folder.")
    if explicit:
        return [(int(explicit[1]), path)]
    # A trainer's output folder often holds the final model beside its checkpoints.
    for folders in ([path], sorted(path.iterdir())):
        steps = [(_STEP.search(folder.name), folder) for folder in folders if _is_model(folder)]
        if named := [(int(step[1]), folder) for step, folder in steps if step]:
            return named
    raise InputError(
        f"{path} is not a model folder named like checkpoint-200, and holds none. "
        f"To give a model's step yourself, write 200={argument}."
    )


def _is_model(folder: Path) -> bool:
    return folder.is_dir() and any((folder / name).exists() for name in ("config.json", ADAPTER))
