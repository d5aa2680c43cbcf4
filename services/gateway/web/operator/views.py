"""The operator's first page: how the system is, and what it holds."""

from datetime import UTC, datetime

from flask import render_template

from ..accounts.operators import operator_api
from ..feature import Feature
from . import approval, imports, jobs, keys, models, studies, users
from .guard import guarded

pages = guarded("overview")
FEATURES = [
    Feature("operator", __name__, public=True),
    pages,
    *(module.pages for module in (approval, imports, jobs, keys, models, studies, users)),
]


@pages.app_template_filter()
def moment(time: str) -> str:
    when = datetime.fromisoformat(time).astimezone(UTC)
    return f"{when.day} {when:%b %Y, %H:%M} UTC"


@pages.get("")
def overview() -> str:
    return render_template("operator/overview.html")


@pages.get("/health")
def health() -> str:
    return render_template("operator/health.html", health=operator_api().get("/health"))


@pages.get("/counts")
def counts() -> str:
    api = operator_api()
    return render_template(
        "operator/counts.html", counts=api.get("/counts"), sources=list(api.every("/sources"))
    )
