"""Erasing a user, judged by searching every table for what they left."""

import uuid

from pgvector.sqlalchemy import HALFVEC, VECTOR
from roamkin.common.jobs import JobRow
from roamkin.common.migrations import SCHEMAS
from sqlalchemy import LargeBinary, insert, inspect, text

from ..nlp.lab import tourbert_layout
from ..releases import filling
from ..stack import eventually
from .sample import catalogue


def _may_hold_words(column):
    return not isinstance(column["type"], LargeBinary | HALFVEC | VECTOR)


def tables_holding(database, *marks):
    """A row counts as text, and its files byte for byte."""
    found = set()
    with database.connect() as connection:
        for schema in SCHEMAS:
            for (_, table), columns in inspect(connection).get_multi_columns(schema).items():
                files = [column["name"] for column in columns if isinstance(column["type"], LargeBinary)]
                words = ", ".join(f'"{column["name"]}"' for column in columns if _may_hold_words(column))
                tests = [f"strpos(ROW({words})::text, :mark) > 0"]
                tests += [f"position(convert_to(:mark, 'UTF8') IN one.{name}) > 0" for name in files]
                query = text(f"SELECT EXISTS (SELECT FROM {schema}.{table} one WHERE {' OR '.join(tests)})")
                if any(connection.scalar(query, {"mark": mark}) for mark in marks):
                    found.add(f"{schema}.{table}")
    return found


def test_nothing_of_an_erased_user_is_left_in_any_table(stack, api, database, source, tmp_path):
    user, word = f"leaver{uuid.uuid4().hex[:8]}", "zanzibarian"
    site = filling.Retrying(stack.url, api.client(user_source=source).key)
    api.load("places", source, catalogue())
    filling.add_traveller(site, source, user)
    filling.add_own_places(site, source, user, f"The {word} shop")
    filling.add_reviews(
        api, source, (user, f"The {word} staff were kind."), ("stayer", "The beach was clean.")
    )
    assert word in str(api.finish(api.post("/text/topics", source=[source]))["result"])
    encoders = [filling.add_encoder(api, tourbert_layout(tmp_path / name)) for name in "ab"]
    studies = [
        filling.join_profile_study(api, site, user, f"I am {word}."),
        filling.join_cluster_study(api, site, user, encoders),
    ]
    reviews = f"place,user,text\nFR-club-0,{user},So {word}!\nFR-club-0,stayer,Loud.\n"
    rehearsed = api.finish(api.start_import("reviews", source, reviews, dry_run="true"))
    api.load("ratings", source, f"user,place,rating\n{user},KR-club-0,2\n", dry_run="true")
    member = filling.sign_up(stack.url, f"{word} {source}", f"{source}:FR-beach-1").export()["user"]
    marks = (user, word, member.partition(":")[2])
    assert tables_holding(database, *marks) >= {
        *(f"places.{name}" for name in ("users", "ratings", "pairs", "marks", "suggestions")),
        *("profiler.corrections", "profiler.participants", "nlp.reviews", "nlp.study_ratings"),
        *("gateway.accounts", "gateway.sessions", "common.jobs", "common.kept_replies"),
    }

    for job in (site.call("DELETE", f"/users/{user}"), api.call("DELETE", f"/users/{member}")):
        assert api.finish(job)["state"] == "done"
    assert tables_holding(database, *marks) == set()
    assert [review["text"] for review in api.get("/reviews", source=source)["items"]] == [
        "The beach was clean."
    ]
    assert [row["text"] for row in api.get(f"/jobs/{rehearsed['id']}")["result"]["sample"]] == ["Loud."]

    for path in (*studies, *(f"/models/{encoder}" for encoder in encoders)):
        api.call("DELETE", path)
    api.finish(api.call("DELETE", f"/sources/{source}"))


def test_an_import_that_was_sent_before_an_erasure_does_not_bring_the_user_back(api, database, source):
    user = f"leaver{uuid.uuid4().hex[:8]}"
    api.load("places", source, catalogue())
    with database.connect() as connection:
        connection.detach()
        # An import that a worker's death has left half way: its row is there, and no one is at it yet.
        connection.execute(text("SELECT pg_advisory_lock(hashtextextended(:id, 0))"), {"id": source})
        options = {"source": source, "file_name": "late.csv"}
        file = f"user,place,rating\n{user},FR-club-0,4\n".encode()
        connection.execute(
            insert(JobRow).values(id=source, kind="places.import_ratings", options=options, file=file)
        )
        connection.commit()
        erasure = api.call("DELETE", f"/users/{source}:{user}")
        eventually(lambda: api.get(f"/jobs/{erasure['id']}")["state"] != "queued")
    assert api.finish({"id": source})["result"]["added"] == 1
    api.finish(erasure)
    assert tables_holding(database, user) == set()
    api.finish(api.call("DELETE", f"/sources/{source}"))


def test_an_unfinished_import_does_not_bring_a_purged_source_back(api, database, source):
    api.load("places", source, catalogue())
    with database.connect() as connection:
        connection.detach()
        connection.execute(text("SELECT pg_advisory_lock(hashtextextended(:id, 0))"), {"id": source})
        options, file = {"source": source, "file_name": "late.csv"}, b"name,type\nLate Inn,hotel\n"
        connection.execute(insert(JobRow).values(id=source, kind="places.import", options=options, file=file))
        connection.commit()
        purge = api.call("DELETE", f"/sources/{source}")
        eventually(lambda: api.get(f"/jobs/{source}")["state"] == "cancelled")
    assert api.finish(purge)["state"] == "done"
    assert api.get("/places", source=source)["items"] == []
