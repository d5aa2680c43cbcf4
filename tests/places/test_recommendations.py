import re

import pytest

from ..photos import form, only


def recommend(api, **wish):
    return api.post("/recommendations", **{"source": "starter", **wish})["items"]


def about(places, pattern):
    return sum(bool(re.search(pattern, f"{place['name']} {place['description']}", re.I)) for place in places)


def ids(places):
    return [place["id"] for place in places]


@pytest.mark.parametrize(
    ("factors", "pattern", "reason"),
    [
        (only(sun_chillout=1), "beach|sand|pool", "Sun & Chill-Out"),
        (only(action_fun=1), "club|coaster|ride|night|casino|part", "Action & Fun"),
        (
            only(nature_recreation=1),
            "forest|park|garden|lake|island|wild|bird|penguin|fall|mountain|wetland|volcano",
            "Nature & Recreation",
        ),
    ],
)
def test_factors_bring_fitting_places_with_the_reason(api, factors, pattern, reason):
    places = recommend(api, factors=factors)
    assert about(places, pattern) >= 8
    assert all(reason in place["reasons"][0] for place in places)


def test_a_sentence_brings_what_it_asks_for(api):
    assert about(recommend(api, text="I want to taste wine among the vineyards"), "wine|vine") >= 8


def test_concepts_narrow_what_factors_cannot_tell_apart(api):
    places = recommend(
        api, factors=only(social_sports=0.8, nature_recreation=0.8), concepts=["people skiing"], limit=5
    )
    assert about(places, r"\bski") >= 4
    assert places[0]["reasons"][0] == "Like your pictures of people skiing"


def test_liked_places_bring_their_like_and_are_left_out(api):
    [louvre] = api.get("/places", q="louvre museum", source="starter")["items"]
    places = recommend(api, liked=[louvre["id"]])
    assert louvre["id"] not in ids(places)
    assert about(places, "museum|galler") >= 8


def test_a_users_stored_profile_is_used(api, source):
    api.call("PUT", f"/users/{source}/profile", json={"factors": only(action_fun=1)})
    assert recommend(api, user=source) == recommend(api, factors=only(action_fun=1))


@pytest.mark.parametrize("wish", [{}, {"user": "stranger"}, {"factors": dict.fromkeys(only(), 0)}])
def test_a_stranger_gets_a_list_that_says_it_is_not_personal(api, wish):
    page = api.post("/recommendations", **wish)
    assert (page["personal"], len(page["items"])) == (False, 10)
    assert "Not personal" in page["items"][0]["reasons"][0]


def test_filters_and_exclusions_hold(api):
    wish = {"factors": only(sun_chillout=1), "type": ["hotel", "shop"], "country": ["jp", "KR"]}
    places = recommend(api, **wish)
    assert len(places) == 10
    assert all(place["type"] in ("hotel", "shop") and place["country"] in ("JP", "KR") for place in places)
    assert not set(ids(places)) & set(ids(recommend(api, exclude=ids(places), **wish)))
    assert recommend(api, city="Atlantis") == []


def test_a_thousand_places_come_in_pages_with_no_repeat_even_as_more_arrive(api, source):
    seen, cursor = [], None
    for number in range(5):
        page = api.post(
            "/recommendations", text="a beach", source=["starter", source], limit=200, cursor=cursor
        )
        seen, cursor = seen + ids(page["items"]), page["next"]
        api.load("places", source, f"name,type,description\nBeach {number},attraction,A beach\n")
    assert len(set(seen)) == 1000
    assert cursor is None


def test_a_page_is_not_ten_near_copies(api, source):
    copies = [f"Sunny Beach {number},attraction,Varna,A sandy beach for sunbathing" for number in range(12)]
    others = [
        "Blue Lagoon,attraction,Comino,Swim and sunbathe in a turquoise cove",
        "Palm Resort,hotel,Goa,Loungers and a pool by the sea",
    ]
    api.load("places", source, "\n".join(["name,type,city,description", *copies, *others]))
    assert about(recommend(api, source=source, factors=only(sun_chillout=1), limit=4), "Lagoon|Palm") == 2


@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("venue_examples/beach", "beach|sand"),
        ("jordan/jarash", "ruin|ancient|roman|temple|archaeolog"),
        ("sun/mountain", "mountain|peak|hik|alp|trek|trail|karst"),
    ],
)
def test_real_photos_bring_the_places_a_person_would_expect(api, data, folder, pattern):
    files = [
        (path.name, path.read_bytes()) for path in sorted((data / "photos/scenes" / folder).iterdir())[-5:]
    ]
    profile = api.call("POST", "/profiles", fields=form(files))
    assert about(recommend(api, factors=profile["factors"], concepts=profile["concepts"]), pattern) >= 7
