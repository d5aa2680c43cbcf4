"""What the cases refer to: files cut from the data folder, and places and users drawn from the world."""

import csv
import json
import random
import shutil
import uuid
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from roamkin.common.factors import FACTORS
from roamkin.nlp.sentiment.scale import class_of
from tabular import read_rows

from tests.stack import Api

HOTELS, REVIEWS, CROWD = 10, 150, 150
WORDS = ("castle", "museum", "beach", "market", "garden", "old town", "river", "temple")


class Draws:
    """Places from all over the world's largest source, and its users."""

    def __init__(self, api: Api) -> None:
        self.random = random.Random(0)
        source = max(api.get("/sources")["items"], key=lambda source: source["places"])
        areas = api.get("/areas", source=source["name"], limit=200)["items"]
        countries = self.random.choices(areas, [area["places"] for area in areas], k=12)
        found = (api.get("/places", source=source["name"], country=area["name"]) for area in countries)
        self.places = [place for page in found for place in page["items"] if place["city"]]
        users = api.get("/users", limit=200)["items"]
        self.users = [user["id"] for user in users if user["ratings"] >= 3]
        people = self.users[0].partition(":")[0]
        self.fixed = {"source": source["name"], "places": source["places"], "people": people}

    def next(self) -> dict[str, Any]:
        place = self.random.choice(self.places)
        other = self.random.choice([one for one in self.places if one["country"] != place["country"]])
        return self.fixed | {
            "place": place["id"],
            "city": place["city"],
            "country": place["country"],
            "other": other["id"],
            "abroad": other["country"],
            "user": self.random.choice(self.users),
            "word": self.random.choice(WORDS),
            "factors": json.dumps({name: round(self.random.random(), 2) for name in FACTORS}),
            "new": uuid.uuid4().hex,
        }


def write_files(folder: Path, data: Path, draws: Draws) -> dict[str, str]:
    """Returns the variables that stand for texts."""
    reviews = _write_reviews(folder, data)
    _write_feedback(folder, draws)
    _write_pictures(folder, data)
    _write(folder / "places.csv", islice(read_rows(data / "wikivoyage/places.csv.gz"), 0, 21_000, 70))
    texts = [" ".join(review["text"].split()) for review in reviews]
    (folder / "texts.txt").write_text("\n".join(texts))
    openings = [text[:200] for text in texts]
    return {
        "review": texts[0][:1000],
        "ten_reviews": json.dumps(texts[:10]),
        "openings": json.dumps(openings[:50]),
        "pasted": "\n".join(openings[:50]),
    }


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_reviews(folder: Path, data: Path) -> list[dict[str, str]]:
    """Real reviews, as many of each sentiment. Half are of hotel 0."""
    real = list(read_rows(data / "reviews/hotels-test.csv.gz"))
    classes = ([row for row in real if class_of(float(row["stars"])) == label] for label in range(3))
    chosen = [row for rows in classes for row in rows[: REVIEWS // 3]]
    reviews = [row | {"place": at % 2 * (at // 2 % HOTELS)} for at, row in enumerate(chosen)]
    hotels = islice(read_rows(data / "reviews/hotels-places.csv"), HOTELS)
    _write(folder / "hotels.csv", (row | {"id": at, "city": "Seattle"} for at, row in enumerate(hotels)))
    _write(folder / "reviews.csv", reviews)
    return reviews


def _write_feedback(folder: Path, draws: Draws) -> None:
    ids = sorted({place["id"].partition(":")[2] for place in draws.places})
    visits = {f"bench-{number}": draws.random.sample(ids, 12) for number in range(CROWD)}
    ratings = ((user, id, draws.random.randint(2, 5)) for user, seen in visits.items() for id in seen)
    _write(folder / "ratings.csv", ({"user": user, "place": id, "rating": n} for user, id, n in ratings))
    pairs = ((user, *seen[at : at + 2]) for user, seen in visits.items() for at in (0, 2))
    _write(folder / "pairs.csv", ({"user": user, "place": a, "similar_place": b} for user, a, b in pairs))


def _write_pictures(folder: Path, data: Path) -> None:
    phone = sorted((data / "photos/formats/ianare").glob("*.jpg"), key=lambda path: path.stat().st_size)[-2:]
    scored = list(islice(read_rows(data / "photos/destinations.csv"), HOTELS))
    albums = [sorted((data / "photos/destinations" / row["id"]).iterdir())[:3] for row in scored]
    copies = {f"phone/{at}.jpg": phone[at % 2] for at in range(7)}
    copies |= {f"album/{at}/{path.name}": path for at, album in enumerate(albums) for path in album}
    copies |= {f"destinations/{path.parent.name}/{path.name}": path for album in albums for path in album}
    _write(folder / "destinations.csv", scored)
    scenes = list(read_rows(data / "photos/scenes.csv"))
    for factor in FACTORS:
        files = [data / "photos" / row["file"] for row in scenes if row["factors"] == factor]
        files = files or [data / "photos" / row["file"] for row in scenes if factor in row["factors"]]
        copies |= {f"labelled/{factor}/{at}.jpg": path for at, path in enumerate(files[::5][:6])}
    for name, path in copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    for name in ("album", "labelled"):
        shutil.make_archive(str(folder / name), "zip", folder / name)
