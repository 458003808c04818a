"""The paper's two classifiers."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from joblib import parallel_config
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from proxygap.app.early_warning.rows import FEATURES

SEED = 0
MODELS = ("logistic", "forest")
# Each tree sees at most this many rows, which bounds the time of a fit.
TREE_ROWS = 4_000


class Candidate(NamedTuple):
    target: str
    features: str
    model: str


@dataclass(frozen=True)
class Fitted:
    pipeline: Pipeline
    columns: list[str]

    @classmethod
    def on(cls, rows: pl.DataFrame, candidate: Candidate, trees: int = 40) -> Self:
        """Balanced class weights. A feature that no row has is left out; gaps get the median."""
        columns = [name for name in FEATURES[candidate.features] if rows[name].count()]
        classifier = (
            LogisticRegression(class_weight="balanced", max_iter=1000)
            if candidate.model == "logistic"
            else RandomForestClassifier(
                trees,
                class_weight="balanced",
                min_samples_leaf=5,
                max_samples=min(rows.height, TREE_ROWS),
                random_state=SEED,
            )
        )
        pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
        # Only the fit: trees that predict in parallel are summed in any order, which breaks ties.
        with parallel_config("threading", n_jobs=-1):
            pipeline.fit(rows[columns].to_numpy(), rows[candidate.target].to_numpy())
        return cls(pipeline, columns)

    def scores(self, rows: pl.DataFrame) -> NDArray[np.float64]:
        """The probability of a positive, if both classes were equally common."""
        return self.pipeline.predict_proba(rows[self.columns].to_numpy())[:, 1]

    def importances(self) -> pl.DataFrame:
        classifier = self.pipeline[-1]
        is_linear = isinstance(classifier, LogisticRegression)
        values = classifier.coef_[0] if is_linear else classifier.feature_importances_
        return pl.DataFrame({"feature": self.columns, "importance": values})
