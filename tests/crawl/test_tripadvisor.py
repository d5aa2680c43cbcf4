import datetime
from collections import Counter
from itertools import pairwise

import pytest
from pydantic import ValidationError
from roamkin.common.problems import Problem
from roamkin.places.crawl.options import TripAdvisorCrawl
from roamkin.places.crawl.tripadvisor import TripAdvisorCrawler

from .loopback import LOST, Loopback, Reply, too_many
from .terra import KINDS, LISBON, problem


@pytest.fixture
def crawl(terra, world):
    usual = {"cities": ["Lisbon"], "budget": 5000, "radius_km": 5, "contract_allows_storing": True}
    return lambda **options: world.crawl(TripAdvisorCrawler, **usual | options)


def test_all_four_kinds_are_found(crawl, terra, world):
    for kind in KINDS:
        terra.add(kind)
    crawl()
    assert [world.places[f"tripadvisor:{number}"].type for number in (1, 2, 3, 4)] == list(KINDS)


def test_a_place_keeps_its_rating_and_its_widest_rank_in_town(crawl, terra, world):
    rankings = [
        {"rank": 1, "total": 40, "category": "Museums", "geo_id": 189158},
        {"rank": 3, "total": 1234, "category": "Things to do", "geo_id": 189158},
        {"rank": 90, "total": 20000, "category": "Things to do", "geo_id": 189100},
    ]
    names = [{"language": "pt", "value": "Museu", "primary": True}, {"language": "en", "value": "Mu\0seum"}]
    terra.add(reviews=2, rankings=rankings, names=names)
    terra.add("hotel")
    crawl()
    museum, hotel = world.named()["Museum"], world.named()["Hotel 2"]
    assert (museum.rating, museum.ranking, museum.ranking_out_of, museum.review_count) == (4.5, 3, 1234, 2)
    assert (museum.city, museum.country, museum.latitude, museum.longitude) == ("Lisbon", "PT", *LISBON)
    assert (hotel.rating, hotel.ranking, hotel.review_count) == (None, None, None)


@pytest.mark.parametrize("caps_total", [False, True])
def test_a_city_is_covered_past_the_cap_with_each_place_once(crawl, terra, caps_total):
    terra.fill(400)
    terra.caps_total = caps_total
    result = crawl(radius_km=8)
    assert (result["added"], result["unchanged"], result["complete"]) == (400, 0, True)
    assert result["spent"] == terra.billed < 400 * 1.25


def test_a_building_with_more_places_than_the_cap_is_reported(crawl, terra):
    for _ in range(70):
        terra.add("shop")
    result = crawl()
    assert result["added"] == 60
    assert any("Only 60" in note for note in result["notes"])


def test_a_namesake_town_does_not_move_the_centre(crawl, terra, world):
    terra.add(at=(44.0, -70.1), geo_id=40713)
    terra.fill(2)
    crawl()
    assert set(world.named()) == {"Restaurant 2", "Restaurant 3"}


def test_reviews_are_paged_as_written_and_name_no_one(crawl, terra, world):
    terra.add(reviews=50)
    assert crawl(reviews_per_place=45)["reviews"]["added"] == 45
    review = world.reviews["tripadvisor:10000000000"]
    assert (review.place, review.text, review.language) == ("tripadvisor:1", "Vale a subida.", "pt")
    assert (review.title, review.stars, review.date) == ("Muito bom", 4, datetime.date(2026, 5, 4))
    assert "reviewer-handle" not in repr(world.reviews)


def test_crawling_again_changes_only_what_changed(crawl, terra):
    terra.fill(5, reviews=1)
    crawl()
    terra.locations[2]["traveler_ratings"]["overall"]["rating"] = 3.0
    result = crawl()
    assert (result["added"], result["updated"], result["unchanged"]) == (0, 1, 4)
    assert result["reviews"] == {"added": 0, "updated": 0, "unchanged": 5}


def test_closed_places_and_unreadable_records_are_left_out(crawl, terra, world):
    terra.add()
    terra.add(status={"value": "CLOSED"})
    terra.add(names=[])
    assert (crawl()["skipped"], list(world.places)) == (1, ["tripadvisor:1"])


@pytest.mark.parametrize("budget", [1, 10, 17, 45, 100])
def test_the_budget_is_never_passed(crawl, terra, budget):
    terra.fill(100, reviews=1)
    result = crawl(budget=budget)
    assert budget - 20 < terra.billed == result["spent"] <= budget
    assert not result["complete"]


