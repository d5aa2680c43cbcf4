"""From what a file calls a place to one of our five types."""

import re
from functools import lru_cache

from ..common.catalogue import PLACE_TYPES, PlaceType
from ..common.ids import fold

_WORDS: dict[PlaceType, str] = {
    "destination": """city town village region island geo geographic municipality ski-resort destino ciudad
        pueblo isla ville ile reiseziel stadt dorf insel""",
    "attraction": """museum gallery park garden beach landmark sight sightseeing monument memorial castle
        palace fort church cathedral temple mosque synagogue shrine zoo aquarium theater theatre stadium
        arena tour activity viewpoint lookout waterfall lake mountain trail cave ruin bridge tower square
        spa casino nightclub nightlife nature thing-to-do things-to-do point-of-interest points-of-interest
        historic-site see do atraccion museo parque playa iglesia monumento castillo musee parc plage eglise
        chateau jardin attraktion sehenswurdigkeit sehenswuerdigkeit strand kirche schloss burg denkmal""",
    "hotel": """hostel motel inn resort lodge lodging accommodation guest-house guesthouse bed-and-breakfast
        b-b bnb apartment aparthotel villa cottage campsite campground camping homestay pension ryokan riad
        vacation-rental holiday-home sleep alojamiento hostal albergue posada casa-rural hebergement auberge
        gite chambre-dhote chambres-dhote unterkunft unterkunfte gastehaus ferienwohnung herberge
        jugendherberge albergo""",
    "restaurant": """cafe coffee coffee-shop tea-room bar pub bistro brasserie diner eatery pizzeria bakery
        steakhouse food food-establishment dining eat drink restaurante cafeteria taqueria cerveceria
        boulangerie gaststatte kneipe biergarten imbiss ristorante trattoria""",
    "shop": """shopping store mall market supermarket boutique bookstore bookshop outlet bazaar buy tienda
        mercado centro-comercial magasin marche centre-commercial geschaft laden markt einkaufszentrum""",
}
_TYPE_OF = {word.replace("-", " "): kind for kind, words in _WORDS.items() for word in (kind, *words.split())}
_TERM = re.compile(rf"\b({'|'.join(sorted(_TYPE_OF, key=len, reverse=True))})(?:e?s|e?n)?\b")
_ONLY_ALONE = ("see", "do", "eat", "drink", "buy", "sleep")  # Wikivoyage's kinds of listing.


def is_our_word(text: str) -> bool:
    return fold(text).removesuffix("s") in PLACE_TYPES


@lru_cache(maxsize=4096)
def place_type(text: str) -> PlaceType:
    """The first label of a list decides, and in a label the last known word: "Museum shop" is a shop."""
    for label in re.split(r"[,;|/>]| (?:de|of|in|with) ", text[:300]):
        words = re.sub(r"ies\b", "y", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)))
        if terms := [term for term in _TERM.findall(words) if term not in _ONLY_ALONE or term == words]:
            return _TYPE_OF[terms[-1]]
    raise ValueError(f'"{text[:80]}" is not one of {", ".join(PLACE_TYPES)}, or a known kind of one')
