from proxygap.app.charts import quality
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout


def show(marts: Marts) -> None:
    # A first build that the gate stopped leaves its findings and no marts.
    coverage = [quality.coverage(marts)] if marts.has_rows("runs") else []
    layout.show([quality.failures(marts), *coverage, quality.rules(marts)])
