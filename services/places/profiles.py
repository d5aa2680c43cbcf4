"""Users' stored profiles."""

from typing import Any

from pydantic import Field
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from ..common.factors import Factors, Prediction
from ..common.schemas import Output
from .corrections import note_correction
from .tables import UserRow


class StoredProfile(Output):
    user: str
    factors: Factors = Field(description="The adjusted factors if there are any, else the predicted ones")
    predicted: Prediction | None
    adjusted: Factors | None

    def concepts(self) -> list[str]:
        """What their pictures showed, until they overrule those pictures by adjusting the profile."""
        return self.predicted.concepts if self.predicted and not self.adjusted else []


def _profile(row: UserRow) -> StoredProfile:
    predicted = Prediction.model_validate(row.predicted) if row.predicted else None
    adjusted = Factors.model_validate(row.adjusted) if row.adjusted else None
    factors = adjusted or (predicted and predicted.factors)
    return StoredProfile(user=row.id, factors=factors, predicted=predicted, adjusted=adjusted)


def find_profile(db: Session, user_id: str) -> StoredProfile | None:
    row = db.get(UserRow, user_id)
    return _profile(row) if row and (row.predicted or row.adjusted) else None


def save_prediction(db: Session, user_id: str, prediction: Prediction) -> StoredProfile:
    return _save(db, user_id, predicted=prediction.model_dump(), adjusted=None)


def save_adjustment(db: Session, user_id: str, factors: Factors) -> StoredProfile:
    profile = _save(db, user_id, adjusted=factors.model_dump())
    note_correction(db, user_id, profile.predicted, factors)
    return profile


def _save(db: Session, user_id: str, **values: Any) -> StoredProfile:
    upsert = (
        insert(UserRow).values(id=user_id, **values).on_conflict_do_update(index_elements=["id"], set_=values)
    )
    return _profile(db.scalars(upsert.returning(UserRow)).one())
