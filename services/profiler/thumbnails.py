"""Small copies of an operator's photos, for services that decode no pictures themselves."""

import io

from PIL import Image
from pydantic import Field

from ..common.schemas import Input
from ..common.thumbnails import MOST_PICTURES, Thumbnail, Thumbnails
from ..common.uploads import Uploads, file_name
from ..common.web import routes
from .pictures import Pixels, read_pictures
from .profiling import score

internal_api = routes("Thumbnails", only="service")


class ThumbnailForm(Input):
    pictures: Uploads = Field(min_length=1, max_length=MOST_PICTURES)
    concepts: bool = False


def as_jpeg(pixels: Pixels, side: int | None = None) -> bytes:
    """It holds no metadata."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    (image.resize((side, side), Image.Resampling.LANCZOS) if side else image).save(file, "JPEG", quality=82)
    return file.getvalue()


@internal_api.post("/thumbnails")
def make_thumbnails(form: ThumbnailForm) -> Thumbnails:
    pixels = read_pictures([(file_name(file), file.stream) for file in form.pictures])
    named = score(pixels, "default").concepts if form.concepts else [[] for _ in pixels]
    pairs = zip(pixels, named, strict=True)
    return Thumbnails(items=[Thumbnail(jpeg=as_jpeg(one), concepts=concepts) for one, concepts in pairs])
