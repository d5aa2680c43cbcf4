import pytest
from roamkin.common.catalogue import PLACE_TYPES
from roamkin.common.ids import fold
from roamkin.places.place_rows import ImportOptions, read_places
from roamkin.places.starter import starter_files

PAPER_CITIES = {
    "KR": "Seoul, Busan, Daegu, Daejeon, Geoje, Incheon, Ulsan",
    "VN": "Hanoi, Ho Chi Minh City, Da Nang",
    "SG": "Singapore",
    "TH": "Bangkok, Phuket, Chiang Mai, Pattaya",
    "IN": "New Delhi, Mumbai",
    "JP": "Tokyo, Osaka, Kyoto, Fukuoka",
    "CN": "Beijing, Shanghai",
    "HK": "Hong Kong",
    "MO": "Macau",
    "GB": "London, Manchester, Cambridge, Liverpool, Birmingham",
    "ES": "Barcelona, Madrid, Seville, Malaga, Granada",
    "DE": "Berlin, Munich, Hamburg",
    "FR": "Paris, Nice, Lyon",
    "GR": "Santorini, Athens",
    "AT": "Vienna, Langenfeld",
    "IT": "Rome, Milan, Venice, Turin",
    "US": "New York, Los Angeles, Miami, Chicago, Washington, San Francisco",
    "BR": "Rio de Janeiro, Sao Paulo",
    "AR": "San Carlos de Bariloche, Pinamar, Buenos Aires",
    "CO": "Bogota, Pereira, Salento",
    "UY": "Montevideo, La Paloma",
    "CL": "Santiago, Punta Arenas",
    "MX": "Mexico City, Oaxaca",
    "CA": "Vancouver, Toronto, Montreal, Quebec City",
    "AU": "Melbourne, Sydney, Brisbane, Newcastle, Adelaide",
    "NZ": "Auckland, Queenstown, Wellington, Paihia, Wanaka, Hamilton",
}


def read(paths):
    reading = read_places([(path.name, path.read_bytes()) for path in paths], ImportOptions(source="starter"))
    assert reading.rejected == []
    return list(reading.places.values())


def test_a_thousand_described_places_of_every_type_with_no_invented_figures():
    places = read(starter_files())
    assert len(places) >= 1000
    assert {place.type for place in places} == set(PLACE_TYPES)
    assert all(place.description and place.country for place in places)
    assert {(place.rating, place.ranking, place.review_count) for place in places} == {(None, None, None)}


def test_the_84_cities_of_the_ourplaces_paper_are_covered():
    wanted = {
        (country, fold(city)) for country, cities in PAPER_CITIES.items() for city in cities.split(", ")
    }
    assert len(wanted) == 84
    assert wanted <= {(place.country, fold(place.city)) for place in read(starter_files())}


@pytest.mark.parametrize(
    "path", [path for path in starter_files() if path.stem != "antarctica"], ids=lambda path: path.stem
)
def test_each_inhabited_continent_has_beaches_mountains_wildlife_and_parties(path):
    text = " ".join(place.description.lower() for place in read([path]) if place.type == "destination")
    for words in (
        ["beach"],
        ["mountain", "peak"],
        ["wildlife", "elephant", "whale", "bear"],
        ["club", "nightlife", "part"],
    ):
        assert any(word in text for word in words), words
