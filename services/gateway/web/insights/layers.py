"""The three-layer network as a drawing. People become dots here, so no id reaches a page."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

MOST_PAIRS = 10
MOST_GROUPS = 6
ROW = 28
TOP = 56
PLACES_X, GROUPS_X, PEOPLE_X = 280, 500, 700
PEOPLE_ACROSS = 5
_PLAINLY = {
    "rating": "rating",
    "ranking": "local rank",
    "review_count": "fame",
    "meaning": "what it is",
    "factors": "its feel",
}


@dataclass
class Dot:
    x: float
    y: float
    label: str = ""
    id: str = ""


@dataclass
class Group(Dot):
    people: list[Dot] = field(default_factory=list)
    places: list[Dot] = field(default_factory=list)


@dataclass
class Drawing:
    height: float
    places: list[Dot]
    groups: list[Group]
    pairs: list[tuple[Dot, Dot, int]]
    resemblances: list[tuple[Dot, Dot]]
    neighbors: list[tuple[Dot, Dot]]


def draw(network: dict[str, Any], visitor: str | None) -> Drawing:
    """The commonest pairs and the largest groups, with the visitor's own group among them."""
    edges = defaultdict(list)
    for edge in sorted(network["edges"], key=lambda edge: -edge["weight"]):
        edges[edge["kind"]].append((edge["source"], edge["target"], edge["weight"]))
    labels = {node["id"]: node["label"] for node in network["nodes"]}
    you, pairs = f"user/{visitor}", edges["paired"][:MOST_PAIRS]
    members = defaultdict(list)
    for user, group, _ in edges["member"]:
        members[group].append(user)
    largest = sorted(members, key=lambda group: (you not in members[group], -len(members[group])))[
        :MOST_GROUPS
    ]
    shown: list[str] = []
    for one, other, _ in pairs:  # A place goes under its partner, which keeps the arcs short.
        known = [shown.index(place) for place in (one, other) if place in shown]
        at = known[0] + 1 if known else len(shown)
        shown[at:at] = [place for place in (one, other) if place not in shown]
    bands = [max(3, -(-len(members[group]) // PEOPLE_ACROSS) + 1) for group in largest]
    rows = max(len(shown), sum(bands), 1)

    places = {
        node: Dot(
            PLACES_X, TOP + (at + 0.5) * ROW * rows / len(shown), labels[node], node.removeprefix("place/")
        )
        for at, node in enumerate(shown)
    }
    groups, people = {}, {}
    for at, node in enumerate(largest):
        middle = TOP + (sum(bands[:at]) + bands[at] / 2) * ROW * rows / sum(bands)
        groups[node] = Group(GROUPS_X, middle, _group_name(labels[node]))
        first = middle - (len(members[node]) - 1) // PEOPLE_ACROSS * ROW / 2
        for turn, user in enumerate(members[node]):
            row, column = divmod(turn, PEOPLE_ACROSS)
            people[user] = Dot(PEOPLE_X + column * ROW, first + row * ROW, "You" if user == you else "")
            groups[node].people.append(people[user])
    for group, place, _ in edges["selects"]:
        if group in groups and place in places:
            groups[group].places.append(places[place])
    return Drawing(
        height=TOP + rows * ROW + ROW / 2,
        places=list(places.values()),
        groups=list(groups.values()),
        pairs=[(places[one], places[other], int(times)) for one, other, times in pairs],
        resemblances=_between(groups, [edge for edge in edges["resembles"] if edge[2] > 0])[: len(groups)],
        neighbors=_between(people, [edge for edge in edges["neighbor"] if edge[2] > 0]),
    )


def _between(dots: dict[str, Any], edges: list[tuple[str, str, float]]) -> list[tuple[Dot, Dot]]:
    return [(dots[one], dots[other]) for one, other, _ in edges if one in dots and other in dots]


def _group_name(features: str) -> str:
    return ", then ".join(_PLAINLY[feature] for feature in features.split(" > ")).capitalize()
