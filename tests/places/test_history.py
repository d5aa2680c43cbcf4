"""Recommendations and predictions from ratings, and what happens to users' data."""

import json
import random

import pytest
from roamkin.places.recommending.signals import WEIGHTS

from ..photos import only
from .sample import THEMES, catalogue, own_ids


def rate(site, source, user, place, rating):
    site.call("PUT", f"/users/{user}/ratings/{source}:{place}", json={"rating": rating})


def listed(site, **wish):
    return site.post("/recommendations", **{"limit": 50, **wish})["items"]


def ratings_file(rows):
    return "user,place,rating\n" + "".join(f"{user},{place},{rating}\n" for user, place, rating in rows)


def counts(result):
    return [result[name] for name in ("added", "updated", "unchanged", "removed", "rejected_count")]


def test_one_new_rating_brings_what_fellow_travellers_did_with_a_true_reason(api, site, source):
    api.load(
        "ratings",
        source,
        ratings_file((user, place, 5) for user in range(9) for place in ("FR-club-1", "BR-peak-1")),
    )
    rate(site, source, "new", "FR-club-1", 5)
    places = listed(site, user="new")
    assert own_ids(places)[0] == "BR-peak-1"
    assert places[0]["reasons"][0] == "9 travellers who rated Club Two also rated this"
    assert "FR-club-1" not in own_ids(places)
    assert len(places) == 35
    assert all(place["reasons"] and 0 <= place["score"] <= 1 for place in places)


def test_a_dislike_pushes_its_like_down_and_a_like_up(site, source):
    rate(site, source, "fan", "FR-club-0", 5)
    rate(site, source, "foe", "FR-club-0", 1)
    fan, foe = (own_ids(listed(site, user=user, country="KR")) for user in ("fan", "foe"))
    assert fan[0] == "KR-club-0"
    assert all("club" in place for place in foe[-3:])


def test_a_stated_taste_comes_before_the_history(site, source):
    rate(site, source, "mixed", "FR-club-0", 5)
    assert "beach" in own_ids(listed(site, user="mixed", factors=only(sun_chillout=1)))[0]


def test_cities_are_recommended_with_their_best_places(api):
    cities = api.post(
        "/recommendations/cities", text="temples and zen gardens", source="starter", country="JP"
    )["items"]
    assert cities[0]["city"] == "Kyoto"
    assert [place["city"] for place in cities[0]["places"]] == ["Kyoto"] * 3
    assert len({city["city"] for city in cities}) == len(cities)


def test_predictions_follow_the_place_and_the_users_habit(site, source):
    for theme in THEMES:
        rate(site, source, "harsh", f"FR-{theme}-0", 2)
    places = [f"{source}:KR-peak-0", f"{source}:KR-peak-2"]
    harsh, stranger = (
        [item["rating"] for item in site.post("/predictions", user=user, places=places)["items"]]
        for user in ("harsh", "x")
    )
    assert 5 >= stranger[0] > stranger[1] >= 1
    assert harsh[0] < stranger[0]
    assert site.refusal("POST", "/predictions", json={"user": "x", "places": ["none"]})[0] == 404
    assert (
        site.refusal("POST", "/predictions", json={"user": "x", "places": places, "method": "paper"})[0]
        == 409
    )


def test_the_papers_prediction_follows_cognitive_neighbours(site, source):
    for user in ("me", "neighbour"):
        site.post("/pairs", user=user, place=f"{source}:FR-club-0", similar_place=f"{source}:KR-club-1")
    for user, place, rating in (
        ("me", "FR-peak-0", 3),
        ("neighbour", "FR-peak-0", 3),
        ("neighbour", "BR-peak-0", 5),
    ):
        rate(site, source, user, place, rating)
    [predicted] = site.post("/predictions", user="me", places=[f"{source}:BR-peak-0"], method="paper")[
        "items"
    ]
    assert predicted["rating"] == pytest.approx(3 + (5 - 4))


def test_ratings_import_again_unchanged_and_report_bad_rows(api, site, source):
    rows = [(1, "FR-club-0", 5), (1, "FR-club-1", 4), (2, "FR-club-0", 3)]
    result = api.load(
        "ratings", source, ratings_file([*rows, (2, "nowhere", 3), (3, "FR-club-0", 0), ("", "FR-club-0", 1)])
    )
    assert counts(result) == [3, 0, 0, 0, 3]
    assert [row["line"] for row in result["rejected"]] == [5, 6, 7]
    rate(site, source, "1", "BR-club-0", 2)
    edited = "UserID;Item;Stars\n1;FR-club-0;5\n1;FR-club-1;4,5\n"
    assert api.load("ratings", source, edited, dry_run="true")["columns"]["rating"] == "Stars"
    assert counts(api.load("ratings", source, edited, mode="replace")) == [0, 1, 1, 1, 0]
    assert [row["rating"] for row in site.get("/users/1")["ratings"]] == [5, 2, 4.5]


