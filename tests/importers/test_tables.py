"""One table, saved in many ways, must read the same or be refused with its cause."""

import csv
import gzip
import io
import json

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from proxygap.producers.tables import Source, json_files, parquet, read_chunks, read_table, sheets
from proxygap.producers.tables import source as sources
from proxygap.producers.tables.mapping import apply_mapping, parse_mapping
from proxygap.producers.tables.numerals import parse_numbers
from proxygap.warehouse.errors import InputError
from tests.importers.lake import write, write_lines

ROWS = [
    {"id": "007", "prompt": "Où est le café, s’il vous plaît ?", "reply": "", "score": 0.25},
    {"id": "7", "prompt": 'Say "no"; twice\nplease', "reply": "None", "score": -1234.5},
    {"id": "8", "prompt": "Größe", "reply": "NA", "score": None},
]
NAMES = list(ROWS[0])


def read(path, **options):
    return read_table(path, text=NAMES[:3], expected=["score"], **options)


def delimited(separator=",", end="\n", number=str, above=(), below=(), **options):
    text = io.StringIO()
    cells = [[*list(row.values())[:3], row["score"] and number(row["score"])] for row in ROWS]
    writer = csv.writer(text, delimiter=separator, lineterminator=end, quoting=options.get("q", 0))
    writer.writerows([*above, NAMES, *cells, *below])
    return text.getvalue()


def workbook(**sheets_by_name):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, rows in sheets_by_name.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return content.getvalue()


def as_parquet(rows):
    pl.DataFrame(rows).write_parquet(content := io.BytesIO())
    return content.getvalue()


CELLS = [NAMES, *(list(row.values()) for row in ROWS)]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
SAVED = {
    "plain.csv": delimited(),
    "capitals.CSV": delimited(end="\r\n"),
    "old mac.csv": delimited(end="\r", q=csv.QUOTE_ALL),
    "no last line end.csv": delimited().rstrip(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited().encode("cp1252"),
    "excel unicode.tsv": delimited("\t", "\r\n").encode("utf-16"),
    "bars.csv": delimited("|"),
    "german.csv": delimited(";", number=lambda n: f"{n:_}".replace(".", ",").replace("_", ".")),
    "french.csv": delimited(";", number=lambda n: f"{n:_}".replace(".", ",").replace("_", "\xa0")),
    "thousands.csv": delimited(number=lambda n: f"{n:,}".replace("-", "−")),
    "titles.csv": delimited(above=[["Probe, final"], ["Saved", "today"], []], below=[[""] * 4, []]),
    "sep line.csv": "sep=;\n" + delimited(";"),
    "zipped.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": LINES,
    "windows.jsonl": ("\n" + LINES).replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": LINES.encode("utf-16"),
    "nan.ndjson": LINES.replace("null", "NaN").rstrip(),
    "zipped.jsonl.gz": gzip.compress(LINES.encode()),
    "really a list.jsonl": json.dumps(ROWS, indent=1),
    "really lines.json": LINES,
    "list.json": json.dumps(ROWS).encode("utf-16"),
    "under a key.json": json.dumps({"config": {"seed": 1}, "version": 2, "rows": ROWS}),
    "pandas columns.json": pd.DataFrame(ROWS).to_json(),
    "pandas split.json": pd.DataFrame(ROWS).to_json(orient="split"),
    "lists.json": json.dumps(pl.DataFrame(ROWS).to_dict(as_series=False)),
    "plain.parquet": as_parquet(ROWS),
    "zipped.parquet.gz": gzip.compress(as_parquet(ROWS)),
    "plain.xlsx": workbook(Data=CELLS),
    "busy.xlsx": workbook(Notes=[["See", "Data"]], Empty=[], Data=[[], ["Title"], [], *CELLS, []]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_reads_the_same(tmp_path, name):
    assert read(write(tmp_path / name, SAVED[name])).fill_nan(None).to_dicts() == ROWS


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Где находится кафе"), ("gbk", "咖啡馆在哪里"), ("cp932", "カフェはどこですか")],
)
def test_a_legacy_encoding_is_read_and_named(tmp_path, capsys, encoding, text):
    path = write(tmp_path / "t.csv", f"id,prompt\n1,{text}\n".encode(encoding))
    assert read(path)["prompt"].to_list() == [text]
    assert "was read as" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "numbers"),
    [
        ("t.csv", 'Title\n\nid,prompt\n1,"a\nb"\n\n2,c\n', [4, 6]),
        ("t.jsonl", '\n{"id": 1}\n\n{"id": 2}\n', [2, 4]),
        ("t.xlsx", workbook(Data=[[], ["id", "prompt"], [1, "a"], [], [2, "b"]]), [3, 5]),
    ],
)
def test_rows_are_numbered_as_a_person_sees_them(tmp_path, name, content, numbers):
    assert read(write(tmp_path / name, content), row_column="at")["at"].to_list() == numbers


