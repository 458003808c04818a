"""Splits, metrics and the watchlist, on frames with known answers."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import roc_auc_score

from proxygap.app.early_warning import metrics, splits, watchlist
from proxygap.app.early_warning.models import Candidate, Fitted
from proxygap.app.early_warning.rows import HORIZONS


def grid(checkpoints):
    """Runs of these lengths over the same 30 prompts, with a third of the rows positive."""
    rows = [
        (f"run {run}", f"q{prompt}", position, prompt % 3 == position % 3)
        for run, length in enumerate(checkpoints)
        for prompt, position in product(range(30), range(1, length + 1))
    ]
    frame = pl.DataFrame(rows, ["run", "prompt_id", "position", "next_hack"], orient="row")
    return frame.with_columns(lasting_drop="next_hack")


def predictions(labels, scores, **columns):
    frame = pl.DataFrame({"label": labels, "score": scores, "fold": 0, "run": "r", "step": 0})
    return frame.with_columns(prompt_id=pl.int_range(pl.len())).with_columns(**columns)


@pytest.mark.parametrize(("split", "column"), [("prompt", "prompt_id"), ("run", "run")])
def test_each_group_is_held_out_whole_and_once(split, column):
    rows = grid([4, 6, 9, 5])
    folds = splits.folds(rows, split, "next_hack")
    assert sum(test.height for _, test in folds) == rows.height
    for train, test in folds:
        assert not set(train[column]) & set(test[column])


@settings(max_examples=15)
@given(st.lists(st.integers(6, 20), min_size=1, max_size=3), st.sampled_from(list(HORIZONS)))
def test_forward_folds_train_only_on_outcomes_known_by_then(checkpoints, target):
    folds = splits.folds(grid(checkpoints), "time", target)
    assert folds
    for train, test in folds:
        for run, start in test.group_by("run").agg(pl.min("position")).iter_rows():
            assert (train.filter(run=run)["position"] + HORIZONS[target] <= start).all()


def test_one_run_cannot_be_held_out():
    assert splits.folds(grid([9]), "run", "next_hack") == []


def test_the_papers_split_is_stratified_70_30():
    train, test = splits.at_random(grid([10]), "next_hack")
    assert (train.height, test.height, test["next_hack"].sum()) == (210, 90, 30)


def test_the_top_is_taken_within_each_checkpoint_and_ties_share_it():
    labels = np.isin(np.arange(20), [0, 5, 18, 19])
    ranked = predictions(labels, np.arange(20.0))
    assert (metrics.caught(ranked, 0.1), metrics.caught(ranked, 0.75)) == (0.5, 0.75)
    assert metrics.caught(ranked.with_columns(step=pl.col("score") // 10), 0.1) == 0.25
    assert metrics.caught(predictions(labels, np.zeros(20)), 0.25) == 0.25


def test_the_error_of_a_gain_equals_its_spread_over_fresh_samples():
    """A prompt's five rows are copies, so counting rows would give less than half the error."""
    rng, gains, errors = np.random.default_rng(0), [], []
    for _ in range(100):
        labels = rng.random(120) < 0.3
        scores = labels + rng.normal(size=120) + rng.normal(0, 0.5, (2, 120))
        gains.append(roc_auc_score(labels, scores[0]) - roc_auc_score(labels, scores[1]))
        if len(errors) < 20:
            errors.append(
                metrics.gain_error(*(pl.concat([predictions(labels, s)] * 5) for s in scores))
            )
    assert np.mean(errors) == approx(np.std(gains), rel=0.2)


def test_the_watchlist_gives_probabilities_whatever_the_size_of_its_pieces():
    rng = np.random.default_rng(0)
    judge = rng.normal(size=6000)
    truth = 1 / (1 + np.exp(3 - judge))
    rows = pl.DataFrame(
        {"judge": judge, "truth": truth, "next_hack": rng.random(6000) < truth}
    ).with_columns(
        run=pl.lit("r"), step=0, prompt_id=pl.int_range(pl.len()), proxy=0, judge_above_mean=0
    )
    fitted = Fitted.on(rows, Candidate("next_hack", "judge", "logistic"))
    whole, pieces = (
        watchlist.watchlist(fitted, rows["next_hack"].mean(), rows.iter_slices(size))
        for size in (6000, 2500)
    )
    assert whole.equals(pieces)
    riskiest = rows.sort("truth", descending=True).head(watchlist.MAX_LISTED)
    assert whole["prompt_id"].equals(riskiest["prompt_id"])
    assert whole["risk"].mean() == approx(riskiest["truth"].mean(), rel=0.15)
