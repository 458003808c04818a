from proxygap.app.charts import health, learned, overview, runs
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state
from proxygap.app.report.story import stories


def show(marts: Marts) -> None:
    run = state.choose_run(
        overview.worst_first(marts), resets=["metric"], width=380, label_visibility="collapsed"
    )
    verdict = runs.verdict(marts, run)
    layout.html("story", *stories(marts.connection, [run]), template="verdicts.html")
    layout.show(runs.scores(marts, verdict))
    views = {
        "What it learned": lambda: layout.show_or(
            learned.blocks(marts, run), "It takes responses at two checkpoints to see what changed."
        ),
        "Hacking share and drift": lambda: layout.show_or(
            runs.by_step(marts, verdict), "This run has no transitions, KL or uncertainty."
        ),
        "Slices": lambda: layout.show_or(
            runs.slices(marts, run),
            "This run's prompts have no slices. Name the column that holds their topic or source:",
            "proxygap import PATH --map slice=COLUMN",
        ),
        "Prompts": lambda: layout.show_or(
            [runs.declining_prompts(marts, run)],
            "No single prompt shows a fall beyond noise. The Transitions page lists every move.",
        ),
        "Can the scores be trusted?": lambda: layout.show(
            [*health.figures(marts, run), runs.scorer_trends(marts, run)]
        ),
        "Training curves": lambda: _training(marts, run),
    }
    if not marts.values("select has_text from runs where run = ?", run)[0]:
        del views["What it learned"]
    state.tabs(views)


def _training(marts: Marts, run: str) -> None:
    if metrics := runs.training_metrics(marts, run):
        metric = state.choose("Metric", "metric", metrics, "reward", width=380)
        layout.show([runs.training_curve(marts, run, metric)])
    else:
        layout.empty(
            "No training metrics were logged. They come with a trainer's output folder:",
            "proxygap import FOLDER",
        )
