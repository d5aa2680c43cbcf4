"""What a record's other columns say of the fields that it leaves empty."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..common.countries import country_code
from ..common.tables import heading_key, leaves
from .place_cells import Values, count, ranking_phrase, read_cell

_PAGE = re.compile(r"(?:^|/)(Hotel|Restaurant|Attraction|VacationRental)_?Review-g\d+-d(\d+)-")
_ADDRESSES = ("address", "addressobjaddressstring", "fulladdress", "direccion", "adresse")
_HISTOGRAMS = [
    [heading_key(heading) for heading in headings]
    for headings in (
        *(
            [pattern.format(stars) for stars in range(1, 6)]
            for pattern in (
                "ratingHistogram.count{}",
                "ratingHistogram.{}",
                "review_rating_count.{}",
                "{} star",
            )
        ),
        ["1 star", "2 stars", "3 stars", "4 stars", "5 stars"],
        ["terrible", "poor", "average", "very good", "excellent"],
        [f"opiniones {word}" for word in ("pésimo", "malo", "regular", "muy bueno", "excelente")],
    )
]


class Clues:
    def __init__(self, others: dict[str, Any]) -> None:
        self.others = others
        self.cells = {heading_key(".".join(path)): text for path, text in leaves(others) if text}

    def page(self) -> tuple[str, str] | None:
        """The type and location id in the address of the place's TripAdvisor page."""
        pages = {match.groups() for text in self.cells.values() if (match := _PAGE.search(text[:300]))}
        if len(pages) != 1:  # With links to several places, none is known to be this one's.
            return None
        kind, location = pages.pop()
        return "hotel" if kind == "VacationRental" else kind.lower(), location

    def is_shop(self) -> bool:
        """TripAdvisor files shops under attractions, with the one subcategory Shopping."""
        listed = self.others.get("subcategory") or self.others.get("subcategories")
        names = [item.get("name") if isinstance(item, dict) else item for item in _items(listed)]
        return {str(name).lower() for name in names} - {"attractions"} == {"shopping"}

    def best_rating(self) -> float:
        """The top of the scale, which schema.org states beside the rating."""
        with suppress(ValueError):
            return count(self.cells.get("aggregateratingbestrating", "")) or 5
        return 5

    def missing(self, known: Values) -> Values:
        found: Values = {}
        for values in (*self._areas(), self._address(), self._histogram(), *self._rankings(known)):
            found = values | found
        return {name: value for name, value in found.items() if name not in known}

    def _areas(self) -> Iterator[Values]:
        """The areas that hold the place, smallest first. Outside a town, the smallest stands in for one."""
        for area in _items(self.others.get("ancestors") or self.others.get("ancestorLocations")):
            if isinstance(area, dict) and isinstance(name := area.get("name"), str):
                level = str(area.get("level") or area.get("subcategory")).lower()
                with suppress(ValueError):
                    if level == "country":
                        yield read_cell("country", name)
                    elif level in ("city", "town", "village", "municipality", "island"):
                        yield read_cell("city", name)

    def _address(self) -> Values:
        """A country's name after the postcode. After a comma it could as well be a town or a state."""
        address = next((self.cells[key] for key in _ADDRESSES if key in self.cells), "")
        ending = re.search(r"\d{3},? (\D{4,60})$", address[-70:])
        with suppress(ValueError):
            if ending and ending[1] != "Georgia":
                return {"country": country_code(ending[1])}
        return {}

    def _histogram(self) -> Values:
        for keys in _HISTOGRAMS:
            with suppress(KeyError, ValueError):
                counts = [count(self.cells[key]) for key in keys]
                if 0 < (total := sum(counts)) < 10**9:
                    mean = sum(stars * votes for stars, votes in enumerate(counts, 1)) / total
                    return {"rating": round(mean, 2), "review_count": total}
        return {}

    def _rankings(self, known: Values) -> Iterator[Values]:
        for text in self.cells.values():
            phrase = ranking_phrase(text)
            if all(known.get(name, value) == value for name, value in phrase.items()):
                yield phrase


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
