from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageDraw
from roamkin.common.factors import FACTORS

from ..photos import album, form, only, pagoda, saved


def test_a_profile_is_the_mean_of_its_pictures(api):
    profile = api.call("POST", "/profiles", fields=form(album()))
    assert list(profile["factors"]) == list(FACTORS)
    for name, score in profile["factors"].items():
        assert score == pytest.approx(
            sum(picture["factors"][name] for picture in profile["pictures"]) / 3, abs=2e-4
        )
    assert profile["model"].startswith("timm/resnet50_clip.openai+heads-")


def test_pictures_are_recognised(api):
    temple, flower, _ = api.call("POST", "/profiles", fields=form(album()))["pictures"]
    assert any(word in " ".join(temple["concepts"]) for word in ("pagoda", "temple", "palace"))
    assert temple["factors"]["independence_history"] > flower["factors"]["independence_history"] + 0.2
    assert flower["factors"]["nature_recreation"] > flower["factors"]["knowledge_travel"]


def test_rwa_uses_the_published_weights(api):
    profile = api.call("POST", "/profiles", fields=form(album(), aggregation="rwa"))
    for name, score in profile["factors"].items():
        first, second, third = (picture["factors"][name] for picture in profile["pictures"])
        assert score == pytest.approx((21 * first + 14 * second + 7 * third) / 42, abs=2e-4)


@pytest.mark.parametrize(
    ("path", "count", "wanted"),
    [("", 0, "3 to 7"), ("", 2, "3 to 7"), ("", 8, "3 to 7"), ("/collection", 65, "1 to 64")],
)
def test_a_wrong_count_is_refused(api, path, count, wanted):
    status, detail = api.refusal(
        "POST", f"/profiles{path}", fields=form(album()[:1] * count, method="default")
    )
    assert status == 422
    assert f"Send {wanted} pictures; this request has {count}" in detail


def test_a_collection_may_be_one_picture(api):
    profile = api.call("POST", "/profiles/collection", fields=form(album()[:1]))
    assert profile["factors"] == profile["pictures"][0]["factors"]


def test_a_broken_picture_is_named_and_nothing_is_stored(api, source):
    files = [*album(), ("plage d'été.jpg", album()[0][1][:5000])]
    status, detail = api.refusal("POST", "/profiles", fields=form(files, user=source))
    assert status == 422
    assert detail.startswith("plage d'été.jpg is damaged or cut short")
    assert api.refusal("GET", f"/users/{source}/profile")[0] == 404


def test_a_file_name_in_place_of_a_file_is_explained(api):
    status, detail = api.refusal("POST", "/profiles", fields={"pictures": "beach.jpg"})
    assert (status, "uploaded file" in detail) == (422, True)


def test_the_papers_method_says_what_it_lacks(api):
    status, detail = api.refusal("POST", "/profiles", fields=form(album(), method="paper"))
    assert (status, "ResNet-50" in detail) == (409, True)


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("Sunbathing all week beside a warm sea", "sun_chillout"),
        ("Michelin-starred dinners and a night at the opera", "culture_indulgence"),
        ("Raves and nightclubs until sunrise", "action_fun"),
        ("A silent forest far from any town", "nature_recreation"),
        ("Playing volleyball and football with locals", "social_sports"),
    ],
)
def test_a_sentence_gets_factors(api, text, factor):
    factors = api.post("/profiles/text", text=text)["factors"]
    assert max(factors, key=factors.get) == factor


def test_a_users_profile_is_kept_adjusted_and_replaced(api):
    user = "4711"
    made = api.call("POST", "/profiles", fields=form(album(), user=user))
    assert api.get(f"/users/{user}/profile")["factors"] == made["factors"]
    adjusted = api.call("PUT", f"/users/{user}/profile", json={"factors": only(action_fun=1)})
    assert adjusted["factors"] == only(action_fun=1)
    assert adjusted["predicted"]["factors"] == made["factors"]
    remade = api.post("/profiles/text", text="beaches", user=user)
    assert api.get(f"/users/{user}/profile")["factors"] == remade["factors"]


@pytest.mark.parametrize("factors", [only(action_fun=1.1), only(action=1), {"action_fun": 1}])
def test_impossible_factors_are_refused(api, factors):
    assert api.refusal("PUT", "/users/someone/profile", json={"factors": factors})[0] == 422


def document():
    page = Image.new("RGB", (500, 500), "white")
    ImageDraw.Draw(page).text(
        (30, 30), "Invoice 2041: paper, toner, staples. Total due 84.20\n" * 20, "black", font_size=18
    )
    return "invoice.png", saved(page, "PNG")


def test_a_document_and_a_smaller_copy_do_not_count(api):
    first, second, _ = album()
    files = [document(), first, ("copy.jpg", saved(pagoda().resize((320, 213)), quality=40)), second]
    profile = api.call("POST", "/profiles", fields=form(files, aggregation="rwa"))
    pictures = profile["pictures"]
    assert [picture["says_little"] for picture in pictures] == [True, False, False, False]
    assert [picture["duplicate_of"] for picture in pictures] == [None, None, 1, None]
    for name, score in profile["factors"].items():
        assert score == pytest.approx(
            (2 * pictures[1]["factors"][name] + pictures[3]["factors"][name]) / 3, abs=2e-4
        )
    history = profile["explanations"]["independence_history"]
    assert history["pictures"][0] == 1
    assert any("pagoda" in concept or "temple" in concept for concept in history["concepts"])
    assert profile["diversity"]["euclidean"] > 0.3
    assert all(0.1 < margin < 0.5 for margin in profile["margins"].values())


def test_documents_alone_say_little(api):
    profile = api.call("POST", "/profiles", fields=form([document()] * 3))
    assert (profile["says_little"], profile["margins"], profile["concepts"]) == (True, None, [])


def test_simultaneous_requests_get_their_own_profiles(api):
    def factors(file):
        return api.call("POST", "/profiles/collection", fields=form([file]))["factors"]

    files = album()[:2]
    alone = [pytest.approx(factors(file), abs=0.02) for file in files]
    with ThreadPoolExecutor(6) as callers:
        assert list(callers.map(factors, files * 3)) == alone * 3
