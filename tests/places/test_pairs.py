from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
from roamkin.places.cognition.neighbors import places_paired_by
from roamkin.places.cognition.pairs import relearn
from roamkin.places.mirror.mirror import Mirror
from roamkin.places.tables import PairRow
from roamkin.places.users import hold_users
from sqlalchemy.orm import Session

from .sample import THEMES, own_ids


def pair(site, source, user, place, similar, **more):
    return site.post(
        "/pairs", user=user, place=f"{source}:{place}", similar_place=f"{source}:{similar}", **more
    )


def by_theme(site, source, user):
    """Pairs places that are the same sort of thing, however they are rated."""
    return [pair(site, source, user, f"FR-{theme}-0", f"KR-{theme}-2") for theme in THEMES][-1]


def by_figures(site, source, user):
    themes = list(THEMES)
    return [pair(site, source, user, f"FR-{themes[at]}-0", f"BR-{themes[at - 1]}-0") for at in range(4)][-1]


def test_alpha_starts_at_one_and_the_very_next_request_differs(site, source):
    path = f"/places/{source}:FR-beach-1/similar"
    assert set(site.get("/users/new/cognition")["alpha"].values()) == {1}
    before = site.get(path, user="new")["items"]
    alpha = pair(site, source, "new", "FR-palace-0", "KR-palace-2")["alpha"]
    assert alpha["factors"] > 1
    assert alpha["meaning"] > max(alpha["rating"], alpha["ranking"], alpha["review_count"])
    best = site.get(path, user="new")["items"][-1]
    assert best["score"] != before[-1]["score"]
    assert best["score"] == pytest.approx(
        sum(alpha[name] * best["features"][name] for name in alpha) / 5, abs=1e-4
    )


def test_a_pair_keeps_the_papers_record_counts_once_and_can_be_undone(site, source):
    first = pair(site, source, "one", "FR-club-0", "KR-club-1")
    shown = [f"{source}:KR-peak-{grade}" for grade in range(3)]
    for _ in range(2):
        second = pair(site, source, "one", "FR-peak-0", "KR-peak-2", shown=shown, changes=2)
    [stored, _] = site.get("/users/one/pairs")["items"]
    assert (stored["shown"], stored["changes"], stored["place"]) == (shown, 2, f"{source}:FR-peak-0")
    assert second["pattern"]["rating"] == pytest.approx(
        first["pattern"]["rating"] + stored["features"]["rating"], abs=1e-5
    )
    assert site.refusal("DELETE", f"/users/another/pairs/{stored['id']}")[0] == 404
    assert (
        site.call("DELETE", f"/users/one/pairs/{stored['id']}")["alpha"] == first["alpha"] != second["alpha"]
    )


def test_concurrent_pairs_from_one_user_lose_no_update(site, source):
    ends = [
        (f"FR-{first}-0", f"KR-{second}-{grade}")
        for first, second in permutations(THEMES, 2)
        for grade in range(2)
    ]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda both: pair(site, source, "busy", *both), ends))
    assert sorted(reply["pairs"] for reply in replies) == list(range(1, 25))
    for name, total in site.get("/users/busy/cognition")["pattern"].items():
        assert total == pytest.approx(sum(reply["pair"]["features"][name] for reply in replies), abs=1e-4)


def test_a_bad_pair_is_refused_and_makes_no_user(site, source):
    body = {"user": "nobody", "place": f"{source}:FR-club-0"}
    assert site.refusal("POST", "/pairs", json={**body, "similar_place": body["place"]})[0] == 422
    assert site.refusal("POST", "/pairs", json={**body, "similar_place": "starter:paris-fr"})[0] == 404
    assert site.refusal("GET", "/users/nobody")[0] == 404


