"""The ways in which TripAdvisor, its scrapers and other languages write a place."""

import csv
import io
import json

import pytest
from roamkin.common.problems import Invalid
from roamkin.places.catalogue import PlaceFields
from roamkin.places.export_files import as_csv, as_json_lines, attribute_columns
from roamkin.places.place_rows import ImportOptions, read_places

PAGE = "https://www.tripadvisor.com/{}_Review-g1-d77-Reviews-Somewhere.html"


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_places([("places.csv", content)], ImportOptions(source="s", **options))


def one(record, **options):
    reading = read(json.dumps(record), **options)
    assert reading.rejected == []
    [place] = reading.places.values()
    return place


def facts(place, names):
    return {name: getattr(place, name) for name in names}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"rank": "#3 of 1,234 things to do in Bath"}, {"ranking": 3, "ranking_out_of": 1234}),
        ({"rank": "14/26.457"}, {"ranking": 14, "ranking_out_of": 26457}),
        ({"rank": "Nr. 2 von 1.100 Hotels"}, {"ranking": 2, "ranking_out_of": 1100}),
        ({"rank": "0", "rating": "-1"}, {"ranking": None, "rating": None}),
        ({"badge": "**N.º 8** de 1,050 Cafés en León"}, {"ranking": 8, "ranking_out_of": 1050}),
        ({"rank": 2, "badge": "#9 of 40 cafés"}, {"ranking": 2, "ranking_out_of": None}),
        ({"opened": "3/12"}, {"ranking": None}),
        ({"reviews": "1,195 reviews"}, {"review_count": 1195}),
        ({"avis": "(1\u202f195 avis)"}, {"review_count": 1195}),
        ({"reviews": "1.2K"}, {"review_count": 1200}),
        ({"rating": "4.5 of 5 bubbles"}, {"rating": 4.5}),
        ({"rating": "4,0 sur 5"}, {"rating": 4}),
        ({"rating": "8.6/10"}, {"rating": 4.3}),
        ({"aggregateRating": {"ratingValue": 90, "bestRating": 100}}, {"rating": 4.5}),
        (
            {"Excellent": 3, "Very good": 1, "Average": 0, "Poor": 0, "Terrible": 1},
            {"rating": 4, "review_count": 5},
        ),
        ({"lat": "33,86° S", "lng": "151.2 E"}, {"latitude": -33.86, "longitude": 151.2}),
        ({"lat": 0, "lng": 0}, {"latitude": None, "longitude": None}),
        ({"localidad": "León 37000,", "país": "España"}, {"city": "León", "country": "ES"}),
        ({"Ville": "Bonn", "Pays": "Allemagne"}, {"city": "Bonn", "country": "DE"}),
        ({"Ort": "Graz", "Land": "Österreich", "Bewertung": "3,5"}, {"country": "AT", "rating": 3.5}),
        ({"address": "1 High St, Hanoi 10000 Vietnam"}, {"country": "VN"}),
        ({"address": "1 High St, Atlanta, Georgia"}, {"country": None}),
        ({"description": "No description available."}, {"description": None}),
    ],
)
def test_a_form_gives_its_values(cells, expected):
    assert facts(one({"name": "Inn", "type": "hotel", **cells}), expected) == expected


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("Museum", "attraction"),
        ("Art Galleries", "attraction"),
        ("Things to Do", "attraction"),
        ("Sehenswürdigkeiten", "attraction"),
        ("Guest house", "hotel"),
        ("B&B", "hotel"),
        ("Beach resort", "hotel"),
        ("FoodEstablishment", "restaurant"),
        ("Café, Museum", "restaurant"),
        ("Museum shop", "shop"),
        ("Ciudad", "destination"),
    ],
)
def test_a_kind_of_place_maps_to_our_type_and_is_kept(label, kind):
    place = one({"name": "X", "category": label})
    assert (place.type, place.attributes) == (kind, {"subtype": label})


def test_a_note_is_a_rating_in_french_and_a_remark_in_english():
    assert one({"Nom": "Chez Jo", "Type": "Auberge", "Note": "4,5"}).rating == 4.5
    assert one({"Name": "Jo's", "Type": "Hotel", "Note": "Shut"}).attributes == {"Note": "Shut"}


def test_the_type_option_covers_a_kind_that_we_do_not_know():
    assert one({"name": "X", "category": "Italian"}, type="restaurant").type == "restaurant"