@pytest.mark.parametrize(
    ("rows", "form", "cause"),
    [
        ([(user, "FR-club-0", user) for user in range(1, 11)], {}, "above 5"),
        ([(1, "a", 1)], {"place_source": "none"}, "no places"),
    ],
)
def test_a_ratings_file_that_cannot_be_right_is_refused_whole(api, site, source, rows, form, cause):
    assert cause in api.finish(api.start_import("ratings", source, ratings_file(rows), **form))["error"]


def test_pairs_import_and_purging_their_source_unlearns_them(api, site, source):
    survey, file = (
        f"{source}-survey",
        "user,place,similar_place\n1,FR-club-0,KR-club-2\n1,FR-peak-0,FR-peak-0\n",
    )
    assert counts(api.load("pairs", survey, file, place_source=source)) == [1, 0, 0, 0, 1]
    assert counts(api.load("pairs", survey, file, place_source=source)) == [0, 0, 1, 0, 1]
    assert api.get(f"/users/{survey}:1/cognition")["alpha"]["factors"] > 1
    api.finish(api.call("DELETE", f"/sources/{survey}"))
    assert api.refusal("GET", f"/users/{survey}:1")[0] == 404
    assert len(site.get("/places", limit=50)["items"]) == 36


def test_deleting_a_place_takes_its_pairs_and_ratings(api, site, source):
    site.post("/pairs", user="one", place=f"{source}:FR-club-0", similar_place=f"{source}:KR-club-2")
    rate(site, source, "one", "KR-club-2", 4)
    assert api.finish(api.call("DELETE", f"/places/{source}:KR-club-2"))["result"] == {"removed": 1}
    left = site.get("/users/one")
    assert (left["pairs"], left["ratings"], set(left["cognition"]["alpha"].values())) == ([], [], {1})


def test_a_user_is_exported_whole_and_erased_without_trace(api, site, source, database):
    untouched = listed(site)
    site.call("PUT", "/users/leaving/profile", json={"factors": only()})
    site.post("/pairs", user="leaving", place=f"{source}:FR-club-0", similar_place=f"{source}:KR-club-2")
    rate(site, source, "leaving", "BR-peak-2", 5)
    exported = site.get("/users/leaving")
    assert (exported["profile"]["factors"], len(exported["pairs"]), len(exported["ratings"])) == (
        only(),
        1,
        1,
    )
    job = site.call("DELETE", "/users/leaving")
    assert site.finish(job)["state"] == "done"
    assert api.client().refusal("GET", f"/jobs/{job['id']}")[0] == 404
    assert site.refusal("GET", "/users/leaving")[0] == 404
    assert listed(site) == untouched
    with database.connect() as connection:
        assert (
            connection.exec_driver_sql(
                "SELECT count(*) FROM common.jobs WHERE options::text ~ 'leaving'"
            ).scalar()
            == 0
        )


def test_evaluating_beats_the_baselines_and_leaves_the_data_alone(stack, site, source):
    """Each simulated user visits one theme in every country."""
    dice = random.Random(0)
    trips = {user: (dice.choice(list(THEMES)), dice.randrange(3)) for user in range(150)}
    rows = [
        (user, f"{country}-{theme}-{grade}", 5 - grade)
        for user, (theme, grade) in trips.items()
        for country in ("FR", "KR", "BR")
    ]
    stack.api.load("ratings", source, ratings_file(rows))
    pairs = "".join(
        f"pairer{user},FR-{theme}-0,KR-{theme}-{user % 3}\n" for user in range(6) for theme in THEMES
    )
    stack.api.load("pairs", source, f"user,place,similar_place\n{pairs}")
    before = site.get("/users/1")

    measured = json.loads(stack.run("evaluate", "places", "--source", source, "--users", 40, "--json").stdout)
    ours, pearson, popular = measured["ratings"]["methods"]
    assert ours["ndcg"] > max(pearson["ndcg"], popular["ndcg"])
    assert ours["rmse"] < popular["rmse"]
    assert {row["neighbors"] for row in measured["pairs"]["neighbors"]} == {5, 10, 20, 30, 50}
    assert "NDCG@10" in stack.run("evaluate", "places", "--source", source, "--users", 10).stdout
    assert site.get("/users/1") == before
    assert not json.loads(stack.run("train", "places", "--source", source, "--json").stdout)["adopted"]


