"""The photos that profiles are timed on."""

from itertools import cycle, islice
from pathlib import Path

from roamkin.cli.client import Client

Photos = list[tuple[str, bytes]]
NAMES = ("HMD_Nokia_8.3_5G.jpg", "iphone_hdr_YES.jpg")


def phone_paths(data: Path, own: list[Path] | None = None) -> list[Path]:
    """Repeated to make seven."""
    return list(islice(cycle(own or [data / "photos/formats/ianare" / name for name in NAMES]), 7))


def profile(client: Client, photos: Photos) -> dict:
    return client.call("POST", "/profiles", fields=[("pictures", photo) for photo in photos])
