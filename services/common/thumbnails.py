"""The reply of the profiler's `POST /internal/thumbnails`."""

from pydantic import ConfigDict

from .schemas import Output

MOST_PICTURES = 64


class Thumbnail(Output):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    jpeg: bytes
    concepts: list[str] = []


class Thumbnails(Output):
    items: list[Thumbnail]
