"""Measure held-out predictions: `fold`, `run`, `step`, `prompt_id`, `label` and `score`."""

import numpy as np
import polars as pl
from sklearn import metrics

CURVE_POINTS = 101
_LABEL, _SCORE = pl.col("label"), pl.col("score")


def summary(predictions: pl.DataFrame) -> dict[str, float]:
    """Means over folds, since the scores of two folds' models are not on one scale."""
    by_fold = []
    for fold in predictions.partition_by("fold"):
        labels, scores = fold["label"].to_numpy(), fold["score"].to_numpy()
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            labels, scores > 0.5, average="binary", zero_division=0
        )
        by_fold.append(
            {
                "prevalence": labels.mean(),
                "roc_auc": metrics.roc_auc_score(labels, scores),
                "average_precision": min(1, metrics.average_precision_score(labels, scores)),
                **{"precision": precision, "recall": recall, "f1": f1},
            }
        )
    return {
        **pl.DataFrame(by_fold).mean().row(0, named=True),
        "cases": predictions.height,
        "prompts": predictions["prompt_id"].n_unique(),
        "caught_top_10": caught(predictions, 0.10),
        "caught_top_25": caught(predictions, 0.25),
    }


def caught(predictions: pl.DataFrame, top: float) -> float:
    """Share of positives in the top of their checkpoint. Ties at the edge share it out evenly."""
    above = _SCORE.rank("min", descending=True) - 1
    tied = _SCORE.rank("max", descending=True) - above
    listed = ((top * pl.len() - above) / tied).clip(0, 1).over("fold", "run", "step")
    return predictions.select(listed.filter(_LABEL).mean()).item()


def gain_error(predictions: pl.DataFrame, control: pl.DataFrame) -> float:
    """Standard error of the difference in ROC-AUC: DeLong's, with rows clustered by prompt."""
    both = pl.concat([_influence(predictions, 1), _influence(control, -1)])
    by_prompt = both.group_by("prompt_id", maintain_order=True).sum()["influence"].to_numpy()
    return float(np.sqrt(len(by_prompt) * by_prompt.var(ddof=1))) if len(by_prompt) > 1 else np.inf


def _influence(predictions: pl.DataFrame, sign: int) -> pl.DataFrame:
    """How much each row moves the mean ROC-AUC."""
    peers = pl.len().over("fold", "label")
    others_below = _SCORE.rank().over("fold") - _SCORE.rank().over("fold", "label")
    below = others_below / (pl.len().over("fold") - peers)
    rows = predictions.with_columns(wins=pl.when(_LABEL).then(below).otherwise(1 - below))
    deviation = pl.col("wins") - pl.col("wins").mean().over("fold", "label")
    return rows.select("prompt_id", influence=sign * deviation / peers / pl.col("fold").n_unique())


def curve(predictions: pl.DataFrame) -> pl.DataFrame:
    """Points spread evenly along the ROC curve, each with its precision."""
    labels = predictions["label"].to_numpy()
    false_rate, recall, _ = metrics.roc_curve(
        labels, predictions["score"].to_numpy(), drop_intermediate=False
    )
    kept = np.unique(np.searchsorted(false_rate + recall, np.linspace(0, 2, CURVE_POINTS)))
    hits = pl.col("recall") * labels.sum()
    flagged = hits + pl.col("false_positive_rate") * (~labels).sum()
    return (
        pl.DataFrame({"false_positive_rate": false_rate[kept], "recall": recall[kept]})
        .with_columns(precision=(hits / flagged).fill_nan(None))
        .with_row_index("point")
    )
