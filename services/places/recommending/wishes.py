"""What a request for recommendations may hold, and the taste that it amounts to."""

import numpy as np
from pydantic import Field

from ...common.callers import Caller
from ...common.factors import Concepts, Factors
from ...common.paging import RankedPaging
from ...common.schemas import Method, Name, Sentence
from ..catalogue import Filters
from ..encoding import Encoding
from ..mirror.mirror import Mirror
from ..mirror.places import PlaceColumns
from ..mirror.slots import Mask
from ..profiles import StoredProfile
from .taste import Cue, Taste


class Wish(Filters, RankedPaging):
    factors: Factors | None = None
    concepts: Concepts = Field([], description="What the traveller's pictures show, from their profile")
    text: Sentence | None = None
    liked: list[Name] = Field([], max_length=50, description="Ids of places")
    user: Name | None = Field(
        None, description="Brings in their ratings and pairs, and their profile unless `factors` is given"
    )
    exclude: list[Name] = Field([], max_length=10_000, description="Ids of places")
    quotes: bool = Field(False, description="Quote a review of each place that has some")
    limit: int = Field(10, ge=1, le=200)

    def user_id(self, caller: Caller) -> str | None:
        return caller.user_id(self.user) if self.user else None

    def allowed(self, mirror: Mirror, caller: Caller) -> Mask:
        mask = mirror.places.meeting(self, caller)
        mirror.twins.leave_out(mask, mirror.places.slots(self.exclude))
        return mask


class PlaceWish(Wish):
    method: Method = "default"
    neighbors: int = Field(20, ge=1, le=200, description="How many neighbours `method=paper` consults")


def taste_of(
    wish: Wish, profile: StoredProfile | None, words: Encoding | None, places: PlaceColumns, liked: list[int]
) -> Taste:
    factors, concepts = wish.factors, wish.concepts
    if not factors and profile:
        factors, concepts = profile.factors, concepts or profile.concepts()
    profiles = [factors.scores()] if factors else []
    if liked:
        profiles.append(places.factors[liked].mean(axis=0).tolist())
    cues, model = [], places.meaning_model[liked[0]] if liked else 0
    if words:
        profiles.append(words.factors)
        cues = [Cue(words.meaning, "Close to what you described")]
        model = places.labels["meaning_model"].code(words.meaning_model)
    cues += [
        Cue(places.meaning(slot), f"Like {places.names[slot]}, which you liked")
        for slot in liked
        if places.meaning_model[slot] == model
    ]
    return Taste(
        np.mean(profiles, axis=0) if profiles else None,
        concepts,
        cues,
        model,
        profile_alone=bool(factors) and len(profiles) == 1,
    )
