from typing import Any

import click

from proxygap.app.judge_options import judge_options, rubric_and_calls
from proxygap.warehouse.terminal import say


@click.command("judge")
@click.option("--judge", metavar="SPEC", help="The anchor judge.")
@click.option("--judge-2", metavar="SPEC", help="A second judge, to check the first.")
@click.option("--run", "runs", metavar="NAME", multiple=True, help="Default: every run.")
@judge_options
def command(judge: str | None, judge_2: str | None, runs: tuple[str, ...], **options: Any) -> None:
    """Score the responses in the lake with a language model.

    SPEC is anthropic:MODEL, openai:MODEL, local:MODEL, or server:MODEL@URL for an
    OpenAI-compatible server. Keys come from ANTHROPIC_API_KEY, OPENAI_API_KEY and
    PROXYGAP_SERVER_KEY. No text is paid for twice, and a stopped job goes on where it was.

    \b
    Example:
      proxygap judge --judge anthropic:claude-haiku-5-5 --judge-2 openai:gpt-5.4-mini --dry-run
      proxygap judge --judge server:Qwen/Qwen3-32B@http://localhost:8000/v1 --run ppo
    """
    from proxygap.producers.judges import judge_runs
    from proxygap.warehouse.workspace import Workspace

    specs = {role: spec for role, spec in (("judge", judge), ("judge_2", judge_2)) if spec}
    if not specs:
        raise click.UsageError("Name a judge: --judge SPEC.")
    rubric, calls = rubric_and_calls(**options)
    judge_runs(Workspace.current(), specs, runs, rubric=rubric, calls=calls)
    say("Nothing was sent." if calls.dry_run else "Next: proxygap build")
