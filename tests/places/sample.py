"""A small catalogue of invented places with figures, in three countries."""

from itertools import product

THEMES = {
    "beach": "A sandy beach for swimming and sunbathing",
    "palace": "A royal palace with gilded halls and formal gardens",
    "club": "A techno nightclub open until dawn",
    "peak": "A mountain with hiking trails and wide views",
}
CITIES = {"FR": ("Lyon", 45.76, 4.84), "KR": ("Busan", 35.18, 129.08), "BR": ("Recife", -8.05, -34.9)}


def catalogue():
    """Ids are like FR-beach-0; the last digit sets the rating, rank and review count."""
    lines = [
        "id,name,type,city,country,description,rating,ranking,ranking_out_of,review_count,latitude,longitude"
    ]
    for (country, (city, *position)), (theme, text), grade in product(
        CITIES.items(), THEMES.items(), range(3)
    ):
        figures = (5 - 1.5 * grade, 10**grade, 100, 10 ** (4 - grade), *position)
        name = f"{theme.title()} {['One', 'Two', 'Three'][grade]}"
        lines.append(
            ",".join(
                map(str, (f"{country}-{theme}-{grade}", name, "attraction", city, country, text, *figures))
            )
        )
    return "\n".join(lines)


def own_ids(items):
    return [item["id"].partition(":")[2] for item in items]
