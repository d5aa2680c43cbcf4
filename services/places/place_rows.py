"""From the rows of an operator's file to places."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from ..common.catalogue import PLACE_TYPES, PlaceType
from ..common.countries import country_code
from ..common.ids import SourceName, fold, sourced_id
from ..common.schemas import Input, Name
from ..common.tables import Columns, read_table
from .catalogue import PlaceFields

HEADINGS = {
    "id": ("place_id", "location_id"),
    "name": ("place_name", "title"),
    "type": ("place_type", "kind", "category"),
    "city": ("town",),
    "country": ("country_code",),
    "description": ("about", "summary"),
    "rating": ("average_rating",),
    "ranking": ("rank",),
    "ranking_out_of": (),
    "review_count": ("reviews", "num_reviews", "number_of_reviews"),
    "latitude": ("lat",),
    "longitude": ("lon", "lng", "long"),
}
_UNKNOWN = {"n/a", "#n/a", "nan", "null", "none", "-", "–", "?"}


def _type(text: str) -> PlaceType:
    for known in PLACE_TYPES:
        if fold(text) in (known, f"{known}s"):
            return known
    raise ValueError(f'"{text[:80]}" is not one of {", ".join(PLACE_TYPES)}')


def _name(text: str) -> str:
    if len(text) > 300:
        raise ValueError("is longer than 300 characters")
    return " ".join(text.split())


def _decimal(low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        number = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if (
            not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number)
            or not low <= float(number) <= high
        ):
            raise ValueError(f'"{text[:80]}" is not a number from {low} to {high}')
        return float(number)

    return read


def _count(text: str) -> int:
    # A count has no decimals, so a mark before three digits can only group thousands.
    match = re.fullmatch(r"(\d{1,3}(?:[.,'’\s]\d{3}){1,2}|\d{1,9})(?:[.,]00?)?", text)
    if not match:
        raise ValueError(f'"{text[:80]}" is not a whole number')
    return int(re.sub(r"\D", "", match[1]))


_READERS: dict[str, Callable[[str], Any]] = {
    "name": _name,
    "type": _type,
    "city": _name,
    "country": country_code,
    "description": str,
    "rating": _decimal(0, 5),
    "ranking": _count,
    "ranking_out_of": _count,
    "review_count": _count,
    "latitude": _decimal(-90, 90),
    "longitude": _decimal(-180, 180),
}


def _known_fields(columns: dict[str, str]) -> dict[str, str]:
    if unknown := columns.keys() - HEADINGS.keys():
        raise ValueError(f"a place has no field {', '.join(sorted(unknown))}; it has {', '.join(HEADINGS)}")
    return columns


class ImportOptions(Input):
    source: SourceName
    columns: Annotated[dict[str, Name], AfterValidator(_known_fields)] = Field(
        {}, description="Our field to your heading"
    )
    type: Annotated[Name, AfterValidator(lambda text: text and _type(text))] = Field(
        "", description="For rows with none"
    )
    city: Name = Field("", description="For rows with none")
    country: Annotated[Name, AfterValidator(lambda text: text and country_code(text))] = Field(
        "", description="For rows with none"
    )
    mode: Literal["merge", "replace"] = Field(
        "merge", description="`replace` removes the source's other places"
    )


@dataclass
class Reading:
    places: dict[str, PlaceFields] = field(default_factory=dict)
    rejected: list[dict[str, Any]] = field(default_factory=list)


def read_places(files: Iterable[tuple[str, bytes]], options: ImportOptions) -> Reading:
    columns = Columns(HEADINGS, ["name"] if options.type else ["name", "type"], options.columns)
    defaults = {name: value for name in ("type", "city", "country") if (value := getattr(options, name))}
    reading = Reading()
    first_lines: dict[str, int] = {}
    namesakes: Counter[str] = Counter()
    for name, content in files:
        for row in read_table(name, content, columns).rows:
            try:
                if row.fault:
                    raise ValueError(row.fault)
                values = _values(row.fields, defaults)
                own_id = row.fields.get("id") or _own_id(values, namesakes)
                place = PlaceFields(
                    id=sourced_id(options.source, own_id),
                    source=options.source,
                    attributes=row.others,
                    **values,
                )
                if place.id in first_lines:
                    raise ValueError(f'id "{own_id[:80]}" is also on line {first_lines[place.id]}')
            except ValueError as error:
                reading.rejected.append({"line": row.line, "reason": str(error)})
            else:
                reading.places[place.id], first_lines[place.id] = place, row.line
    return reading


def _values(cells: dict[str, str], defaults: dict[str, str]) -> dict[str, Any]:
    values: dict[str, Any] = dict(defaults)
    for name, read in _READERS.items():
        text = cells.get(name, "")
        # "NA" is R's missing value, and Namibia.
        unknown = name != "name" and (text.lower() in _UNKNOWN or (text == "NA" and name != "country"))
        if text and not unknown:
            try:
                values[name] = read(text)
            except ValueError as error:
                raise ValueError(f"{name} {error}") from None
    for name in ("name", "type"):
        if name not in values:
            raise ValueError(f"it has no {name}")
    return values


def _own_id(values: dict[str, Any], namesakes: Counter[str]) -> str:
    """A row with no id is known by its name, type and whereabouts, and by its turn among its namesakes."""
    identity = "|".join(fold(values.get(name, "")) for name in ("name", "type", "city", "country"))
    namesakes[identity] += 1
    digest = hashlib.sha256(f"{identity}|{namesakes[identity]}".encode()).hexdigest()[:12]
    return f"{fold(values['name']).replace(' ', '-')[:60]}-{digest}"
