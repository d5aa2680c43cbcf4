"""docs/limits.md against the code, and requests that go past each limit. The readers' own tests do files."""

import http.client
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from roamkin.cli.launcher import web_worker
from roamkin.common import paging, reviews, stored_files, thumbnails, uploads, web
from roamkin.common.settings import Settings
from roamkin.common.tables import records, unpacking
from roamkin.gateway import access, gate
from roamkin.gateway.throttle import Throttle
from roamkin.gateway.web import bodies, throttle
from roamkin.nlp import texts
from roamkin.nlp.encoders import vetting
from roamkin.nlp.topics import boards
from roamkin.nlp.topics import routes as topics
from roamkin.profiler import bundles, pictures, profiling

from ..profiler.uploads import zipped
from ..visitor import Visitor

MB = 2**20
PAGE = (Path(__file__).parents[2] / "docs/limits.md").read_text()
ROWS = [line.strip("| ").split(" | ") for line in PAGE.splitlines() if line.startswith("| ")]
FIELDS = [row for row in ROWS if row[0].startswith("`POST ")]
JSON = {"Content-Type": "application/json"}
MULTIPART = {"Content-Type": "multipart/form-data; boundary=x"}


def amount(text):
    if sides := re.fullmatch(r"(\S+) × (\S+)", text):
        return amount(sides[1]) * amount(sides[2])
    return int(text.split()[0].replace(",", "")) * (MB if text.endswith("MB") else 1)


def test_the_page_has_the_codes_own_sizes():
    assert {row[0]: amount(row[1]) for row in ROWS if row[1][0].isdigit()} == {
        "Method, path and query together": web_worker.MAX_REQUEST_LINE,
        "Files in one request": web.MAX_UPLOAD - MB,
        "Any other body": web.MAX_JSON,
        "A page's form without files": bodies.MAX_FORM,
        "Parts or fields of a form": uploads.MAX_FORM_PARTS,
        "One part that is not a file": uploads.MAX_FORM_FIELD,
        "JSON nesting": uploads.MAX_JSON_DEPTH,
        "Members of one JSON object": uploads.MAX_JSON_MEMBERS,
        "One review or text": reviews.LONGEST_TEXT,
        "Texts for sentiment or embeddings, together": texts.REQUEST_CHARACTERS,
        "Texts for a topic board, together": boards.MOST_CHARACTERS,
        "Depth of a ranking, over all its pages": paging.DEPTH,
        "One picture's file": pictures.MAX_BYTES,
        "One picture's pixels": pictures.MAX_PIXELS,
        "Pictures for a profile": profiling.TRAVELLER_PICTURES[-1],
        "Pictures for a collection or a photo map": thumbnails.MOST_PICTURES,
        "Pictures for topics": topics.MOST_PICTURES,
        "Files in an archive of pictures": bundles.MAX_FILES,
        "Unpacked size of gzip, zip, tar or xlsx": unpacking.MAX_UNPACKED,
        "Unpacked size beside the packed size, beyond 20 MB": unpacking.unpacked_limit(bytes(MB)) / MB,
        "Entries in an archive, with folders and hidden files": unpacking.MAX_ENTRIES,
        "Lines or records": unpacking.MAX_LINES,
        "Columns": unpacking.MAX_COLUMNS,
        "Cells, with the empty ones between those in use": unpacking.MAX_CELLS,
        "Nesting of a JSON file or of a place's attributes": records.MAX_DEPTH,
        "One part of an uploaded file": stored_files.PART,
        "`config.json` or `tokenizer_config.json`": vetting.MAX_SETTINGS,
        "Parameters that `config.json` describes": vetting.MAX_PARAMETERS,
        "Unpacked size of `pytorch_model.bin` beside its own": vetting.MAX_SWELLING,
        "Requests under way": web.ROOM,
        "Their bodies together": gate.MAX_BYTES,
    }


def test_the_page_has_the_codes_own_rates():
    def written(rates):
        spans = {60: "a minute", 900: "in 15 minutes", 3600: "an hour", 86400: "a day"}
        return ", ".join(f"{rate.amount:,} {spans[rate.get_expiry()]}" for rate in rates)

    in_use = [one for one in vars(throttle).values() if isinstance(one, Throttle)]
    in_use += [
        access.wrong_keys,
        Throttle("requests with this key", Settings.model_fields["rate_limit"].default),
    ]
    listed = {row[0].lower(): row[2] for row in ROWS if row[1] in ("client key", "address", "account")}
    assert listed == {one.what: written(one.rates) for one in in_use}


