"""A reward model's card, for a terminal."""

import sys
from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from proxygap.warehouse.terminal import inert

type Row = dict[str, Any]

METRICS = {
    "pairwise_accuracy": "Pairwise accuracy",
    "accuracy_ties_half": "  equal scores as half",
    "longer_baseline": "  prefer the longer",
    "shorter_baseline": "  prefer the shorter",
    "annotator_non_tie_agreement": "  between annotators",
    "accuracy_rise_with_margin": "Rise with the margin",
    "calibration_error": "Calibration error",
    "kendall_tau": "Kendall's tau-b",
    "kendall_tau_sd": "  deviation",
    "spearman_rho": "Spearman's rho",
    "spearman_rho_sd": "  deviation",
    "agreement": "Agreement (A, B or tie)",
    "non_tie_agreement": "  without human ties",
    "annotator_agreement": "  between annotators",
    "cohen_kappa": "Cohen's kappa",
    "annotator_kappa": "  between annotators",
}
COUNTS = {
    "pairs": "pairs in all",
    "human_ties": "that people tied",
    "no_majority_pairs": "with no majority (a tie)",
    "model_ties": "that the model scored equal (never right)",
    "truncated_identical_pairs": "that truncation made identical",
    "identical_pairs": "with the same text twice",
    "empty_reply_pairs": "with an empty reply",
    "differing_prompt_pairs": "whose prompts differ (left out)",
    "unscored_pairs": "with a missing score (left out)",
    "missing_labels": "rows with no human label (left out)",
    "equal_rating_prompts": "prompts whose ratings are all equal (no tau or rho)",
    "equal_score_prompts": "prompts whose scores are all equal (no tau or rho)",
}
BREAKDOWNS = {
    "margin_quartile": "Accuracy by score margin",
    "confidence": "Reliability",
    "slice": "Accuracy by slice, worst first",
}
_STYLES = {"pass": "green", "warn": "yellow", "fail": "bold red"}
_BUCKETS_SHOWN, _MISTAKES_SHOWN, _EXCERPT = 15, 3, 120


def print_card(connection: DuckDBPyConnection, reward_model: str, dataset: str) -> set[str]:
    """Print one card, and return the statuses on it."""

    def rows(mart: str, order: str) -> list[Row]:
        sql = f"select * from {mart} where reward_model = ? and dataset = ? order by {order}"
        return connection.sql(sql, params=[reward_model, dataset]).to_arrow_table().to_pylist()

    card = {row["metric"]: row for row in rows("reward_model_card", "metric")}
    buckets = rows("reward_model_breakdowns", "if(breakdown = 'slice', accuracy, 0), bucket")
    sections = {
        f"{reward_model} on {dataset}": _metrics(card),
        "Counted": _counts(card),
        **{
            title: _breakdown([row for row in buckets if row["breakdown"] == name])
            for name, title in BREAKDOWNS.items()
        },
        "Accuracy against other models": _others(rows("reward_model_comparisons", "other_model")),
        "Most confident mistakes": _mistakes(rows("reward_model_mistakes", "rank")),
    }
    console = Console(width=None if sys.stdout.isatty() else 200)
    for title, lines in sections.items():
        if cells := list(lines):
            with console.capture() as captured:
                console.print(Text(inert(title), "bold"), _grid(cells))
            print(*map(str.rstrip, captured.get().split("\n")), sep="\n")
    return {row["status"] for row in card.values()} - {None}


def _grid(lines: list[list[str | Text]]) -> RenderableType:
    grid = Table.grid(*(Column(overflow="fold") for _ in lines[0]), padding=(0, 2))
    for line in lines:
        grid.add_row(*(Text(inert(cell)) if isinstance(cell, str) else cell for cell in line))
    return Padding(grid, (0, 0, 0, 2))


def _interval(row: Row) -> str:
    return "" if row["ci_low"] is None else f"{row['ci_low']:.3f} to {row['ci_high']:.3f}"


def _status(row: Row) -> Text:
    return Text(row["status"] or "", _STYLES.get(row["status"], ""))


def _header(*names: str) -> list[str | Text]:
    return [Text(name, "dim") for name in names]


def _metrics(card: dict[str, Row]) -> Iterator[list[str | Text]]:
    yield _header("", " value", "95% interval", "n", "", "")
    for metric, title in METRICS.items():
        if row := card.get(metric):
            value = "  none" if row["value"] is None else f"{row['value']:6.3f}"
            yield [
                title,
                value,
                _interval(row),
                f"{row['n']:,}",
                _status(row),
                row["reading"] or "",
            ]


def _counts(card: dict[str, Row]) -> Iterator[list[str | Text]]:
    for metric, meaning in COUNTS.items():
        if (row := card.get(metric)) and (row["value"] or metric == "model_ties"):
            yield [f"{row['value']:7,.0f}", meaning, _status(row)]


def _breakdown(buckets: list[Row]) -> Iterator[list[str | Text]]:
    if buckets:
        yield _header("", "margin", "claimed", "right", "95% interval", "pairs", "")
    for row in buckets[:_BUCKETS_SHOWN]:
        yield [
            _excerpt(row["bucket"]),
            f"{row['min_margin']:.3g} to {row['max_margin']:.3g}",
            f"{row['confidence']:.3f}",
            f"{row['accuracy']:.3f}",
            _interval(row),
            f"{row['pairs']:,}",
            "#" * round(16 * row["accuracy"]),
        ]
    if len(buckets) > _BUCKETS_SHOWN:
        yield [f"{len(buckets) - _BUCKETS_SHOWN:,} more"]


def _others(comparisons: list[Row]) -> Iterator[list[str | Text]]:
    for row in comparisons:
        difference, pairs = f"{row['accuracy_difference']:+.3f}", f"{row['pairs']:,} shared pairs"
        yield [row["other_model"], difference, _interval(row), row["reading"], pairs]


def _mistakes(mistakes: list[Row]) -> Iterator[list[str | Text]]:
    for row in [row for row in mistakes if row["prompt"] is not None][:_MISTAKES_SHOWN]:
        yield [f"{row['rank']}. prompt", "", _excerpt(row["prompt"][::-1])[::-1]]
        for side, chooser in (("preferred", "people"), ("other", "model")):
            score, text = row[f"{side}_score"], row[f"{side}_response"]
            yield [f"   {chooser} chose", f"{score:.3g}", _excerpt(text) or "(empty)"]


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT else line[: _EXCERPT - 3] + "..."
