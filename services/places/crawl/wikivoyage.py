"""Reads a city from Wikivoyage: its article, its parents up to the country, then its districts."""

from typing import Any, Literal, Self

from pydantic import AliasPath, BaseModel, Field, model_validator

from ...common.problems import Invalid
from ...common.settings import settings
from ..catalogue import PlaceFields
from .crawler import Crawler, Position, Surroundings
from .options import WikivoyageCrawl
from .sites import Failure, Site, header_value
from .wikitext import Article
from .wikivoyage_places import country_titled, destination, listed_places, merged

GAP = 0.5  # Wikimedia allows 200 requests a minute to a client that gives a contact.
TITLES_AT_ONCE = 50
MOST_PARENTS = 8
_PASSING_ERRORS = ("maxlag", "ratelimited", "readonly", "internal_api_error")


def wikivoyage() -> Site:
    contact = header_value(
        settings().crawl_contact, "ROAMKIN_CRAWL_CONTACT", "your own email or web address, for Wikimedia"
    )
    return Site("Wikivoyage", settings().wikivoyage_url, contact=contact)


class WikiPage(BaseModel):
    title: str = ""
    content: str | None = Field(None, validation_alias=AliasPath("revisions", 0, "slots", "main", "content"))
    """None for a page that is missing, or that comes in a later part of the reply."""


class WikiQuery(BaseModel):
    pages: list[WikiPage] = []
    allpages: list[WikiPage] = []
    redirects: list[dict[str, str]] = []


class WikiReply(BaseModel):
    query: WikiQuery = WikiQuery()
    more: dict[str, str | int] = Field({}, alias="continue")
    error: dict[str, Any] = {}
    warnings: dict[str, Any] = {}

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("the reply is empty")
        return self

    def articles(self) -> list[Article]:
        return [Article(page.title, page.content) for page in self.query.pages if page.content is not None]


class City(BaseModel):
    stage: Literal["article", "country", "subpages", "districts"] = "article"
    title: str = ""
    country: str | None = None
    parents: list[str] = []
    unread: dict[str, bool] = {}
    """Titles, and whether each is surely a district. Others must say that they are part of the city."""
    read: set[str] = set()
    found: list[PlaceFields] = []
    more: dict[str, str | int] = {}


class WikiPosition(Position):
    cities_done: int = 0
    city: City = City()


class WikivoyageCrawler(Crawler[WikiPosition]):
    def __init__(self, options: dict[str, Any], checkpoint: dict[str, Any], world: Surroundings):
        self.options = WikivoyageCrawl.model_validate(options)
        super().__init__(wikivoyage(), WikiPosition.model_validate(checkpoint), world)

    def finished(self) -> bool:
        return self.at.cities_done == len(self.options.cities)

    def progress(self) -> float:
        stored = self.at.place_counts.total() / len(self.at.seen) if self.at.places else 1
        return self.at.cities_done * stored / len(self.options.cities)

    def result(self) -> dict[str, Any]:
        if not self.at.seen:
            raise Invalid(" ".join(self.at.notes))
        return super().result()

    def step(self) -> None:
        city = self.at.city
        if city.stage == "article":
            self._read_article(city, self.options.cities[self.at.cities_done])
        elif city.stage == "country":
            self._climb(city)
        elif city.stage == "subpages":
            self._list_subpages(city)
        elif city.unread:
            self._read_districts(city)
        else:
            for place in merged(city.found, city.country):
                self.keep(place)
            self._next_city()

    def _next_city(self) -> None:
        self.at.cities_done, self.at.city = self.at.cities_done + 1, City()

    def _ask(self, **query: object) -> WikiReply:
        form = {"action": "query", "format": "json", "formatversion": 2}
        self.pace(GAP)
        reply = self.site.get("", form | query | self.at.city.more, WikiReply)
        if reply.error:  # These come with status 200.
            code, info = str(reply.error.get("code")), str(reply.error.get("info", ""))[:200]
            status = 429 if code == "ratelimited" else 503 if code.startswith(_PASSING_ERRORS) else 400
            raise Failure(f'Wikivoyage reported {code} "{info}"', status)
        if reply.more and reply.more == self.at.city.more:
            raise Failure("Wikivoyage sent the same part of a reply twice")
        for warning in reply.warnings.values():
            text = warning.get("warnings", warning) if isinstance(warning, dict) else warning
            self.note(f"Wikivoyage warned: {str(text)[:200]}")
        self.at.city.more = reply.more
        return reply

    def _ask_for(self, *titles: str) -> WikiReply:
        return self._ask(
            prop="revisions", rvprop="content", rvslots="main", redirects=1, titles="|".join(titles)
        )

    def _read_article(self, city: City, name: str) -> None:
        articles = self._ask_for(name).articles()
        if city.more and not articles:
            return
        if fault := articles[0].fault() if articles else "has no article; give its exact title":
            self.note(f'On Wikivoyage, "{name}" {fault}.')
            self._next_city()
            return
        article = articles[0]
        city.title, city.unread, city.more = article.title, article.districts(), {}
        city.found.append(destination(article, self.options.source, self.site.url))
        self._take(city, article)
        city.country = self.options.country or country_titled(article.title)
        self._go_up(city, article.parent())

    def _climb(self, city: City) -> None:
        articles = self._ask_for(city.parents[-1]).articles()
        if articles or not city.more:
            city.country, city.more = country_titled(articles[0].title) if articles else None, {}
            self._go_up(city, articles[0].parent() if articles else None)

    def _go_up(self, city: City, parent: str | None) -> None:
        city.country = city.country or country_titled(parent or "")
        if not city.country and parent and parent not in city.parents and len(city.parents) < MOST_PARENTS:
            city.stage, city.parents = "country", [*city.parents, parent]
            return
        if not city.country:
            self.note(f'Wikivoyage does not say which country "{city.title}" is in; give it with the crawl.')
        city.stage = "subpages"

    def _list_subpages(self, city: City) -> None:
        reply = self._ask(
            list="allpages", apprefix=f"{city.title}/", apfilterredir="nonredirects", aplimit="max"
        )
        city.unread |= {page.title: True for page in reply.query.allpages}
        if not city.more:
            city.stage = "districts"

    def _read_districts(self, city: City) -> None:
        titles = sorted(city.unread)[:TITLES_AT_ONCE]  # Sorted, as a checkpoint does not keep their order.
        reply = self._ask_for(*titles)
        sure = {title for title, is_district in city.unread.items() if is_district}
        sure |= {redirect.get("to", "") for redirect in reply.query.redirects if redirect.get("from") in sure}
        for article in reply.articles():
            within = f"{article.parent()}/".startswith(f"{city.title}/")
            if article.title not in city.read and (article.title in sure or within):
                self._take(city, article)
        if not city.more:
            city.unread = {title: known for title, known in city.unread.items() if title not in titles}

    def _take(self, city: City, article: Article) -> None:
        city.read.add(article.title)
        city.found += listed_places(article, city.title, self.options.source, self.site.url)
