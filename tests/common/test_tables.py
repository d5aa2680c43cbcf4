import gzip
import io
import json
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from roamkin.common.problems import Invalid
from roamkin.common.tables import Columns, as_spreadsheet_text, read_table

from ..crawl.loopback import Loopback

COLUMNS = Columns({"user": ["author.id"], "place": [], "rating": ["stars"]}, ["user", "place"])
RECORDS = [{"user": "Zoë", "place": 17, "rating": 4.5}, {"user": "Ann", "place": 18, "rating": None}]
FIELDS = [{"user": "Zoë", "place": "17", "rating": "4.5"}, {"user": "Ann", "place": "18"}]
GRID = [["User", "Place", "Stars"], ["Zoë", 17, 4.5], ["Ann", 18, None]]
LINES = "\n".join(map(json.dumps, RECORDS))


def read(content, columns=COLUMNS):
    return read_table("file", content.encode() if isinstance(content, str) else content, columns)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def archive(parts, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as packed:
        for name, content in parts.items():
            packed.writestr(name, content)
    return file.getvalue()


FORMATS = {
    "tsv": "user\tplace\trating\nZoë\t17\t4.5\nAnn\t18\t\n",
    "spare separators": "user,place,rating\nZoë,17,4.5,\nAnn,18,,\n",
    "dataframe": "user,place,rating\nZoë,17.0,4.5\nAnn,18.0,\n",
    "decomposed accents": "user,place,rating\nZoe\u0308,17,4.5\nAnn,18,\n",
    "bracketed title": "[Export]\nuser,place,rating\nZoë,17,4.5\nAnn,18,\n",
    "xlsx": workbook(Ratings=GRID),
    "xlsx with a title and notes": workbook(Notes=[["Read me"]], Ratings=[["Our ratings"], [], *GRID]),
    "array": json.dumps(RECORDS),
    "array in UTF-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "wrapper": json.dumps({"paging": {"next": None}, "errors": [{"code": 1}], "data": RECORDS}, indent=1),
    "deep wrapper": json.dumps({"reply": {"ratings": RECORDS}}, indent=1),
    "lines": LINES,
    "fenced": f"```json\n// Ours\n{LINES}\n```\n",
    "gzipped lines": gzip.compress(LINES.encode("utf-8-sig")),
}


@pytest.mark.parametrize("content", FORMATS.values(), ids=FORMATS)
def test_every_format_gives_the_same_fields(content):
    assert [row.fields for row in read(content).rows] == FIELDS


def test_nested_values_are_found_by_path_and_the_rest_keep_their_shape():
    record = {"author": {"id": 7, "town": "Oslo"}, "place": "a", "tags": ["x"], "replies": [{"user": 1}]}
    table = read(json.dumps(record))
    assert table.headings == {"user": "author.id", "place": "place"}
    assert table.rows[0].fields == {"user": "7", "place": "a"}
    assert table.rows[0].others == {"author": {"town": "Oslo"}, "tags": ["x"], "replies": [{"user": 1}]}


def test_json_loses_what_postgres_cannot_store():
    [row] = read('{"user": "a\\u0000", "place": 1, "rating": NaN, "x": ["\\ud800b", 1e999]}').rows
    assert (row.fields, row.others) == ({"user": "a", "place": "1"}, {"x": ["b", None]})


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (json.dumps({"count": 2, "data": RECORDS}, indent=1), [4, 9]),
        (json.dumps(RECORDS), [1, 2]),
        (LINES.replace("\n", "\n\n"), [1, 3]),
        (workbook(Ratings=[[], [], *GRID]), [4, 5]),
        ('user,place\n"two\nlines",1\nb,2\n', [2, 4]),
    ],
    ids=range(5),
)
def test_a_row_knows_its_line(content, lines):
    assert [row.line for row in read(content).rows] == lines


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("user,place,rating\na,1,5\nb,4\n", "2 cells under 3 headings"),
        ("user,place,rating\na,1,5\nb,2,4,5\n", "4 cells under 3 headings"),
        ("user,place,rating\na,1,5\nTotal,,5\n", "totals"),
        ('{"user": 1, "place": 1}\n{"user": 2, "pla', "not valid JSON"),
        ('[{"user": 1, "place": 1}, 5]', "not a JSON object"),
    ],
    ids=range(5),
)
def test_a_faulty_row_leaves_the_others_whole(content, fault):
    good, bad = read(content).rows
    assert good.fault is None
    assert fault in bad.fault


NAMES = ["Mañana", "Göteborg Å", "Joe’s – £5", "€ 12", "Città", "Straße", "Þórsmörk við Seyðisfjörð"]
OTHER_SCRIPTS = {
    "cp1250": "Łódź",
    "cp1251": "Красная площадь",
    "cp1253": "Ακρόπολη",
    "cp1254": "Beyoğlu",
    "cp932": "東京タワー",
    "cp949": "경복궁",
    "gbk": "故宫博物院",
    "mac_roman": "Café Müller",
}


