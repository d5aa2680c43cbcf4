"""Countries as ISO 3166 alpha-2 codes."""

import gettext
from functools import cache

import pycountry

from .ids import fold

_EVERYDAY_NAMES = {
    "GB": [
        "UK",
        "Great Britain",
        "Britain",
        "England",
        "Scotland",
        "Wales",
        "Northern Ireland",
        "Großbritannien",
    ],
    "US": ["America", "EE. UU."],
    "KR": ["Korea", "Republic of Korea", "Corea del Sur", "Corée du Sud", "Südkorea"],
    "RU": ["Russia", "Rusia", "Russie", "Russland"],
    "TR": ["Turkey", "Turquía", "Turquie", "Türkei"],
    "NL": ["Holland"],
    "AE": ["UAE"],
    "MO": ["Macau"],
    "VA": ["Vatican", "Vatican City"],
    "CI": ["Ivory Coast"],
    "CV": ["Cape Verde"],
    "CD": ["Democratic Republic of the Congo", "DR Congo"],
    "BN": ["Brunei"],
    "MM": ["Burma"],
    "MK": ["Macedonia"],
    "PS": ["Palestine"],
    "SZ": ["Swaziland"],
    "TL": ["East Timor"],
    "FM": ["Micronesia"],
    "XK": ["Kosovo", "XK"],
}
_LANGUAGES = ("es", "fr", "de", "it", "pt")


def _key(name: str) -> str:
    return fold(name.replace("&", " and ")).removeprefix("the ").replace(" ", "")


@cache
def _codes() -> dict[str, str]:
    forms = ("name", "common_name", "official_name")
    names = {
        name: country.alpha_2
        for country in pycountry.countries
        for form in forms
        if (name := getattr(country, form, None))
    }
    codes: dict[str, str] = {}
    for language in _LANGUAGES:
        translation = gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language], fallback=True)
        codes |= {_key(translation.gettext(name)): code for name, code in names.items()}
    codes |= {_key(name): code for name, code in names.items()}
    codes |= {
        _key(code): country.alpha_2
        for country in pycountry.countries
        for code in (country.alpha_2, country.alpha_3)
    }
    return codes | {_key(name): code for code, names in _EVERYDAY_NAMES.items() for name in names}


def country_code(name: str) -> str:
    if code := _codes().get(_key(name)):
        return code
    raise ValueError(f'"{name[:80]}" is not a country that Roamkin knows; use its two-letter ISO code')


def country_name(code: str) -> str:
    country = pycountry.countries.get(alpha_2=code)
    if country is None or code in ("BN", "CD", "FM", "PS", "RU", "VA"):  # ISO's names for these are stiff.
        return _EVERYDAY_NAMES.get(code, [code])[0]
    name: str = getattr(country, "common_name", country.name)
    return name


@cache
def all_countries() -> list[tuple[str, str]]:
    """Codes and names, in the order of the names."""
    return sorted(
        ((code, country_name(code)) for code in set(_codes().values())), key=lambda pair: fold(pair[1])
    )
