"""Importing reviews. This service checks their places and takes their stars; nlp keeps the texts."""

import datetime
import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import batched
from typing import Any, ClassVar

from pydantic import Field

from ..common.ids import sourced_id
from ..common.job_runner import Run
from ..common.jobs import ensure_job
from ..common.reviews import ANALYSIS_JOB, LONGEST_TEXT, REVIEW_BATCH, ReviewFields, ReviewKey
from ..common.schemas import Name
from ..common.tables import Columns, read_table
from .feedback_rows import PLACE_HEADINGS, USER_HEADINGS, FeedbackOptions, read_rows, source_places
from .import_steps import Findings, carry_out, uploaded
from .place_cells import read_cell
from .recommending.predictions import fit_shrinkage
from .removal import forget_elsewhere
from .review_dates import DateOrder, read_dates
from .review_ratings import rate_by_reviews
from .reviews import review_keys, store_reviews
from .row_numbers import in_series, is_row_number, series_for

LONGEST_TITLE = 1000


class ReviewOptions(FeedbackOptions):
    headings: ClassVar = {
        "place": (*PLACE_HEADINGS, "offering_id", "place_info.id"),
        "text": ("review_text", "review", "review_body", "body", "content", "comment", "comments"),
        "title": ("review_title", "headline"),
        "stars": ("rating", "review_rating", "score", "bubbles", "ratings.overall"),
        "date": ("review_date", "published_date", "published_at_date", "published", "created_at", "time"),
        "language": ("lang",),
        "user": (*USER_HEADINGS, "user.user_id", "author.id"),
        "id": ("review_id",),
    }
    required: ClassVar = ("place",)

    place: Name = Field("", description="The place of the rows that name none")
    date_order: DateOrder = Field("", description="Needed only where 01/02/2024 could be either")


def read_reviews(
    file: tuple[str, bytes],
    options: ReviewOptions,
    places: Container[str],
    stored: Iterable[ReviewKey] = (),
) -> tuple[list[ReviewFields], Findings]:
    table = read_table(
        *file, Columns(options.headings, ["text"] if options.place else ["place", "text"], options.columns)
    )
    lines = {row.fields["date"]: row.line for row in reversed(table.rows) if "date" in row.fields}
    dates = read_dates(file[0], dict(reversed(lines.items())), options.date_order)
    for row in table.rows if options.place else ():
        row.fields.setdefault("place", options.place)
    repeats: Counter[str] = Counter()
    undated: list[str] = []
    numbered: dict[str, ReviewFields] = {}

    def parse(cells: dict[str, str]) -> ReviewFields:
        if "date" in cells and cells["date"] not in dates:
            undated.append(cells["date"])
        review = _review(cells, dates.get(cells.get("date", "")), options.source, repeats)
        if not (review.user or review.date) and is_row_number(cells.get("id", "")):
            if review.id in numbered and numbered[review.id].text != review.text:  # Files joined end to end.
                repeats[review.id] += 1
                review.id += f"-{repeats[review.id] + 1}"
            numbered[review.id] = review
        return review

    reviews, findings = read_rows(file[0], table, options, places, parse, lambda review: review.id)
    if undated:
        findings.notes.append(
            f'{len(undated):,} reviews are kept without their dates, such as "{undated[0][:40]}".'
        )
    if numbered and options.mode == "merge":
        findings.notes += _keep_apart(list(numbered.values()), stored)
    return reviews, findings


def _keep_apart(numbered: list[ReviewFields], stored: Iterable[ReviewKey]) -> list[str]:
    series = series_for(numbered, {key.id: key.wording for key in stored if key.wording})
    for review in numbered:
        review.id = in_series(review.id, series)
    note = (
        "The source has other reviews under these ids, which are taken for row numbers, so both are kept. "
        "If this file should take their place, import it with --replace."
    )
    return [note] if series > 1 else []


def _review(
    cells: dict[str, str], date: datetime.date | None, source: str, repeats: Counter[str]
) -> ReviewFields:
    title, text = cells.get("title"), cells.get("text")
    if not text:
        title, text = None, title
    if not text:
        raise ValueError("it has no text")
    if len(text) > LONGEST_TEXT or len(title or "") > LONGEST_TITLE:
        raise ValueError(f"a text may have {LONGEST_TEXT:,} characters and a title {LONGEST_TITLE:,}")
    try:
        stars = read_cell("rating", cells.get("stars", "0")).get("rating")
    except ValueError as error:
        raise ValueError(f"stars {error}") from None
    # Many files number their rows from one, so an id alone does not tell two reviews apart.
    told = [cells["place"], cells.get("user", ""), str(date), cells.get("id") or f"{title or ''} {text}"]
    mark = hashlib.sha256(" ".join("\0".join(told).split()).encode()).hexdigest()[:20]
    if "id" not in cells:
        repeats[mark] += 1  # Sixty guests may each write "no comment".
        mark += f"-{repeats[mark]}" if repeats[mark] > 1 else ""
    language = re.match(r"[a-z]{2,3}\b", cells.get("language", "").lower().replace("_", "-"))
    return ReviewFields(
        id=sourced_id(source, mark),
        source=source,
        place=cells["place"],
        user=cells.get("user"),
        title=title,
        text=text,
        stars=stars,
        date=date,
        language=language[0] if language else None,
    )


def _starred(reviews: Iterable[ReviewFields | ReviewKey]) -> set[tuple[str, str]]:
    return {(review.user, review.place) for review in reviews if review.user and review.stars}


def import_reviews(run: Run) -> dict[str, Any]:
    db, (file, options) = run.db, uploaded(run, ReviewOptions)
    reviews, findings = read_reviews(file, options, source_places(db, options), review_keys(options.source))
    source = options.source

    def store(batch: Sequence[ReviewFields]) -> Counter[str]:
        counts = store_reviews(batch)
        if pairs := _starred(batch):
            rate_by_reviews(db, source, pairs, review_keys(source, [user for user, _ in pairs]))
        return counts

    def remove_others() -> int:
        kept = {review.id for review in reviews}
        others = [key for key in review_keys(source) if key.id not in kept]
        for batch in batched(others, REVIEW_BATCH):
            if pairs := _starred(batch):
                theirs = review_keys(source, [user for user, _ in pairs])
                rate_by_reviews(db, source, pairs, (key for key in theirs if key.id in kept))
                # Once a review is gone, nothing leads to its rating.
                run.save(run.job.progress, run.job.checkpoint or {})
            forget_elsewhere(reviews=[key.id for key in batch])
        return len(others)

    result = carry_out(
        run, options, findings, reviews, store=store, remove_others=remove_others, batch=REVIEW_BATCH
    )
    if options.dry_run:
        return result
    if ratings := len(_starred(reviews)):
        fit_shrinkage(db, [options.place_source or source])
    return result | {"ratings": ratings, "analysis": ensure_job(db, ANALYSIS_JOB).id}


JOBS = {"places.import_reviews": import_reviews}
