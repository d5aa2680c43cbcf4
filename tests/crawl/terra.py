"""TripAdvisor's Terra API as its documentation describes it: caps, paging, errors and billing."""

import math
import re

from .loopback import Loopback, Reply

KINDS = {
    "attraction": ("ATTRACTION", "Attraction", "Attraction > Museums > Art Museums"),
    "shop": ("ATTRACTION", "Attraction", "Attraction > Shopping > Flea Markets"),
    "hotel": ("HOTEL", "Accommodation", "Accommodation > Hotel"),
    "restaurant": ("RESTAURANT", "Eat & Drink", "Eat & Drink > Restaurant"),
}
LISBON = (38.71, -9.14)


def problem(status, detail):
    return Reply(status, {"type": "about:blank", "title": "Error", "status": status, "detail": detail})


def review(number, **fields):
    return {
        "id": number,
        "rating": 4,
        "title": [{"language": "pt", "value": "Muito bom", "primary": True}],
        "text": [
            {"language": "en", "value": "Worth the climb."},
            {"language": "pt", "value": "Vale a subida.", "primary": True},
        ],
        "publish_ts": "2026-05-04T10:00:00Z",
        "travel_date": "2026-04",
        "trip_type": "SOLO",
        "subratings": [],
        "user": {"username": "reviewer-handle", "geo": "Porto"},
        **fields,
    }


class Terra(Loopback):
    key = "terra-test-key"

    def reset(self):
        super().reset()
        self.locations, self.categories, self.reviews = {}, {}, {}
        self.billed = 0
        self.caps_total = False

    def add(self, kind="attraction", at=LISBON, reviews=0, **fields):
        number = len(self.locations) + 1
        self.categories[number], top_level, hierarchy = KINDS[kind]
        self.reviews[number] = [review(number * 10**10 + each) for each in range(reviews)]
        category = {"id": "1", "display_name": hierarchy.split(" > ")[-1], "hierarchy": hierarchy}
        self.locations[number] = {
            "id": number,
            "geo": "Lisbon",
            "geo_id": 189158,
            "names": [{"language": "en", "value": f"{kind.title()} {number}", "primary": True}],
            "descriptions": [],
            "photos": {"total_count": 0},
            "status": {"value": "OPEN"},
            "coordinates": {"latitude": at[0], "longitude": at[1]},
            "addresses": [{"city": "Lisboa", "country_code": "PT", "formatted": "Rua Augusta, Lisboa"}],
            "categories": [{**category, "top_level_category": top_level}],
            **({"traveler_ratings": {"overall": {"rating": 4.5, "count": reviews}}} if reviews else {}),
            **fields,
        }
        return self.locations[number]

    def fill(self, count, kind="restaurant", **fields):
        """Places in a spiral that thins out from the centre."""
        for turn in range(count):
            reach = 0.04 * turn / count
            self.add(kind, (LISBON[0] + reach * math.sin(turn), LISBON[1] + reach * math.cos(turn)), **fields)

    def answer(self, request):
        query = request.query
        page, size = int(query.get("page", 1)), int(query.get("size", 20))
        if request.headers.get("X-API-Key") != self.key:
            return problem(401, "The key is unknown")
        if not 1 <= size <= 20 or page < 1:
            return problem(400, "Bad paging")
        if match := re.fullmatch(r"/api/locations/(\d+)/reviews", request.path):
            self.billed += 1
            return self._page(self.reviews[int(match[1])], page, size)
        if request.path == "/api/locations/search":
            found = [each for each in self.locations.values() if each["geo"] == query["geo_name"]]
        elif request.path == "/api/locations/nearby":
            if size * (page - 1) > 40 or query["category"] not in ("ATTRACTION", "HOTEL", "RESTAURANT"):
                return problem(400, "Bad offset or category")
            found = self._within(query)[: 60 if self.caps_total else None]
        else:
            return Reply(404, {"message": "Not Found"})
        reply = self._page([{"location": each} for each in found], page, size)
        self.billed += len(reply.body["data"])
        return reply

    def _within(self, query):
        # A little wider than asked, so that neighbouring boxes overlap.
        south, west = (float(query[edge]) - 0.0002 for edge in ("sw_lat", "sw_lon"))
        north, east = (float(query[edge]) + 0.0002 for edge in ("ne_lat", "ne_lon"))
        return [
            each
            for number, each in self.locations.items()
            if self.categories[number] == query["category"]
            and south <= each["coordinates"]["latitude"] <= north
            and west <= each["coordinates"]["longitude"] <= east
        ]

    def _page(self, items, page, size):
        pages = math.ceil(len(items) / size)
        pagination = {"page": page, "size": size, "total_elements": len(items), "total_pages": pages}
        return Reply(200, {"data": items[(page - 1) * size : page * size], "pagination": pagination})
