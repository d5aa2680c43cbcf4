"""A user's export, counted."""

from typing import Any


def holdings(data: Any) -> list[tuple[str, int]]:
    marks = [mark["mark"] for mark in data.get("marks", [])]
    cluster_studies = {rating["study"] for rating in data.get("cluster_ratings", [])}
    return [
        ("Travel profile", int(bool(data.get("profile")))),
        ("Ratings", len(data.get("ratings", []))),
        ("Saved", marks.count("saved")),
        ("Not for me", marks.count("dismissed")),
        ("Pairs", len(data.get("pairs", []))),
        ("Places added", len(data.get("suggestions", []))),
        ("Studies", len(data.get("studies", [])) + len(cluster_studies)),
    ]
