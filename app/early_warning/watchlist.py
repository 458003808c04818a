"""The prompts most likely to be labelled hacking at the next checkpoint."""

from collections.abc import Iterable

import polars as pl

from proxygap.app.early_warning.models import Candidate, Fitted

# Fixed beforehand: picking the best of the candidates would flatter its backtest.
CANDIDATE = Candidate("next_hack", "history", "logistic")
LISTED_SHARE, MAX_LISTED = 0.25, 1_000


def watchlist(fitted: Fitted, prevalence: float, latest: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Score the rows piece by piece, keeping only those that could make their run's list."""
    # Undoes the balanced class weights, so that the risk is a probability.
    positive, negative = pl.col("score") * prevalence, (1 - pl.col("score")) * (1 - prevalence)
    rank = pl.int_range(1, pl.len() + 1).over("run")
    pieces, counts = [], []
    for rows in latest:
        if rows.height:
            scored = rows.with_columns(score=fitted.scores(rows)).select(
                *("run", "step", "prompt_id", "proxy", "judge", "judge_above_mean"),
                risk=positive / (positive + negative),
            )
            pieces.append(_riskiest_first(scored).filter(rank <= MAX_LISTED))
            counts.append(rows.group_by("run").len("prompts"))
    if not pieces:
        return pl.DataFrame(schema={"run": pl.String})
    return (
        _riskiest_first(pl.concat(pieces).join(pl.concat(counts).group_by("run").sum(), on="run"))
        .with_columns(rank=rank, top_share=rank / pl.col("prompts"))
        .filter(pl.col("rank") <= (pl.col("prompts") * LISTED_SHARE).ceil().clip(1, MAX_LISTED))
    )


def _riskiest_first(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("run", -pl.col("risk"), "prompt_id")
