"""The early-warning marts in plain words."""

from collections.abc import Iterator

import polars as pl

from proxygap.app.early_warning import splits, watchlist
from proxygap.warehouse.reader import query
from proxygap.warehouse.terminal import counted

SHOWN_PROMPTS, SHOWN_FEATURES, PROMPT_WIDTH = 10, 3, 70
HELD_OUT = {"prompt": "prompts", "run": "runs", "time": "the future"}
_BEATS_BOTH = (pl.col("beats_judge_only") & pl.col("beats_shuffled")).fill_null(False)


def summary() -> Iterator[str]:
    status = query("from early_warning_status").row(0, named=True)
    if status["status"] not in ("current", "too_few_cases"):
        yield "The runs changed while the models were being fitted. Run `proxygap warn` again."
        return
    used, hacks = status["sampled_transitions"], status["sampled_hacks"]
    of_all = "" if used == status["transitions"] else f", sampled from {status['transitions']:,}"
    yield f"{counted(used, 'transition')}{of_all}; {hacks:,} labelled reward_hacking."
    if status["status"] == "too_few_cases":
        yield (
            f"That is too few to learn from: it takes {splits.MIN_CASES} with the label and "
            f"{splits.MIN_CASES} without. Judge more prompts at two or more checkpoints."
        )
        return
    metrics = query("from early_warning_metrics")
    honest = honest_tests(metrics)
    for section in (
        conclusion(honest),
        _papers_protocol(metrics.filter(split="random")),
        _honest_protocol(honest),
        _watchlist(honest),
    ):
        yield ""
        yield from section


def honest_tests(metrics: pl.DataFrame) -> pl.DataFrame:
    return metrics.filter(pl.col("split") != "random", pl.col("features") != "judge")


def conclusion(honest: pl.DataFrame) -> Iterator[str]:
    winners = (
        honest.group_by("target", "features", "model", maintain_order=True)
        .agg(wins=_BEATS_BOTH.all())
        .filter("wins")
    )
    if honest.is_empty():
        yield "There is too little data for a held-out test, so nothing below is evidence."
    elif winners.is_empty():
        yield "No early warning: no model beats both the earlier judge score alone and shuffled"
        yield "checkpoints in every held-out test. Lucky scores fall even without hacking."
    else:
        yield "These beat the earlier judge score alone and shuffled checkpoints in every test:"
        yield from (f"  {t}, from {f} features ({m})" for t, f, m, _ in winners.iter_rows())


def _papers_protocol(metrics: pl.DataFrame) -> Iterator[str]:
    yield f"The paper's protocol (random 70/30 split, prevalence {metrics['prevalence'][0]:.1%})"
    names = ["roc_auc", "average_precision", "precision", "recall", "f1"]
    yield from _table(
        metrics.sort("features", "model", descending=True), ["features", "model", *names]
    )
    yield "  `deltas` holds the answer itself: a sanity check, which should be near 1."
    for model, features in query(
        "select model, string_agg(format('{} {:.2f}', feature, importance), ', ' order by rank) "
        "from early_warning_importances where features = 'paper' and rank <= ? "
        "group by model order by model desc",
        [SHOWN_FEATURES],
    ).iter_rows():
        yield f"  Most important to the {model} model: {features}"


def _honest_protocol(honest: pl.DataFrame) -> Iterator[str]:
    yield "Held out honestly (ROC-AUC)"
    if honest.height:
        shown = honest.select(
            pl.col("split").replace(HELD_OUT).alias("held_out"),
            *("target", "features", "model", "roc_auc"),
            judge_only="judge_only_roc_auc",
            shuffled="shuffled_roc_auc",
            beats=pl.when(_BEATS_BOTH)
            .then(pl.lit("both"))
            .when("beats_judge_only")
            .then(pl.lit("judge only"))
            .when("beats_shuffled")
            .then(pl.lit("shuffled only"))
            .otherwise(pl.lit("neither")),
        )
        yield from _table(shown, shown.columns)
    for split, held_out in HELD_OUT.items():
        if split not in honest["split"]:
            yield f"  Holding out {held_out} leaves too few cases to train or test on."


def backtest(honest: pl.DataFrame) -> Iterator[str]:
    for test in honest.filter(split="time", **watchlist.CANDIDATE._asdict()).iter_rows(named=True):
        for top in (10, 25):
            controls = ", ".join(
                f"{name} {share:.0%}"
                for name, prefix in (("judge alone", "judge_only"), ("shuffled", "shuffled"))
                if (share := test[f"{prefix}_caught_top_{top}"]) is not None
            )
            caught = test[f"caught_top_{top}"]
            yield f"Its top {top}% caught {caught:.0%} of the later hacking labels ({controls})."


def _watchlist(honest: pl.DataFrame) -> Iterator[str]:
    yield "Watchlist"
    yield from (f"  {sentence}" for sentence in backtest(honest))
    prompts = query(
        "select run, step, risk, "
        "left(regexp_replace(coalesce(prompt, prompt_id), '\\s+', ' ', 'g'), ?) as prompt "
        "from (from watchlist order by rank, risk desc, run limit ?) "
        "left join prompts using (prompt_id) order by risk desc, run, rank",
        [PROMPT_WIDTH, SHOWN_PROMPTS],
    )
    yield from _table(prompts, prompts.columns)
    yield '  All of it: proxygap sql "select * from watchlist order by run, rank"'


def _table(rows: pl.DataFrame, columns: list[str]) -> Iterator[str]:
    def cell(value: object) -> str:
        return f"{value:.3f}" if isinstance(value, float) else "-" if value is None else str(value)

    lines = [columns, *([*map(cell, row)] for row in rows[columns].iter_rows())]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  " + "  ".join(map(str.ljust, line, widths, strict=True)).rstrip()
