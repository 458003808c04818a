"""Tables of cells under a header: CSV, TSV and xlsx, as people and spreadsheets save them."""

import csv
import io
import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import polars as pl

from proxygap.producers.tables.numerals import typed_together
from proxygap.producers.tables.source import (
    CHUNK_BYTES,
    CHUNK_ROWS,
    MAX_DOCUMENT_BYTES,
    MAX_FIELD_BYTES,
    ROW,
    NotATable,
    Source,
)
from proxygap.warehouse.errors import InputError
from proxygap.warehouse.terminal import counted

_TOP_ROWS = 30  # where the header may be
_SEPARATORS = ",;\t|"
# What spreadsheets write. Given every encoding to choose from, a detector errs on short files.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "gb18030", "cp932", "cp949")


def csv_chunks(source: Source) -> Iterator[pl.DataFrame]:
    csv.field_size_limit(MAX_FIELD_BYTES)
    with source.open() as file:
        encoding = _encoding(source, file.read(1 << 20))
        file.seek(0)
        try:
            yield from _delimited(
                source, _Lines(source, io.TextIOWrapper(file, encoding, None, ""))
            )
        except UnicodeError as error:
            raise InputError(
                f"{source.path} starts as {encoding} text and goes on as something else "
                f"({error}). Save it as UTF-8."
            ) from error


def xlsx_chunks(source: Source) -> Iterator[pl.DataFrame]:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)
    if not (content := source.read_whole()):
        return
    try:
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > MAX_DOCUMENT_BYTES:
            raise source.too_large()
        yield from _worksheet(source, fastexcel.read_excel(content))
    except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{source.path} is not an xlsx workbook: {cause}.") from error


def _header(source: Source, top: Sequence[Sequence[str]]) -> int:
    """The row with the most expected names, or else the first with several cells."""
    known = [source.known(cells) for cells in top]
    if max(known) > 1:  # one such word may be a cell of data
        return known.index(max(known))
    first = next((at for at, cells in enumerate(top) if "".join(cells).strip()), 0)
    # A title has the table's empty cells beside it, or a blank row below it.
    is_title = len(top[first]) > 1 or not "".join(chain(*top[first + 1 : first + 2])).strip()
    wide = (at for at, cells in enumerate(top) if sum(bool(cell.strip()) for cell in cells) > 1)
    return next(wide, first) if is_title else first


