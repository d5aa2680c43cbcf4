"""Reviews in proportion to a world. Analysing that many would take hours, so they are copies."""

from collections.abc import Iterator
from contextlib import contextmanager

from roamkin.common.database import connect
from sqlalchemy import text

_COPY = """
CREATE TEMPORARY TABLE copies AS
SELECT 'copy:' || place.number AS id, first_value(place.id) OVER (PARTITION BY place.number / 40) AS place,
       place.number / 2 % (SELECT count(*) FROM nlp.reviews) + 1 AS turn, place.number % 3650 AS age
FROM places.places place WHERE source = :source AND number % 2 = 0;

CREATE TEMPORARY TABLE originals AS SELECT *, row_number() OVER (ORDER BY id) AS turn FROM nlp.reviews;

INSERT INTO nlp.reviews (id, source, place, text, stars, date, detected_language, label, scores,
                         sentiment_model, scored_by, aspect_model)
SELECT copies.id, 'copy', copies.place, text || ' ' || age, stars, date - age::int, detected_language, label,
       scores, sentiment_model, scored_by, aspect_model
FROM copies JOIN originals USING (turn);

CREATE TEMPORARY TABLE origins AS
SELECT reviews.number AS copy, originals.number AS review
FROM nlp.reviews JOIN copies USING (id) JOIN originals USING (turn);

INSERT INTO nlp.vectors (review, encoder, vector)
SELECT copy, encoder, vector FROM origins JOIN nlp.vectors USING (review);

INSERT INTO nlp.opinions (review, aspect, label, start, length, aptness)
SELECT copy, aspect, label, start, length, aptness FROM origins JOIN nlp.opinions USING (review);

DROP TABLE copies, originals, origins
"""


@contextmanager
def copied_reviews(database_url: str, source: str) -> Iterator[None]:
    """One for every two of the source's places, twenty to a place, each with its original's analysis."""
    engine = connect(database_url)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        db.execute(text(_COPY), {"source": source})
        db.execute(text("VACUUM ANALYZE nlp.reviews, nlp.vectors, nlp.opinions"))
        yield
        db.execute(text("DELETE FROM nlp.reviews WHERE source = 'copy'"))
    engine.dispose()
