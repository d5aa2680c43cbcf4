"""A user's correction of their profile, as places hands it to the profiler and gets it back for an export."""

from datetime import datetime
from typing import Any

from pydantic import Field

from .factors import Factors
from .schemas import Output, Storable


class Correction(Output):
    user: Storable
    model: str = Field(description="The picture model, without a calibration")
    uncalibrated: Factors
    shown: Factors = Field(description="Where the sliders began")
    adjusted: Factors
    made_at: datetime


class ProfilerData(Output):
    """What the profiler stores about a user."""

    correction: Correction | None = None
    studies: list[dict[str, Any]] = Field([], description="Their part in each profile study")
