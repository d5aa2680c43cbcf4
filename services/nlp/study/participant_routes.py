"""The routes for taking part in a cluster study. No reply says which encoder made a cluster."""

from collections.abc import Sequence

from flask import Response
from pydantic import Field
from sqlalchemy import distinct, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ...common.callers import caller
from ...common.database import transaction
from ...common.problems import Problem
from ...common.schemas import IdPath, Input, Output, Storable
from ...common.web import routes
from .design import rotation
from .studies import clusters_of, find_study, photo_paths
from .tables import ClusterRatingRow, ClusterRow, ClusterStudyRow, PhotoRow, State

api = routes("Cluster studies")


class RaterPath(IdPath):
    participant: str = Field(
        pattern=r"^[A-Za-z0-9_-]{1,100}$", description="Any opaque id; whoever has it can change its answers"
    )


class RatingPath(RaterPath):
    position: int = Field(ge=1)


class PhotoPath(IdPath):
    photo: Storable


class ClusterRating(Input):
    rating: int = Field(ge=1, le=7, strict=True, description="From 1, very similar, to 7, very different")


class ClusterStudyCover(Output):
    title: str
    state: State
    clusters: int


class ShownCluster(Output):
    position: int
    photos: list[str] = Field(description="The paths of up to ten thumbnails")
    rating: int | None


class ClusterSheet(Output):
    title: str
    state: State
    clusters: list[ShownCluster] = Field(description="In this participant's own order")
    next: int | None = Field(description="The first position that they have not rated")


@api.get("/cluster-studies/<id>", responses={200: ClusterStudyCover})
def get_cluster_study(path: IdPath) -> ClusterStudyCover:
    """Get what an invitation needs"""
    with transaction() as db:
        study = find_study(db, path.id)
        return ClusterStudyCover(title=study.title, state=study.state, clusters=len(clusters_of(db, study)))


@api.get("/cluster-studies/<id>/participants/<participant>", responses={200: ClusterSheet})
def get_cluster_sheet(path: RaterPath) -> ClusterSheet:
    """Get a participant's clusters and ratings. They exist from their first rating"""
    with transaction() as db:
        if (study := find_study(db, path.id)).state == "draft":
            raise Problem(409, "The study has not been opened.")
        return _sheet(db, study, _participant(path))


@api.put("/cluster-studies/<id>/participants/<participant>/ratings/<position>", responses={200: ClusterSheet})
def rate_cluster(path: RatingPath, body: ClusterRating) -> ClusterSheet:
    """Say how alike a cluster's photos are. Sending it again replaces the rating"""
    participant = _participant(path)
    with transaction() as db:
        if (study := find_study(db, path.id, lock=True)).state != "open":
            raise Problem(409, "The study is not taking answers.")
        order = _order(db, study, participant)
        if path.position > len(order):
            raise Problem(404, f"The study has {len(order)} clusters.")
        if not _given(db, study, participant) and _participants(db, study) >= study.capacity:
            raise Problem(409, "The study has all the participants that it needs.")
        row = insert(ClusterRatingRow).values(
            study=study.id,
            participant=participant,
            cluster=order[path.position - 1].number,
            position=path.position,
            rating=body.rating,
        )
        key = ["study", "participant", "cluster"]
        db.execute(row.on_conflict_do_update(index_elements=key, set_={"rating": body.rating}))
        return _sheet(db, study, participant)


@api.get(
    "/cluster-studies/<id>/photos/<photo>",
    responses={200: {"description": "224 pixels square", "content": {"image/jpeg": {}}}},
)
def get_study_photo(path: PhotoPath) -> Response:
    """Get a thumbnail"""
    with transaction() as db:
        if not (photo := db.get(PhotoRow, (path.id, path.photo))):
            raise Problem(404, "The study has no such photo.")
        return Response(photo.thumbnail, mimetype="image/jpeg")


def _participant(path: RaterPath) -> str:
    """A site's participants are its users, so they stay apart from other sites' and are erased as users."""
    return caller().user_id(path.participant)


def _order(db: Session, study: ClusterStudyRow, participant: str) -> Sequence[ClusterRow]:
    clusters = clusters_of(db, study)
    return [clusters[at] for at in rotation([one.side for one in clusters], f"{study.id} {participant}")]


def _participants(db: Session, study: ClusterStudyRow) -> int:
    count = select(func.count(distinct(ClusterRatingRow.participant)))
    return db.scalar(count.where(ClusterRatingRow.study == study.id)) or 0


def _given(db: Session, study: ClusterStudyRow, participant: str) -> dict[int, int]:
    theirs = select(ClusterRatingRow).filter_by(study=study.id, participant=participant)
    return {row.cluster: row.rating for row in db.scalars(theirs)}


def _sheet(db: Session, study: ClusterStudyRow, participant: str) -> ClusterSheet:
    given = _given(db, study, participant)
    shown = [
        ShownCluster(position=position, photos=photo_paths(cluster), rating=given.get(cluster.number))
        for position, cluster in enumerate(_order(db, study, participant), 1)
    ]
    waiting = next((cluster.position for cluster in shown if cluster.rating is None), None)
    return ClusterSheet(title=study.title, state=study.state, clusters=shown, next=waiting)
