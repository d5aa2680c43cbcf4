"""What this service holds of a user or a source, and forgetting it."""

from sqlalchemy import exists, or_, select

from ..common.database import transaction
from ..common.jobs import JobRow
from ..common.reviews import ClusterRating, Forgetting, NlpData, OwnReview
from ..common.schemas import IdPath
from ..common.web import routes
from .reviews.storing import forget_reviews
from .study.studies import forget_ratings
from .study.tables import ClusterRatingRow
from .tables import ReviewRow
from .topics.quotes import TEXT_JOB, forget_given_texts

internal_api = routes("Users", only="service")


@internal_api.get("/users/<id>")
def export_user(path: IdPath) -> NlpData:
    reviews = select(ReviewRow).where(ReviewRow.user == path.id).order_by(ReviewRow.number)
    ratings = (
        select(ClusterRatingRow)
        .where(ClusterRatingRow.participant == path.id)
        .order_by(ClusterRatingRow.answered_at)
    )
    with transaction() as db:
        return NlpData(
            reviews=[OwnReview.model_validate(row) for row in db.scalars(reviews)],
            cluster_ratings=[ClusterRating.model_validate(row) for row in db.scalars(ratings)],
        )


@internal_api.get("/sources/<id>")
def holds_source(path: IdPath) -> dict[str, bool]:
    rated = exists().where(ClusterRatingRow.participant.startswith(f"{path.id}:", autoescape=True))
    quoted = exists().where(JobRow.kind == TEXT_JOB, JobRow.owner == path.id, JobRow.result.is_not(None))
    with transaction() as db:
        held = or_(exists().where(ReviewRow.source == path.id), rated, quoted)
        return {"held": bool(db.scalar(select(held)))}


@internal_api.post("/forget")
def forget(body: Forgetting) -> tuple[str, int]:
    with transaction() as db:
        forget_reviews(db, body)
        forget_ratings(db, body)
        if body.source:
            forget_given_texts(db, body.source)
    return "", 204
