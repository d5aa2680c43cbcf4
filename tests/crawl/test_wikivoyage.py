import pytest
from roamkin.common.problems import Problem
from roamkin.places.crawl.wikivoyage import WikivoyageCrawler

from .loopback import LOST, Reply, too_many

ROMAN = {
    "Rome": "destination",
    "Flavian Amphitheatre": "attraction",
    "Trattoria del Ponte": "restaurant",
    "Mercato": "shop",
    "Albergo Fontana": "hotel",
    "Sistine Chapel": "attraction",
    "Lido": "attraction",
}


@pytest.fixture
def crawl(wiki, world):
    return lambda *cities, **options: world.crawl(WikivoyageCrawler, cities=cities or ["Rome"], **options)


@pytest.mark.parametrize("name", ["Rome", "rome", "Roma"])
def test_a_city_brings_its_districts_and_not_its_neighbours(crawl, world, name):
    crawl(name)
    assert {name: place.type for name, place in world.named().items()} == ROMAN
    assert {place.city for place in world.places.values()} == {"Rome"}


def test_the_country_comes_from_the_parents_unless_it_is_given(crawl, world):
    crawl()
    assert (world.named()["Mercato"].country, world.named()["Sistine Chapel"].country) == ("IT", "VA")
    assert "which country" in crawl("Naples")["notes"][0]
    crawl("Naples", country="Italy")
    assert world.named()["Castel Nuovo"].country == "IT"


def test_only_the_city_gets_the_position_of_the_page(crawl, world):
    crawl()
    rome = world.places["wikivoyage:Rome"]
    assert (rome.latitude, rome.longitude, rome.description) == (41.9, 12.5, "Rome is the capital of Italy.")
    assert world.named()["Mercato"].latitude is None


def test_two_names_with_one_wikidata_item_are_one_place(crawl, world):
    crawl()
    arena = world.places["wikivoyage:Q10285"]
    assert (arena.description, arena.latitude) == ("The largest arena of the empire.", 41.8902)


def test_a_name_is_one_place_within_a_page_and_two_across_pages(crawl, wiki):
    wiki.pages["Florence"] = "{{eat|name=Caffè Nero}} {{drink|name=CAFFE NERO|wikidata=Q5}}"
    wiki.pages["Florence/South"] = "{{eat|name=Caffè Nero}} {{eat|name=Caffe  nero}}"
    assert crawl("Florence")["added"] == 3


def test_every_place_credits_its_article_and_every_request_names_the_operator(crawl, wiki, world):
    crawl()
    assert {place.attributes["licence"] for place in world.places.values()} == {"CC BY-SA 4.0"}
    chapel = world.named()["Sistine Chapel"].attributes
    assert chapel["link"] == f"{wiki.url}/wiki/Vatican_City"
    assert chapel["attribution"] == 'Wikivoyage contributors, "Vatican City"'
    assert all(" (operator@example.org) urllib3/" in each.headers["User-Agent"] for each in wiki.requests)
    assert not any("X-API-Key" in each.headers for each in wiki.requests)


def test_crawling_again_changes_only_what_changed(crawl, wiki):
    crawl()
    wiki.pages["Rome/Trastevere"] = "{{eat|name=Forno}} {{eat|name=Trattoria del Ponte|price=€14}}"
    result = crawl("Rome", "Roma")
    assert (result["added"], result["updated"], result["unchanged"]) == (1, 1, 6)


def test_more_districts_than_one_request_may_name(crawl, wiki):
    wiki.pages |= {f"Florence/{number}": "{{see|name=Church}}" for number in range(60)}
    assert crawl("Florence")["added"] == 62


def test_a_crawl_killed_at_any_point_ends_the_same(crawl, wiki, world):
    crawl()
    places, requests = world.places, len(wiki.requests)
    for fatal in range(1, world.saves + 1):
        world.__init__()
        world.dies_at = fatal.__eq__
        wiki.requests.clear()
        assert (crawl()["added"], world.places) == (len(ROMAN), places)
        assert len(wiki.requests) <= requests + 1


@pytest.mark.parametrize(
    "fault",
    [
        too_many(60),
        too_many("soon"),
        Reply(503, b"<html>"),
        Reply(200, b""),
        Reply(200, {}),
        Reply(200, {"error": {"code": "maxlag", "info": "Waiting for a database server"}}),
        LOST,
    ],
)
def test_a_passing_failure_loses_nothing(crawl, wiki, world, fault):
    wiki.fault = lambda request: fault if len(wiki.requests) % 2 else None
    crawl()
    assert set(world.named()) == set(ROMAN)


def test_requests_keep_to_the_rate_limit_and_to_retry_after(crawl, wiki, world):
    crawl()
    assert len(wiki.requests) / world.time <= 200 / 60
    wiki.fail({len(wiki.requests) + 1: too_many(900)})
    crawl()
    assert world.time > 900


def test_an_error_sent_with_status_200_ends_the_crawl(crawl, wiki):
    wiki.fail({2: Reply(200, {"error": {"code": "badvalue", "info": "Unrecognized value"}})})
    with pytest.raises(Problem, match='badvalue "Unrecognized value"'):
        crawl()


def test_warnings_are_passed_on(crawl, wiki):
    wiki.fail({2: Reply(200, {"warnings": {"main": {"warnings": "Old parameter"}}, "query": {}})})
    assert "Wikivoyage warned: Old parameter" in crawl("Florence")["notes"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Atlantis", "no article"),
        ("Lazio", "region"),
        ("Paris", "several meanings"),
        ("Köln", "only English"),
    ],
)
def test_a_title_that_is_no_city_is_noted_and_alone_is_an_error(crawl, wiki, name, reason):
    wiki.pages |= {"Paris": "* [[Paris (Texas)]] {{Disamb}}", "Köln": "{{vCard|type=church|name=Dom}}"}
    assert reason in crawl(name, "Florence")["notes"][0]
    with pytest.raises(Problem, match=reason):
        crawl(name)


def test_no_request_is_made_without_a_contact(crawl, wiki, configure):
    configure("ROAMKIN_CRAWL_CONTACT", "")
    with pytest.raises(Problem, match="ROAMKIN_CRAWL_CONTACT"):
        crawl()
    assert wiki.requests == []
