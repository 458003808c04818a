from pathlib import Path

import click

from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("train")
@click.argument("study", type=FILE)
@click.option("--data", type=FILE, multiple=True, help="Preference pairs, in place of the study's.")
@click.option("--redo", is_flag=True, help="Replace finished stages whose settings have changed.")
def command(study: Path, data: tuple[Path, ...], redo: bool) -> None:
    """Run a study: SFT, reward model, PPO, UP-PPO, DPO, probes and judges.

    STUDY is a YAML file. Models are kept in the workspace, under studies/. A study that was
    stopped goes on from its first unfinished stage.

    \b
    Example:
      proxygap train docs/studies/cpu.yaml
      proxygap train docs/studies/paper.yaml --data pairs.jsonl
    """
    from proxygap.producers.training.settings import Study

    settings = Study.read(study, data)

    from proxygap.producers.training.pretrained import quieten_libraries
    from proxygap.producers.training.study import StudyRunner

    quieten_libraries()
    StudyRunner(settings, Workspace.current(), redo=redo).run()
    say("Next: proxygap build")
