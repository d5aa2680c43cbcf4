"""The routes that bring places in."""

from ..common.jobs import Job, start_job
from ..common.uploads import Upload, file_name
from ..common.web import routes
from .place_rows import ImportOptions

operator_api = routes("Imports", only="operator")


class ImportForm(ImportOptions):
    file: Upload


@operator_api.post("/imports/places", responses={202: Job})
def import_places(form: ImportForm) -> tuple[Job, int]:
    """Add or update places from CSV, TSV, xlsx, JSON or JSON Lines, gzipped or not"""
    options = form.model_dump(exclude={"file"}) | {"file_name": file_name(form.file) or "The file"}
    return start_job("places.import", options, form.file.read()), 202


@operator_api.post("/imports/starter", responses={202: Job})
def import_starter() -> tuple[Job, int]:
    """Load the starter catalogue, as the source `starter`"""
    return start_job("places.import_starter", {}), 202
