"""The job that brings every review's vector, sentiment and opinions up to date."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from ...common.backlog import work_off
from ...common.job_runner import Run
from ..encoders.choice import review_encoder
from ..sentiment.shipped import shipped
from ..sentiment.trained import score, served
from ..sentiment.weights import shipped_name
from ..tables import OpinionRow, ReviewRow
from .vectors import review_vectors, stored_embedding
from .waiting import is_due

BATCH = 48


def analyse(run: Run) -> dict[str, Any]:
    db = run.db
    return {
        "analysed": work_off(
            run, ReviewRow.number, lambda: is_due(db), lambda rows: _analyse(db, rows), BATCH
        )
    }


def _analyse(db: Session, reviews: Sequence[ReviewRow]) -> None:
    review_vectors(db, review_encoder(db).id, reviews)

    unread = [review for review in reviews if review.aspect_model != shipped_name()]
    texts = list(dict.fromkeys(review.words for review in unread))
    verdicts = dict(zip(texts, shipped().judge(texts), strict=True))
    db.execute(delete(OpinionRow).where(OpinionRow.review.in_(review.number for review in unread)))
    if found := [
        vars(one) | {"review": review.number} for review in unread for one in verdicts[review.words].opinions
    ]:
        db.execute(insert(OpinionRow), found)
    for review in unread:
        review.aspect_model, review.sentiment_model = shipped_name(), None
        review.detected_language = verdicts[review.words].language

    trained = served()
    model = trained.name if trained else shipped_name()
    unscored = [review for review in reviews if review.sentiment_model != model]
    scored = score([review.words for review in unscored], trained, stored_embedding(db, unscored), verdicts)
    for review, scores, scorer in zip(unscored, scored.scores, scored.models, strict=True):
        review.scored_by = scorer
        review.label, review.scores, review.sentiment_model = int(scores.argmax()), scores.tolist(), model
