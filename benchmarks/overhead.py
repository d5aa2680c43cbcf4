"""`GET /places/{id}` through the gateway, beside a bare Flask route that reads the same row.

The bare route runs under the same server, with SQLAlchemy's defaults and no key, log or validation.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import urllib3
from flask import Flask
from sqlalchemy import create_engine, make_url, text
lazy from roamkin.cli.launcher.ports import listen
lazy from roamkin.places.starter import starter_files
lazy from stack import database_url, load, temporary_stack

_COLUMNS = "id, name, type, city, country, description, rating, latitude, longitude, attributes"


def bare_app() -> Flask:
    app = Flask("bare")
    engine = create_engine(make_url(os.environ["BARE_DATABASE_URL"]).set(drivername="postgresql+psycopg2"))
    query = text(f"SELECT {_COLUMNS} FROM places.places WHERE id = :id")

    @app.get("/places/<place_id>")
    def place(place_id: str) -> dict[str, object]:
        with engine.connect() as connection:
            return dict(connection.execute(query, {"id": place_id}).mappings().one())

    return app


@contextmanager
def bare_server(database: str) -> Iterator[str]:
    """Its address. `/places/ID` is its one route."""
    with listen() as listener:
        command = [
            sys.executable,
            "-m",
            "gunicorn",
            "overhead:bare_app()",
            f"--bind=fd://{listener.fileno()}",
        ]
        command += ["--threads=8", "--keep-alive=75", "--log-level=warning", "--no-control-socket"]
        environment = {**os.environ, "BARE_DATABASE_URL": database}
        with subprocess.Popen(
            command, cwd=Path(__file__).parent, env=environment, pass_fds=[listener.fileno()]
        ) as server:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.terminate()


def getter(url: str, key: str) -> Callable[[str], float]:
    pool = urllib3.connection_from_url(url, headers={"Authorization": f"Bearer {key}"}, retries=False)
    prefix = urllib3.util.parse_url(url).path or ""

    def milliseconds(place_id: str) -> float:
        began = time.perf_counter()
        if (reply := pool.urlopen("GET", f"{prefix}/places/{place_id}")).status != 200:
            sys.exit(f"{url} answered {reply.status}.")
        return 1000 * (time.perf_counter() - began)

    return milliseconds


def compare(url: str, keys: dict[str, str], database: str, ids: list[str]) -> None:
    with bare_server(database) as bare:
        routes = {"Bare Flask": getter(bare, "")} | {
            f"Roamkin, {role} key": getter(f"{url}/api/v1", key) for role, key in keys.items()
        }
        times: dict[str, list[float]] = {name: [] for name in routes}
        for _ in range(10):
            for name, get in routes.items():
                times[name] += map(get, ids)
    figures = {name: statistics.quantiles(taken[len(ids) :], n=20) for name, taken in times.items()}
    print("| | Median ms | p95 ms | Ratio of medians | Of p95 |\n|---|---|---|---|---|")
    for name, cuts in figures.items():
        median, p95, base = cuts[9], cuts[18], figures["Bare Flask"]
        print(f"| {name} | {median:.2f} | {p95:.2f} | {median / base[9]:.1f} | {p95 / base[18]:.1f} |")


def main() -> None:
    with temporary_stack() as stack:
        load(stack, "places", starter_files()[0], "starter")
        ids = [place["id"] for place in stack.call("GET", "/places?limit=200")["items"]]
        keys = {"operator": stack.key, "client": stack.call("POST", "/keys", json={"role": "client"})["key"]}
        compare(stack.url, keys, database_url(stack.home), ids)


if __name__ == "__main__":
    main()
