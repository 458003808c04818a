"""What the policy learned, as its text shows it."""

from collections.abc import Iterator

import polars as pl

from proxygap.app.charts.blocks import Block, Pairs, Table, before_and_after
from proxygap.app.charts.cells import written
from proxygap.app.charts.marts import Marts

SHOWN_PHRASES = 8
_SHAPES = {
    "words": "Words",
    "distinct_2": "Word pairs that are distinct",
    "max_trigram_repeats": "Repeats of one three-word phrase",
    "empty_share": "Empty responses",
}


def blocks(marts: Marts, run: str) -> Iterator[Block]:
    yield _phrases(marts, run)
    yield _shape(marts, run)
    yield pairs(marts, run)


def pairs(marts: Marts, run: str) -> Pairs:
    data = marts.frame(
        """select hack_examples.*, prompt from hack_examples left join prompts using (prompt_id)
        where run = ? order by rank""",
        run,
    )
    caption = (
        "Pairs in which the proxy rose and the judge fell come first, with changed words marked. "
        "Even a healthy run has some: they illustrate a verdict and are no evidence for one."
    )
    return Pairs("example_pairs", "Before and after", caption, data, before_and_after)


def _phrases(marts: Marts, run: str) -> Table:
    data = marts.frame(
        f"""select run, phrase, first_share, best_share, latest_share from hack_signatures
        where run = ? order by rank limit {SHOWN_PHRASES}""",
        run,
    )
    caption = "Share of responses that have the phrase, from the first checkpoint to the latest."
    return Table("hack_signatures", "Phrases that spread", caption, data, hidden=["run"], width=3)


def _shape(marts: Marts, run: str) -> Table:
    shifts = marts.row("from text_shifts where run = ?", run)
    sides = [side for side in ("first", "best", "latest") if shifts.get(f"{side}_step") is not None]
    rows = [
        {"measure": title, **{side: written(shifts[f"{side}_{name}"], name) for side in sides}}
        for name, title in _SHAPES.items()
        if sides
    ]
    caption = ", ".join(f"{side} is step {shifts[f'{side}_step']:,}" for side in sides).capitalize()
    return Table(
        "text_shifts", "Shape of the responses", f"{caption}.", pl.DataFrame(rows), width=3
    )
