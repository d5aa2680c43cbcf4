"""Visitors' own words."""

from collections import defaultdict

from sqlalchemy import ColumnElement, Select, func, select, tuple_
from sqlalchemy.orm import Session

from ...common.callers import Caller
from ...common.reviews import Quote
from ..sentiment.scale import LABELS
from ..tables import OpinionRow, ReviewRow
from .scope import of_places, visible_to

LONGEST = 400
SPARE = 4
"""Runners-up that are fetched, since reviews repeat one another."""


def best_quotes(
    db: Session, which: list[ColumnElement[bool]], each: int
) -> dict[tuple[str, str, int], list[Quote]]:
    """By place, aspect and class, for praise and complaint."""
    group = (ReviewRow.place, OpinionRow.aspect, OpinionRow.label)
    rank = func.row_number().over(partition_by=group, order_by=(OpinionRow.aptness.desc(), ReviewRow.id))
    ranked = (
        select(OpinionRow, rank.label("rank")).join(ReviewRow).where(*which, OpinionRow.label != 1).subquery()
    )
    words = func.concat_ws("\n", func.nullif(ReviewRow.title, ""), ReviewRow.text)
    sentence = func.substr(words, ranked.c.start + 1, func.least(ranked.c.length, LONGEST + 1))
    best = select(ranked.c.aspect, ranked.c.label, ReviewRow.place, ReviewRow.id, ReviewRow.date, sentence)
    best = best.join(ReviewRow, ReviewRow.number == ranked.c.review).where(ranked.c.rank <= each + SPARE)
    quotes: dict[tuple[str, str, int], list[Quote]] = defaultdict(list)
    for aspect, label, place, review, date, text in db.execute(best.order_by(ranked.c.rank)):
        text = text.strip() if len(text) <= LONGEST else f"{text[:LONGEST].rsplit(' ', 1)[0]}…"
        chosen = quotes[place, aspect, label]
        if len(chosen) < each and all(text.casefold() != other.text.casefold() for other in chosen):
            chosen.append(Quote(text=text, aspect=aspect, sentiment=LABELS[label], review=review, date=date))
    return quotes


def highlights(db: Session, caller: Caller, place_ids: list[str]) -> dict[str, Quote]:
    """For each place, a line on the aspect with the most praise net of complaint."""
    which = [of_places(place_ids), *visible_to(caller)]
    net = func.sum(OpinionRow.label - 1)
    liked: Select[str, str] = select(ReviewRow.place, OpinionRow.aspect).join(OpinionRow).where(*which)
    liked = (
        liked.group_by(ReviewRow.place, OpinionRow.aspect).having(net > 0).order_by(net, OpinionRow.aspect)
    )
    best = dict(db.execute(liked).tuples().all())
    quotes = best_quotes(
        db, [*which, tuple_(ReviewRow.place, OpinionRow.aspect).in_(best.items()), OpinionRow.label == 2], 1
    )
    return {place: found[0] for (place, _, _), found in quotes.items()}
