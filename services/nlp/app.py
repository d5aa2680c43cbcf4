"""The nlp service's HTTP app."""

from ..common.database import check_database
from ..common.presence import check_workers
from ..common.web import App, service_app
from . import user_routes
from .encoders import routes as encoder_routes
from .pretraining import routes as pretraining_routes
from .reviews import routes as review_routes
from .sentiment import routes as sentiment_routes
from .study import operator_routes as study_routes
from .study import participant_routes
from .synonyms import routes as synonym_routes
from .topics import boards
from .topics import routes as topic_routes


def _ready() -> None:
    check_database()
    check_workers("nlp.interactive")


def create_app() -> App:
    return service_app(
        "nlp",
        _ready,
        encoder_routes.api,
        encoder_routes.operator_api,
        pretraining_routes.operator_api,
        sentiment_routes.api,
        sentiment_routes.operator_api,
        review_routes.api,
        review_routes.internal_api,
        user_routes.internal_api,
        study_routes.operator_api,
        participant_routes.api,
        topic_routes.api,
        boards.api,
        synonym_routes.api,
    )
