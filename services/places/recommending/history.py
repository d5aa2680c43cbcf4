"""What a traveller has rated and paired, and what others did with the same places."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice, zip_longest

import numpy as np

from ...common.callers import Caller
from ..cognition.neighbors import nearest_users, places_paired_by
from ..mirror.mirror import Mirror
from ..mirror.slots import Mask, Slots
from ..mirror.votes import Votes
from .facts import Facts, History, Trips

DISLIKED_UP_TO = 2
NEIGHBORS = 20
# These bound the work for famous places and for travellers who rate everything.
HISTORY_READ = 100
RATERS_PER_PLACE = 2000
PAIRS_PER_PLACE = 1000
TRIPS = 500
TRIP_READ = 200


def known_places(mirror: Mirror, user_id: str | None) -> dict[int, bool]:
    """Whether they like each place that they have rated or paired; the latest of either kind first."""
    user = mirror.users.slots([user_id or ""])
    ratings, pairs = mirror.ratings.of("user", user)[::-1], mirror.pairs.of("user", user)[::-1]
    rated = dict(zip(ratings["place"].tolist(), (ratings["rating"] > DISLIKED_UP_TO).tolist(), strict=True))
    in_turn = chain.from_iterable(zip_longest(rated, pairs["place"].tolist()))
    return {slot: rated.get(slot, True) for slot in in_turn if slot is not None}


def new_to(mirror: Mirror, user_id: str | None, known: Iterable[int], mask: Mask) -> Mask:
    """The mask, less what they know or have dismissed."""
    dismissed = mirror.dismissals.of("user", mirror.users.slots([user_id or ""]))["place"]
    mirror.twins.leave_out(mask, np.concatenate([np.fromiter(known, np.intp), dismissed]))
    return mask


def like_minded(mirror: Mirror, caller: Caller, user_id: str | None) -> dict[str, float]:
    nearest = nearest_users(mirror, caller, user_id or "", NEIGHBORS)
    return {user: alike for user, alike in nearest.items() if alike > 0}


def _fellow_trips(mirror: Mirror, caller: Caller, user_id: str | None, known: Slots) -> Trips:
    """The places of those whose ratings overlap most with these, among each place's latest raters."""
    users = mirror.users
    raters = mirror.open_to(caller, mirror.ratings.of("place", known, RATERS_PER_PLACE))["user"]
    fellows, overlap = np.unique(raters, return_counts=True)
    rated = users.rated[fellows]
    useful = np.flatnonzero((rated > overlap) & (fellows != users.slot_of.get(user_id or "", -1)))
    fellows = users.in_order(users.top(fellows[useful], (overlap**2 / rated)[useful], TRIPS))
    visits = mirror.open_to(caller, mirror.ratings.of("user", fellows, TRIP_READ))
    firsts = np.flatnonzero(np.diff(visits["user"], prepend=-1) != 0)
    lengths = np.diff(firsts, append=len(visits))
    return Trips(np.repeat(np.arange(len(lengths)), lengths), visits["place"].astype(np.intp), lengths)


def read_history(
    mirror: Mirror, caller: Caller, user_id: str | None, known: Mapping[int, bool], model: int
) -> tuple[History, int]:
    """And the model whose meanings it holds: the one given, or else that of their latest place."""
    places = mirror.places
    slots = places.visible(caller, np.fromiter(islice(known, HISTORY_READ), np.intp))
    liked = np.array([known[slot] for slot in slots.tolist()], bool)
    if not len(slots):
        return History(Facts.of(places, slots, model), [], liked), model
    model = model or places.meaning_model[slots[0]]
    pairs = mirror.open_to(caller, mirror.pairs.of("place", slots[liked], PAIRS_PER_PLACE))
    history = History(
        Facts.of(places, slots, model),
        places.names[slots].tolist(),
        liked,
        trips=_fellow_trips(mirror, caller, user_id, slots),
        paired=Votes.cast(pairs["other"], pairs["user"]),
        like_minded=places_paired_by(mirror, like_minded(mirror, caller, user_id), 2 * TRIP_READ),
    )
    return history, model
