"""The report as one HTML file that has no script and fetches nothing."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from proxygap.app.charts import export, markup, outline, overview
from proxygap.app.charts.blocks import Block, Figure, in_rows
from proxygap.app.charts.marts import open_marts
from proxygap.app.report.story import stories
from proxygap.warehouse.files import replacing
from proxygap.warehouse.workspace import Workspace

PAGE_PIXELS, CARD_PIXELS = 1080, 46


def write(
    workspace: Workspace, path: Path, runs: Sequence[str] | None = None, with_text: bool = True
) -> None:
    """Naming `runs` keeps every other run out, and so the sections that pool all runs."""
    with open_marts(workspace) as marts:
        detailed = outline.detailed_runs(marts, runs or [])
        anchors = {run: f"run-{number}" for number, run in enumerate(detailed, 1)}
        verdicts = overview.verdicts(marts, runs or [])
        content = {
            "with_text": with_text,
            "verdicts": verdicts,
            "tally": overview.tally(verdicts.data),
            "listed": list(overview.with_curves(marts, verdicts.data)),
            "runs": [
                (
                    story,
                    outline.run_summary(marts, story.run, with_text),
                    outline.run_details(marts, story.run),
                )
                for story in stories(marts.connection, detailed, with_text)
            ],
            "sections": [] if runs else list(outline.across_runs(marts, with_text)),
        }

    def link(page: str, run: str | None = None, **_: object) -> str | None:
        return f"#{anchors[run]}" if page == "run" and run in anchors else None

    template = markup.environment(link, Path(__file__).parent).get_template("report.html")
    page = template.render(content, anchors=anchors, in_rows=in_rows, drawing=_drawing)
    with replacing(Path(path)) as draft:
        draft.write_text(page, encoding="utf-8")


def _drawing(figure: Figure, row: Sequence[Block]) -> Markup:
    """Vega escapes the text that it draws."""
    width = PAGE_PIXELS * figure.width // sum(block.width for block in row) - CARD_PIXELS
    return Markup(export.as_svg(figure, width, ink="currentColor", paper="transparent"))
