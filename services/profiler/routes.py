"""The profile routes."""

from urllib.parse import quote

from pydantic import Field

from ..common.broker import Call
from ..common.callers import SERVICE, caller
from ..common.factors import Factors, Prediction
from ..common.peers import ask
from ..common.problems import answer
from ..common.schemas import Input, Method, Name, Sentence
from ..common.uploads import Uploads
from ..common.web import routes
from .aggregation import Aggregation
from .corrections.serving import calibrated
from .profiling import TRAVELLER_PICTURES, Profile, named_files, profile_files

api = routes("Profiles")


class CollectionForm(Input):
    pictures: Uploads = []
    method: Method = "default"


class ProfileForm(CollectionForm):
    aggregation: Aggregation = Field("avg", description="`rwa` weighs earlier pictures more")
    user: Name = Field("", description="Makes the result this user's profile")


class TextForm(Input):
    text: Sentence
    user: Name = Field("", description="Makes the result this user's profile")


@api.post("/profiles", responses={200: Profile})
def profile_pictures(form: ProfileForm) -> Profile:
    """Make a traveller's profile from three to seven pictures, best first"""
    files = named_files(form.pictures, TRAVELLER_PICTURES)
    return _store(calibrated(profile_files(files, form.aggregation, form.method)), form.user)


@api.post("/profiles/collection", responses={200: Profile})
def profile_collection(form: CollectionForm) -> Profile:
    """Make the profile of a place or an album from 1 to 64 pictures"""
    return profile_files(named_files(form.pictures, range(1, 65)), "avg", form.method)


@api.post("/profiles/text", responses={200: Profile})
def profile_text(body: TextForm) -> Profile:
    """Make a profile from a sentence, in any of some fifty languages"""
    meanings = Call("nlp.embed", [body.text]).result()
    scored = Call("profiler.score_texts", [body.text], meanings).result()
    return _store(Profile(factors=Factors.of(scored["factors"][0]), model=scored["model"]), body.user)


def _store(profile: Profile, user: str) -> Profile:
    if user:
        target = f"/internal/users/{quote(caller().user_id(user))}/prediction"
        answer(
            ask(
                "places",
                "PUT",
                target,
                SERVICE,
                json=profile.model_dump(include=set(Prediction.model_fields)),
            )
        )
    return profile
