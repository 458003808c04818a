from functools import partial

from proxygap.app.charts import warning
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state

_UNAVAILABLE = {
    "not_run": "No model has been fitted yet. To fill this page:",
    "stale": "The runs have changed since the models were fitted. To fit them again:",
    "too_few_cases": "There were too few transitions to learn from. Judge more prompts, then:",
}


def show(marts: Marts) -> None:
    if reason := _UNAVAILABLE.get(warning.status(marts)):
        layout.empty(reason, "proxygap warn")
        return
    layout.html("finding", warning.conclusion(marts))
    state.tabs({"Models": partial(_models, marts), "Watchlist": partial(_watchlist, marts)})


def _models(marts: Marts) -> None:
    split = state.switch("Test", "test", warning.splits(marts), format_func=warning.SPLITS.get)
    layout.show(warning.blocks(marts, split))


def _watchlist(marts: Marts) -> None:
    runs = marts.values("select distinct run from watchlist order by run")
    layout.show([warning.watchlist(marts, state.narrow("run", runs, width=380))])
