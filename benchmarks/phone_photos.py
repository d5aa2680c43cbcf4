"""The photos that profiles are timed on."""

from itertools import cycle, islice
from pathlib import Path

from roamkin.cli.client import Client, upload

Photos = list[tuple[str, bytes]]
NAMES = ("HMD_Nokia_8.3_5G.jpg", "iphone_hdr_YES.jpg")


def phone_photos(data: Path, own: list[Path] | None = None) -> Photos:
    """Repeated to make seven."""
    paths = own or [data / "photos" / "formats" / "ianare" / name for name in NAMES]
    return list(islice(cycle(map(upload, paths)), 7))


def profile(client: Client, photos: Photos) -> dict:
    return client.call("POST", "/profiles", fields=[("pictures", photo) for photo in photos])
