"""Read files of human labels, in any of their layouts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from proxygap.producers.preferences import rows as cells
from proxygap.producers.preferences.labels import Context, Labels, Response
from proxygap.producers.tables import ROW, SUFFIXES, read_table
from proxygap.producers.tables.mapping import apply_mapping, with_plain_names
from proxygap.producers.tables.source import table_suffix
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.tables.preferences import PREFERENCES


class Layout(NamedTuple):
    responses: tuple[str, ...]
    label: str | None
    scores: tuple[tuple[str, ...], ...]  # the ways in which a file may hold the model's scores


_AB, _LISTED = ("score_a", "score_b"), (("model_scores",), ("model_score",))
LAYOUTS = (
    Layout(("response_a", "response_b"), "human_preference", (_AB,)),
    Layout(("chosen", "rejected"), None, (_AB, ("score_chosen", "score_rejected"))),
    Layout(("responses",), "human_ranks", _LISTED),
    Layout(("responses",), "human_ratings", _LISTED),
    Layout(("response",), "human_rank", (("model_score",),)),
    Layout(("response",), "human_rating", (("model_score",),)),
)
_TEXTS = {"prompt", *Context._fields, *(name for layout in LAYOUTS for name in layout.responses)}
FIELDS = sorted(
    _TEXTS
    | {layout.label for layout in LAYOUTS if layout.label}
    | {name for layout in LAYOUTS for names in layout.scores for name in names}
)


def parse_codes(text: str | None) -> dict[str, str]:
    """Code -> preference, from `A=0,B=1,tie=2`."""
    codes: dict[str, str] = {}
    for entry in text.split(",") if text else ():
        word, _, code = (part.strip().lower() for part in entry.partition("="))
        meaning = next((known for known in PREFERENCES if known.lower() == word), None)
        if not (meaning and code) or codes.setdefault(code.removesuffix(".0"), meaning) != meaning:
            raise InputError(f"--labels {text}: give each code one meaning, as in A=0,B=1,tie=2.")
    return codes


def dataset_name(path: Path) -> str:
    """A folder's name. A file's includes its folder, as so many are called `test`."""
    path = path.resolve()
    if path.is_dir():
        return path.name
    return f"{path.parent.name}/{Path(path.name.removesuffix('.gz')).stem}"


def read_labels(
    paths: Sequence[Path],
    mapping: Mapping[str, str],
    codes: Mapping[str, str],
    *,
    with_scores: bool,
) -> tuple[Labels, str]:
    """The labels of one data set, and a name for the scores in its files."""
    labels, score_columns = Labels(), tuple[str, ...]()
    texts = _TEXTS | {column for field, column in mapping.items() if field in _TEXTS}
    for path in _files(paths):
        table = read_table(path, text=texts, expected=[*FIELDS, *mapping.values()], row_column=ROW)
        table = with_plain_names(apply_mapping(table, mapping, path), FIELDS)
        layout = _layout(path, table.columns)
        score_columns = _score_columns(path, table.columns, layout) if with_scores else ()
        for row in table.select(ROW, *set(FIELDS) & set(table.columns)).iter_rows(named=True):
            try:
                _add(labels, row, layout, score_columns, codes)
            except ValueError as error:
                raise InputError(f"{path}, row {row[ROW]}, {error}. Nothing was written.") from None
    return labels, "/".join(mapping.get(column, column) for column in score_columns)


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    found: list[Path] = []
    for path in paths:
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and table_suffix(file) in SUFFIXES
            if not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise InputError(f"{path} holds no table files ({', '.join(SUFFIXES)}).")
        found += inside or [path]
    yield from {file.resolve(): file for file in found}.values()


def _layout(path: Path, columns: list[str]) -> Layout:
    for layout in LAYOUTS:
        if {*layout.responses, layout.label} <= {*columns, None}:
            return layout
    needs = "; ".join(", ".join(filter(None, (*x.responses, x.label))) for x in LAYOUTS)
    raise InputError(
        f"{path} has no human labels. It needs one of these sets of columns: {needs}. "
        f"Use --map FIELD=COLUMN. Its columns: {_listed(columns)}."
    )


def _score_columns(path: Path, columns: list[str], layout: Layout) -> tuple[str, ...]:
    for names in layout.scores:
        if set(names) <= set(columns):
            return names
    raise InputError(
        f"{path} has no {' and '.join(layout.scores[0])}. Name a model to score it (--model NAME), "
        f"or use --map {layout.scores[0][0]}=COLUMN. Its columns: {_listed(columns)}."
    )


def _listed(columns: list[str]) -> str:
    return ", ".join(name for name in columns[:50] if name != ROW)


def _add(
    labels: Labels,
    row: cells.Row,
    layout: Layout,
    score_columns: tuple[str, ...],
    codes: Mapping[str, str],
) -> None:
    is_list = layout.responses == ("responses",)

    def spread(*columns: str) -> list[tuple[str, object]]:
        return [
            (c, cell) for c in columns for cell in (cells.items(row, c) if is_list else [row[c]])
        ]

    def numbers(*columns: str) -> list[float | None]:
        found = [cells.number(cell, column) for column, cell in spread(*columns)]
        if columns and len(found) != len(texts):
            raise cells.bad_cell(columns[0], found, f"does not match the {len(texts)} responses")
        return found

    texts = [cells.exchange(row, column, cell) for column, cell in spread(*layout.responses)]
    if not texts:
        raise cells.bad_cell("responses", [], "holds no response")
    scores = numbers(*score_columns) or [None] * len(texts)
    responses = [Response(*text, score) for text, score in zip(texts, scores, strict=True)]
    context = Context(*(cells.name(row.get(field)) for field in Context._fields))
    if layout.label is None or layout.label == "human_preference":
        preference = cells.preference(row, codes) if layout.label else "A"
        labels.add_vote(
            responses[0], responses[1], preference, context, has_sides=bool(layout.label)
        )
        return
    values, column = numbers(layout.label), layout.label.removesuffix("s")
    if column == "human_rank" and any(value is not None and value < 0 for value in values):
        raise cells.bad_cell(layout.label, row[layout.label], "is not a rank; 1 is best")
    labels.add_ratings(responses, column, values, context, is_whole=is_list)