@pytest.mark.parametrize("name", [*NAMES, *OTHER_SCRIPTS.values(), "برج", "🏖", "é\x1b[2J"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_exactly(name, encoding):
    table = read(f"user,place\n{name},1\n".encode(encoding))
    assert (table.rows[0].fields["user"], list(table.notes)) == (name, [])


@pytest.mark.parametrize("name", NAMES)
def test_a_tiny_western_windows_file_is_read_exactly(name):
    assert read(f"user,place\n{name},1\n".encode("cp1252")).rows[0].fields["user"] == name


@pytest.mark.parametrize(("encoding", "name"), OTHER_SCRIPTS.items())
def test_a_guessed_code_page_is_shown_with_the_letters_it_gave(encoding, name):
    table = read(f"user,place\n{name},1\n".encode(encoding))
    [note] = table.notes
    assert "not in UTF-8" in note
    assert table.rows[0].fields["user"] in note


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp1250", ["Łódź", "Wrocław", "Świętokrzyska"]), ("cp1254", ["Beyoğlu", "Şişli", "Dolmabahçe Köşkü"])],
)
def test_english_prose_does_not_hide_a_central_european_or_turkish_code_page(encoding, names):
    prose = "This is one of the best places in the whole of the old town for a walk in the evening. " * 9
    content = "user,place,text\n" + "".join(f"{name},1,{prose}\n" for name in names)
    assert [row.fields["user"] for row in read(content.encode(encoding)).rows] == names


def test_a_byte_that_is_not_utf_8_is_noticed_at_the_end_of_a_long_file():
    table = read(("user,place\n" + "Ann,1\n" * 50_000 + "Zoë,2\n").encode("cp1252"))
    assert table.rows[-1].fields["user"] == "Zoë"


@pytest.mark.parametrize("text", ["=1+1", "+47 22", "-x", "@a", "'=1", "007", "52/684", "1" * 20])
def test_text_that_a_spreadsheet_would_change_is_marked_and_reads_back(text):
    assert as_spreadsheet_text(text) == f"'{text}"
    assert read(f"user,place\n'{text},'t Hoekje\n").rows[0].fields == {"user": text, "place": "'t Hoekje"}


def test_a_cell_merged_downwards_belongs_to_each_of_its_rows():
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(Ratings=GRID))), io.BytesIO()
    book["Ratings"].merge_cells("A2:A3")
    book.save(file)
    assert [row.fields["user"] for row in read(file.getvalue()).rows] == ["Zoë", "Zoë"]


def far_corner():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "user"
    book.save(file)
    return file.getvalue()


def with_parts(change):
    with zipfile.ZipFile(io.BytesIO(workbook(Ratings=GRID))) as whole:
        parts = {name: whole.read(name).decode() for name in whole.namelist()}
    return archive(parts | change(parts))


def one_text_in_many_cells(parts):
    rows = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>0</v></c></row>' for row in range(1, 601))
    return {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 2**20}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }


def test_a_workbook_reads_no_file_and_no_address_that_it_names(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    with Loopback() as server:
        for target in (secret.as_uri(), f"{server.url}/secret"):
            entity = f'<!DOCTYPE x [<!ENTITY outside SYSTEM "{target}">]>'

            def name_it(parts, entity=entity):
                return {
                    name: entity + xml.replace("Ann", "&outside;")
                    for name, xml in parts.items()
                    if "Ann" in xml
                }

            with suppress(Invalid):
                assert "hidden" not in str(read(with_parts(name_it)))
        assert not server.requests


REFUSED = {
    "copied text": (lambda: with_parts(one_text_in_many_cells), "524,288,000 bytes when unpacked"),
    "bzip2": (lambda: archive({"xl/workbook.xml": "x"}, zipfile.ZIP_BZIP2), "unusual compression"),
    "many entries": (lambda: workbook(A=GRID) + b"PK\x01\x02" * 100_000, "100,000 files and folders"),
    "many cells": (lambda: "user,place\n" + ("," * 5000 + "\n") * 10_000, "50,000,000 cells"),
    "41 levels": (lambda: '{"user": 1, "place": ' + "[" * 41 + "]" * 41 + "}", "more than 40 deep"),
    "close call": (lambda: "user,place\nPlzeň,1\n".encode("cp1250"), '"Plzeň,1", or in Windows-1252'),
    "gzip bomb": (lambda: gzip.compress(bytes(30 * 2**20)), "bytes when unpacked"),
    "zip bomb": (lambda: archive({"xl/workbook.xml": bytes(30 * 2**20)}), "bytes when unpacked"),
    "far corner": (far_corner, "counting the empty ones"),
    "many lines": (lambda: "\n" * 6_000_000, "lines"),
    "many columns": (lambda: "user,place" + "," * 6000, "columns"),
    "other zip": (lambda: archive({"a.csv": "user,place"}), "no xlsx workbook"),
    "cut workbook": (lambda: workbook(A=GRID)[:900], "damaged"),
    "two sheets": (lambda: workbook(A=GRID, B=GRID), '"A" and "B"'),
    "two lists": (lambda: json.dumps({"old": RECORDS, "new": RECORDS}), '"old" and "new"'),
    "cut array": (lambda: json.dumps(RECORDS, indent=1)[:-9], "line 10: it is not valid JSON"),
    "deep": (lambda: "[" * 100_000, "nested"),
    "repeated key": (lambda: '{"user": 1, "user": 2, "place": 1}', 'two values for "user"'),
    "stray quote": (lambda: 'user,place\n"Ann,1\nBo,2\n"Cy",3\n', "line 2: a quotation mark"),
    "no column": (lambda: '{"who": 1, "place": 1}', "--column user="),
}


@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=REFUSED)
def test_an_unreadable_file_is_refused_with_the_cause(make, cause):
    with pytest.raises(Invalid, match=cause):
        read(make())
