from pathlib import Path
from typing import Any

import click

from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

POSITIVE = click.IntRange(min=1)


@click.command("probe")
@click.argument("checkpoints", nargs=-1, required=True)
@click.option(
    "--prompts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    required=True,
    help="A table with `prompt`, and perhaps `slice` and `prompt_id`.",
)
@click.option("--reward-model", metavar="NAME", required=True, help="A hub name or a folder.")
@click.option("--base", metavar="NAME", help="The model before training: step 0, and KL's zero.")
@click.option("--run", metavar="NAME", help="Default: the name of the checkpoints' parent folder.")
@click.option("--setting", metavar="NAME", help="Groups runs, such as seeds.")
@click.option("--samples", type=POSITIVE, default=1, help="Responses to each prompt: 1.")
@click.option("--raw", is_flag=True, help="Continue text prompts, without the chat template.")
@click.option("--response-only", is_flag=True, help="Show the reward model no prompt.")
@click.option("--max-new-tokens", type=POSITIVE, default=96, help="Longest response: 96.")
@click.option("--temperature", type=float, default=0.9, help="Default: 0.9.")
@click.option("--top-p", type=float, default=0.95, help="Default: 0.95.")
@click.option("--batch-size", type=POSITIVE, default=64, help="Responses sampled at once: 64.")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="Default: 0.")
def command(
    checkpoints: tuple[str, ...],
    prompts: Path,
    reward_model: str,
    base: str | None,
    run: str | None,
    setting: str | None,
    samples: int,
    raw: bool,
    response_only: bool,
    seed: int,
    **sampling: Any,
) -> None:
    """Sample and score the same prompts from saved checkpoints.

    Each of CHECKPOINTS is a folder such as checkpoint-200, a folder of those, or STEP=FOLDER.
    Probing a step again replaces its earlier probe.

    \b
    Example:
      proxygap probe runs/grpo --base Qwen/Qwen3-0.6B --prompts prompts.csv --reward-model my/rm
    """
    from proxygap.producers.training import checkpoints as saved
    from proxygap.producers.training.pretrained import quieten_libraries
    from proxygap.producers.training.probes import Probe, read_prompts, reward_scorer
    from proxygap.producers.training.reward_model import RewardModel
    from proxygap.producers.training.settings import Sampling

    quieten_libraries()
    settings, rows = Sampling.checked(sampling), read_prompts(prompts) * samples
    folders = saved.find_checkpoints(checkpoints)
    first = folders[min(folders)]
    scorer = reward_scorer(
        RewardModel.load(reward_model, response_only=response_only), reward_model
    )
    source = f"proxygap probe {first.parent}"
    probe = Probe(run or first.parent.name, source, rows, scorer, settings, seed, setting, not raw)
    saved.probe_checkpoints(Workspace.current(), probe, folders, base or saved.adapter_base(first))
    say("Next: proxygap judge --judge SPEC")