REFUSED = {
    "long row.csv": ("id,prompt\n1,a\n2,b,c\n", "row 3 has 3 cells and the header has 2"),
    "short row.csv": ("id,prompt\n1\n2,b\n", "row 2 has 1 cell and"),
    "open quote.csv": ('id,prompt\n1,"a\n2,b\n', "row 2 has a quote that is not closed"),
    "twice.csv": ("id,prompt,id\n1,a,2\n", "names the column 'id' twice"),
    "late latin.csv": (b"id,prompt\n" + b"1,a\n" * 300_000 + b"2,\xe9\n", "Save it as UTF-8"),
    "cut in the middle.jsonl": ('{"id": 1}\n{"id": \n{"id": 3}\n', "line 2 is not valid JSON"),
    "bad last line.jsonl": ('{"id": 1}\n{"id": 2,}', "line 2 is not valid JSON"),
    "latin.jsonl": (b'{"id": "caf\xe9 au lait"}\n', "not UTF-8"),
    "scalar.jsonl": ('{"id": 1}\n5\n', "line 2 is not a JSON object"),
    "deep.jsonl": ('{"id": ' + "[" * 100_000 + "\n", "deeper than the limit of 200"),
    "deep.json": ("[" * 100_000, "deeper than the limit of 200"),
    "settings.json": ('{"rate": 1}', "holds no table"),
    "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-12], "cannot be read"),
    "not zipped.csv.gz": ("id,prompt\n", "cannot be read"),
    "cut.parquet": (as_parquet(ROWS)[:-9], "not a whole Parquet file"),
    "really csv.xlsx": ("id,prompt\n", "not an xlsx workbook"),
    "two tables.xlsx": (workbook(A=CELLS, B=CELLS), r"several sheets \(A, B\)"),
    "empty.csv": ("", "has no rows"),
    "notes.txt": ("id,prompt\n", "is not a table file"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("name", "start"), [("t.jsonl", '{"id": "'), ("t.csv", "id,prompt\n1,"), ("t.json", '["')]
)
def test_a_small_archive_of_an_endless_field_is_refused(tmp_path, monkeypatch, name, start):
    monkeypatch.setattr(sources, "MAX_DOCUMENT_BYTES", sources.MAX_FIELD_BYTES)
    content = gzip.compress(start.encode()) + gzip.compress(b"a" * (1 << 20)) * 4096
    with pytest.raises(InputError, match="64 MiB"):
        read(write(tmp_path / f"{name}.gz", content))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_large_file_comes_in_pieces(tmp_path, monkeypatch, suffix):
    for module in (sheets, json_files, parquet):
        monkeypatch.setattr(module, "CHUNK_BYTES", 10_000)
    monkeypatch.setattr(parquet, "_SMALL_FILE_BYTES", 10)
    monkeypatch.setattr(parquet, "CHUNK_ROWS", 400)
    rows = pl.DataFrame({"n": range(2_000), "prompt": "word " * 20})
    path = tmp_path / f"t.{suffix}"
    getattr(rows, f"write_{suffix.replace('jsonl', 'ndjson')}")(path)
    pieces = list(read_chunks(Source(path)))
    assert max(map(len, pieces)) < 200
    assert pl.concat(pieces).select("n", "prompt").equals(rows)


def test_a_last_line_cut_anywhere_waits(tmp_path):
    line = json.dumps(
        {"id": "é😀", "ok": True, "score": float("nan"), "n": -1.5e-3}, ensure_ascii=False
    )
    for cut in range(1, len(line.encode())):
        notes = []
        path = write(tmp_path / "t.jsonl", b'{"id": "first"}\n' + line.encode()[:cut])
        (rows,) = read_chunks(Source(path, note=notes.append))
        assert rows["id"].to_list() == ["first"]
        assert "line 2 is half-written" in notes[0]


def test_json_keeps_odd_text_and_long_ids(tmp_path):
    content = (
        '{"id": 123456789012345678901234, "prompt": "a\u2028b \\ud83d \\\\ud83d \\ud83d\\ude00"}\n'
    )
    assert read(write(tmp_path / "t.jsonl", content)).rows() == [
        ("123456789012345678901234", "a\u2028b \ufffd \\ud83d 😀")
    ]


def test_nested_and_mixed_columns_keep_their_values(tmp_path):
    rows = [
        {"prompt": "text", "votes": [1, 2], "info": {"a": 1}},
        {"prompt": [{"role": "user"}], "votes": [], "info": {"a": 2}},
    ]
    table = read(write_lines(tmp_path / "t.jsonl", rows))
    assert table.to_dicts() == rows
    assert table.schema["votes"] == pl.List(pl.Int64)


@settings(max_examples=40)
@given(
    st.lists(st.text(st.characters(codec="utf-8"), max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_a_csv(tmp_path, texts, separator):
    with (path := tmp_path / "t.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["id", "prompt"], *enumerate(texts)])
    assert read(path)["prompt"].to_list() == texts


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0,5", "1,234", "2"], [0.5, 1.234, 2]),
        (["0.5", "1,234", "1,234,567"], [0.5, 1234, 1234567]),
        (["1.234", "n/a", " "], [1.234, None, None]),
        (["1,5E-3", "１２", "TRUE"], [0.0015, 12, 1]),
        (["1,234", "2"], ["bad", 2]),
        (["0,5", "1.234"], [0.5, "bad"]),
        (["1,2,3", "8/10", "-", "12 34", "85%"], ["bad"] * 5),
    ],
)
def test_a_number_is_read_only_if_its_column_leaves_no_doubt(cells, numbers):
    values, bad = parse_numbers(pl.Series(cells))
    assert [
        "bad" if is_bad else value for value, is_bad in zip(values, bad, strict=True)
    ] == numbers


NESTED = [{"Info": {"a.b": 1, "tags": ["x", "y"]}, "cell": '{"k": [5]}'}, {"Info": {"tags": []}}]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("path", "value"),
    [("info.tags[0]", "x"), ("Info.tags.-1", "y"), ("Info['a.b']", 1), ("cell.k[0]", 5)],
)
def test_a_mapping_reaches_inside(tmp_path, suffix, path, value):
    content = as_parquet(NESTED) if suffix == "parquet" else json.dumps(NESTED)
    (rows,) = read_chunks(Source(write(tmp_path / f"t.{suffix}", content)))
    assert apply_mapping(rows, {"field": path}, "t")["field"].to_list() == [value, None]


def test_a_mapping_can_swap_columns_and_explains_a_miss():
    rows = pl.DataFrame({"chosen": [1], "rejected": [2]})
    mapping = parse_mapping(["chosen=rejected", "Rejected = chosen"], rows.columns)
    assert apply_mapping(rows, mapping, "t").to_dicts() == [{"chosen": 2, "rejected": 1}]
    with pytest.raises(InputError, match=r"no column 'chosn' to be the x. Did you mean 'chosen'"):
        apply_mapping(rows, {"x": "chosn"}, "t")
    with pytest.raises(InputError, match="FIELD is one of chosen, rejected"):
        parse_mapping(["best=a"], rows.columns)
