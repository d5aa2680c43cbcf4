"""Which place each picture of an upload belongs to."""

import posixpath
from collections.abc import Collection, Iterator

from ...common.ids import sourced_id
from ...common.tables import Columns
from ..bundles import FILE_HEADINGS, Bundle
from ..staging import Staged

COLUMNS = Columns({"place": ("place_id", "location_id", "id"), "file": FILE_HEADINGS}, required=("place",))
_LAYOUT = "Name them PLACE_ID/anything.jpg or PLACE_ID.jpg, or add a CSV with the columns place and file."


class Placed(Staged):
    place: str
    title: str
    """Its name within the place, which does not depend on the folders around it."""


def placed_pictures(bundle: Bundle, source: str, places: Collection[str]) -> list[Placed]:
    """Each place's pictures together, in the upload's order."""
    found = list((_by_table if bundle.table else _by_name)(bundle, source, places))
    bundle.require(found, _LAYOUT)
    return sorted(found, key=lambda picture: picture.place)


def _place(source: str, own_id: str) -> str:
    return sourced_id(source, own_id.removeprefix(f"{source}:"))


def _by_table(bundle: Bundle, source: str, places: Collection[str]) -> Iterator[Placed]:
    table = bundle.table[0] if bundle.table else ""
    for row, names in bundle.listed(COLUMNS):
        own_id = row.fields.get("place", "")
        if (place := _place(source, own_id)) not in places:
            bundle.reject(table, f'source "{source}" has no place "{own_id[:80]}"', row.line)
            continue
        for name in names:
            yield Placed(name=name, place=place, title=name.removeprefix(f"{posixpath.dirname(table)}/"))


def _by_name(bundle: Bundle, source: str, places: Collection[str]) -> Iterator[Placed]:
    tops = {name.partition("/")[0] for name in bundle.pictures}
    # An archive usually wraps everything in one folder. A number is more likely a place that is missing.
    wrappers = int(len(tops) == 1 and not min(tops).isdigit())
    for name in bundle.pictures:
        parts = name.split("/")
        guesses = [(parts[at], at + 1) for at in reversed(range(len(parts) - 1))]
        if len(parts) <= 1 + wrappers:  # Deeper down, 1.jpg is some folder's first picture, not place 1's.
            guesses.append((posixpath.splitext(parts[-1])[0], len(parts) - 1))
        for own_id, start in guesses:
            if (place := _place(source, own_id)) in places:
                yield Placed(name=name, place=place, title="/".join(parts[start:]))
                break
        else:
            missing = guesses[-1 if len(parts) <= 1 + wrappers else 0][0]
            bundle.reject(name, f'source "{source}" has no place "{missing[:80]}"')
