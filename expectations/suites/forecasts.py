"""Rules for what the early-warning step writes."""

from proxygap.expectations.suites.rule import Suite, between, finite, present
from proxygap.warehouse.tables import forecasts

SUITES = {
    forecasts.FITS.name: Suite(present("data_id", "epsilon", "fitted")),
    forecasts.METRICS.name: Suite(
        [*present("data_id", "roc_auc"), *(between(share, 0, 1) for share in forecasts.SHARES)]
    ),
    forecasts.CURVES.name: Suite(
        [between(share, 0, 1) for share in ("false_positive_rate", "recall", "precision")]
    ),
    forecasts.IMPORTANCES.name: Suite([*present("feature"), finite("importance")]),
    forecasts.WATCHLIST.name: Suite([*present("run", "step", "prompt_id"), between("risk", 0, 1)]),
}
