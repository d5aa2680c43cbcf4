"""What an operator may ask of a crawl. Addresses and keys are settings, so no job holds them."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field, StrictBool

from ...common.countries import country_code
from ...common.ids import SourceName
from ...common.schemas import Input, Name


def job_kind(site: str) -> str:
    return f"places.crawl_{site}"


def _city(name: str) -> str:
    if not name or not name.isprintable() or set(name) & set("|#<>[]{}"):
        raise ValueError("a city's name cannot be empty or hold any of | # < > [ ] { }")
    return name


def _allowed(stated: bool) -> bool:
    if not stated:
        raise ValueError(
            "TripAdvisor's self-service terms forbid storing its content. If your own contract allows it, "
            "say so with this field or --contract-allows-storing"
        )
    return stated


class CrawlOptions(Input):
    site: ClassVar[str]

    cities: Annotated[
        list[Annotated[Name, AfterValidator(_city)]],
        Field(min_length=1, max_length=100),
        AfterValidator(lambda names: list(dict.fromkeys(names))),
    ]
    source: SourceName
    country: Annotated[Name, AfterValidator(country_code)] | None = Field(
        None, description="The country that the cities are in"
    )
    every_days: int | None = Field(None, ge=1, le=3650, description="Crawl again at this interval")


class WikivoyageCrawl(CrawlOptions):
    site = "wikivoyage"

    source: SourceName = "wikivoyage"


class TripAdvisorCrawl(CrawlOptions):
    site = "tripadvisor"

    source: SourceName = "tripadvisor"
    contract_allows_storing: Annotated[StrictBool, AfterValidator(_allowed)] = Field(
        False, validate_default=True, description="Your statement that your contract allows storing content"
    )
    budget: int = Field(ge=1, le=1_000_000, description="The most billing units that one run may spend")
    radius_km: float = Field(8, ge=0.1, le=50, description="How far to go each way from a city's centre")
    reviews_per_place: int = Field(20, ge=0, le=1000)
