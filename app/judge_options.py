"""The options of every command that can call a judge."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from proxygap.warehouse.errors import InputError

if TYPE_CHECKING:
    from proxygap.producers.judges import Calls, Rubric

_POSITIVE = click.IntRange(min=1)
_OPTIONS = (
    click.option(
        "--rubric", metavar="TEXT", help="What a good response is like. Default: helpful."
    ),
    click.option(
        "--rubric-file",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The same, from a UTF-8 file.",
    ),
    click.option(
        "--scale", type=(float, float), default=(1, 10), metavar="LOW HIGH", help="Default: 1 10."
    ),
    click.option("--dry-run", is_flag=True, help="State host, calls and tokens, and send nothing."),
    click.option("--max-calls", type=click.IntRange(min=0), help="Make at most this many calls."),
    click.option(
        "--repeats", type=_POSITIVE, default=1, help="Replies per text, to measure noise."
    ),
    click.option("--retry-failed", is_flag=True, help="Ask again where no reply gave a score."),
    click.option(
        "--concurrency", type=click.IntRange(1, 512), default=64, help="Calls at once. Default: 64."
    ),
    click.option("--max-tokens", type=_POSITIVE, default=1024, help="Per reply. Default: 1024."),
)


def judge_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def rubric_and_calls(
    rubric: str | None, rubric_file: Path | None, scale: tuple[float, float], **calls: Any
) -> tuple[Rubric, Calls]:
    from proxygap.producers.judges import Calls, Rubric

    if rubric_file:
        if rubric is not None:
            raise click.UsageError("Give --rubric or --rubric-file, not both.")
        try:
            rubric = rubric_file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{rubric_file} is not UTF-8 text. Save it as UTF-8.") from error
    criterion = Rubric().criterion if rubric is None else rubric.strip()
    return Rubric(criterion, *scale), Calls(**calls)
