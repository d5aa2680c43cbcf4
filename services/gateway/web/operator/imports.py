"""An import, with a preview first. The browser sends the file each time, so none is held in between."""

import json
import re
import shlex
from typing import Any

from flask import render_template, request
from werkzeug import Response

from ....common.problems import Invalid
from ..accounts.operators import operator_api
from ..api import Form, path, uploads
from ..bodies import takes_files
from ..feature import go_to
from ..places.finding import asked
from .guard import guarded

pages = guarded("imports")
OPTIONS = {
    "places": ("type", "city", "country"),
    "ratings": ("place_source",),
    "pairs": ("place_source",),
    "reviews": ("place_source", "place", "date_order"),
    "pictures": (),
}
_FLAGS = {
    r"--column (\w+)=HEADING": r"the menu for “\1” under Columns",
    r"--column \w+= and no heading": "“Leave unread”",
    r"--type hotel": "the Type menu",
    r"--place-source": "“Source of the places”",
    r"--date-order dmy or --date-order mdy": "the Dates menu",
    r"--replace": "“Replace”",
}


@pages.app_template_filter()
def in_form_words(message: str) -> str:
    """An importer's advice names the command's options. Here it names the form's fields."""

    def choices(advice: re.Match[str]) -> str:
        pairs = (choice.partition("=") for choice in shlex.split(advice[1])[1::2])
        return "Under Columns, read " + " and ".join(
            f"{field} from “{heading}”" for field, _, heading in pairs
        )

    message = re.sub(r"Pass((?: --column (?:'[^']*'|[\w=.-]*\w))+)", choices, message)
    for flag, words in _FLAGS.items():
        message = re.sub(flag, words, message)
    return message


def _upload() -> tuple[str, Form]:
    kind, file = request.form.get("kind", ""), uploads("file")
    if kind not in OPTIONS or not file:
        raise Invalid("Choose a file, and say what it holds.")
    return kind, file


def _chosen() -> dict[str, str]:
    """A menu's value is empty to leave the choice to us, else `=` and a heading, or `=` alone for none."""
    menus = {name: value for name, value in request.form.items() if name.startswith("column.") and value}
    return {name.removeprefix("column."): value[1:] for name, value in menus.items()}


def _start(kind: str, file: Form, dry_run: bool) -> Any:
    form = asked("source", "mode", *OPTIONS[kind])
    if kind != "pictures":
        form |= {"columns": json.dumps(_chosen()), "dry_run": json.dumps(dry_run)}
    return operator_api().call("POST", path("imports", kind), form=[*form.items(), *file])


@pages.get("/import")
def form() -> str:
    return render_template("operator/import.html", sources=list(operator_api().every("/sources")))


@pages.post("/import/preview")
@takes_files
def preview() -> Response:
    kind, file = _upload()
    if kind == "pictures":
        raise Invalid("Pictures have no columns to preview. Import them as they are.")
    if any(name.startswith("column.") for name in request.form):  # The menus stay, as they may be in use.
        reading = render_template("operator/import_reading.html", job=_start(kind, file, dry_run=True))
        return Response(reading, headers={"HX-Retarget": "#reading"}, mimetype="text/html")
    columns = operator_api().call("POST", "/imports/columns", form=[("kind", kind), *file])
    page = render_template(
        "operator/import_columns.html", columns=columns, job=_start(kind, file, dry_run=True)
    )
    return Response(page, mimetype="text/html")


@pages.get("/import/preview/<id>")
def reading(id: str) -> str:
    return render_template("operator/import_reading.html", job=operator_api().get(path("jobs", id)))


@pages.post("/import")
@takes_files
def start() -> Response:
    return go_to(f"/operator/jobs/{_start(*_upload(), dry_run=False)['id']}")
