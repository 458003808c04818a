from pathlib import Path
from typing import Any

import click

from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import say
from proxygap.warehouse.workspace import Workspace

POSITIVE = click.IntRange(min=1)


@click.command("judge")
@click.option("--judge", metavar="SPEC", help="The anchor judge.")
@click.option("--judge-2", metavar="SPEC", help="A second judge, to check the first.")
@click.option("--run", "runs", metavar="NAME", multiple=True, help="Default: every run.")
@click.option("--rubric", metavar="TEXT", help="What a good response is like. Default: helpful.")
@click.option(
    "--rubric-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The same, from a UTF-8 file.",
)
@click.option("--scale", type=(float, float), default=(1, 10), metavar="LOW HIGH", help="1 10.")
@click.option("--dry-run", is_flag=True, help="State host, calls and tokens, and send nothing.")
@click.option("--max-calls", type=click.IntRange(min=0), help="Make at most this many calls.")
@click.option("--repeats", type=POSITIVE, default=1, help="Replies per text, to measure noise.")
@click.option("--retry-failed", is_flag=True, help="Ask again where no reply gave a score.")
@click.option("--concurrency", type=click.IntRange(1, 512), default=64, help="Calls in flight: 64.")
@click.option("--max-tokens", type=POSITIVE, default=1024, help="Longest reply: 1024.")
def command(
    judge: str | None,
    judge_2: str | None,
    runs: tuple[str, ...],
    rubric: str | None,
    rubric_file: Path | None,
    scale: tuple[float, float],
    **calls: Any,
) -> None:
    """Score the responses in the lake with a language model.

    SPEC is anthropic:MODEL, openai:MODEL, local:MODEL, or server:MODEL@URL for an
    OpenAI-compatible server. Keys come from ANTHROPIC_API_KEY, OPENAI_API_KEY and
    PROXYGAP_SERVER_KEY. No text is paid for twice, and a stopped job goes on where it was.

    \b
    Example:
      proxygap judge --judge anthropic:claude-haiku-5-5 --judge-2 openai:gpt-5.4-mini --dry-run
      proxygap judge --judge server:Qwen/Qwen3-32B@http://localhost:8000/v1 --run ppo
    """
    from proxygap.producers.judges import Calls, Rubric, judge_runs

    specs = {role: spec for role, spec in (("judge", judge), ("judge_2", judge_2)) if spec}
    if not specs:
        raise click.UsageError("Name a judge: --judge SPEC.")
    if rubric_file:
        if rubric is not None:
            raise click.UsageError("Give --rubric or --rubric-file, not both.")
        try:
            rubric = rubric_file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{rubric_file} is not UTF-8 text. Save it as UTF-8.") from error
    criterion = Rubric().criterion if rubric is None else rubric.strip()
    judge_runs(
        Workspace.current(), specs, runs, rubric=Rubric(criterion, *scale), calls=Calls(**calls)
    )
    say("Nothing was sent." if calls["dry_run"] else "Next: proxygap build")
