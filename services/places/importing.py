"""Jobs that bring places in from files."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Text, all_, cast
from sqlalchemy.dialects.postgresql import ARRAY

from ..common.job_runner import Run
from . import starter
from .import_steps import carry_out, uploaded
from .place_rows import ImportOptions, read_places
from .removal import remove_places
from .storing import store_places
from .tables import PlaceRow

BATCH = 512


def import_file(run: Run) -> dict[str, Any]:
    file, options = uploaded(run, ImportOptions)
    return _import(run, [file], options)


def import_starter(run: Run) -> dict[str, Any]:
    files = [(path.name, path.read_bytes()) for path in starter.starter_files()]
    return _import(run, files, ImportOptions(source=starter.SOURCE, mode="replace"))


def _import(run: Run, files: Iterable[tuple[str, bytes]], options: ImportOptions) -> dict[str, Any]:
    reading = read_places(files, options)
    others = (
        PlaceRow.source == options.source,
        PlaceRow.id != all_(cast(list(reading.places), ARRAY(Text))),
        ~PlaceRow.suggested,
    )
    return carry_out(
        run,
        options,
        reading,
        list(reading.places.values()),
        store=lambda places: store_places(run.db, places),
        remove_others=lambda: remove_places(run.db, *others),
        batch=BATCH,
    )


JOBS = {"places.import": import_file, "places.import_starter": import_starter}
