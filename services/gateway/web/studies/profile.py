"""The five-step profile study. One address shows whichever step is due."""

from typing import Any

from flask import flash, render_template, request, url_for
from werkzeug import Response

from ....common.factors import FACTORS
from ....common.problems import Invalid, Problem
from ..api import api, path, uploads
from ..bodies import takes_files
from ..feature import Feature, go_to, throttled
from ..throttle import joining, profiling
from ..visitor import acting_user, current_user, writing_user
from .participant import participant_path

pages = Feature("profile_study", __name__, public=True, static_folder=None, url_prefix="/studies/<study>")
# The pictures are never kept, so someone who left before ranking them chooses them again.
_TEMPLATES = {"pictures": "pictures", "ranking": "pictures", "answers": "profile", "done": "thanks"}


def _me(study: str) -> str:
    if not (user := writing_user()):
        raise Problem(409, "Open the study’s link and give your consent first.")
    return participant_path("studies", study, user)


def _go_on(study: str) -> Response:
    return go_to(url_for(".step", study=study))


@pages.get("")
def step(study: str) -> str:
    found = api().get(path("studies", study))
    me = api().find(_me(study)) if current_user() else None
    template = _TEMPLATES[me["next"]] if me else "consent"
    if not found["open"] and template != "thanks":
        template = "closed"
    elif template == "profile" and "questions" in request.args:
        template = "questions"
    return render_template(f"studies/{template}.html", study=found, me=me)


@pages.post("/consent")
@throttled(joining)
def consent(study: str) -> Response:
    if not request.form.get("consent"):
        raise Invalid("Tick the box if you agree to take part.")
    api().get(path("studies", study))  # A wrong link makes no guest.
    user = acting_user()
    api().put(_me(study), consent=True, user=user, mobile="Mobi" in request.user_agent.string)
    return _go_on(study)


@pages.post("/pictures")
@takes_files
@throttled(profiling)
def pictures(study: str) -> Response:
    """They come best first, with how often one was moved."""
    files = uploads("pictures")
    api().call("PUT", f"{_me(study)}/pictures", form=files)
    reranks = request.form.get("reranks", 0, type=int)
    api().put(f"{_me(study)}/ranking", order=list(range(len(files))), reranks=reranks)
    return _go_on(study)


@pages.post("/answers")
def answers(study: str) -> Response:
    questions = api().get(path("studies", study))["questions"]
    given = {question["id"]: _answer(question) for question in questions}
    if missing := [one["text"] for one in questions if one["required"] and given[one["id"]] in (None, "")]:
        raise Invalid(f"Please answer “{missing[0]}”")
    api().put(f"{_me(study)}/answers", **given)
    return _go_on(study)


def _answer(question: dict[str, Any]) -> Any:
    name, form = question["id"], request.form
    match question["kind"]:
        case "agreement":
            return form.get(name, type=int)
        case "checkboxes":
            return form.getlist(name)
        case "sliders":
            return {
                factor: form.get(f"{name}.{factor}", type=lambda text: float(text) / 100)
                for factor in FACTORS
            }
    return form.get(name, "").replace("\r", "")


@pages.post("/withdraw")
def withdraw(study: str) -> Response:
    api().delete(_me(study))
    flash("You have withdrawn, and all that you gave to this study is deleted.")
    return _go_on(study)
