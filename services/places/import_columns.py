"""The route that tells which columns a file has, so that a page can offer them."""

from typing import Literal

from pydantic import Field

from ..common.schemas import Input, Output
from ..common.tables import Columns, leaves, read_table
from ..common.uploads import Upload, file_name
from ..common.web import routes
from .feedback_import import PairOptions, RatingOptions
from .import_steps import FileOptions
from .place_rows import ImportOptions
from .review_import import ReviewOptions

ROWS_SEEN = 1000
_OPTIONS: dict[str, type[FileOptions]] = {
    "places": ImportOptions,
    "ratings": RatingOptions,
    "pairs": PairOptions,
    "reviews": ReviewOptions,
}
operator_api = routes("Import columns", only="operator")


class ColumnsForm(Input):
    file: Upload
    kind: Literal["places", "ratings", "pairs", "reviews"]


class FileColumns(Output):
    fields: dict[str, str | None] = Field(
        description="Each of our fields, and the heading that it would take"
    )
    headings: dict[str, str] = Field(description="The file's columns that hold something, with a first value")


@operator_api.post("/imports/columns", responses={200: FileColumns})
def find_columns(form: ColumnsForm) -> FileColumns:
    """List a file's columns beside an import's fields, even where it lacks one that is needed"""
    known = _OPTIONS[form.kind].headings
    table = read_table(file_name(form.file) or "The file", form.file.read(), Columns(known, []))
    headings: dict[str, str] = {}
    for row in table.rows[:ROWS_SEEN]:
        cells = [
            (table.headings[field], text) for field, text in row.fields.items() if field in table.headings
        ]
        for heading, text in (*cells, *((".".join(path), text) for path, text in leaves(row.others))):
            if text:
                headings.setdefault(heading, text[:80])
    return FileColumns(fields={field: table.headings.get(field) for field in known}, headings=headings)
