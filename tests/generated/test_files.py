"""The file readers, on tables written in every form and on bytes that are no table."""

import csv
import gzip
import io
import json
import zipfile
from contextlib import suppress

from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from roamkin.common.problems import Invalid
from roamkin.common.tables import Columns, as_spreadsheet_text, read_table, tidy
from roamkin.profiler.bundles import unpack

from ..common.test_tables import FORMATS, archive, workbook

HEADER = ["user", "place", "text"]
COLUMNS = Columns(dict.fromkeys(HEADER, ()), ["user"])
LETTERS = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"]) | st.sampled_from(",;\t|\"'\n=0.{[")
UNICODE = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
SAMPLES = [one.encode() if isinstance(one, str) else one for one in FORMATS.values()]
PIECES = [
    *'{}[]",;:\t\r\n\\\0 é',
    "user",
    '"user"',
    "1e999",
    "9" * 5000,
    "null",
    '"data"',
    "```",
    "\\ud800",
    "//",
]
many = settings(max_examples=5 * settings().max_examples)


def tables(letters=LETTERS):
    cell = st.text(letters, max_size=12).map(tidy)
    return st.lists(st.tuples(cell, cell), min_size=1, max_size=5).map(
        lambda rows: [[f"u{at}", f"p{place}", text] for at, (place, text) in enumerate(rows)]
    )


def delimited(rows, separator=",", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n", quoting=quoting)
    writer.writerows([HEADER, *([as_spreadsheet_text(cell) for cell in row] for row in rows)])
    return file.getvalue().replace("\r\n", line_end)


def check(content, rows):
    """The first cell of a column may end in ".0", which a column of whole numbers loses."""
    table = read_table("file", content, COLUMNS)
    read = [[row.fields.get(name, "").removesuffix(".0") for name in HEADER] for row in table.rows]
    assert read == [[tidy(cell).removesuffix(".0") for cell in row] for row in rows]


@many
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    UNICODE,
    st.sampled_from([bytes, gzip.compress]),
)
def test_delimited_text_reads_back(rows, separator, line_end, quoting, encoding, pack):
    check(pack(delimited(rows, separator, line_end, quoting).encode(encoding)), rows)


@many
@given(
    tables(),
    st.sampled_from(["lines", "array", "wrapper"]),
    st.booleans(),
    st.sampled_from([None, 1]),
    UNICODE,
)
def test_json_reads_back(rows, form, escaped, indent, encoding):
    records = [dict(zip(HEADER, row, strict=True)) for row in rows]
    documents = {"lines": records, "array": [records], "wrapper": [{"data": records}]}[form]
    written = (
        json.dumps(one, ensure_ascii=escaped, indent=None if form == "lines" else indent) for one in documents
    )
    check("\n".join(written).encode(encoding), rows)


@given(tables())
def test_a_workbook_reads_back(rows):
    check(workbook(Sheet=[HEADER, *([as_spreadsheet_text(cell) for cell in row] for row in rows)]), rows)


WORDS = {
    "cp1252": [
        "Café Müller",
        "Château d’If",
        "España",
        "São João",
        "Smørrebrød",
        "Città Alta",
        "à côté",
        "£12",
    ],
    "cp1250": ["Łódź", "Wrocław", "Świętokrzyska", "Český Krumlov", "Staré Město", "Győr", "Plzeň", "Gdańsk"],
    "cp1254": ["Beyoğlu", "Şişli", "Dolmabahçe Köşkü", "İzmir", "Çeşme", "Muğla", "Tekirdağ", "Eskişehir"],
    "cp1251": ["Красная площадь", "Эрмитаж", "Невский проспект", "Казань", "озеро Байкал", "Суздаль"],
    "cp1253": ["Ακρόπολη", "Θεσσαλονίκη", "Σαντορίνη", "Μετέωρα", "Ναύπλιο", "Κέρκυρα"],
    "cp932": ["東京タワー", "きよみずでら", "富士山の眺め", "おいしいラーメン", "浅草の寺", "ホテル"],
}


@many
@given(st.sampled_from(list(WORDS)), st.randoms(), st.sampled_from(["", " is a fine place for a long walk."]))
def test_a_windows_code_page_is_read_right_or_refused(encoding, random, prose):
    rows = [[f"u{at}", "p", word + prose] for at, word in enumerate(random.sample(WORDS[encoding], 5))]
    try:
        check(delimited(rows).encode(encoding), rows)
    except Invalid as refusal:
        if "is not in UTF-8" not in refusal.detail:
            raise


@st.composite
def damaged(draw, samples):
    content = bytearray(draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        piece = draw(st.binary(max_size=4) | st.sampled_from(PIECES).map(str.encode))
        content[at : at + draw(st.sampled_from([0, 1, len(piece), 50]))] = piece
    return bytes(content)


@st.composite
def workbooks_with_a_damaged_part(draw):
    with zipfile.ZipFile(io.BytesIO(FORMATS["xlsx"])) as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    name = draw(st.sampled_from([name for name in parts if name.startswith("xl/") and "theme" not in name]))
    return archive(parts | {name: draw(damaged([parts[name]]))})


@settings(
    max_examples=15 * settings().max_examples, phases=[Phase.generate]
)  # Shrinking a zip takes minutes.
@given(
    st.binary()
    | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda pieces: "".join(pieces).encode())
    | damaged(SAMPLES)
    | workbooks_with_a_damaged_part()
)
def test_any_bytes_give_rows_that_can_be_stored_or_an_error_that_names_the_file(content):
    try:
        told = [[row.fields, row.others] for row in read_table("given.dat", content, COLUMNS).rows]
    except Invalid as refusal:
        told = refusal.detail.partition("given.dat")[1] or None
    assert told is not None
    assert "\\u0000" not in json.dumps(told, ensure_ascii=False, allow_nan=False).replace("\\\\", "")
    json.dumps(told, ensure_ascii=False).encode()


@many
@given(damaged([archive({"a/1.jpg": b"picture" * 9, "../../up.jpg": b"x"})]))
def test_a_damaged_archive_gives_pictures_or_an_error(content):
    with suppress(Invalid):
        assert all(isinstance(picture, bytes) for picture in unpack("given.zip", content).pictures.values())
