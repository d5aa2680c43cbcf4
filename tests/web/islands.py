"""Invented places in countries that no other test uses. One has HTML in every field, and reviews."""

import csv
import io

MARKUP = "<img src=x onerror=alert(1)>"
THEMES = [
    "sandy beach for swimming",
    "royal palace with gardens",
    "techno nightclub",
    "mountain with hiking trails",
]
REVIEWS = [
    f"The staff were {MARKUP} wonderfully friendly and helpful.",
    "The staff were rude and the service was terrible.",
    "Delicious food, the best grilled fish I have eaten.",
    "The food was lovely and breakfast was generous.",
    "Far too crowded, with long queues all day.",
    "Beautiful views over the lagoon at sunset.",
]


def _table(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def places():
    """Ids are like NR-2, and names like "Zuvo NR 2"."""
    heading = ["id", "name", "type", "city", "country", "description", "rating", "attribution", "link"]
    odd = ["odd", f"Zuvo {MARKUP}", "attraction", f"Port {MARKUP}", "TK", f"A {THEMES[0]} {MARKUP}", 4]
    plain = [
        [f"{country}-{at}", f"Zuvo {country} {at}", "attraction", city, country, f"A {theme}", 2 + at, "", ""]
        for country, city in (("TK", "Atafu"), ("NR", "Yaren"), ("NU", "Alofi"))
        for at, theme in enumerate(THEMES)
    ]
    return _table(heading, [*odd, f"Guides {MARKUP}", "javascript:alert(1)"], *plain)


def reviews():
    return _table(["place", "text"], *(["odd", text] for text in REVIEWS))
