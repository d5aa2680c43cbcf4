"""A column of dates, in whichever order it writes day and month."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from dateutil.parser import parse

from ..common.problems import Invalid

DateOrder = Literal["", "dmy", "mdy"]
_NUMERIC = re.compile(r"(\d\d?)([./-])(\d\d?)\2(?:\d\d){1,2}\b")
_NO_YEAR = datetime.datetime(1904, 1, 1, tzinfo=datetime.UTC)
_EARLIEST = datetime.date(1970, 1, 1)


def read_dates(file: str, cells: Mapping[str, int], order: DateOrder) -> dict[str, datetime.date]:
    """From each distinct cell and its line. A month alone is its first day; "a week ago" is left out."""
    day_first = order == "dmy" if order else _is_day_first(file, cells)
    dates = {}
    for text in cells:
        if re.fullmatch(r"[3-5]\d{4}(\.\d+)?", text):  # A spreadsheet's count of days.
            dates[text] = datetime.date(1899, 12, 30) + datetime.timedelta(int(text[:5]))
            continue
        with suppress(ValueError, OverflowError):
            # The parser would read 2024-03-04 as the third of April too.
            date = parse(
                text[:60], default=_NO_YEAR, dayfirst=day_first and bool(_NUMERIC.match(text)), ignoretz=True
            ).date()
            if date > _EARLIEST and not re.fullmatch(r"\d{1,3}|\d{5,7}", text):
                dates[text] = date
    return dates


def _is_day_first(file: str, cells: Mapping[str, int]) -> bool:
    numeric = [found for text in cells if (found := _NUMERIC.match(text)) and int(found[1]) != int(found[3])]
    day_first = any(int(found[1]) > 12 or found[2] == "." for found in numeric)
    if numeric and day_first == any(int(found[3]) > 12 for found in numeric):
        text = numeric[0].string
        raise Invalid(
            f'{file} line {cells[text]}: date "{text[:40]}" could have the day or the month first. '
            "Say which with --date-order dmy or --date-order mdy."
        )
    return day_first
