"""Puts model-written data of every kind into a running system, through whichever routes its release has."""

import random
import uuid

from PIL import Image

from ..photos import album, form, only, saved
from ..places.sample import CITIES, THEMES, catalogue
from ..profiler.test_study_statistics import ANSWERS
from ..profiler.uploads import poster, zipped
from ..stack import Api
from ..visitor import Visitor

PASSWORD = "a long walk by the sea"
ODD_TEXT = "Tab\there, a back\\slash, 100% 'quoted' 전망 🌊\n\\.\nCOPY x FROM stdin;\n-- and no comment"
"""What a dump has to escape."""


class Retrying(Api):
    """Sends each request with an idempotency key, so that the replies to writes are kept."""

    def send(self, method, path, headers=None, **request):
        return super().send(
            method, path, {"Idempotency-Key": str(uuid.uuid4()), **(headers or {})}, **request
        )


def add_feedback(api, source):
    """Simulated users who never return to a city, so that a refitted blend beats the shipped one."""
    dice = random.Random(0)
    rows = (
        f"{user},{country}-{dice.choice(list(THEMES))}-{dice.randrange(3)},{dice.choice((4, 5))}\n"
        for user in range(150)
        for country in CITIES
    )
    api.load("places", source, catalogue())
    api.load("ratings", source, f"user,place,rating\n{''.join(rows)}")
    api.load("pairs", source, "user,place,similar_place\n1,FR-club-0,BR-club-1\n2,FR-peak-0,KR-peak-0\n")


def refit_blend(api, source):
    assert api.finish(api.post("/refits/places", source=[source]))["result"]["adopted"]


def add_traveller(site, source, user):
    """What every release keeps of a user."""
    site.call("POST", "/profiles", fields=form(album(), user=user))
    site.call("PUT", f"/users/{user}/profile", json={"factors": only(action_fun=0.9)})
    site.call("PUT", f"/users/{user}/ratings/{source}:FR-palace-0", json={"rating": 5})
    shown = [f"{source}:KR-palace-{grade}" for grade in range(3)]
    site.post("/pairs", user=user, place=f"{source}:FR-palace-0", similar_place=shown[1], shown=shown)


def add_own_places(site, source, user, suggestion):
    site.call("PUT", f"/users/{user}/marks/{source}:BR-peak-0", json={"mark": "saved"})
    site.call("PUT", f"/users/{user}/marks/{source}:BR-club-0", json={"mark": "dismissed"})
    return site.post("/suggestions", user=user, name=suggestion, type="shop", country="FR")


def add_reviews(api, source, *reviews):
    """Each is a user and a text."""
    rows = "".join(f'FR-beach-0,{user},4,"{text}"\n' for user, text in reviews)
    analysis = api.load("reviews", source, f"place,user,stars,text\n{rows}")["analysis"]
    assert api.finish({"id": analysis})["state"] == "done"


def add_pictures(api, source):
    api.load("pictures", source, zipped({"FR-beach-0/a.jpg": poster("navy", 1)}), name="pictures.zip")


def add_encoder(api, folder):
    """Uploads an encoder, which is then a model with files in the register."""
    version = api.post("/text/encoder/uploads", name=folder.name)["id"]
    for path in folder.iterdir():
        fields = {"name": path.name, "file": (path.name, path.read_bytes())}
        api.call("PUT", f"/text/encoder/uploads/{version}", fields=fields)
    return version


def join_profile_study(api, site, user, remark):
    study = f"/studies/{api.post('/studies', title='Summer trips')['id']}"
    me = f"{study}/participants/{uuid.uuid4()}"
    site.call("PUT", me, json={"consent": True, "user": user})
    site.call("PUT", f"{me}/pictures", fields=form(album()))
    site.call("PUT", f"{me}/ranking", json={"order": [1, 2, 0]})
    site.call("PUT", f"{me}/answers", json=ANSWERS | {"q12": remark})
    return study


def join_cluster_study(api, site, user, encoders):
    study = f"/cluster-studies/{api.post('/cluster-studies', title='Alike?', encoders=encoders)['id']}"
    colours = {"gold": "sandy beach", "blue": "warm beach", "grey": "ancient museum", "red": "museum gallery"}
    photos = [(f"{colour}.png", saved(Image.new("RGB", (40, 30), colour), "PNG")) for colour in colours]
    api.call(
        "POST", f"{study}/photos", fields=[*form(photos), *(("tags", tags) for tags in colours.values())]
    )
    assert api.finish(api.call("POST", f"{study}/open"))["state"] == "done"
    site.call("PUT", f"{study}/participants/{user}/ratings/1", json={"rating": 2})
    return study


def sign_up(url, name, place):
    member = Visitor(url)
    member.post(f"/places/{place}/rating", rating="5")
    assert member.post("/sign-up", name=name, password=PASSWORD).status == 303
    return member
