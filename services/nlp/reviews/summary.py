"""What visitors say about a place: by aspect, over time, and beside similar places."""

import datetime
from collections import defaultdict
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field, computed_field
from sqlalchemy import ColumnElement, Date, cast, func, select
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.peers import ask
from ...common.problems import answer
from ...common.reviews import Quote
from ...common.schemas import Input, Output
from ...common.web import API
from ..sentiment.scale import Aspect
from ..sentiment.weights import sentiment_model, shipped_name
from ..tables import OpinionRow, ReviewRow
from .quotes import best_quotes
from .scope import of_places, visible_to

LOOKALIKES_TRIED = 60


class SummaryQuery(Input):
    since: datetime.date | None = None
    until: datetime.date | None = None
    period: Literal["month", "quarter", "year"] = "quarter"
    quotes: int = Field(2, ge=0, le=10, description="Of praise, and of complaint, for each aspect")
    similar: int = Field(4, ge=0, le=20, description="How many similar places to set beside it")


class Tally(Output):
    """Counts of reviews."""

    negative: int = 0
    neutral: int = 0
    positive: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def count(self) -> int:
        return self.negative + self.neutral + self.positive

    @computed_field(description="The share of praise less the share of complaint, from -1 to 1")  # type: ignore[prop-decorator]
    @property
    def score(self) -> float | None:
        return round((self.positive - self.negative) / self.count, 3) if self.count else None


class Tallies(Output):
    sentiment: Tally = Tally()
    aspects: dict[Aspect, Tally] = {}


class Period(Tallies):
    start: datetime.date


class SimilarPlace(Tallies):
    id: str
    name: str


class AspectSummary(Tally):
    aspect: Aspect
    praise: list[Quote]
    complaints: list[Quote]
    similar_score: float | None = Field(description="The mean score of the similar places")


class Summary(Output):
    place: str
    reviews: int = Field(description="More than `sentiment.count` while some wait to be analysed")
    stars: float | None
    sentiment: Tally
    aspects: list[AspectSummary] = Field(description="The most discussed first")
    over_time: list[Period]
    similar: list[SimilarPlace]
    model: str
    aspect_model: str


def summarise(db: Session, caller: Caller, place_id: str, query: SummaryQuery) -> Summary:
    # This also settles that the place exists and that the caller sees it.
    target = f"{API}/places/{quote(place_id, safe='')}"
    if query.similar:
        target += f"/similar?scope=anywhere&limit={LOOKALIKES_TRIED}"
    names = {
        place["id"]: place["name"] for place in answer(ask("places", "GET", target, caller)).get("items", [])
    }

    seen = visible_to(caller)
    seen += [ReviewRow.date >= query.since] if query.since else []
    seen += [ReviewRow.date <= query.until] if query.until else []
    ours = [ReviewRow.place == place_id, *seen]
    reviewed = set(
        db.scalars(
            select(ReviewRow.place)
            .where(of_places(list(names)), ReviewRow.label.is_not(None), *seen)
            .distinct()
        )
    )
    others = [other for other in names if other in reviewed][: query.similar]
    by_place = _tallies(db, ReviewRow.place, [of_places([place_id, *others]), *seen])
    similar = [SimilarPlace(id=other, name=names[other], **dict(by_place[other])) for other in others]
    period = cast(func.date_trunc(query.period, ReviewRow.date), Date)
    by_period = _tallies(db, period, [*ours, ReviewRow.date.is_not(None)])
    quotes = best_quotes(db, ours, query.quotes)
    count, stars = db.execute(select(func.count(), func.avg(ReviewRow.stars)).where(*ours)).one()
    aspects = [
        AspectSummary(
            **dict(tally),
            aspect=aspect,
            praise=quotes[place_id, aspect, 2],
            complaints=quotes[place_id, aspect, 0],
            similar_score=_mean(
                [other.aspects[aspect].score or 0 for other in similar if aspect in other.aspects]
            ),
        )
        for aspect, tally in by_place[place_id].aspects.items()
    ]
    return Summary(
        place=place_id,
        reviews=count,
        stars=stars and round(stars, 2),
        sentiment=by_place[place_id].sentiment,
        aspects=sorted(aspects, key=lambda one: (-one.count, one.aspect)),
        over_time=[Period(start=start, **dict(by_period[start])) for start in sorted(by_period)],
        similar=similar,
        model=sentiment_model(db),
        aspect_model=shipped_name(),
    )


def _mean(scores: list[float]) -> float | None:
    return round(sum(scores) / len(scores), 3) if scores else None


def _tallies(db: Session, key: Any, which: list[ColumnElement[bool]]) -> dict[Any, Tallies]:
    def counts(label: Any) -> list[Any]:
        return [func.count().filter(label == at).label(name) for at, name in enumerate(Tally.model_fields)]

    key = key.label("key")
    tallies: dict[Any, Tallies] = defaultdict(Tallies)
    for row in db.execute(select(key, *counts(ReviewRow.label)).where(*which).group_by(key)):
        tallies[row.key].sentiment = Tally.model_validate(row)
    by_aspect = (
        select(key, OpinionRow.aspect, *counts(OpinionRow.label))
        .join_from(ReviewRow, OpinionRow)
        .where(*which)
    )
    for row in db.execute(by_aspect.group_by(key, OpinionRow.aspect).order_by(OpinionRow.aspect)):
        tallies[row.key].aspects[row.aspect] = Tally.model_validate(row)
    return tallies