@pytest.mark.parametrize(("route", "field", "most"), FIELDS)
def test_a_field_is_refused_just_past_its_listed_limit(api, route, field, most):
    field, size = field.strip("`"), amount(most) + 1
    value = "x" * size if most.endswith("characters") else ["FR"] * size
    status, detail = api.refusal(*route.strip("`").split(), json={field: value})
    assert status == 422
    assert re.search(rf"{field}: \w+ should have at most {size - 1} ", detail)


def test_every_list_in_a_json_request_has_a_limit(api):
    document = api.get("/openapi.json")
    for methods in document["paths"].values():
        for operation in methods.values():
            if body := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                model = document["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]
                for name, field in model.get("properties", {}).items():
                    lists = [kind for kind in field.get("anyOf", [field]) if kind.get("type") == "array"]
                    assert all("maxItems" in kind for kind in lists), (operation["operationId"], name)


def many_pictures(count):
    return {"fields": [("pictures", ("a.jpg", b"x"))] * count}


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


PAST = {
    "address": ("/places?q=" + "x" * 8190, dict, 414, "8,190 bytes"),
    "headers": ("/places", lambda: {"headers": {"X-Note": "x" * 9000}}, 431, "headers"),
    "depth": ("/recommendations", lambda: {"json": {"text": nested(64)}}, 400, "more than 64 deep"),
    "depth in a form": (
        "/imports/places",
        lambda: {"fields": {"columns": "[" * 9999 + "]" * 9999}},
        400,
        "more than 64 deep",
    ),
    "digits in a form": ("/imports/places", lambda: {"fields": {"dry_run": "1" * 9999}}, 400, "digits"),
    "attributes": ("/places", lambda: {"json": {"attributes": {"a": nested(41)}}}, 422, "more than 40 deep"),
    "members": ("/recommendations", lambda: {"json": dict.fromkeys(range(5001))}, 400, "5,000 members"),
    "parts": ("/profiles", lambda: many_pictures(1001), 413, "1,000 parts"),
    "fields": (
        "/profiles",
        lambda: {"body": "a=&" * 1001, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        413,
        "1,000",
    ),
    "part": ("/profiles", lambda: {"fields": {"user": "x" * 500_001}}, 413, "500,000 bytes"),
    "text": ("/text/sentiment", lambda: {"json": {"texts": ["x" * 200_001]}}, 422, "200000"),
    "texts": (
        "/text/embeddings",
        lambda: {"json": {"texts": ["x" * 200_000] * 10 + ["x"]}},
        422,
        "2,000,000",
    ),
    "board": (
        "/text/topics/board",
        lambda: {"json": {"of": "texts", "texts": ["x" * 60_001]}},
        422,
        "60,000",
    ),
    "profile": ("/profiles", lambda: many_pictures(8), 422, "3 to 7"),
    "collection": ("/profiles/collection", lambda: many_pictures(65), 422, "to 64"),
    "map": ("/photo-map", lambda: many_pictures(65), 422, "to 64"),
    "topics": ("/text/topics/pictures", lambda: many_pictures(961), 422, "to 960"),
    "archive": (
        "/profiles/training",
        lambda: {"fields": {"file": ("a.zip", zipped({f"{at}.jpg": "" for at in range(20_001)}, 0))}},
        422,
        "20,000 files",
    ),
}


@pytest.mark.parametrize(("path", "sent", "status", "named"), PAST.values(), ids=PAST)
def test_a_request_past_a_limit_is_told_which(api, path, sent, status, named):
    refusal = api.refusal("POST", path, **sent())
    assert refusal[0] == status
    assert named in refusal[1]


def status_of(url, path, headers, chunks=None):
    """The server may answer, and hang up, before all is sent."""
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    with suppress(BrokenPipeError, ConnectionResetError):
        connection.request("POST", path, chunks, headers)
    with connection.getresponse() as reply:
        connection.close()
        return reply.status


@pytest.mark.parametrize(
    ("path", "kind", "opening", "most"),
    [
        ("/api/v1/recommendations", JSON, b"{}", 8),
        ("/api/v1/keys", JSON, b'{"role": "client"}', 8),
        (
            "/api/v1/profiles",
            MULTIPART,
            b'--x\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n',
            201,
        ),
        ("/places/suggest", {"Content-Type": "application/x-www-form-urlencoded"}, b"name=", 1),
    ],
    ids=["relayed", "the gateway's own", "upload", "page"],
)
def test_a_body_is_refused_by_its_declared_length_or_once_its_chunks_pass_the_limit(
    api, path, kind, opening, most
):
    headers = Visitor(api.url).credentials() | {"Authorization": f"Bearer {api.key}"} | kind
    assert status_of(api.url, path, headers | {"Content-Length": most * MB + 1}) == 413
    assert status_of(api.url, path, headers, iter([opening, *[b" " * MB] * most])) == 413
