from proxygap.app.charts import judges
from proxygap.app.charts.marts import Marts
from proxygap.app.explorer import layout, state


def show(marts: Marts) -> None:
    if judges.disagreement_table(marts, "row").data.is_empty():
        layout.empty(
            "No transition has been scored by two judges. A second judge shows how much of a "
            "verdict is one judge's taste.",
            "proxygap judge --judge SPEC --judge-2 SPEC",
            "proxygap build",
        )
        return
    unit = state.choose_unit()
    layout.show(
        [
            *judges.disagreement(marts, unit),
            judges.disagreement_table(marts, unit),
            judges.disagreement_by_setting(marts),
        ]
    )