def test_neighbours_think_alike_bring_their_places_and_stay_within_a_site(api, site, source):
    for user, habit in (("me", by_theme), ("like", by_theme), ("unlike", by_figures)):
        habit(site, source, user)
    by_theme(api.client(), source, "outsider")
    pair(site, source, "like", "BR-club-1", "KR-club-0")
    neighbors = site.get("/users/me/neighbors")["items"]
    assert [neighbor["user"] for neighbor in neighbors] == [f"{source}:like", f"{source}:unlike"]
    assert neighbors[0]["similarity"] > 0.9 > 0 > neighbors[1]["similarity"]
    places = site.post("/recommendations", user="me", limit=50)["items"]
    liked_minded = [
        place for place in places if "Chosen by people who pair places the way you do" in place["reasons"]
    ]
    assert set(own_ids(liked_minded)) == {"BR-club-1", "KR-club-0"}
    assert site.get("/users/stranger/neighbors")["items"] == []

    graph = site.get("/network")
    layers = {node["id"]: node["layer"] for node in graph["nodes"]}
    assert sorted(key for key, layer in layers.items() if layer == "user") == [
        f"user/{source}:{user}" for user in ("like", "me", "unlike")
    ]
    crossings = {(layers[edge["source"]], layers[edge["target"]]) for edge in graph["edges"]}
    assert crossings == {
        ("place", "place"),
        ("cognition", "place"),
        ("cognition", "cognition"),
        ("user", "cognition"),
        ("user", "user"),
    }


TABLE_1_PAIRS = [(0.87, 0.78, 0.67), (0.59, 0.64, 0.73), (0.66, 0.71, 0.66), (0.51, 0.58, 0.43)]
TABLE_1_USERS = {"U1": [0, 1, 3], "U2": [0, 1, 2], "U3": [0, 3], "U4": [0, 1, 2], "U5": [1, 2, 3]}
TABLE_1_PATTERNS = {
    "U1": (1.97, 2, 1.83),
    "U2": (2.12, 2.13, 2.06),
    "U3": (1.38, 1.36, 1.1),
    "U4": (2.12, 2.13, 2.06),
    "U5": (1.76, 1.93, 1.82),
}


def test_table_1_of_the_paper(api, source, database):
    api.load(
        "places",
        source,
        "id,name,type\n" + "".join(f"P{number},Place {number},hotel\n" for number in range(1, 9)),
    )
    site, names = api.client(user_source=source), ("rating", "ranking", "review_count")
    with Session(database) as db, db.begin():
        users = [f"{source}:{user}" for user in TABLE_1_USERS]
        hold_users(db, users)
        for user, columns in zip(users, TABLE_1_USERS.values(), strict=True):
            for at in columns:
                ends = {"place_id": f"{source}:P{2 * at + 1}", "similar_place_id": f"{source}:P{2 * at + 2}"}
                db.add(
                    PairRow(
                        user_id=user,
                        **ends,
                        features=dict(zip(names, TABLE_1_PAIRS[at], strict=True)),
                        changes=0,
                        shown=[],
                        rivals=[],
                    )
                )
        relearn(db, users)
        mirror = Mirror.read(db)
    votes = places_paired_by(mirror, {f"{source}:{user}": 1 for user in ("U1", "U2", "U4")})
    counts = {mirror.places.ids[slot]: count for slot, count in zip(*votes, strict=True)}

    for user, published in TABLE_1_PATTERNS.items():
        pattern = site.get(f"/users/{user}/cognition")["pattern"]
        assert [pattern[name] for name in names] == pytest.approx(published)
    nearest = site.get("/users/U1/neighbors", method="paper", limit=2)["items"]
    assert [neighbor["user"] for neighbor in nearest] == [f"{source}:U2", f"{source}:U4"]
    assert {place for place, count in counts.items() if count == max(counts.values())} == {
        f"{source}:P{number}" for number in range(1, 5)
    }
    assert own_ids(site.post("/recommendations", user="U1", method="paper", neighbors=2)["items"]) == [
        "P5",
        "P6",
    ]
