"""Which scene suits a place: by its type, else a word in its name, else its strongest factor."""

from collections.abc import Mapping
from typing import Any

from ....common.ids import fold
from .scenes import SCENES

_WORDS = {
    "church": {"cathedral", "basilica", "church", "abbey", "chapel", "duomo", "minster"},
    "mosque": {"mosque", "masjid", "mahal"},
    "pagoda": {"pagoda", "wat"},
    "ruin": {"ruins", "ancient", "roman", "aqueduct", "amphitheatre", "colosseum", "archaeological"},
    "knowledge_travel": {"museum", "museums", "gallery"},
    "sun_chillout": {"beach"},
}
_BUILT = {"knowledge_travel", "independence_history"}
_CURVED_ROOFS = {"BT", "CN", "HK", "JP", "KH", "KP", "KR", "LA", "MM", "MN", "NP", "TH", "TW", "VN"}


def scene_for(place: Mapping[str, Any]) -> str:
    if place.get("type") in SCENES:
        return str(place["type"])
    words = fold(place.get("name") or "").split()
    if named := next((scene for scene, signs in _WORDS.items() if signs.intersection(words)), None):
        return named
    if words[-1:] == ["tower"]:
        return "tower"
    factors = place.get("factors") or {"nature_recreation": 1}
    leading: str = max(factors, key=factors.__getitem__)
    if leading in _BUILT and place.get("country") in _CURVED_ROOFS:
        return "pagoda"
    return (
        "culture_indulgence"
        if leading == "knowledge_travel" and place.get("type") == "destination"
        else leading
    )
