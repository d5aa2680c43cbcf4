import pytest
from roamkin.places.crawl.wikitext import Article


def listings(wikitext):
    return Article("Town", wikitext).listings()


@pytest.mark.parametrize(
    ("wikitext", "found"),
    [
        ("{{See | Name = Tower }}", [("Tower", "attraction")]),
        ("{{ LISTING\n| Type=Sleep | name=Inn}}", [("Inn", "hotel")]),
        ("{{marker|type=drink|name=Cellar}}", [("Cellar", "restaurant")]),
        ("== Buy ==\n=== Markets ===\n{{listing|name=Hall}}", [("Hall", "shop")]),
        ("== Cope ==\n{{listing|name=Embassy}}", []),
        ("{{go|name=Station}} {{listing|type=go|name=Airport}} {{marker|type=city|name=Next}}", []),
        ("{{see|name=|content=No name.}} {{see|name=<!-- to do -->}}", []),
        ("{{do|name=Old <!-- or new? | --> Baths}}", [("Old Baths", "attraction")]),
        ("<!-- {{eat|name=Closed}} -->", []),
        ("{{see|name=[[Town/Port|''The'' Port]] &amp; pier}}", [("The Port & pier", "attraction")]),
        ("{{eat|name=''Open}} {{eat|name=Next''}}", [("Open", "restaurant"), ("Next", "restaurant")]),
    ],
)
def test_listings_are_named_and_typed(wikitext, found):
    assert [(listing.name, listing.type) for listing in listings(wikitext)] == found


@pytest.mark.parametrize(
    ("fields", "point"),
    [
        ("lat=41.9|long=-12.5", (41.9, -12.5)),
        ("LAT= 41.9, |Long=\N{MINUS SIGN}12,5°", (41.9, -12.5)),
        ("lat=0|long=32.5", (0, 32.5)),
        ("lat=|long=", (None, None)),
        ("lat=41.9", (None, None)),
        ("lat=41.9.1|long=12.5", (None, None)),
        ("lat=41°54'N|long=12°30'E", (None, None)),
        ("lat=419|long=12.5", (None, None)),
        ("lat=NaN|long=inf", (None, None)),
        ("lat=0|long=0", (None, None)),
    ],
)
def test_malformed_coordinates_are_unknown(fields, point):
    assert listings(f"{{{{see|name=Tower|{fields}}}}}")[0].point == point


@pytest.mark.parametrize(
    ("field", "description"),
    [
        ("content=Near [[Rome/Trevi|the fountain]] in [[Rome]].", "Near the fountain in Rome."),
        ("description=Under its other name.", "Under its other name."),
        ("content=See [https://example.org the map].<ref>A book</ref>", "See the map."),
        ("content=[[File:A.jpg|thumb|A view]]Tall.<br>Old.", "Tall. Old."),
        ("content={{km|3}} out, for {{EUR|5}}.{{dead link|May 2020}}", "3 km out, for EUR 5."),
        ("content= ", None),
    ],
)
def test_a_description_is_plain_text(field, description):
    assert listings(f"{{{{see|name=Tower|{field}}}}}")[0].description == description


def test_details_are_cleaned_and_blank_ones_left_out():
    fields = "url=https://example.org/a?b=1{{dead link|May 2020}}|hours=Tu-Su|price=|wikidata=none"
    details = listings(f"{{{{see|name=Tower|{fields}}}}}")[0].details
    assert details == {"website": "https://example.org/a?b=1", "hours": "Tu-Su", "tags": "see"}
