"""What an English Wikivoyage article says: its listings, position, parent and districts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mwparserfromhell import parse
from mwparserfromhell.nodes import Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from ...common.catalogue import PlaceType

KINDS: dict[str, PlaceType] = {
    "see": "attraction",
    "do": "attraction",
    "buy": "shop",
    "eat": "restaurant",
    "drink": "restaurant",
    "sleep": "hotel",
}
_DETAILS = ("alt", "address", "directions", "phone", "hours", "price", "checkin", "checkout")
_UNITS = ("km", "m", "mi", "ft", "ha", "kg", "kilometer", "meter", "mile")
_DISTRICTS = re.compile(r"districts|boroughs|neighbou?rhoods", re.IGNORECASE)
_NOT_PROSE = re.compile(r"\s*(file|image|category):", re.IGNORECASE)
_WIDE_AREA = re.compile(r"(stub|outline|usable|guide|star|extra) ?(region|country|continent)")

Point = tuple[float, float] | tuple[None, None]


@dataclass(frozen=True)
class Listing:
    name: str
    type: PlaceType
    description: str | None
    point: Point
    details: dict[str, str]


def _name(template: Template) -> str:
    return template.name.strip_code().strip().lower().replace("_", " ").removeprefix("template:")


def _fields(template: Template) -> dict[str, Wikicode]:
    return {field.name.strip_code().strip().lower(): field.value for field in template.params}


def _words(template: Template) -> str:
    """What a template adds to a sentence. Most, such as `dead link`, add nothing."""
    name, fields = _name(template), _fields(template)
    first, second = (plain(fields.get(position)) for position in ("1", "2"))
    if name in (*KINDS, "listing", "marker"):
        return plain(fields.get("name"))
    if name in _UNITS:
        return f"{first} {name}"
    if re.fullmatch(r"[A-Z]{3}", str(template.name).strip()):  # A currency, or an airport's code.
        return f"{name.upper()} {first}"
    return {"convert": f"{first} {second}", "lang": second, "nowrap": first, "phone": first}.get(name, "")


def plain(code: Wikicode | None) -> str:
    """Wikitext as the words that a reader sees."""
    if code is None:
        return ""
    parts = []
    for node in code.nodes:
        if isinstance(node, Template):
            parts.append(_words(node))
        elif isinstance(node, Wikilink):
            parts.append("" if _NOT_PROSE.match(str(node.title)) else plain(node.text or node.title))
        elif isinstance(node, Tag):
            parts.append("" if node.tag == "ref" else plain(node.contents) or " ")
        elif isinstance(node, Text):
            parts.append(re.sub(r"'{2,}|__[A-Z]+__", "", node.value))
        else:
            parts.append(Wikicode([node]).strip_code())
    return " ".join("".join(parts).replace("\0", "").encode(errors="replace").decode().split())


def _point(latitude: Wikicode | None, longitude: Wikicode | None) -> Point:
    """Both coordinates, or neither if one is malformed: a guess would put the place somewhere else."""
    try:
        north, east = (
            float(plain(part).replace("\N{MINUS SIGN}", "-").strip(" ,°\u200e").replace(",", "."))
            for part in (latitude, longitude)
        )
    except ValueError:
        return None, None
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else (None, None)


def _listing(template: Template, heading: str) -> Listing | None:
    kind, fields = _name(template), _fields(template)
    if kind in ("listing", "marker"):
        kind = plain(fields.get("type")).lower() or (heading if kind == "listing" else "")
    if kind not in KINDS or not (name := plain(fields.get("name"))[:300]):
        return None
    details = {field: plain(fields.get(field)) for field in _DETAILS} | {"tags": kind}
    if website := re.search(r"https?://[^\s{}<>\[\]]+", str(fields.get("url", ""))):
        details["website"] = website[0]
    if re.fullmatch(r"Q[1-9]\d{0,11}", item := plain(fields.get("wikidata")).upper()):
        details["wikidata"] = item
    return Listing(
        name,
        KINDS[kind],
        plain(fields.get("content")) or plain(fields.get("description")) or None,
        _point(fields.get("lat"), fields.get("long")),
        {field: value for field, value in details.items() if value},
    )


def _title(text: str) -> str:
    title = " ".join(text.partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


class Article:
    def __init__(self, title: str, wikitext: str):
        self.title = title
        # An unclosed run of quotes would otherwise swallow the templates that follow it.
        self._code = parse(re.sub(r"<!--.*?(-->|\Z)", "", wikitext, flags=re.DOTALL), skip_style_tags=True)
        self._templates = {_name(template): template for template in self._code.filter_templates()}

    def _sections(self) -> Iterator[tuple[str, Wikicode]]:
        """The lead and each top-level section, with its heading in lower case."""
        for section in self._code.get_sections(levels=[2], include_lead=True):
            headings = section.filter_headings()
            yield plain(headings[0].title).lower() if headings else "", section

    def listings(self) -> list[Listing]:
        found = (
            _listing(template, heading)
            for heading, section in self._sections()
            for template in section.filter_templates()
        )
        return [listing for listing in found if listing]

    def summary(self) -> str | None:
        return plain(self._code.get_sections(include_lead=True, flat=True)[0]) or None

    def point(self) -> Point:
        fields = _fields(self._templates["geo"]) if "geo" in self._templates else {}
        return _point(fields.get("1"), fields.get("2"))

    def parent(self) -> str | None:
        template = self._templates.get("ispartof")
        return (_title(plain(_fields(template).get("1"))) or None) if template else None

    def districts(self) -> dict[str, bool]:
        """The articles that its list of districts links to, and whether it names each as a district."""
        links: dict[str, bool] = {}
        for heading, section in self._sections():
            if _DISTRICTS.search(heading):
                links = dict.fromkeys(self._links(section), False) | links
                for template in section.filter_templates():
                    for field, value in _fields(template).items():
                        if re.fullmatch(r"region\d+name", field):
                            links |= dict.fromkeys(self._links(value), True)
        return links

    def _links(self, code: Wikicode) -> list[str]:
        titles = (_title(str(link.title)) for link in code.filter_wikilinks())
        return [
            self.title + title.rstrip("/") if title.startswith("/") else title
            for title in titles
            if title and not set(title) & set(":|{}")
        ]

    def fault(self) -> str | None:
        """Why this is not an article about a city that can be read."""
        if self._templates.keys() & {"disamb", "disambig", "disambiguation"}:
            return "has several meanings; give the full title of the article"
        if self.listings() or self.districts():
            return None
        if "vcard" in self._templates:
            return "is in another edition's format; only English Wikivoyage can be read"
        if any(map(_WIDE_AREA.fullmatch, self._templates)):
            return "is a country or a region; name its cities"
        return None