@pytest.mark.parametrize("period", [3, 4, 7])
def test_the_budget_holds_across_crashes_and_lost_replies(crawl, terra, world, period):
    terra.fill(200, reviews=1)
    world.dies_at = lambda save: save % period == 0
    terra.fault = lambda request: LOST if len(terra.requests) % 5 == 0 else None
    result = crawl(budget=150)
    assert 0 < terra.billed <= result["spent"] <= 150


def test_an_interrupted_crawl_resumes_and_repeats_one_request_at_most(crawl, terra, world):
    terra.fill(25, reviews=1)
    crawl()
    requests, saves = len(terra.requests), world.saves
    for fatal in (2, 5, 6, 7, 8, saves // 2, saves):
        world.__init__()
        world.dies_at = fatal.__eq__
        terra.requests.clear()
        assert (crawl()["added"], len(world.reviews)) == (25, 25)
        assert len(terra.requests) <= requests + 1


def test_nothing_is_bought_twice_while_our_own_workers_are_down(crawl, terra, world):
    terra.fill(30)
    spent = crawl()["spent"]
    world.outages = 3
    assert crawl()["spent"] == spent


def test_searches_are_a_second_apart_and_a_long_crawl_shares_its_worker(crawl, terra, world):
    terra.fill(300)
    times = []
    terra.fault = lambda request: times.append(world.time)
    crawl()
    assert min(later - earlier for earlier, later in pairwise(times)) >= 1
    assert world.pauses


def test_failures_are_free_and_retry_after_is_obeyed(crawl, terra, world):
    terra.fill(3)
    times, faults = [], {2: too_many(7200), 3: problem(429, "Slow down"), 5: Reply(502, b"<html>")}
    terra.fault = lambda request: times.append(world.time) or faults.get(len(times))
    result = crawl()
    assert (result["added"], result["spent"]) == (3, terra.billed)
    assert times[2] - times[1] >= 7200


@pytest.mark.parametrize("body", [b"", b"<html>", {}, [], {"data": None}])
def test_an_empty_reply_is_tried_again(crawl, terra, body):
    terra.fill(3)
    terra.fail({3: Reply(200, body)})
    assert crawl()["added"] == 3


def test_a_page_that_is_empty_against_its_own_total_is_noted(crawl, terra):
    terra.fill(3)
    terra.fail({2: Reply(200, {"data": [], "pagination": {"total_elements": 9, "total_pages": 9}})})
    assert "did not list" in crawl()["notes"][-1]


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (400, 1), (500, 5), (429, 11)])
def test_a_lasting_failure_ends_the_crawl_without_quoting_the_key(crawl, terra, status, requests):
    terra.fault = lambda request: problem(status, f"Refused {terra.key}")
    with pytest.raises(Problem, match=f'answered {status} "Refused .the key.".*spent 0 units'):
        crawl()
    assert len(terra.requests) == requests


@pytest.mark.parametrize(("status", "calls"), [(403, 1), (404, 3), (500, 15)])
def test_places_are_kept_when_their_reviews_cannot_be_had(crawl, terra, status, calls):
    terra.fill(3, reviews=1)
    terra.fault = lambda request: problem(status, "No") if "reviews" in request.path else None
    result = crawl()
    assert (result["added"], result["reviews"]["added"]) == (3, 0)
    assert Counter("reviews" in request.path for request in terra.requests)[True] == calls
    assert f"answered {status}" in result["notes"][-1]


def test_an_unknown_city_is_noted_and_alone_is_an_error(crawl, terra):
    terra.add()
    assert 'nothing in "Atlantis"' in crawl(cities=["Atlantis", "Lisbon"])["notes"][0]
    with pytest.raises(Problem, match="Atlantis"):
        crawl(cities=["Atlantis"])


def test_the_key_follows_no_redirect_and_is_in_no_checkpoint_or_url(crawl, terra, world):
    terra.add()
    with Loopback() as elsewhere:
        terra.fail({3: Reply(307, headers={"Location": f"{elsewhere.url}/api/locations/nearby"})})
        with pytest.raises(Problem, match="redirect"):
            crawl()
        assert elsewhere.requests == []
    assert terra.key not in world.checkpoint + repr([request.query for request in terra.requests])


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_a_missing_or_malformed_key_is_refused_by_the_name_of_its_setting(crawl, configure, key):
    configure("ROAMKIN_TRIPADVISOR_KEY", key)
    with pytest.raises(Problem, match=r"^Set ROAMKIN_TRIPADVISOR_KEY"):
        crawl()


@pytest.mark.parametrize("stated", [{}, {"contract_allows_storing": False}])
def test_the_operator_must_state_that_their_contract_allows_storing(stated):
    with pytest.raises(ValidationError, match="forbid storing"):
        TripAdvisorCrawl(cities=["Lisbon"], budget=10, **stated)
