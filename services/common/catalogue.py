"""Facts about the catalogue that the pages need too."""

from typing import Literal, get_args

PlaceType = Literal["destination", "attraction", "hotel", "restaurant", "shop"]
PLACE_TYPES: tuple[PlaceType, ...] = get_args(PlaceType)
