"""A mirror that follows the database stays the same as one that is read afresh."""

import numpy as np
import pytest
from roamkin.common.callers import Caller
from roamkin.places.catalogue import Filters
from roamkin.places.mirror.changes import prune
from roamkin.places.mirror.live import Follower
from roamkin.places.tables import PlaceRow
from sqlalchemy import select, text
from sqlalchemy.orm import Session

OPERATOR = Caller(role="operator")


@pytest.fixture
def db(database):
    with Session(database.execution_options(isolation_level="AUTOCOMMIT")) as session:
        yield session


def seen(follower, db, source):
    """All that a mirror holds of a source, in terms that do not depend on slots."""
    with follower.current(db) as mirror:
        places, users = mirror.places, mirror.users
        shown = places.meeting(Filters(source=[source, f"{source}-b"]), OPERATOR)
        shown[mirror.twins.hidden(shown)] = False

        def links(side, slot):
            return [
                [
                    (one["number"], users.ids[one["user"]], places.ids[one["place"]])
                    for one in kind.of(side, [slot])
                ]
                for kind in (mirror.ratings, mirror.pairs, mirror.dismissals)
            ]

        columns = (places.names, places.raters, places.total, places.paired, places.fame, shown)
        return {
            key: ([column[slot] for column in columns], places.meaning(slot).tolist(), links("place", slot))
            for key, slot in places.slot_of.items()
            if key.startswith(source)
        } | {
            key: (users.rated[slot], users.alpha[slot].tolist(), links("user", slot))
            for key, slot in users.slot_of.items()
            if key.startswith(source)
        }


def test_every_kind_of_change_reaches_another_process(api, site, source, database, db):
    def at(place):
        return f"{source}:{place}"

    def rate(user, place, rating):
        site.call("PUT", f"/users/{user}/ratings/{at(place)}", json={"rating": rating})

    def follows():
        now = seen(follower, db, source)
        assert now == seen(Follower(database), db, source)
        return now

    follower = Follower(database)
    before = seen(follower, db, source)
    for user in ("stays", "leaves"):
        rate(user, "FR-club-0", 5)
        rate(user, "KR-club-0", 2)
        site.post("/pairs", user=user, place=at("FR-peak-0"), similar_place=at("KR-club-0"))
        site.call("PUT", f"/users/{user}/marks/{at('BR-peak-1')}", json={"mark": "dismissed"})
    api.load("places", f"{source}-b", "id,name,type,city\n1,Club One,attraction,Busan\n")
    grown = follows()
    assert grown.keys() - before.keys() == {at("stays"), at("leaves"), f"{source}-b:1"}
    assert not grown[f"{source}-b:1"][0][-1]

    rate("stays", "FR-club-0", 3)
    site.call("PUT", f"/users/stays/marks/{at('BR-peak-1')}", json={"mark": "saved"})
    site.finish(site.call("DELETE", "/users/leaves"))
    api.finish(api.call("DELETE", f"/places/{at('KR-club-0')}"))
    api.load(
        "places", source, "id,name,type,description\nKR-club-0,Back,hotel,An inn\nFR-peak-0,Hill,hotel,Low\n"
    )
    rate("arrives", "KR-club-0", 4)
    follows()
    db.execute(text("UPDATE places.ratings SET rating = 1 WHERE user_id = :id"), {"id": at("arrives")})
    after = follows()
    assert at("leaves") not in after
    assert after[at("FR-club-0")][0][1:3] == [1, 3]
    assert after[at("KR-club-0")][0][:3] == ["Back", 1, 1]
    assert after[f"{source}-b:1"][0][-1]


def test_no_change_is_missed_for_committing_late_or_leaving_the_log(site, source, database, db):
    def rename(connection, place, name):
        change = text("UPDATE places.places SET name = :name WHERE id = :id")
        connection.execute(change, {"name": name, "id": f"{source}:{place}"})

    def name(place):
        return seen(follower, db, source)[f"{source}:{place}"][0][0]

    follower = Follower(database)
    with database.begin() as slow:
        rename(slow, "FR-club-0", "Slow")
        rename(db, "FR-club-1", "Quick")
        assert (name("FR-club-0"), name("FR-club-1")) == ("Club One", "Quick")
    assert name("FR-club-0") == "Slow"

    rename(db, "FR-club-0", "Long ago")
    db.execute(text("UPDATE places.changes SET noted_at = now() - interval '2 hours'"))
    prune(db)
    assert name("FR-club-0") == "Long ago"

    rename(db, "FR-club-0", "Restored")
    db.execute(text("TRUNCATE places.changes"))
    assert name("FR-club-0") == "Restored"


def test_filters_choose_the_same_places_in_the_mirror_as_in_postgres(site, source, database, db):
    wishes = [
        {"type": ["hotel", "shop"], "country": ["JP", "FR"]},
        {"city": ["LYON", "Kyoto", "Atlantis"]},
        {"source": source, "latitude": 48.86, "longitude": 2.35, "radius_km": 400},
        {"latitude": -10, "longitude": 179, "radius_km": 9000},
    ]
    with Follower(database).current(db) as mirror:
        for viewer in (OPERATOR, Caller(role="client", sources=[source, "starter"])):
            for filters in (Filters(**wish) for wish in wishes):
                found = np.flatnonzero(mirror.places.meeting(filters, viewer))
                true = set(db.scalars(select(PlaceRow.id).where(*filters.conditions(viewer))))
                assert {mirror.places.ids[slot] for slot in found} == true != set()
