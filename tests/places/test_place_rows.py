import gzip

import pytest
from roamkin.common.problems import Invalid
from roamkin.places.place_rows import ImportOptions, read_places

CLEAN = """id,name,type,city,country,description,rating,review_count,latitude
1,Café Müller,restaurant,Köln,DE,"Cakes, coffee; and a ""view"".",4.5,1195,50.94
2,Praia do Forte,attraction,São Paulo,BR,,,,-12.57
"""
SEMICOLONS = """ID;Name;Type;City;Country;Description;Rating;Review Count;Latitude
1;Café Müller;Restaurant;Köln;Germany;"Cakes, coffee; and a ""view"".";4,5;1.195;50,94
2;Praia do Forte;ATTRACTIONS;São Paulo;br;;N/A;;-12,57
"""


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_places([("places.csv", content)], ImportOptions(source="s", **options))


def test_a_clean_file_is_read_and_unknowns_stay_unknown():
    cafe, beach = read(CLEAN).places.values()
    assert (cafe.id, cafe.name, cafe.rating, cafe.review_count) == ("s:1", "Café Müller", 4.5, 1195)
    assert cafe.description == 'Cakes, coffee; and a "view".'
    assert (beach.rating, beach.description, beach.latitude) == (None, None, -12.57)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        f"Our places, 2026\n\n{CLEAN}",
        f"sep=;\n{SEMICOLONS}",
        SEMICOLONS,
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content) == read(CLEAN)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("3,,hotel,,,,,,", "no name"),
        ("3,Inn,spaceport,,,,,,", '"spaceport"'),
        ("3,Inn,hotel,,Narnia,,,,", '"Narnia"'),
        ("3,Inn,hotel,,,,52/684,,", 'rating "52/684" is not between 0 and 5. Is this the ranking?'),
        ("3,Inn,hotel,,,,,12.5,", 'review_count "12.5"'),
        ("3,Inn,hotel,,,a, b,,,1", "10 cells under 9 headings"),
        ("3,Inn,hotel,,,Near the sea, 4.5,,,", "10 cells under 9 headings"),
        ("3,Inn,hotel,,,4.5,3,50.1", "8 cells under 9 headings"),
        ("1.23457E+15,Inn,hotel,,,,,,", "rounded by a spreadsheet"),
        ("1,Inn,hotel,,,,,,", "also on line 2"),
    ],
)
def test_a_bad_row_is_reported_with_its_line_and_the_rest_go_in(row, reason):
    reading = read(f"{CLEAN}{row}\n")
    assert len(reading.places) == 2
    [rejected] = reading.rejected
    assert rejected["line"] == 4
    assert reason in rejected["reason"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("label,type\nInn,hotel", "--column name="),
        ("name,Name,type\nA,B,hotel", "two columns"),
        ('name,type\n"Inn,hotel\nBar,restaurant\n', "line 2: a quotation mark"),
        (gzip.compress(CLEAN.encode())[:40], "damaged gzip"),
        (bytes(range(256)) * 9, "not text"),
        ("name,city\nInn,Oslo\n", "--type hotel"),
        ("name,type,rating\nInn,hotel,8.7\nLodge,hotel,9\nHut,hotel,4\n", "--column rating= and no heading"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content)


def test_chosen_columns_defaults_and_other_columns():
    [place] = read(
        "Nombre,link\nLa Playa,http://x\n", columns={"name": "nombre"}, type="hotel", country="Mexico"
    ).places.values()
    assert (place.name, place.type, place.country, place.attributes) == (
        "La Playa",
        "hotel",
        "MX",
        {"link": "http://x"},
    )


def test_rows_without_ids_keep_their_identity_and_namesakes_are_kept():
    first = read("name,type,description\nInn,hotel,Old\nBar,restaurant,\nInn,hotel,Another\n")
    edited = read("name,type,description\nBar,restaurant,\nInn,hotel,New\nInn,hotel,Another\n")
    assert len(first.places) == 3
    assert first.places.keys() == edited.places.keys()
