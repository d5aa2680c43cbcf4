"""The paper's three layers as one graph: places, cognition groups and users."""

from collections import Counter, defaultdict
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from ...common.arrays import Vector, unit
from ...common.callers import Caller
from ...common.schemas import Input, Method, Name, Output
from ..catalogue import visible_to
from ..mirror.live import mirrored
from ..tables import PairRow, PlaceRow, UserRow
from ..users import users_of
from .neighbors import nearest_users
from .similarity import FEATURES, PAPER_FEATURES

MOST_PAIRS = 2000
NEIGHBORS_LINKED = 3


class NetworkQuery(Input):
    user: Name | None = Field(None, description="Centre it on this user and their neighbours")
    users: int = Field(50, ge=1, le=200)
    method: Method = "default"


class Node(Output):
    id: str
    layer: Literal["place", "cognition", "user"]
    label: str


class Edge(Output):
    source: str
    target: str
    kind: Literal["paired", "selects", "resembles", "member", "neighbor"]
    weight: float


class Network(Output):
    nodes: list[Node]
    edges: list[Edge]


def group_of(vector: Vector, method: Method) -> str:
    """The paper groups users by the order of their three features; of our five, the first two decide."""
    names, depth = (PAPER_FEATURES, 3) if method == "paper" else (FEATURES, 2)
    return " > ".join(names[at] for at in np.argsort(-vector, kind="stable")[:depth])


def _vectors(db: Session, caller: Caller, query: NetworkQuery) -> dict[str, Vector]:
    column = UserRow.paper_pattern if query.method == "paper" else UserRow.leaning
    chosen = select(UserRow.id, column).where(column.is_not(None), *users_of(caller))
    if query.user:
        centre = caller.user_id(query.user)
        with mirrored(db) as mirror:
            nearest = nearest_users(mirror, caller, centre, query.users - 1, query.method)
        chosen = chosen.where(UserRow.id.in_([centre, *nearest]))
    rows = db.execute(chosen.order_by(UserRow.created_at.desc(), UserRow.id.desc()).limit(query.users))
    return {user_id: unit(np.array(vector)) for user_id, vector in rows}


def read_network(db: Session, caller: Caller, query: NetworkQuery) -> Network:
    vectors = _vectors(db, caller, query)
    groups = {user_id: group_of(vector, query.method) for user_id, vector in vectors.items()}
    ends = select(PairRow.user_id, PairRow.place_id, PairRow.similar_place_id).where(
        PairRow.user_id.in_(vectors)
    )
    pairs = db.execute(ends.order_by(PairRow.id.desc()).limit(MOST_PAIRS)).all()
    used = PlaceRow.id.in_({*both for _, *both in pairs})
    names = dict(
        db.execute(
            select(PlaceRow.id, PlaceRow.name).where(used, *visible_to(caller)).order_by(PlaceRow.id)
        ).all()
    )

    links: Counter[tuple[str, str, str]] = Counter()
    for user_id, *both in pairs:
        if all(place_id in names for place_id in both):
            links["paired", f"place/{both[0]}", f"place/{both[1]}"] += 1
            links.update(
                ("selects", f"cognition/{groups[user_id]}", f"place/{place_id}") for place_id in both
            )
    weights: dict[tuple[str, str, str], float] = dict(links)
    members = defaultdict(list)
    for user_id, vector in vectors.items():
        members[groups[user_id]].append(vector)
        weights["member", f"user/{user_id}", f"cognition/{groups[user_id]}"] = 1
        alike = sorted(
            (-float(vector @ theirs), other) for other, theirs in vectors.items() if other != user_id
        )
        weights |= {
            ("neighbor", f"user/{user_id}", f"user/{other}"): -score
            for score, other in alike[:NEIGHBORS_LINKED]
        }
    centres = {group: unit(np.mean(rows, axis=0)) for group, rows in sorted(members.items())}
    for first, second in combinations(centres, 2):
        weights["resembles", f"cognition/{first}", f"cognition/{second}"] = float(
            centres[first] @ centres[second]
        )

    layers = {
        "place": names,
        "cognition": {group: group for group in centres},
        "user": {user: user for user in vectors},
    }
    return Network(
        nodes=[
            Node(id=f"{layer}/{key}", layer=layer, label=label)
            for layer, labels in layers.items()
            for key, label in labels.items()
        ],
        edges=[
            Edge(kind=kind, source=source, target=target, weight=round(weight, 4))
            for (kind, source, target), weight in weights.items()
        ],
    )
