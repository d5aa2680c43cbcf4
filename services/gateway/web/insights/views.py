"""The insights pages. Each comes at once, and fetches what has to be computed."""

from typing import Any

from flask import render_template, request

from ....common.problems import Invalid
from ..api import api, uploads
from ..bodies import takes_files
from ..feature import Feature, throttled
from ..places.finding import asked, listed_countries
from ..throttle import exploring
from ..visitor import current_user
from . import limits
from .board import circles
from .layers import draw
from .limits import in_turn
from .topics import board_of, find_board, subject_of

pages = Feature("insights", __name__, public=True)
pages.context_processor(lambda: {"limits": limits})
PEOPLE_DRAWN = 60


@pages.get("/insights")
def topics() -> str:
    return render_template("insights/topics.html", listed=listed_countries())


@pages.get("/insights/board")
@throttled(exploring)
@in_turn()
def board() -> str:
    subject = subject_of(asked("place", "where", "country", "type"))
    return _board(board_of(subject, request.args.get("of") == "descriptions"), subject=subject)


@pages.post("/insights/board")
@throttled(exploring)
@in_turn()
def board_of_texts() -> str:
    texts = [line.strip() for line in request.form.get("texts", "").splitlines() if line.strip()]
    if not texts:
        raise Invalid("Paste some texts first, one on each line.")
    if len(texts) > limits.MOST_TEXTS or sum(map(len, texts)) > limits.MOST_CHARACTERS:
        raise Invalid(
            f"Paste up to {limits.MOST_TEXTS} lines, and {limits.MOST_CHARACTERS:,} characters in all."
        )
    return _board(find_board("texts", texts=texts))


def _board(found: dict[str, Any], **context: Any) -> str:
    return render_template("insights/board.html", board=found, circles=circles(found["topics"]), **context)


@pages.get("/insights/photos")
def photos() -> str:
    return render_template("insights/photos.html")


@pages.get("/insights/photos/map")
@throttled(exploring)
@in_turn()
def photo_map() -> str:
    return render_template(
        "insights/photo_map.html", map=api().get("/photo-map", **asked("city", "country", "type"))
    )


@pages.post("/insights/photos/map")
@takes_files
@throttled(exploring)
@in_turn()
def map_of_uploads() -> str:
    form = uploads("pictures")
    if not 3 <= len(form) <= limits.MOST_PHOTOS:
        raise Invalid(f"Choose 3 to {limits.MOST_PHOTOS} photos; you chose {len(form)}.")
    return render_template(
        "insights/photo_map.html", map=api().call("POST", "/photo-map", form=form), own=True
    )


@pages.get("/insights/words")
def words() -> str:
    return render_template("insights/words.html")


@pages.get("/insights/words/synonyms")
@throttled(exploring)
@in_turn()
def synonyms() -> str:
    word = _written(request.args.get("word", ""), "a word or a short phrase", limits.LONGEST_WORD)
    return render_template("insights/synonyms.html", word=word, found=api().get("/text/synonyms", word=word))


@pages.post("/insights/words/sentiment")
@throttled(exploring)
@in_turn()
def sentiment() -> str:
    text = _written(request.form.get("text", "").replace("\r", ""), "a review", limits.LONGEST_REVIEW)
    return render_template(
        "insights/sentiment.html", found=api().post("/text/sentiment", texts=[text])["items"][0]
    )


def _written(text: str, what: str, longest: int) -> str:
    if not 0 < len(text.strip()) <= longest:
        raise Invalid(f"Write {what}, of up to {longest:,} characters.")
    return text.strip()


@pages.get("/insights/network")
def network() -> str:
    return render_template("insights/network.html")


@pages.get("/insights/network/layers")
@throttled(exploring)
@in_turn()
def layers() -> str:
    """Around the visitor once they have made a pair, and until then of the newest people."""
    visitor = current_user()
    found = api().get("/network", user=visitor, users=PEOPLE_DRAWN)
    if visitor and not found["nodes"]:
        found = api().get("/network", users=PEOPLE_DRAWN)
    return render_template("insights/layers.html", drawing=draw(found, visitor))
