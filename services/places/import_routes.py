"""The routes that bring places, ratings and pairs in."""

from ..common.jobs import Job, start_job
from ..common.uploads import Upload, file_name
from ..common.web import routes
from .feedback_import import PairOptions, RatingOptions
from .place_rows import ImportOptions
from .review_import import ReviewOptions

operator_api = routes("Imports", only="operator")


class ImportForm(ImportOptions):
    file: Upload


class RatingsForm(RatingOptions):
    file: Upload


class PairsForm(PairOptions):
    file: Upload


class ReviewsForm(ReviewOptions):
    file: Upload


def _start(kind: str, form: ImportForm | RatingsForm | PairsForm | ReviewsForm) -> tuple[Job, int]:
    options = form.model_dump(exclude={"file"}) | {"file_name": file_name(form.file) or "The file"}
    return start_job(kind, options, form.file.read()), 202


@operator_api.post("/imports/places", responses={202: Job})
def import_places(form: ImportForm) -> tuple[Job, int]:
    """Add or update places from CSV, TSV, xlsx, JSON or JSON Lines, gzipped or not"""
    return _start("places.import", form)


@operator_api.post("/imports/ratings", responses={202: Job})
def import_ratings(form: RatingsForm) -> tuple[Job, int]:
    """Add or update ratings from a file with the columns user, place and rating"""
    return _start("places.import_ratings", form)


@operator_api.post("/imports/pairs", responses={202: Job})
def import_pairs(form: PairsForm) -> tuple[Job, int]:
    """Add pairs from a file with the columns user, place and similar_place"""
    return _start("places.import_pairs", form)


@operator_api.post("/imports/reviews", responses={202: Job})
def import_reviews(form: ReviewsForm) -> tuple[Job, int]:
    """Add or update reviews from a file with the columns place and text; a second job analyses them"""
    return _start("places.import_reviews", form)


@operator_api.post("/imports/starter", responses={202: Job})
def import_starter() -> tuple[Job, int]:
    """Load the starter catalogue, as the source `starter`"""
    return start_job("places.import_starter", {}), 202
