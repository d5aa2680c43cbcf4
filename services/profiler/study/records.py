"""What is known of each participant, as objects and as CSV."""

import csv
import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from ...common.arrays import Matrix
from ...common.factors import FACTORS, Factors
from ...common.schemas import Output
from ...common.tables import as_spreadsheet_text
from ..aggregation import Aggregation
from .questions import Answers
from .tables import ParticipantRow


class Record(Output):
    study: str
    number: int
    aggregation: Aggregation
    mobile: bool | None
    model: str | None
    pictures: list[list[float]] | None
    order: list[int] | None
    reranks: int | None
    predicted: Factors | None
    answers: Answers | None
    consented_at: datetime
    ranked_at: datetime | None
    finished_at: datetime | None


class Finished(Record):
    """Of someone who went through all five steps."""

    model: str
    pictures: list[list[float]]
    order: list[int]
    reranks: int
    predicted: Factors
    answers: Answers
    ranked_at: datetime
    finished_at: datetime

    @property
    def selection_seconds(self) -> float:
        return (self.ranked_at - self.consented_at).total_seconds()

    @property
    def answering_seconds(self) -> float:
        return (self.finished_at - self.ranked_at).total_seconds()

    @property
    def profiles(self) -> Matrix:
        """The predicted profile, and below it the perceived one."""
        return np.array([self.predicted.scores(), (self.answers.q07 or self.predicted).scores()])


def participants(db: Session, *which: ColumnElement[bool]) -> Sequence[ParticipantRow]:
    return db.scalars(select(ParticipantRow).where(*which).order_by(ParticipantRow.number)).all()


def finished(rows: Sequence[ParticipantRow]) -> list[Finished]:
    return [Finished.model_validate(row) for row in rows if row.finished_at]


_PLAIN = ("number", "aggregation", "model", "mobile", "reranks", "selection_seconds", "answering_seconds")
_SINGLE = [name for name in Answers.model_fields if name not in ("q06", "q07")]
_BY_FACTOR = ("q06", "predicted", "q07", *(f"picture{rank}" for rank in range(1, 8)))


def _cells(person: Finished) -> list[Any]:
    return [
        *(getattr(person, name) for name in _PLAIN),
        person.finished_at.isoformat(timespec="seconds"),
        len(person.pictures),
        *(getattr(person.answers, name) for name in _SINGLE),
        *(int(name in person.answers.q06) for name in FACTORS),
        *person.profiles.ravel().tolist(),
        *(score for at in person.order for score in person.pictures[at]),
        *[None] * len(FACTORS) * (7 - len(person.pictures)),
    ]


def as_csv(people: Sequence[Finished]) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    by_factor = (f"{part}_{name}" for part in _BY_FACTOR for name in FACTORS)
    writer.writerow([*_PLAIN, "finished_at", "pictures", *_SINGLE, *by_factor])
    for person in people:
        writer.writerow(
            as_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in _cells(person)
        )
    return file.getvalue().encode("utf-8-sig")
