import pytest
from roamkin.common.factors import FACTORS

from ..photos import album, form, only


def test_a_profile_is_the_mean_of_its_pictures(api):
    profile = api.call("POST", "/profiles", fields=form(album()))
    assert list(profile["factors"]) == list(FACTORS)
    for name, score in profile["factors"].items():
        assert score == pytest.approx(
            sum(picture["factors"][name] for picture in profile["pictures"]) / 3, abs=2e-4
        )
    assert profile["model"].startswith("timm/resnet50_clip.openai+heads-")


def test_pictures_are_recognised(api):
    pagoda, flower, _ = api.call("POST", "/profiles", fields=form(album()))["pictures"]
    assert any(word in " ".join(pagoda["concepts"]) for word in ("pagoda", "temple", "palace"))
    assert pagoda["factors"]["independence_history"] > flower["factors"]["independence_history"] + 0.2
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