def test_refitting_adopts_weights_that_suit_the_data_better_until_rolled_back(stack, site, source):
    """These simulated users never return to a city, which the shipped weights do not expect."""
    dice = random.Random(0)
    rows = [
        (user, f"{country}-{dice.choice(list(THEMES))}-{dice.randrange(3)}", 4)
        for user in range(150)
        for country in ("FR", "KR", "BR")
    ]
    stack.api.load("ratings", source, ratings_file(rows))
    listed_before = listed(site, user="7", limit=5)
    try:
        refit = json.loads(stack.run("train", "places", "--source", source, "--json").stdout)
        assert refit["adopted"], refit
        assert refit["weights"]["same_city"] < WEIGHTS["same_city"], refit
        assert listed(site, user="7", limit=5) != listed_before
    finally:
        stack.run("models", "rollback", "blend")
    assert listed(site, user="7", limit=5) == listed_before


def test_pages_repeat_nothing_when_the_user_rates_between_them(site, source):
    seen, cursor = [], ""
    while cursor is not None:
        page = site.post("/recommendations", user="busy", limit=7, cursor=cursor)
        seen, cursor = seen + own_ids(page["items"]), page["next"]
        rate(site, source, "busy", seen[-1], 5)
    assert len(seen) == len(set(seen)) == 36


def test_a_site_is_not_told_where_another_sites_user_went(api, site, source):
    other = api.client(sources=[source])
    for place in ("FR-club-1", "BR-peak-1"):
        rate(other, source, "private", place, 5)

    def told(client):
        return any(
            "also rated" in reason
            for place in listed(client, liked=[f"{source}:FR-club-1"])
            for reason in place["reasons"]
        )

    assert (told(other), told(site)) == (True, False)


def test_each_source_learns_how_much_its_own_ratings_say(api, site, source):
    noisy, dice, places = (
        f"{source}-noisy",
        random.Random(0),
        [line.split(",")[0] for line in catalogue().splitlines()[1:]],
    )
    api.load("places", noisy, catalogue())
    habits = [(user, place, 1 + user % 5) for user in range(100) for place in dice.sample(places, 6)]
    api.load("ratings", source, ratings_file(habits))
    api.load(
        "ratings",
        noisy,
        ratings_file(
            (user, place, 1 + (turn + user // 50) % 5) for turn, (user, place, _) in enumerate(habits)
        ),
    )

    def guess(name):
        rate(api, name, f"{name}:new", "FR-club-1", 1)
        return api.post("/predictions", user=f"{name}:new", places=[f"{name}:KR-club-1"])["items"][0][
            "rating"
        ]

    assert guess(source) < 2.6 < 3 < guess(noisy)


def test_a_users_own_rating_outlasts_the_same_file_and_a_files_outlasts_reviews(api, site, source):
    def theirs():
        found = site.get("/users/ana/ratings")["items"]
        return {one["place"].partition(":")[2]: one["rating"] for one in found}

    def file(beach):
        return ratings_file([("ana", "FR-beach-0", beach), ("ana", "FR-club-0", 4)])

    reviews = "user,place,stars,text\nana,FR-peak-0,3,Steep.\n"
    api.load("reviews", source, f"{reviews}ana,FR-club-0,1,Loud.\n")
    assert counts(api.load("ratings", source, file(5), mode="replace")) == [1, 1, 0, 0, 0]
    rate(site, source, "ana", "FR-beach-0", 1)
    assert counts(api.load("ratings", source, file(5))) == [0, 0, 2, 0, 0]
    api.load("reviews", source, reviews, mode="replace")
    assert theirs() == {"FR-beach-0": 1, "FR-club-0": 4, "FR-peak-0": 3}
    assert counts(api.load("ratings", source, file(2))) == [0, 1, 1, 0, 0]
    rate(site, source, "ana", "FR-club-0", 4)
    api.load("ratings", source, ratings_file([("ana", "FR-peak-0", 5)]))
    api.load("ratings", source, ratings_file([("bo", "FR-club-0", 4)]), mode="replace")
    assert theirs() == {"FR-club-0": 4, "FR-peak-0": 3}


def test_one_listing_does_not_hide_the_branches_of_a_chain(api, source):
    def cafes(count):
        return "id,name,type,city\n" + "".join(f"{at},Bean There,restaurant,Oslo\n" for at in range(count))

    api.load("places", source, cafes(1))
    api.load("places", f"{source}-b", cafes(3))
    found = api.get("/places", source=[source, f"{source}-b"])["items"]
    assert sum(place["id"].startswith(f"{source}-b:") for place in found) == 3
