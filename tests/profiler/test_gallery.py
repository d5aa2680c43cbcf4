import io
import json

import pytest
from PIL import ExifTags, Image, ImageDraw
from roamkin.places.pictured import MOST_SHARE
from sqlalchemy import text

from ..photos import flower, form, pagoda, saved
from ..stack import eventually
from .uploads import zipped

PLACES = "id,name,type,description\n1,Club Nine,attraction,{}\n2,The Quiet Inn,hotel,Rooms by a lake\n"
CLUB = PLACES.format("A nightclub with raves until dawn")


def add(api, source, files, **fields):
    return api.load("pictures", source, zipped(files), name="pictures.zip", **fields)


def counts(result):
    return [result[name] for name in ("added", "updated", "unchanged", "removed", "rejected_count")]


def fetch(api, address, **headers):
    return api.send("GET", address.removeprefix("/api/v1"), headers)


@pytest.fixture
def club(api, source):
    """The place as its text alone describes it."""
    api.load("places", source, CLUB)
    return api.get(f"/places/{source}:1")


def test_factors_come_from_pictures_and_text_and_outlast_a_new_text(api, source, club):
    photos = {"1/a.jpg": saved(pagoda()), "1/b.jpg": saved(flower())}
    result = add(api, source, photos | {"1/c.jpg": b"no picture", "3.jpg": saved(flower())})
    assert counts(result) == [2, 0, 0, 0, 2]
    assert [fault["file"] for fault in result["rejected"]] == ["1/c.jpg", "3.jpg"]
    seen = api.call("POST", "/profiles/collection", fields=form(photos.items()))["factors"]

    def share(words):
        now = api.get(f"/places/{club['id']}")["factors"]
        name = max(now, key=lambda name: abs(seen[name] - words[name]))
        return (now[name] - words[name]) / (seen[name] - words[name])

    first = share(club["factors"])
    assert 0.3 < first < MOST_SHARE
    assert counts(add(api, source, photos)) == [0, 0, 2, 0, 0]
    assert share(club["factors"]) == pytest.approx(first, abs=0.01)
    api.load("places", source, PLACES.format("A sandy beach") + "3,Club Nine,attraction,A sandy beach\n")
    assert share(api.get(f"/places/{source}:3")["factors"]) == pytest.approx(first, abs=0.01)


def test_a_picture_that_says_little_leaves_the_factors_alone(api, source, club):
    add(api, source, {"1.png": saved(page_of_text(), "PNG")})
    assert api.get(f"/places/{club['id']}")["factors"] == club["factors"]


def page_of_text():
    page = Image.new("RGB", (400, 400), "white")
    lines = [f"Invoice {number}: payment is due within thirty days" for number in range(18)]
    ImageDraw.Draw(page).text((20, 10), "\n".join(lines), "black", font_size=16)
    return page


def test_a_thumbnail_is_upright_bare_cached_and_kept_to_its_source(api, source, club):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    add(api, source, {"1.jpg": saved(pagoda(), exif=exif, comment="Ann's house")})
    site = api.client(sources=[source], user_source=source)
    found = site.post("/recommendations", factors=club["factors"])["items"]
    addresses = {place["id"]: place["thumbnail"] for place in found}
    assert addresses[f"{source}:2"] is None
    reply = fetch(site, addresses[club["id"]])
    image = Image.open(io.BytesIO(reply.data))
    assert (image.size, dict(image.getexif()), b"Ann's" in reply.data) == ((320, 480), {}, False)
    assert reply.headers["Cache-Control"].startswith("private, max-age=")
    assert fetch(site, addresses[club["id"]], **{"If-None-Match": reply.headers["ETag"]}).status == 304
    stranger = api.client(sources=["starter"], user_source=source)
    assert fetch(stranger, addresses[club["id"]]).status == 404
    assert stranger.refusal("GET", f"/places/{club['id']}/pictures")[0] == 404
    assert site.refusal("POST", "/imports/pictures", fields={"source": source, "file": ("a", b"")})[0] == 403


def test_pictures_are_replaced_and_deleted(api, source, club):
    add(api, source, {"1/a.jpg": saved(pagoda()), "1/b.jpg": saved(flower())})
    assert counts(add(api, source, {"1/a.jpg": saved(pagoda(), quality=50)}, mode="replace")) == [
        0,
        1,
        0,
        1,
        0,
    ]
    [picture] = api.get(f"/places/{club['id']}/pictures")["items"]
    assert api.finish(api.call("DELETE", f"/pictures/{picture['id']}"))["state"] == "done"
    assert api.get(f"/places/{club['id']}") == club


def test_the_command_imports_a_folder_and_removals_reach_its_pictures(stack, api, source, club, tmp_path):
    for name in ("1.png", "2.png"):
        (tmp_path / name).write_bytes(saved(pagoda(), "PNG"))
    ran = stack.run("import", "pictures", tmp_path, "--source", source, "--json")
    assert counts(json.loads(ran.stdout)) == [2, 0, 0, 0, 0]
    addresses = [api.get(f"/places/{source}:{own}")["thumbnail"] for own in (1, 2)]
    api.finish(api.call("DELETE", f"/places/{club['id']}"))
    assert [fetch(api, address).status for address in addresses] == [404, 200]
    api.finish(api.call("DELETE", f"/sources/{source}"))
    assert fetch(api, addresses[1]).status == 404


def test_a_worker_that_starts_refreshes_what_older_models_made(stack, api, source, club, database):
    add(api, source, {"1.jpg": saved(pagoda())})
    before = api.get("/places", source=source)["items"]
    ageing = (
        "UPDATE places.places SET factors_model = 'old', text_model = NULL, factors = '[0,0,0,0,0,0,0]' "
        "WHERE source = :source",
        "UPDATE places.places SET meaning_model = 'old' WHERE id = :source || ':' || '2'",
        "UPDATE profiler.pictures SET encoder = 'old', vector = '[1]' WHERE source = :source",
    )
    with database.begin() as connection:
        for statement in ageing:
            connection.execute(text(statement), {"source": source})
    stack.child("places-batch").kill()
    eventually(lambda: api.get(f"/places/{club['id']}")["factors_model"] == club["factors_model"])
    for was, now in zip(before, api.get("/places", source=source)["items"], strict=True):
        assert now["factors"] == pytest.approx(was["factors"], abs=0.08)
        assert now["thumbnail"] == was["thumbnail"]