def test_a_page_address_gives_the_type_and_id_of_a_json_ld_block():
    place = one(
        {
            "@type": "LocalBusiness",
            "name": "Old Mill",
            "url": PAGE.format("Attraction"),
            "address": {"addressLocality": "Bath", "addressCountry": {"@type": "Country", "name": "UK"}},
            "aggregateRating": {"ratingValue": "4.2", "reviewCount": 31},
        }
    )
    expected = {"id": "s:77", "type": "attraction", "city": "Bath", "country": "GB", "review_count": 31}
    assert facts(place, expected) == expected


def test_a_content_api_shop_is_a_shop_in_the_city_of_its_ancestors():
    place = one(
        {
            "location_id": "5",
            "name": "Corn Market",
            "category": {"name": "attraction"},
            "subcategory": [{"name": "shopping"}],
            "ancestors": [{"level": "City", "name": "Cork"}, {"level": "Country", "name": "Ireland"}],
            "ranking_data": {"ranking": "4", "ranking_out_of": "60"},
        }
    )
    expected = {"id": "s:5", "type": "shop", "city": "Cork", "country": "IE", "ranking_out_of": 60}
    assert facts(place, expected) == expected


def test_swapped_columns_stop_the_import_and_the_advice_works():
    swapped = "name,type,rank,rating\nA,hotel,4.5,52/684\nB,hotel,4,7/684\nC,hotel,5,3/5\n"
    with pytest.raises(
        Invalid, match=r'line 2: rating "52/684".*--column ranking=rating --column rating=rank'
    ):
        read(swapped)
    places = read(swapped, columns={"ranking": "rating", "rating": "rank"}).places.values()
    assert [(place.rating, place.ranking) for place in places] == [(4.5, 52), (4, 7), (5, 3)]


def test_an_empty_heading_keeps_a_column_as_an_attribute():
    place = one({"name": "X", "type": "hotel", "rating": "8.7"}, columns={"rating": ""})
    assert (place.rating, place.attributes) == (None, {"rating": "8.7"})


AWKWARD = [
    PlaceFields(id="s:007", source="s", name='=HYPERLINK("x")', type="shop", latitude=-1e-5, longitude=0),
    PlaceFields(
        id="s:a-b~0123456789ab",
        source="s",
        name="'t Hoekje",
        type="hotel",
        city="Paris 75001",
        country="NA",
        description='- one; "two"\n- three',
        rating=10 / 3,
        review_count=0,
        attributes={
            "=phone": "+47 22",
            "badge": "#3 of 9 hotels",
            "rank": "high",
            "source": "survey",
            "Name": "other",
            "padded": " e\u0301\r\n",
            "rooms": 12,
            "tags": ["a", {"b": None}],
        },
    ),
]


def exported(places):
    return as_csv(places, attribute_columns(place.attributes for place in places))


@pytest.mark.parametrize("write", [exported, as_json_lines])
def test_an_export_reads_back_as_it_was(write):
    assert list(read(write(AWKWARD)).places.values()) == AWKWARD


def test_no_exported_text_starts_a_formula():
    rows = csv.reader(io.StringIO(exported(AWKWARD).decode("utf-8-sig")))
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))] == ["-1e-05"]


@pytest.mark.parametrize(
    ("file", "count", "kind"),
    [
        ("exports/apify-hotels.json", 159, "hotel"),
        ("exports/content-api-details.json", 1, "hotel"),
        ("exports/json-ld-hotel.json", 1, "hotel"),
        ("exports/euro-restaurants.csv", 6027, "restaurant"),
        ("exports/mexico-restaurants.csv", 2137, "restaurant"),
        ("ourplaces/places.csv", 505, "hotel"),
        ("london/places.csv", 975, "attraction"),
        ("us-hotels/places.csv", 2269, "hotel"),
        ("wikivoyage/places.csv.gz", 21197, "attraction"),
        ("reviews/hotels-places.csv", 668, "hotel"),
    ],
)
def test_real_files_are_read_whole_and_survive_an_export(data, file, count, kind):
    reading = read((data / file).read_bytes())
    places = list(reading.places.values())
    assert (len(places), reading.rejected, places[0].type) == (count, [], kind)
    assert read(exported(places)) == reading


def test_the_published_table_with_its_columns_put_right_matches_the_cleaned_one(data):
    published = (data / "exports/ourplaces-as-published.csv").read_bytes()
    with pytest.raises(Invalid, match="--column ranking=rating --column rating=rank"):
        read(published)
    fixed = read(published, columns={"ranking": "rating", "rating": "rank"}).places
    cleaned = read((data / "ourplaces/places.csv").read_bytes()).places
    names = ("name", "type", "city", "country", "rating", "ranking", "ranking_out_of")
    assert [facts(place, names) for place in fixed.values()] == [
        facts(place, names) for place in cleaned.values()
    ]