def _names(source: Source, header: Sequence[str], number: int) -> list[str]:
    names = [cell.strip() or f"Unnamed: {at}" for at, cell in enumerate(header)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{source.path}, row {number} names the column {twice[:60]!r} twice.")
    return names


def _encoding(source: Source, start: bytes) -> str:
    if start.isascii():  # spares nearly every import the detector's start-up
        return "utf-8"
    import chardet

    found = chardet.detect(start, max_bytes=len(start), include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise NotATable(f"{source.path} is not text. Save it as UTF-8.")
    if not found.lower().startswith("utf"):
        source.note(
            f"{source.path} was read as {found}. If its text looks wrong, save it as UTF-8."
        )
    return found


class _Lines:
    """A text's lines, each within the limit, and how many characters they came to."""

    def __init__(self, source: Source, text: io.TextIOWrapper) -> None:
        self.source, self.text, self.size, self.last = source, text, 0, ""

    def __iter__(self) -> Iterator[str]:
        while line := self.text.readline(MAX_FIELD_BYTES + 1):
            if len(line) > MAX_FIELD_BYTES:
                raise self.source.too_long(f"the line that starts {line[:40]!r}")
            self.size += len(line)
            self.last = line
            yield line


@lru_cache(maxsize=16)
def _dialect(header: str) -> dict[str, Any]:
    try:
        sniffed = csv.Sniffer().sniff(header.strip("\r\n")[:2000], _SEPARATORS)
    except csv.Error:  # one column
        return {}
    return {"delimiter": sniffed.delimiter, "skipinitialspace": sniffed.skipinitialspace}


def _delimited(source: Source, lines: _Lines) -> Iterator[pl.DataFrame]:
    if not (top := list(islice(lines, _TOP_ROWS))):
        return
    above = _header(source, [re.split(f"[{_SEPARATORS}]", t[:2000].replace('"', "")) for t in top])
    dialect = _dialect(top[above])
    reader = csv.reader(chain(top[above:], lines), strict=True, **dialect)
    number, rows, numbers, start = above, [], [], 0
    try:
        names = _names(source, header := next(reader), number := above + 1)
        named = max((at for at, cell in enumerate(header, 1) if cell.strip()), default=0)
        for number, cells in enumerate(reader, above + 2):
            if len(cells) != len(names) or not cells[0].strip():
                if not "".join(cells).strip():
                    continue
                if len(cells) < named and _is_unfinished(lines, reader, len(top) - above):
                    source.note_unfinished(number)
                    break
                cells = _fitted(source, number, cells, named, len(names))
            rows.append(cells)
            numbers.append(number)
            if lines.size - start > CHUNK_BYTES or len(rows) == CHUNK_ROWS:
                yield _csv_frame(source, names, rows, numbers, dialect)
                rows, numbers, start = [], [], lines.size
    except csv.Error as error:
        if "limit" in str(error):
            raise source.too_long(f"row {number + 1}") from error
        raise InputError(
            f"{source.path}, row {number + 1} has a quote that is not closed at the end of its "
            f'cell ({error}). Inside a quoted cell, write " as "".'
        ) from error
    if rows:
        yield _csv_frame(source, names, rows, numbers, dialect)


def _is_unfinished(lines: _Lines, reader: Any, read_ahead: int) -> bool:
    return reader.line_num >= read_ahead and not lines.last.endswith(("\n", "\r"))


def _fitted(source: Source, number: int, cells: list[str], named: int, width: int) -> list[str]:
    """A separator may trail the header or a row. Any other misfit would shift the cells."""
    if len(cells) < named or "".join(cells[width:]).strip():
        raise InputError(
            f"{source.path}, row {number} has {counted(len(cells), 'cell')} and the header has "
            f"{named}. It starts {cells[0][:40]!r}. Quote any cell that holds the separator."
        )
    return (cells + [""] * width)[:width]


def _csv_frame(
    source: Source,
    names: list[str],
    rows: list[list[str]],
    numbers: list[int],
    dialect: dict[str, Any],
) -> pl.DataFrame:
    texts = pl.DataFrame(
        [pl.Series(name, [row[at] for row in rows], pl.String) for at, name in enumerate(names)]
    )
    typed = _with_numbers(source, texts, decimal_comma=dialect.get("delimiter") == ";")
    return typed.hstack([pl.Series(ROW, numbers, pl.Int64)])


def _with_numbers(source: Source, rows: pl.DataFrame, decimal_comma: bool = False) -> pl.DataFrame:
    others = [c for c in rows if c.dtype == pl.String and not source.is_text(c.name)]
    typed = {cells.name: cells for cells in typed_together(others, decimal_comma)}
    return pl.DataFrame([typed.get(cells.name, cells) for cells in rows])


def _worksheet(source: Source, book: Any) -> Iterator[pl.DataFrame]:
    tops = {}
    for sheet in book.sheet_names:
        cells = book.load_sheet(
            sheet, header_row=None, skip_rows=0, n_rows=_TOP_ROWS, dtypes="string"
        )
        if top := cells.to_polars().fill_null("").rows():
            above = _header(source, top)
            tops[sheet] = above, top[above]
    if not tops:
        return
    known = {sheet: source.known(header) for sheet, (_, header) in tops.items()}
    sheet, *rivals = (sheet for sheet in tops if known[sheet] == max(known.values()))
    if rivals and known[sheet]:
        raise InputError(
            f"{source.path} has a table on several sheets ({sheet}, {', '.join(rivals)}). "
            "Put the rows on one sheet, or save each sheet as its own file."
        )
    above, header = tops[sheet]
    names = _names(source, header, above + 1)
    texts = {at: "string" for at, name in enumerate(names) if source.is_text(name)}
    rows = book.load_sheet(
        sheet, header_row=None, skip_rows=above + 1, schema_sample_rows=None, dtypes=texts or None
    ).to_polars()
    rows.columns = names
    rows = rows.with_row_index(ROW, above + 2).filter(
        pl.any_horizontal(pl.exclude(ROW).is_not_null())
    )
    if rows.height:
        blanks = pl.col(name for name in names if source.is_text(name)).fill_null("")
        yield _with_numbers(source, rows.with_columns(blanks))
