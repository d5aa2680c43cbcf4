"""Covers cities through TripAdvisor's Terra API, within a budget.

One area gives at most 60 places, and each place returned costs a unit. So a box is first asked for one
place, which tells how many it holds; a full box is quartered, and any other is read page by page.
"""

from collections.abc import Callable, Iterator
from statistics import median, mode
from typing import Any

from pydantic import BaseModel

from ...common.ids import fold
from ...common.problems import Invalid, Problem
from ...common.settings import settings
from ..catalogue import PlaceFields
from .boxes import Box
from .crawler import Crawler, Position, Surroundings
from .options import TripAdvisorCrawl
from .sites import Failure, Site, header_value
from .terra_records import CATEGORIES, Hit, Listing, Location, TerraReview

PAGE = 20
AREA_CAP = 60
CENTRE_SAMPLE = 10
LARGEST_BOX_KM = 11  # It fits in the largest circle that Terra allows.
SMALLEST_BOX_KM = 0.02
SEARCH_GAP, REVIEWS_GAP = 1.0, 0.2  # Terra allows one search a second, and ten other calls.


def terra() -> Site:
    secret = settings().tripadvisor_key
    key = header_value(
        secret.get_secret_value() if secret else None, "ROAMKIN_TRIPADVISOR_KEY", "your Terra key"
    )
    return Site("TripAdvisor", settings().tripadvisor_url, key=key)


def _spot(point: tuple[float, float]) -> str:
    return f"{point[0]:.4f}, {point[1]:.4f}"


class Area(BaseModel):
    box: Box
    category: str
    centre: tuple[float, float]
    page: int = 0
    """0 until its places have been counted."""
    size: int = 1


class TerraPosition(Position):
    located: int = 0
    areas: list[Area] = []
    areas_done: int = 0
    unreviewed: list[int] = []
    review_page: int = 1
    reviews_refused: bool = False
    spent: int = 0
    out_of_budget: bool = False


