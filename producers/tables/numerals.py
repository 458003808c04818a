"""Numbers as people and spreadsheets write them. What could be read two ways is not read."""

import re

import polars as pl

_FAILED_FORMULAS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
MISSING = ("", "na", "n/a", "<na>", "nan", "none", "null", *_FAILED_FORMULAS)

_MAY_BE_A_NUMBER = re.compile(r"(?i)\s*(?:[-+−.,\d]|inf|true|false|n/?a|#|<na>|none|null|$)")
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234
GROUPED = r"^(?:0|-?[1-9]\d{0,2}(?:\.\d{3})*|)$"
_POINT = r"^[+-]?(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?(?:e[+-]?\d+)?$"
_COMMA = r"^[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?$"


def parse_numbers(cells: pl.Series, decimal_comma: bool = False) -> tuple[pl.Series, pl.Series]:
    """Text as floats, and which cells are neither a number nor a way to write "missing".

    The column's own cells show its decimal sign. `decimal_comma` decides where they do not.
    """
    text = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    text = text.str.replace("−", "-").str.replace_all(r"(\d)[ '’](\d{3})\b", "$1$2")
    text = text.replace({"true": "1", "false": "0"})
    is_point, is_comma = text.str.contains(_POINT), text.str.contains(_COMMA)
    unclear = text.str.contains(_EITHER_WAY)
    says_point, says_comma = (is_point & ~is_comma).any(), (is_comma & ~is_point).any()
    if not (says_point or says_comma):
        says_comma = decimal_comma and not text.str.contains(".", literal=True).any()
    if says_point == says_comma:
        text = text.set((unclear & text.str.contains(",")).fill_null(False), "?")
        is_point, is_comma = is_point & ~unclear, is_comma & ~unclear
    elif says_comma:
        text = text.set((unclear & ~text.str.contains(",")).fill_null(False), "?")
        is_point = is_point & ~unclear
    cell = pl.lit(text)
    plain = (
        pl.when(is_point)
        .then(cell.str.replace_all(",", ""))
        .when(is_comma)
        .then(cell.str.replace_all(".", "", literal=True).str.replace(",", "."))
        .otherwise(cell)
    )
    numbers = pl.select(plain.cast(pl.Float64, strict=False)).to_series().alias(cells.name)
    return numbers, numbers.is_null() & ~text.is_in(MISSING).fill_null(True)


def typed_together(columns: list[pl.Series], decimal_comma: bool = False) -> list[pl.Series]:
    """Each column `typed`. Beside a column with `0,5`, one of `987` and `1.234` holds thousands."""

    def is_grouped(cells: pl.Series) -> bool:
        return bool(re.match(GROUPED, cells[0] or "")) and cells.str.contains(GROUPED).all()

    numbers = {cells.name: typed(cells, decimal_comma) for cells in columns}
    floats = [cells for cells in columns if numbers[cells.name].dtype == pl.Float64]
    grouped = list(filter(is_grouped, floats))
    if grouped and any(cells.str.contains(r"^-?0,|,(\d\d?|\d{4,})$").any() for cells in floats):
        numbers |= {c.name: typed(c.str.replace_all(".", "", literal=True)) for c in grouped}
    return list(numbers.values())


def typed(cells: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """A text column as numbers if every cell is one, or is missing. `007` is no number."""
    if not _MAY_BE_A_NUMBER.match(cells[0] or ""):
        return cells
    filled = cells.null_count() + (cells.str.len_bytes() == 0).sum()
    if filled == len(cells):
        return cells
    if (whole := cells.cast(pl.Int64, strict=False)).null_count() == filled:
        return cells if cells.str.contains(r"^0\d").any() else whole
    if (numbers := cells.cast(pl.Float64, strict=False)).null_count() == filled:
        return numbers
    numbers, bad = parse_numbers(cells, decimal_comma)
    if bad.any() or numbers.null_count() == len(cells):
        return cells
    return numbers.cast(pl.Boolean) if cells.str.contains("(?i)true|false").all() else numbers
