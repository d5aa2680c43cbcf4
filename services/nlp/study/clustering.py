"""The job that clusters a study's photos with each of its encoders, and opens it."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import delete, select

from ...common.arrays import Matrix
from ...common.job_runner import Run
from ...common.problems import Invalid
from ...common.stored_files import get_file, put_part
from ...common.versions import VersionRow
from ..encoders.choice import title
from ..encoders.naming import named_encoder
from ..encoders.sources import folder_of
from .studies import find_study
from .tables import ClusterRow, PhotoRow
lazy from ..encoders.embedding import Encoder
lazy from ..encoders.loaded import load_encoder
lazy from ..topics.clusters import EXAMPLES, find_topics

BATCH = 64
PAPER_CLUSTERS = 25


def cluster_photos(run: Run) -> dict[str, Any]:
    db, study_id = run.db, run.job.options["study"]
    study = find_study(db, study_id)
    in_order = select(PhotoRow.id, PhotoRow.tags).where(PhotoRow.study == study_id).order_by(PhotoRow.id)
    photos, tags = zip(*db.execute(in_order), strict=True)
    if not run.job.checkpoint:
        named = [named_encoder(db, name) for name in study.encoders]
        run.save(0, {"encoders": [{"id": one.id, "details": one.details} for one in named], "done": [0, 0]})
    versions = [VersionRow(**pinned) for pinned in (run.job.checkpoint or {})["encoders"]]
    vectors = [_vectors(run, side, version, tags) for side, version in enumerate(versions)]
    _encoder.cache_clear()
    # The same k for both: smaller clusters look more alike, whichever encoder made them.
    k = study.clusters or int(np.clip(len(photos) // EXAMPLES, 2, PAPER_CLUSTERS))
    clusters: list[ClusterRow] = []
    for side, version in enumerate(versions):
        topics = find_topics(tags, vectors[side], study.method, k, repeat_examples=True).topics
        if not (ratable := [topic for topic in topics if topic.size > 1]):
            raise Invalid(
                f"{title(version)} put no two photos together. Add photos, or ask for fewer clusters."
            )
        for topic in ratable:
            shown = [photos[at] for at in topic.example_indices]
            clusters.append(
                ClusterRow(study=study_id, number=len(clusters), side=side, words=topic.words, photos=shown)
            )
    db.expire(study)
    study = find_study(db, study_id, lock=True)
    study.state, study.encoders = "open", list(map(title, versions))
    db.add_all(clusters)
    used = {*cluster.photos for cluster in clusters}
    db.execute(delete(PhotoRow).where(PhotoRow.study == study_id, PhotoRow.id.not_in(used)))
    return {"study": study_id, "photos": len(photos), "clusters": len(clusters)}


def _vectors(run: Run, side: int, version: VersionRow, tags: tuple[str, ...]) -> Matrix:
    checkpoint = run.job.checkpoint or {}
    done = list(checkpoint["done"])
    for start in range(done[side], len(tags), BATCH):
        rows = _encoder(folder_of(version)).encode(tags[start : start + BATCH])
        put_part(run.db, run.job.id, f"vectors-{side}", start // BATCH, rows.astype("<f4").tobytes())
        done[side] = start + len(rows)
        run.save(0.45 * sum(done) / len(tags), checkpoint | {"done": list(done)})
        run.give_way()
    return np.frombuffer(get_file(run.db, run.job.id, f"vectors-{side}"), "<f4").reshape(len(tags), -1)


@lru_cache(maxsize=1)  # Kept between the job's turns.
def _encoder(folder: Path) -> Encoder:
    return load_encoder(folder)
