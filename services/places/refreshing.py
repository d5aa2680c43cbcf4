"""The job that brings stored places up to date with the models that serve."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, exists, or_, select
from sqlalchemy.orm import Session, undefer

from ..common.arrays import Encoded
from ..common.backlog import work_off
from ..common.broker import Call
from ..common.job_runner import Run
from ..common.jobs import ensure_job
from ..common.place_pictures import Albums
from ..common.problems import Problem
from .encoding import ModelNames, encode_texts, model_names, score_texts
from .pictured import set_factors, stored_album, text_factors
from .storing import words_of
from .tables import PlaceRow

KIND = "places.refresh"
BATCH = 256
LOOK_SECONDS = 300


def _is_stale(now: ModelNames) -> ColumnElement[bool]:
    return or_(
        PlaceRow.factors_model != now.model,
        PlaceRow.meaning_model != now.meaning_model,
        PlaceRow.album["model"].astext != now.model,
    )


def refresh_places(run: Run) -> dict[str, Any]:
    asked: list[ModelNames] = []

    def stale() -> ColumnElement[bool]:
        asked[:] = [model_names()]  # Once a batch, as another model may take over meanwhile.
        return _is_stale(asked[0])

    refreshed = work_off(
        run, PlaceRow.number, stale, lambda places: _refresh(run.db, places, asked[0]), BATCH
    )
    return {"refreshed": refreshed}


def _refresh(db: Session, places: Sequence[PlaceRow], now: ModelNames) -> None:
    """Only what a model's change has touched is computed again."""
    unembedded = [place for place in places if place.meaning_model != now.meaning_model]
    unscored = [place for place in places if place.text_model != now.text_model and place not in unembedded]
    encodings = encode_texts([words_of(place) for place in unembedded], "batch") if unembedded else []
    if unscored:
        ids = [place.id for place in unscored]
        db.scalars(select(PlaceRow).where(PlaceRow.id.in_(ids)).options(undefer(PlaceRow.meaning))).all()
        meanings = Encoded(np.array([place.meaning for place in unscored]), now.meaning_model)
        encodings += score_texts([words_of(place) for place in unscored], meanings, "batch")
    for place in places:
        place.factors_model = now.model
    for place, encoding in zip([*unembedded, *unscored], encodings, strict=True):
        place.concepts, place.text_model = encoding.concepts, encoding.text_model
        place.factors_model = encoding.factors_model
        if place.meaning_model != encoding.meaning_model:
            place.meaning, place.meaning_model = encoding.meaning, encoding.meaning_model
        set_factors(place, encoding.factors, stored_album(place))
    if pictured := {place.id: place for place in places if place.album}:
        albums = Albums.model_validate(Call("profiler.sum_up_albums", list(pictured), lane="batch").result())
        for place_id, place in pictured.items():
            set_factors(place, text_factors(place), albums.places[place_id])
    db.flush()


class Lookout:
    """Notices other models where no promotion announced them: a new release, or another heads file."""

    def __init__(self) -> None:
        self._next = 0.0

    def __call__(self, db: Session) -> None:
        if time.monotonic() < self._next:
            return
        with suppress(Problem):  # The model workers are not up yet; the next sweep asks again.
            if db.scalar(select(exists().where(_is_stale(model_names("interactive", patience=2))))):
                ensure_job(db, KIND)
            self._next = time.monotonic() + LOOK_SECONDS


JOBS = {KIND: refresh_places}