class TripAdvisorCrawler(Crawler[TerraPosition]):
    def __init__(self, options: dict[str, Any], checkpoint: dict[str, Any], world: Surroundings):
        self.options = TripAdvisorCrawl.model_validate(options)
        super().__init__(terra(), TerraPosition.model_validate(checkpoint), world)

    def finished(self) -> bool:
        at = self.at
        return at.out_of_budget or not (self.options.cities[at.located :] or at.unreviewed or at.areas)

    def progress(self) -> float:
        covered = self.at.areas_done / (self.at.areas_done + len(self.at.areas) + 1)
        return max(covered, self.at.spent / self.options.budget)

    def result(self) -> dict[str, Any]:
        at = self.at
        if not (at.areas_done or at.areas or at.out_of_budget):
            raise Invalid(" ".join(at.notes))
        spending = {"spent": at.spent, "budget": self.options.budget, "complete": not at.out_of_budget}
        return {**super().result(), "reviews": dict(at.review_counts), **spending}

    def step(self) -> None:
        at = self.at
        if at.spent >= self.options.budget:
            at.out_of_budget = True
        elif at.unreviewed:
            self._read_reviews(at.unreviewed[0])
        elif at.located < len(self.options.cities):
            self._locate(self.options.cities[at.located])
        else:
            # From the centres outwards, so that a small budget buys the heart of each city.
            self._read_area(
                min(at.areas, key=lambda area: (area.box.km_from(*area.centre), area.box.height_km))
            )

    def give_up(self, failure: Failure) -> None:
        at = self.at
        if not at.unreviewed or failure.status in (401, 429):
            advice = " Check ROAMKIN_TRIPADVISOR_KEY and its plan." if failure.status in (401, 403) else ""
            raise Problem(
                502, f"{failure}.{advice} The crawl spent {at.spent} units; what it stored is kept."
            )
        if failure.status == 403:
            self.note(f"No reviews, as they are outside the plan: {failure}.")
            at.unreviewed, at.reviews_refused = [], True
        else:
            self.note(f"Reviews of location {at.unreviewed.pop(0)} are missing: {failure}.")
        at.review_page = 1

    def _buy(self, path: str, query: dict[str, Any], most: int, gap: float) -> Listing:
        """Make a call that costs at most `most` units. A crash or a lost reply leaves them counted."""
        self.pace(gap)
        self.at.spent += most
        self.save()
        try:
            return self.site.get(path, {"version": 1, **query}, Listing)
        except Failure as failure:
            if not failure.served:
                self.at.spent -= most
            raise

    def _search(self, path: str, query: dict[str, Any], size: int) -> Listing:
        listing = self._buy(path, {**query, "size": size}, size, SEARCH_GAP)
        self.at.spent += len(listing.data) - size
        return listing

    def _readable[Item](self, listing: Listing, read: Callable[[Any], Item]) -> Iterator[Item]:
        for record in listing.data:
            try:
                yield read(record)
            except ValueError:
                self.at.skipped += 1

    def _locate(self, city: str) -> None:
        query = {
            "query": city,
            "geo_name": city,
            "search_type": "COMBINED",
            "country_code": self.options.country,
        }
        size = min(CENTRE_SAMPLE, self.options.budget - self.at.spent)
        hits = self._readable(self._search("/locations/search", query, size), Hit.model_validate)
        points = [
            (hit.location, hit.location.latitude, hit.location.longitude)
            for hit in hits
            if hit.location.latitude is not None and hit.location.longitude is not None
        ]
        self.at.located += 1
        if not points:
            self.note(f'TripAdvisor found nothing in "{city}".')
            return
        # Towns share names, and a point between two of them would be in neither.
        points = [point for point in points if fold(point[0].geo or "") == fold(city)] or points
        town = mode(point[0].geo_id for point in points)
        locations, latitudes, longitudes = zip(*(p for p in points if p[0].geo_id == town), strict=True)
        centre = (median(latitudes), median(longitudes))
        known_as = ", ".join(filter(None, (locations[0].geo, locations[0].country)))
        self.note(f'"{city}" was taken to be {known_as or city}, around {_spot(centre)}.')
        boxes = [Box.around(*centre, self.options.radius_km)]
        while boxes[0].height_km > LARGEST_BOX_KM:
            boxes = [*box.quarters() for box in boxes]
        self.at.areas += [Area(box=box, category=each, centre=centre) for box in boxes for each in CATEGORIES]

    def _read_area(self, area: Area) -> None:
        at = self.at
        left = self.options.budget - at.spent
        if area.size > left and area.page > 1:  # A smaller page would start at another place in the list.
            at.out_of_budget = True
            return
        area.size = min(area.size, left)
        corners = zip(
            ("sw_lat", "sw_lon", "ne_lat", "ne_lon"), (f"{edge:.7f}" for edge in area.box), strict=True
        )
        query = {**dict(corners), "category": area.category, "page": area.page or 1}
        listing = self._search("/locations/nearby", query, area.size)
        self._keep_places(listing, area.category)
        total = AREA_CAP if listing.total is None else listing.total
        if area.page == 0 and listing.data and total > 1:
            # Exactly 60 counts as full, in case the total is itself capped.
            if total >= AREA_CAP and listing.total and area.box.height_km > SMALLEST_BOX_KM:
                at.areas += [area.model_copy(update={"box": box}) for box in area.box.quarters()]
            else:
                area.page, area.size = 1, min(PAGE, total)
                return
        elif area.page and len(listing.data) == area.size:
            if area.page * area.size < total and area.page * area.size <= AREA_CAP - PAGE:
                area.page += 1
                return
            if total >= AREA_CAP:
                self.note(f"Only {AREA_CAP} of the places at {_spot(area.box.centre)} can be listed.")
        elif not listing.data and (listing.total or 0) > max(area.page - 1, 0) * area.size:
            self.note(f"TripAdvisor counted places near {_spot(area.box.centre)} that it did not list.")
        at.areas.remove(area)
        at.areas_done += 1

    def _keep_places(self, listing: Listing, category: str) -> None:
        options = self.options

        def read(record: Any) -> tuple[Location, PlaceFields]:
            location = Hit.model_validate(record).location
            return location, location.place(options.source, category, options.country)

        wants_reviews = options.reviews_per_place and not self.at.reviews_refused
        for location, place in self._readable(listing, read):
            if location.status != "CLOSED" and self.keep(place) and wants_reviews and place.review_count:
                self.at.unreviewed.append(location.id)

    def _read_reviews(self, location: int) -> None:
        at, wanted, page = self.at, self.options.reviews_per_place, self.at.review_page
        size = min(PAGE, wanted)
        query = {"language": "primary", "sort_by": "MOST_RECENT", "page": page, "size": size}
        listing = self._buy(f"/locations/{location}/reviews", query, 1, REVIEWS_GAP)
        reviews = self._readable(
            listing, lambda record: TerraReview.model_validate(record).review(self.options.source, location)
        )
        at.reviews += list(reviews)[: wanted - (page - 1) * size]
        if len(listing.data) == size and page < (listing.pages or 0) and page * size < wanted:
            at.review_page += 1
        else:
            at.unreviewed, at.review_page = at.unreviewed[1:], 1
