"""Numbers fitted on this system's data, in place of the shipped ones."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from .tables import FitRow


def fitted(db: Session, name: str, shipped: Mapping[str, float]) -> dict[str, float]:
    row = db.get(FitRow, name)
    return {key: row.numbers.get(key, value) if row else value for key, value in shipped.items()}


def save_fit(db: Session, name: str, numbers: Mapping[str, float]) -> None:
    db.merge(FitRow(name=name, numbers=dict(numbers)))
    db.flush()
