"""The routes for topics."""

import json
from collections.abc import Sequence
from itertools import batched
from typing import Self
from urllib.parse import quote

from flask_openapi import FileStorage
from pydantic import Field, model_validator

from ...common.callers import caller
from ...common.database import transaction
from ...common.jobs import Job, start_job
from ...common.peers import ask, post_form
from ...common.problems import Invalid, answer
from ...common.schemas import IdPath, Input, Method
from ...common.uploads import Uploads, file_name
from ...common.web import API, routes
from ..reviews.scope import Scope, visible_to
from ..tables import ReviewRow
from ..texts import Text
from .quotes import REVIEW_JOB, TEXT_JOB
from .results import ReviewTopics
from .stored import MOST_TEXTS, count_reviews, quick_topics, sample_reviews

MOST_PICTURES = 960
PICTURES_A_CALL = 64
api = routes("Topics")


class Manner(Input):
    method: Method = "default"
    k: int | None = Field(None, ge=1, le=100, description="How many topics; left out, the silhouette decides")


class TopicsRequest(Scope, Manner):
    texts: list[Text] | None = Field(
        None, max_length=MOST_TEXTS, description="Without them, the filters choose stored reviews"
    )

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if (self.texts is not None) == any(getattr(self, name) for name in Scope.model_fields):
            raise ValueError(
                f"send either texts, or filters for stored reviews ({', '.join(Scope.model_fields)})"
            )
        return self


class PicturesForm(Manner):
    pictures: Uploads = []


@api.post("/text/topics", responses={202: Job})
def start_topics(body: TopicsRequest) -> tuple[Job, int]:
    """Find the topics of some texts, or of the stored reviews of a place, a city or a source"""
    if body.texts is not None:
        return _start(TEXT_JOB, body.texts, body), 202
    conditions = body.conditions(caller())
    with transaction() as db:
        numbers, total = sample_reviews(db, conditions, MOST_TEXTS), count_reviews(db, conditions)
    return _start(REVIEW_JOB, numbers, body, total=total), 202


@api.post("/text/topics/pictures", responses={202: Job})
def start_picture_topics(form: PicturesForm) -> tuple[Job, int]:
    """Find the topics of photos from the concepts that they show; the photos are not kept"""
    if not 0 < len(form.pictures) <= MOST_PICTURES:
        raise Invalid(f"Send 1 to {MOST_PICTURES} pictures; this request has {len(form.pictures)}.")
    calls = batched(enumerate(form.pictures, 1), PICTURES_A_CALL)
    texts = [*_concepts(pictures) for pictures in calls]
    return _start(TEXT_JOB, texts, form, repeat_examples=True), 202


@api.get("/places/<id>/topics", responses={200: ReviewTopics})
def get_place_topics(path: IdPath, query: Manner) -> ReviewTopics:
    """Get a place's topics at once, from up to 1,000 of its analysed reviews"""
    with transaction() as db:
        found = quick_topics(db, [ReviewRow.place == path.id, *visible_to(caller())], query.method, query.k)
    if not found.total:  # Raises a 404 if the place is unknown too.
        answer(ask("places", "GET", f"{API}/places/{quote(path.id, safe='')}", caller()))
    return found


def _start(kind: str, items: list[str] | list[int], manner: Manner, **options: int) -> Job:
    chosen = manner.model_dump(include=set(Manner.model_fields))
    return start_job(kind, chosen | options, json.dumps(items).encode(), caller().user_source)


def _concepts(pictures: Sequence[tuple[int, FileStorage]]) -> list[str]:
    form = [("pictures", (file_name(file) or f"Picture {rank}", file.read())) for rank, file in pictures]
    reply = post_form("profiler", f"{API}/profiles/collection", caller(), form)
    return [", ".join(picture["concepts"]) for picture in answer(reply)["pictures"]]
