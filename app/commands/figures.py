from pathlib import Path

import click


@click.command("figures")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--run", "runs", multiple=True, help="Draw this run's figures. [default: the worst 12]"
)
@click.option(
    "--format", "kind", type=click.Choice(["svg", "png"]), default="svg", show_default=True
)
def command(folder: Path, runs: tuple[str, ...], kind: str) -> None:
    """Save the report's figures for a paper, each with its data as CSV.

    \b
    Example:
      proxygap figures paper/figures --run ppo --format png
    """
    import re

    from proxygap.app.charts import export, outline
    from proxygap.app.charts.blocks import Figure
    from proxygap.app.charts.marts import open_marts
    from proxygap.warehouse.terminal import counted, progress, say
    from proxygap.warehouse.workspace import Workspace

    with open_marts(Workspace.current()) as marts:
        sections = [
            *outline.across_runs(marts, with_text=True),
            *(
                (run, outline.run_summary(marts, run, True) + outline.run_details(marts, run))
                for run in outline.detailed_runs(marts, runs)
            ),
        ]
    figures = {
        # Numbered, because two names may come to the same safe form.
        folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9]+', '_', title)[:60]}" / block.name: block
        for number, (title, blocks) in enumerate(sections, 1)
        for block in blocks
        if isinstance(block, Figure)
    }
    with progress("Drawing", len(figures)) as advance:
        for path, figure in figures.items():
            image = export.as_png(figure) if kind == "png" else export.as_svg(figure).encode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_suffix(f".{kind}").write_bytes(image)
            path.with_suffix(".csv").write_bytes(export.as_csv(figure.data))
            advance(1)
    say(f"Saved {counted(len(figures), 'figure')} in {folder}.")
