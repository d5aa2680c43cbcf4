"""What a study's ratings show."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.schemas import Output
from ...common.tables import as_spreadsheet_text
from .design import PairedTest, paired_test
from .studies import clusters_of, photo_paths
from .tables import ClusterRatingRow, ClusterStudyRow


class RatedCluster(Output):
    number: int
    words: list[str]
    photos: list[str]
    ratings: int
    mean: float | None


class RatedEncoder(Output):
    encoder: str
    mean: float | None = Field(description="Of the paired participants' own means; lower is more alike")
    deviation: float | None
    clusters: list[RatedCluster]


class ClusterAnalysis(Output):
    participants: int
    finished: int
    encoders: list[RatedEncoder]
    test: PairedTest = Field(description="One pair of means for each participant who rated both encoders")


def _ratings(db: Session, study: ClusterStudyRow) -> Sequence[ClusterRatingRow]:
    ratings = select(ClusterRatingRow).where(ClusterRatingRow.study == study.id)
    return db.scalars(ratings.order_by(ClusterRatingRow.answered_at, ClusterRatingRow.participant)).all()


def analyse(db: Session, study: ClusterStudyRow) -> ClusterAnalysis:
    clusters = clusters_of(db, study)
    by_person: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    by_cluster: dict[int, list[int]] = defaultdict(list)
    for row in _ratings(db, study):
        by_person[row.participant][clusters[row.cluster].side].append(row.rating)
        by_cluster[row.cluster].append(row.rating)
    means = [[fmean(given[side]) for given in by_person.values() if all(given)] for side in (0, 1)]
    encoders = [
        RatedEncoder(
            encoder=name,
            mean=_mean(means[side]),
            deviation=stdev(means[side]) if len(means[side]) > 1 else None,
            clusters=[
                RatedCluster(
                    number=cluster.number,
                    words=cluster.words,
                    photos=photo_paths(cluster),
                    ratings=len(by_cluster[cluster.number]),
                    mean=_mean(by_cluster[cluster.number]),
                )
                for cluster in clusters
                if cluster.side == side
            ],
        )
        for side, name in enumerate(study.encoders)
    ]
    return ClusterAnalysis(
        participants=len(by_person),
        finished=sum(sum(map(len, given)) == len(clusters) for given in by_person.values()),
        encoders=encoders,
        test=paired_test(*means),
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def as_csv(db: Session, study: ClusterStudyRow) -> bytes:
    """Participants are numbered, since an id lets its holder change the answers."""
    clusters, numbers, file = clusters_of(db, study), dict[str, int](), io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["participant", "position", "cluster", "encoder", "rating", "answered_at"])
    for row in _ratings(db, study):
        number = numbers.setdefault(row.participant, len(numbers) + 1)
        encoder = as_spreadsheet_text(study.encoders[clusters[row.cluster].side])
        when = row.answered_at.isoformat(timespec="seconds")
        writer.writerow([number, row.position, row.cluster, encoder, row.rating, when])
    return file.getvalue().encode("utf-8-sig")
