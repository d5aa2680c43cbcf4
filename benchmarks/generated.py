"""Three worlds to measure on, each built once and kept as a data folder for ROAMKIN_HOME.

    python benchmarks/generated.py FOLDER DATA [NAME ...]

`starter` and `wikivoyage` hold real places, and `generated` 200,000 that are spread like Wikivoyage's.
Each has an invented user for every two places, `SOURCE:u0` and so on, with ten ratings a place.
"""

import argparse
import io
import json
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from invented import invent_pairs, invent_places, invent_ratings, invent_users
from roamkin.common.database import connect
from roamkin.places.tables import PlaceRow
from sqlalchemy import Connection, func, select
from stack import database_url, load, running

WORLDS = ("starter", "wikivoyage", "generated")
GENERATED_PLACES = 200_000


def world(name: str, folder: Path, data: Path) -> Path:
    """The data folder of a world, whose one source has the same name. A first call takes minutes."""
    home = folder.resolve() / name
    if not (home / "built").exists():
        real = []
        if name == "generated":
            with running(world("wikivoyage", folder, data)), database(home.with_name("wikivoyage")) as db:
                real = _places(db)
        shutil.rmtree(home, ignore_errors=True)
        with running(home) as client:
            if name == "starter":
                client.follow(client.call("POST", "/imports/starter"), "Loading the starter catalogue")
            elif name == "wikivoyage":
                load(client, "places", data / "wikivoyage" / "places.csv.gz", name)
            populate(home, real)
    return home


@contextmanager
def database(home: Path) -> Iterator[Connection]:
    engine = connect(database_url(home))
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        yield db
    engine.dispose()


def populate(home: Path, real: list[dict]) -> None:
    """Add places like the real ones, if any are given, and then users. The stack must start anew after it."""
    dice = np.random.default_rng(0)
    with database(home) as db:
        db.exec_driver_sql("SET session_replication_role = replica")  # No triggers, which check each key.
        if real:
            _copy(db, "places", invent_places(real, GENERATED_PLACES, home.name, dice))
        places = db.execute(select(PlaceRow.id, PlaceRow.city_key).order_by(PlaceRow.number)).all()
        users = [f"{home.name}:u{number}" for number in range(len(places) // 2)]
        _copy(db, "users", invent_users(users, dice))
        _copy(db, "ratings", invent_ratings(users, places, 10 * len(places), home.name, dice))
        _copy(db, "pairs", invent_pairs(users, [place.id for place in places], home.name, dice))
        db.exec_driver_sql("VACUUM ANALYZE")
    (home / "built").touch()


def _places(db: Connection) -> list[dict]:
    names = "name type city country description factors concepts factors_model text_model meaning_model"
    columns = [getattr(PlaceRow, name) for name in names.split()]
    query = select(*columns, func.halfvec_send(PlaceRow.meaning).label("meaning")).order_by(PlaceRow.number)
    return [
        {**row, "meaning": np.frombuffer(row["meaning"], ">f2", offset=4)}
        for row in db.execute(query).mappings()
    ]


_BINARY = {
    str: str.encode,
    int: struct.Struct(">i").pack,
    float: struct.Struct(">d").pack,
    dict: lambda value: b"\1" + json.dumps(value).encode(),
    list: lambda value: b"\1" + json.dumps(value).encode(),
    tuple: lambda _: struct.pack(">3i", 0, 0, 25),  # An empty array of text.
    np.ndarray: lambda value: (
        struct.pack(">2h", len(value), 0) + value.astype(value.dtype.newbyteorder(">")).tobytes()
    ),
}


def _copy(db: Connection, table: str, rows: Iterator[dict]) -> None:
    """In COPY's binary form, since spelling out 77 million numbers would take minutes."""
    while batch := list(islice(rows, 20_000)):
        parts = [b"PGCOPY\n\xff\r\n\0", bytes(8)]
        for row in batch:
            parts.append(len(row).to_bytes(2))
            for value in row.values():
                cell = None if value is None else _BINARY[type(value)](value)
                parts.append(b"\xff" * 4 if cell is None else len(cell).to_bytes(4) + cell)
        statement = f"COPY places.{table} ({', '.join(batch[0])}) FROM STDIN (FORMAT binary)"
        db.connection.cursor().copy_expert(statement, io.BytesIO(b"".join([*parts, b"\xff\xff"])), 2**20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=WORLDS)
    given = parser.parse_args()
    for name in given.names:
        print(world(name, given.folder, given.data))


if __name__ == "__main__":
    main()
