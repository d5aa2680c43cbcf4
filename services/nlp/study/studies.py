"""Finding a study and its clusters."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from ...common.problems import Problem
from ...common.reviews import Forgetting
from ...common.web import API
from .tables import ClusterRatingRow, ClusterRow, ClusterStudyRow


def find_study(db: Session, study_id: str, lock: bool = False) -> ClusterStudyRow:
    if study := db.get(ClusterStudyRow, study_id, with_for_update=lock):
        return study
    raise Problem(404, f'There is no cluster study "{study_id}".')


def clusters_of(db: Session, study: ClusterStudyRow) -> Sequence[ClusterRow]:
    """Each is at the index that is its number."""
    return db.scalars(
        select(ClusterRow).where(ClusterRow.study == study.id).order_by(ClusterRow.number)
    ).all()


def photo_paths(cluster: ClusterRow) -> list[str]:
    return [f"{API}/cluster-studies/{cluster.study}/photos/{photo}" for photo in cluster.photos]


def forget_ratings(db: Session, what: Forgetting) -> None:
    matches: list[ColumnElement[bool]] = []
    if what.user:
        matches.append(ClusterRatingRow.participant == what.user)
    if what.source:
        matches.append(ClusterRatingRow.participant.startswith(f"{what.source}:", autoescape=True))
    if matches:
        db.execute(delete(ClusterRatingRow).where(or_(*matches)))
