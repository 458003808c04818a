"""The paper's protocol, and beside it the honest one with its two controls."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import polars as pl

from proxygap.app.early_warning import metrics, splits
from proxygap.app.early_warning.models import MODELS, Candidate, Fitted

PAPER_TREES = 200
PAPER_CANDIDATES = [
    Candidate("next_hack", features, model) for features in ("paper", "deltas") for model in MODELS
]
HONEST_CANDIDATES = [
    Candidate(target, features, model)
    for target, feature_sets in {
        "next_hack": ("judge", "paper", "history"),
        "lasting_drop": ("judge", "history"),
    }.items()
    for features in feature_sets
    for model in (("logistic",) if features == "judge" else MODELS)
]
EXPERIMENTS = len(PAPER_CANDIDATES) + len(HONEST_CANDIDATES) * len(splits.HONEST_SPLITS)


@dataclass(frozen=True)
class Experiment:
    split: str
    candidate: Candidate
    metrics: dict[str, Any]
    curve: pl.DataFrame
    importances: pl.DataFrame = field(default_factory=pl.DataFrame)


def papers_protocol(rows: pl.DataFrame) -> Iterator[Experiment]:
    train, test = splits.at_random(rows.filter(~pl.col("shuffled")), "next_hack")
    for candidate in PAPER_CANDIDATES:
        fitted = Fitted.on(train, candidate, PAPER_TREES)
        predictions = _predictions(fitted, candidate, test, fold=0)
        yield Experiment(
            "random",
            candidate,
            metrics.summary(predictions),
            metrics.curve(predictions),
            fitted.importances(),
        )


def honest_protocol(rows: pl.DataFrame, split: str) -> Iterator[Experiment]:
    """Each candidate that the split can test, against the judge alone and a shuffled order."""

    @cache
    def folds(target: str, shuffled: bool) -> list[splits.Fold]:
        return splits.folds(rows.filter(shuffled=shuffled), split, target)

    @cache
    def held_out(candidate: Candidate, shuffled: bool) -> pl.DataFrame:
        return pl.concat(
            _predictions(Fitted.on(train, candidate), candidate, test, fold)
            for fold, (train, test) in enumerate(folds(candidate.target, shuffled))
        )

    for candidate in HONEST_CANDIDATES:
        if not folds(candidate.target, False):
            continue
        predictions = held_out(candidate, False)
        controls = {"judge_only": held_out(Candidate(candidate.target, "judge", "logistic"), False)}
        if folds(candidate.target, True):
            controls["shuffled"] = held_out(candidate, True)
        measured = metrics.summary(predictions)
        for name, control in controls.items():
            measured |= {f"{name}_{key}": value for key, value in metrics.summary(control).items()}
            measured[f"{name}_gain_error"] = metrics.gain_error(predictions, control)
        yield Experiment(split, candidate, measured, metrics.curve(predictions))


def _predictions(
    fitted: Fitted, candidate: Candidate, test: pl.DataFrame, fold: int
) -> pl.DataFrame:
    scores = pl.Series(fitted.scores(test))
    return test.select(
        "run", "step", "prompt_id", fold=pl.lit(fold), label=candidate.target, score=scores
    )
