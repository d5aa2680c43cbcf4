"""Reviews whose `id` may be only their row's number, and that have no user or date to be known by.

A new edition of a file must update its reviews, and another file with the same numbers must not. An edition
repeats most of the words. So each file has a series of ids: the one whose words it repeats, or a free one.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from ..common.reviews import ReviewFields


def is_row_number(own_id: str) -> bool:
    return bool(re.fullmatch(r"\d{1,7}", own_id))


def in_series(review_id: str, series: int) -> str:
    return f"{review_id}.{series}" if series > 1 else review_id


def series_for(reviews: Sequence[ReviewFields], stored: Mapping[str, str]) -> int:
    """`stored` has the MD5 of each stored text, by id."""
    words = {one.id: hashlib.md5(one.text.encode(), usedforsecurity=False).hexdigest() for one in reviews}
    same, changed = Counter[int](), Counter[int]()
    for stored_id, wording in stored.items():
        source, _, mark = stored_id.partition(":")
        mark, _, series = mark.partition(".")
        if (ours := words.get(f"{source}:{mark}")) is not None:
            (same if ours == wording else changed)[int(series or 1)] += 1
    editions = (series for series, agreeing in same.most_common() if agreeing >= changed[series])
    return next(editions, 0) or next(series for series in count(1) if not changed[series])
