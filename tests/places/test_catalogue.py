import pytest

FILE = """id,name,type,city,country,description,rating,price
a/1,Plage Dorée,attraction,Sète,France,A long sandy beach for swimming and sunbathing,4.5,free
2,Musée d'Art,attraction,Sète,FR,Paintings and sculpture from five centuries,,12
3,Plage,hotel,Nice,FR,,,
"""


def counts(result):
    return [result[name] for name in ("added", "updated", "unchanged", "removed")]


def names(api, **query):
    return [place["name"] for place in api.get("/places", **query)["items"]]


@pytest.fixture(scope="module")
def french(api):
    api.load("places", "french", FILE)
    return "french"


def test_an_imported_place_has_its_fields_and_factors(api, french):
    [found] = api.get("/places", q="doree", source=french)["items"]
    place = api.get(f"/places/{found['id']}")
    assert (place["country"], place["rating"], place["ranking"], place["attributes"]) == (
        "FR",
        4.5,
        None,
        {"price": "free"},
    )
    assert max(place["factors"], key=place["factors"].get) == "sun_chillout"


def test_importing_again_changes_only_what_changed(api, source):
    assert counts(api.load("places", source, FILE)) == [3, 0, 0, 0]
    assert counts(api.load("places", source, FILE)) == [0, 0, 3, 0]
    edited = FILE.replace("4.5", "4").replace(
        "Paintings and sculpture from five centuries", "Now a techno nightclub"
    )
    before = api.get(f"/places/{source}:2")["factors"]["action_fun"]
    assert counts(api.load("places", source, edited)) == [0, 2, 1, 0]
    assert api.get(f"/places/{source}:2")["factors"]["action_fun"] > before + 0.2
    assert api.get("/places", q="doree", source=source)["items"][0]["rating"] == 4


def test_replacing_removes_what_the_file_lacks_unless_it_has_bad_rows(api, source):
    api.load("places", source, FILE)
    job = api.finish(api.start_import("places", source, FILE.replace("4.5", "45"), mode="replace"))
    assert (job["state"], "line 2" in job["error"]) == ("failed", True)
    assert len(names(api, source=source)) == 3
    assert counts(api.load("places", source, FILE.rsplit("3,Plage")[0], mode="replace")) == [0, 0, 2, 1]


def test_a_source_can_be_removed(api, source):
    api.load("places", source, FILE)
    assert api.finish(api.call("DELETE", f"/sources/{source}"))["result"] == {"removed": 3}
    assert names(api, source=source) == []
    assert api.refusal("DELETE", f"/sources/{source}")[0] == 404


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"q": "PLAGE"}, ["Plage", "Plage Dorée"]),
        ({"q": "art musée"}, ["Musée d'Art"]),
        ({"q": "%"}, []),
        ({"city": "sete", "country": "France"}, ["Musée d'Art", "Plage Dorée"]),
        ({"type": ["hotel", "shop"]}, ["Plage"]),
    ],
)
def test_search_and_filters(api, french, query, found):
    assert names(api, source=french, **query) == found


@pytest.mark.parametrize("query", [{}, {"q": "a"}])
def test_paging_gives_each_place_once(api, query):
    query = {**query, "source": "starter", "country": "JP"}
    paged, cursor = [], ""
    while cursor is not None:
        page = api.get("/places", limit=7, cursor=cursor, **query)
        paged, cursor = paged + page["items"], page["next"]
    assert len(paged) > 14
    assert paged == api.get("/places", limit=200, **query)["items"]
